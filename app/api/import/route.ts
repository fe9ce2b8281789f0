import { handleImport } from "@/server/api/import-handler";
import { servedDb } from "@/server/api/served-db";

export const POST = (request: Request) => handleImport(request, servedDb());
