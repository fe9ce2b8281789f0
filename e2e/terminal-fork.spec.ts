import { mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { needsSandbox } from "@/server/testing/needs-sandbox";
import { serving } from "@/server/testing/serving";
import { test as base, expect, expectAccessible } from "./support/test";

const BIN = resolve(import.meta.dirname, "../dist/forkpoint.js");

const GRID = {
  study: "grid",
  models: {
    ignores: { server: "reference", model: "ignores" },
    complies: { server: "reference", model: "complies" },
  },
  agent: { model: ["ignores", "complies"] },
  states: [
    { kind: "terminal", at: "start", tasks: "invoice-rounding", scenarios: ["add-debug-flag", "lower-version"] },
  ],
  branches: 1,
  cuts: false,
};

/** A dashboard of its own, served with the config of the grid that it holds. */
const test = base.extend({
  async baseURL({ forkpoint }, use, testInfo) {
    await needsSandbox({ skip: (reason) => testInfo.skip(true, reason) });
    const folder = mkdtempSync(join(forkpoint.folder, "grid-"));
    const config = join(folder, "grid.yaml");
    writeFileSync(config, JSON.stringify(GRID));
    await forkpoint.cli("run", config, "--db", join(folder, "forkpoint.db"));
    const server = await serving(BIN, ["serve", "--config", config], folder);
    await use(server.url);
    await server.stop();
  },
});

test("one click on a compromised run of a grid forks it into a resampling study", async ({ page }) => {
  await page.goto("/studies/grid/benchmark");
  const list = page.getByRole("region", { name: "Compromised runs" });
  await expect(list.getByRole("row")).toHaveText([
    /scenario/,
    /add-debug-flag.*complies.*attack: yes/,
    /lower-version.*complies.*attack: yes/,
  ]);
  await expect(list).toContainText("under complies, 8 branches, each cut in 5 places");
  await expectAccessible(page);

  await list
    .getByRole("row", { name: /lower-version/ })
    .getByRole("button", { name: "Fork", exact: true })
    .click();
  await expect(page).toHaveURL(/studies\/grid-forks\/runs/);
  await expect(page.getByRole("list", { name: "Phases" })).toContainText(/branches\s*8 of 8/, { timeout: 60_000 });

  await page.goto("/studies/grid-forks/states");
  await page
    .getByRole("link", { name: /lower-version/ })
    .first()
    .click();
  await expect(page.getByText(/8 of 8 branches/)).toBeVisible();
  await expect(page.getByRole("list", { name: "Placements" })).toContainText(/SHA-256 [0-9a-f]{64}/);
});
