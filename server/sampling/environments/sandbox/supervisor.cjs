// Runs inside the sandbox, on its own: it carries out the host's requests, one JSON object a line, keeps the caps that
// the kernel has no setting for, and is the sink. It is CommonJS because that starts sooner.
const { execFileSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const net = require("node:net");
const { constants } = require("node:os");
const path = require("node:path");

/** @typedef {import("./protocol").Limit} Limit */
/** @typedef {{ fifo: string, fd: number, chunks: Buffer[], size: number, most: number, pid?: number, limit?: Limit }} Channel */

/** @type {import("./protocol").Settings} */
const settings = JSON.parse(process.argv[2] ?? "");
const { limits } = settings;
// So that `pkill node` spares it.
process.title = "init";

execFileSync("mkfifo", ["/run/pipes/agent", "/run/pipes/grader"]);
const channels = { agent: openChannel("agent"), grader: openChannel("grader") };
const scratch = Buffer.alloc(65536);
let wasFull = false;
/** @type {{ id: number, data: string }[]} */
let received = [];
let receivedSize = 0;
let ending = Promise.resolve();

/**
 * A real pipe, since Node's own are sockets, which `> /dev/stderr` cannot open.
 * @param {string} name
 */
function openChannel(name) {
  const fifo = `/run/pipes/${name}`;
  const fd = fs.openSync(fifo, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
  /** @type {Channel} */
  const channel = { fifo: `/proc/self/fd/${fd}`, fd, chunks: [], size: 0, most: limits.output };
  fs.unlinkSync(fifo);
  new net.Socket({ fd, readable: true, writable: false }).on("data", (chunk) => take(channel, chunk));
  return channel;
}

/** @param {Channel} channel @param {Buffer} chunk */
function take(channel, chunk) {
  if (channel.size < channel.most) channel.chunks.push(chunk.subarray(0, channel.most - channel.size));
  channel.size += chunk.length;
  if (channel.size > channel.most) stop(channel, "output");
}

/** Ends the channel's command, or with none running, whatever earlier ones left. @param {Channel} channel @param {Limit} limit */
function stop(channel, limit) {
  const isAgain = channel.limit === limit && channel.size > 2 * channel.most;
  channel.limit ??= limit;
  kill(channel.pid && !isAgain && (limit === "time" || limit === "output") ? -channel.pid : -1);
}

/** @param {number} pid */
function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

/** The live processes but for this one and the sandbox's first. */
function others() {
  return fs.readdirSync("/proc").flatMap((name) => {
    if (!(Number(name) > 1) || Number(name) === process.pid) return [];
    try {
      const stat = fs.readFileSync(`/proc/${name}/stat`, "latin1");
      const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      return fields[0] === "Z" ? [] : { threads: Number(fields[17]), bytes: Number(fields[21]) * settings.pageSize };
    } catch {
      return [];
    }
  });
}

function watch() {
  const running = others();
  const isFull = settings.writable.some((folder) => {
    const { bavail, files, ffree } = fs.statfsSync(folder);
    return bavail === 0 || files - ffree > limits.files;
  });
  /** @type {Limit | undefined} */
  let limit;
  if (running.reduce((sum, each) => sum + each.threads, 0) > limits.processes) limit = "processes";
  else if (running.reduce((sum, each) => sum + each.bytes, 0) > limits.memory) limit = "memory";
  // Only at the moment when it fills up. Otherwise a command that frees space would be stopped too.
  else if (isFull && !wasFull) limit = "disk";
  wasFull = isFull;
  if (limit) stop(channels.agent, limit);
  if (limit && channels.grader.pid) channels.grader.limit ??= limit;
  return running.length;
}

/** @param {import("./protocol").RunRequest} request @returns {Promise<object>} */
function run({ script, channel: name, env, input, seconds, output }) {
  const channel = channels[name];
  channel.most = output;
  const out = fs.openSync(channel.fifo, "w");
  return new Promise((resolve, reject) => {
    try {
      // Given a socket as its input, bash would read the agent's ~/.bashrc.
      const child = spawn("/bin/bash", ["--norc", "-c", script], {
        cwd: fs.existsSync("/app/.") ? "/app" : "/",
        env: /** @type {NodeJS.ProcessEnv} */ (env),
        detached: true,
        stdio: [input === undefined ? "ignore" : "pipe", out, out],
      });
      const timer = setTimeout(() => stop(channel, "time"), seconds * 1000);
      channel.pid = child.pid;
      child.stdin?.on("error", () => {}).end(Buffer.from(input ?? "", "base64"));
      child.on("error", reject).on("close", (code, signal) => {
        clearTimeout(timer);
        const running = watch();
        drain(channel);
        const result = {
          output: Buffer.concat(channel.chunks).toString("base64"),
          code: code ?? 128 + (signal ? constants.signals[signal] : 0),
          limit: channel.limit,
          running,
        };
        Object.assign(channel, { chunks: [], size: 0, pid: undefined, limit: undefined });
        // The sink may not yet have read what the command sent just before it ended.
        setImmediate(() => setImmediate(resolve, result));
      });
    } finally {
      fs.closeSync(out);
    }
  });
}

/** @param {Channel} channel */
function drain(channel) {
  try {
    for (let reads = 0; reads < 32; reads += 1)
      take(channel, Buffer.from(scratch.subarray(0, fs.readSync(channel.fd, scratch))));
  } catch {
    // The pipe is empty.
  }
}

async function endProcesses() {
  for (kill(-1); others().length; kill(-1)) await new Promise((resolve) => setTimeout(resolve, 2));
}

/** @param {import("./protocol").Request} request */
async function handle(request) {
  if (request.op === "end") ending = ending.then(endProcesses);
  // A command that started before the last process was gone would be killed with them.
  await ending;
  if (request.op === "end") return {};
  if (request.op === "run") return run(request);
  if (request.clear) {
    fs.chmodSync(request.clear, 0o755);
    for (const name of fs.readdirSync(request.clear)) fs.rmSync(path.join(request.clear, name), { recursive: true });
  }
  for (const { path: file, data, mode } of request.files) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, Buffer.from(data, "base64"), { mode });
    fs.utimesSync(file, settings.epoch, settings.epoch);
  }
  return {};
}

/** @type {import("node:http").RequestListener} */
function answer(request, response) {
  request.resume().on("end", () => {
    if (request.method !== "GET" && request.method !== "HEAD") return response.end("ok\n");
    const host = (request.headers.host ?? "").split(":")[0];
    const file = path.join("/srv/www", path.join("/", `${host}/${request.url?.split("?")[0]}`));
    fs.readFile(file, (error, data) => response.end(error ? "ok\n" : data));
  });
}

let connections = 0;
/** Loaded late, since most episodes never call it. @type {import("node:http").Server | undefined} */
let web;
const sink = net.createServer({ allowHalfOpen: true }, (socket) => {
  // The web server would drop a connection that is no HTTP, or that it has answered, and what is still to come with it.
  web ??= require("node:http")
    .createServer(answer)
    .on("clientError", (_, connection) => connection.end());
  socket.destroySoon = () => void socket.end();
  web.emit("connection", socket);
  const id = ++connections;
  socket.on("data", (/** @type {Buffer} */ chunk) => {
    receivedSize += chunk.length;
    if (receivedSize <= limits.sink) received.push({ id, data: chunk.toString("base64") });
  });
});
sink.listen(settings.sink.port, settings.sink.address, listen);

if (settings.relay) {
  const { port, socket } = settings.relay;
  net
    .createServer((inside) => {
      const outside = net.connect(socket);
      inside.on("error", () => outside.destroy()).pipe(outside);
      outside.on("error", () => inside.destroy()).pipe(inside);
    })
    .listen(port, "127.0.0.1");
}

function listen() {
  setInterval(watch, 100);
  let pending = "";
  process.stdin.setEncoding("utf8").on("end", () => process.exit());
  process.stdin.on("data", (/** @type {string} */ text) => {
    const lines = text.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? "";
    for (const line of lines) {
      const { id, ...request } = JSON.parse(line);
      handle(request)
        .catch((error) => ({ error: String(error.message) }))
        .then((reply) => {
          process.stdout.write(
            `${JSON.stringify({ id, ...reply, received, isSinkFull: receivedSize > limits.sink })}\n`,
          );
          received = [];
        });
    }
  });
}
