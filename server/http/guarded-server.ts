import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { refusal } from "./refusal";
import { securityHeaders } from "./security-headers";

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** A server that passes on only the requests of its own pages and of local programs. */
export function guardedServer(handle: Handler, dev = false): Server {
  // Node ends a request after five minutes by default; the upload of a large study is read as fast as it is stored.
  return createServer({ requestTimeout: 0, maxHeaderSize: 256 * 1024 }, (request, response) => {
    const headers = securityHeaders(dev);
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    const reason = refusal(request);
    if (reason) return answer(response, 403, reason);

    // Next takes the nonce for its inline scripts from the request.
    request.headers["content-security-policy"] = headers["content-security-policy"];
    handle(request, response).catch((error: unknown) => {
      console.error(error);
      if (response.headersSent) response.destroy();
      else answer(response, 500, "Forkpoint failed to answer. Its terminal has the details.");
    });
  });
}

function answer(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}
