import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { builtBin } from "@/server/testing/built-bin";
import { scratchFolder } from "@/server/testing/scratch";
import { serving } from "@/server/testing/serving";

it("serves the demo from the tarball, outside the checkout, with only production dependencies", async ({ skip }) => {
  builtBin(skip);
  const folder = scratchFolder();
  const packing = ["pack", "--json", "--ignore-scripts", "--pack-destination", folder];
  const [{ filename, files }] = JSON.parse(execFileSync("npm", packing, { encoding: "utf8" }));
  const unwanted = /^\.next\/(cache|dev)\/|\.(node|map|db|tsx?)$/;
  expect(files.filter(({ path }: { path: string }) => unwanted.test(path))).toEqual([]);
  execFileSync("tar", ["xzf", filename], { cwd: folder });

  // Links stand in for an install, which would compile SQLite again.
  const { bin, dependencies } = JSON.parse(readFileSync(join(folder, "package/package.json"), "utf8"));
  for (const name of Object.keys(dependencies)) {
    const link = join(folder, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve("node_modules", name), link);
  }

  const server = await serving(join(folder, "package", bin.forkpoint), ["--no-open"], scratchFolder());
  onTestFinished(async () => void (await server.stop()));
  const page = await (await fetch(server.url)).text();
  expect(page).toContain('href="/studies/demo');
  const assets = new Set(page.match(/(?<=(?:src|href)=")\/_next\/static\/[^"]+/g));
  expect(assets.size).toBeGreaterThan(0);
  for (const asset of assets) expect((await fetch(server.url + asset)).status, asset).toBe(200);
  expect(await (await fetch(`${server.url}/api/trpc/studies.list`)).json()).toMatchObject({
    result: { data: [{ name: "demo", simulated: false }] },
  });

  // An upload runs in a bundle of its own, which the tarball must hold too.
  const body = new FormData();
  body.append("file", new File(["state,branch,outcome\ns1,b1,1\n"], "runs.csv"));
  await (await fetch(`${server.url}/api/import`, { method: "POST", body })).text();
  expect(await (await fetch(server.url)).text()).toContain('href="/studies/runs');
});

it("names no registry in the lock file", () => {
  expect(readFileSync("package-lock.json", "utf8")).not.toContain('"resolved"');
});
