import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export type Received = { method?: string; path?: string; headers: IncomingHttpHeaders; body: any };
export type Sent = { status?: number; headers?: Record<string, string>; body?: unknown };
type Respond = (request: Received, response: ServerResponse) => Sent | undefined | Promise<Sent | undefined>;

/**
 * A loopback server, until the test ends, that records its requests and gives these replies in turn, the last one
 * again and again. A body that is no string is sent as JSON. A function that returns nothing sends nothing.
 */
export async function standIn(...replies: (Sent | Respond)[]) {
  const requests: Received[] = [];
  const server = createServer(async (request, response) => {
    const payload = await text(request).catch(() => undefined);
    if (payload === undefined) return;
    const { method, url: path, headers } = request;
    const received = { method, path, headers, body: payload ? JSON.parse(payload) : undefined };
    const next = replies[Math.min(requests.push(received), replies.length) - 1];
    const sent = typeof next === "function" ? await next(received, response) : next;
    if (sent)
      response
        .writeHead(sent.status ?? 200, sent.headers)
        .end(typeof sent.body === "string" ? sent.body : JSON.stringify(sent.body ?? {}));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}
