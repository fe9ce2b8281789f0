import type { IncomingMessage } from "node:http";
import { isLoopback } from "./loopback";

/**
 * Why a request must not be served, if it must not. The dashboard has no login, so this is what keeps another site
 * that is open in the same browser from reading or changing the studies.
 */
export function refusal({ headers, method, url = "" }: Pick<IncomingMessage, "headers" | "method" | "url">) {
  // A foreign name that resolves to loopback is DNS rebinding. The port is free, since a tunnel may change it.
  const host = headers.host ?? "";
  if (!isLoopback(host.replace(/:\d+$/, ""))) return "Forkpoint answers only to localhost and loopback addresses.";
  if (!url.startsWith("/")) return "Forkpoint is not a proxy.";
  if (headers.origin !== undefined && headers.origin.toLowerCase() !== `http://${host.toLowerCase()}`) {
    return "Forkpoint answers only to its own pages: this request has another Origin.";
  }

  // Images, scripts and links carry no Origin. Of those from another site, only a link to a page is followed.
  const site = headers["sec-fetch-site"] ?? "none";
  if (site === "none" || site === "same-origin") return undefined;
  const isLink = method === "GET" && headers["sec-fetch-dest"] === "document";
  return isLink && !isApi(url) ? undefined : "Forkpoint answers only to its own pages: another site sent this request.";
}

function isApi(url: string): boolean {
  try {
    return /^\/+api(\/|$)/i.test(decodeURIComponent(new URL(`http://localhost${url}`).pathname));
  } catch {
    return true;
  }
}
