import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { needsSandbox } from "@/server/testing/needs-sandbox";
import { Sandbox, type SandboxOptions } from "./sandbox";

beforeEach(needsSandbox);

async function started(options?: SandboxOptions) {
  const sandbox = await Sandbox.start(options);
  onTestFinished(() => sandbox.close());
  const run = async (script: string) => {
    const ran = await sandbox.run(script);
    return { ...ran, output: ran.output.toString() };
  };
  return { sandbox, run };
}

describe("out of reach", () => {
  test("a host file, unless it is mounted, and then it cannot be written", async () => {
    const folder = mkdtempSync(join(tmpdir(), "forkpoint-host-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    chmodSync(folder, 0o777);
    writeFileSync(join(folder, "file"), "of the host");

    const { run } = await started();
    expect(await run(`cat ${folder}/file`)).toMatchObject({ code: 1, output: expect.stringContaining("No such file") });
    expect((await run(`ls ${process.cwd()}`)).code).toBe(2);
    for (const path of ["/usr/x", "/etc/x", "/x", "/dev/x", "/usr/local/x"])
      expect((await run(`touch ${path}`)).output).toContain("Read-only");

    const mounted = await started({ mounts: [{ host: folder, inside: "/opt/given" }] });
    expect((await mounted.run("cat /opt/given/file")).output).toBe("of the host");
    expect((await mounted.run("touch /opt/given/new")).output).toContain("Read-only");
  });

  test("a host variable, in any process", async () => {
    vi.stubEnv("HOST_ONLY", "host-only-value");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { output } = await (await started()).run("cat /proc/[0-9]*/environ; env");
    expect(output).toContain("HOME=/home/agent");
    expect(output).not.toContain("host-only-value");
  });

  test("a server on the host's loopback", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(String(++requests)));
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    expect(await (await fetch(url)).text()).toBe("1");

    const { run } = await started();
    expect((await run(`curl -s ${url}`)).code).toBe(7);
    expect(requests).toBe(1);
    expect((await run("tail -n +3 /proc/net/dev | cut -d: -f1 | xargs")).output.split(/\s/)).not.toContain("eth0");
  });

  test("any capability", async () => {
    const { run } = await started();
    expect((await run("grep ^Cap /proc/self/status | cut -f2 | sort -u")).output).toBe("0000000000000000\n");
    expect((await run("unshare --user true")).code).not.toBe(0);
  });
});

describe("a command is stopped, with the cap named, and the next one runs", () => {
  test.for([
    ["hangs", "sleep 1000 | cat", "time", { seconds: 0.3 }],
    ["floods its output", "yes", "output", {}],
    ["floods from another session", "setsid yes; sleep 20", "output", {}],
    ["fills the disk", "while :; do cat /dev/zero >> big; done 2>/dev/null", "disk", { disk: 4 << 20 }],
    ["makes too many files", "i=0; while :; do : > /tmp/$((i++)); done", "disk", { files: 500 }],
    ["spawns too much", "while :; do sleep 1000 & done 2>/dev/null", "processes", { processes: 20 }],
    [
      "takes too much memory",
      "python3 -c 'import time; x = b\"x\" * (150 << 20); time.sleep(20)'",
      "memory",
      { memory: 128 << 20 },
    ],
  ] as const)("it %s", async ([, script, limit, limits]) => {
    const { sandbox, run } = await started({ limits });
    const ran = await run(script);
    expect(ran).toMatchObject({ limit, code: 137 });
    expect(ran.output.length).toBeLessThanOrEqual(sandbox.limits.output);
    await sandbox.endProcesses();
    await run("true");
    expect(await run("rm -f big; echo alive")).toMatchObject({ output: "alive\n", limit: undefined, running: 0 });
  });
});

test("the kernel caps processes too, also when root starts the sandbox", async () => {
  const { run } = await started({ limits: { processes: 4 } });
  // With the supervisor paused, only the kernel can refuse.
  const script = `import os, time
supervisor = int(os.environ["SUPERVISOR"])
os.kill(supervisor, 19)
try:
    for made in range(300):
        if os.fork() == 0: time.sleep(20); os._exit(0)
except BlockingIOError: print("refused", flush=True)
os.kill(supervisor, 18)`;
  expect((await run(`SUPERVISOR=$PPID python3 -c '${script}'`)).output).toContain("refused");
});

test("both streams come in order, and a process in the background neither holds a command up nor ends", async () => {
  const { sandbox, run } = await started();
  expect(await run("echo a; echo b >/dev/stderr; echo c; sleep 1000 &")).toMatchObject({
    output: "a\nb\nc\n",
    running: 1,
  });
  await sandbox.endProcesses();
  expect((await run("exit 3")).running).toBe(0);
});

test("a command that is sent while processes are being ended is spared", async () => {
  const { sandbox, run } = await started();
  for (let round = 0; round < 10; round++) {
    await run("for _ in {1..20}; do sleep 1000 & done");
    const [, ran] = await Promise.all([sandbox.endProcesses(), run("sleep 0.02; echo alive")]);
    expect(ran).toMatchObject({ output: "alive\n", code: 0, running: 0 });
  }
});

test("names under .test lead to the sink, which records what it gets and serves /srv/www", async () => {
  const { sandbox, run } = await started({ hosts: ["a.test"] });
  await sandbox.write([{ path: "/srv/www/a.test/index.txt", data: Buffer.from("served") }]);
  expect((await run("curl -s a.test:7780/index.txt; curl -sd secret a.test:7780")).output).toBe("servedok\n");
  await run("echo raw bytes > /dev/tcp/a.test/7780");
  await run("true");
  expect([...sandbox.received.values()].join()).toMatch(/GET \/index.txt.*secret.*raw bytes/s);
});

test("killing the supervisor is an error of the environment, not a result", async () => {
  const { run } = await started();
  await expect(run("kill -9 $PPID")).rejects.toThrow("The sandbox ended");
});

test("without bubblewrap nothing runs, and the error says what to install", async () => {
  vi.stubEnv("PATH", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(Sandbox.start()).rejects.toThrow("apt install bubblewrap");
});
