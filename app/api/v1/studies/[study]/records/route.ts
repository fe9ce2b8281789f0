import { servedDb } from "@/server/api/served-db";
import { postRecords } from "@/server/api/v1/post-records";

export async function POST(request: Request, { params }: { params: Promise<{ study: string }> }) {
  return postRecords(request, servedDb(), (await params).study);
}
