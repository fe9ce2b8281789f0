import { servedDb } from "@/server/api/served-db";
import { getStudies } from "@/server/api/v1/get-studies";

export const GET = () => getStudies(servedDb());
