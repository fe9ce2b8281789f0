import { handleExport } from "@/server/api/export-handler";
import { servedDb } from "@/server/api/served-db";

export const GET = (request: Request) => handleExport(request, servedDb());
