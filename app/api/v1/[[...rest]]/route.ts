import { errorResponse } from "@/server/api/error-body";

const ROUTES = "GET /studies, GET /studies/NAME/prefixes and POST /studies/NAME/records";
const unknown = () => errorResponse(404, `There is no such route. Under /api/v1 are ${ROUTES}.`);

export { unknown as GET, unknown as POST };
