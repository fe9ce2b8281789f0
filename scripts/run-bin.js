/** Runs the built command in this process, so that arguments and signals reach it as they would reach `forkpoint`. */
export async function runBin() {
  // npm passes a SIGTERM to the shell between us, which dies alone and would leave the server holding its port.
  const shell = process.ppid;
  setInterval(() => process.ppid !== shell && process.kill(process.pid, "SIGTERM"), 250).unref();
  await import(new URL("../dist/forkpoint.js", import.meta.url).href);
}
