import { TRPCClientError } from "@trpc/client";
import { Failure } from "@/components/ui/notices";

/** Shows why a page's data could not be read. Next would hide the message of an error that is thrown on the server. */
export function pageFailure(error: unknown) {
  if (!(error instanceof TRPCClientError) || error.data?.code !== "BAD_REQUEST") throw error;
  return (
    <main className="mx-auto max-w-xl p-8">
      <Failure message={error.message} />
    </main>
  );
}
