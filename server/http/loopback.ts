import { isIPv4 } from "node:net";
import { UserError } from "@/server/study/user-error";

/** Whether a host name or address can only mean this machine. No name is looked up: DNS can be made to lie. */
export function isLoopback(host: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith("127."));
}

export function requireLoopback(host: string): void {
  if (isLoopback(host)) return;
  throw new UserError(
    `${host} is not a loopback address, and the dashboard has no login. ` +
      "To reach it from another machine, forward the port: ssh -L 3000:127.0.0.1:3000 HOST",
  );
}
