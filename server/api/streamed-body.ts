import type { Db } from "@/db/open-db";
import { reasonOfFailure } from "./failure-response";

/** A response body that takes a chunk, read from `db`, only when the client is ready for it. */
export function streamedBody(chunks: AsyncGenerator<string>, db: Db): ReadableStream<Uint8Array> {
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await chunks.next().catch((error: unknown) => {
          const message = `A download broke off. ${reasonOfFailure(error, db)}`;
          console.error(message);
          // Next then cuts the connection, so that no client takes the part for the whole, and prints no stack.
          throw new DOMException(message, "AbortError");
        });
        if (done) controller.close();
        else controller.enqueue(Buffer.from(value));
      },
      cancel: async () => void (await chunks.return(undefined)),
    },
    // A body that is never read, as for HEAD, must not hold a snapshot of the database open.
    { highWaterMark: 0 },
  );
}
