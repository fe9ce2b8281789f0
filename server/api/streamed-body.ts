/** A response body that takes a chunk only when the client is ready for it. */
export function streamedBody(chunks: AsyncGenerator<string>): ReadableStream<Uint8Array> {
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(Buffer.from(value));
      },
      cancel: async () => void (await chunks.return(undefined)),
    },
    // A body that is never read, as for HEAD, must not hold a snapshot of the database open.
    { highWaterMark: 0 },
  );
}
