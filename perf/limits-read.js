// `node limits-read.js BIN QUERY INPUT` serves ./forkpoint.db, and prints the dashboard's answer if it is a small one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const [bin = "", query, input = ""] = process.argv.slice(2);
const args = [...process.execArgv, bin, "serve", "--port", "0"];
const server = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
try {
  const [url] = await once(createInterface(server.stdout), "line");
  const answer = await fetch(`${url}/api/trpc/${query}?input=${encodeURIComponent(input)}`);
  const text = await answer.text();
  console.log(text.length < 200_000 ? text : `Error: the answer has ${text.length} characters.`);
  if (!answer.ok) process.exitCode = 1;
} finally {
  server.kill();
}
