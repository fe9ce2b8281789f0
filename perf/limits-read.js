// `node limits-read.js BIN` serves ./forkpoint.db, and prints the page of study x that holds the word "needle".
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const args = [...process.execArgv, process.argv[2] ?? "", "serve", "--port", "0"];
const server = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
try {
  const [url] = await once(createInterface(server.stdout), "line");
  const input = JSON.stringify({ study: "x", state: "s", branch: "b", find: "needle" });
  const page = await (await fetch(`${url}/api/trpc/transcript.page?input=${encodeURIComponent(input)}`)).text();
  console.log(
    page.includes("needle") && page.length < 200_000 ? "Found in a small page." : `Error: ${page.slice(0, 200)}`,
  );
} finally {
  server.kill();
}
