import { servedDb } from "@/server/api/served-db";
import { getPrefixes } from "@/server/api/v1/get-prefixes";

export async function GET(request: Request, { params }: { params: Promise<{ study: string }> }) {
  return getPrefixes(request, servedDb(), (await params).study);
}
