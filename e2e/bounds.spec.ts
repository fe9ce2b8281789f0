import { readFileSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/test";

async function exported(page: Page, name: string) {
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: `Export ${name}` }).click();
  return readFileSync(await (await download).path(), "utf8");
}

test("a study cut in mixed states alone says at least, on the page and in what it exports", async ({
  page,
  forkpoint,
}) => {
  // The demo as a run would have left it that drew no unmixed state.
  const records = (await forkpoint.cli("export", "demo")).trim().split("\n");
  const kept = records
    .map((line) => ({ ...JSON.parse(line), cutChance: undefined, cutDraw: undefined }))
    .filter(({ state, f }) => !(state === "budget-request/smollm3" && f !== undefined));
  const file = test.info().outputPath("mixed-only.jsonl");
  writeFileSync(file, kept.map((record) => JSON.stringify(record)).join("\n"));
  await forkpoint.cli("import", file, "--study", "mixed-only");

  const metrics = JSON.parse(await forkpoint.cli("metrics", "mixed-only", "--json"));
  const { value, low, bound } = metrics.curve.find(({ f }: any) => f === 0.5).determinedShare;
  expect(bound).toBe("lower");
  await page.goto("/studies/mixed-only/curves");
  await expect(page.getByText("Determined share (at least)")).toBeVisible();
  await expect(page.getByRole("region", { name: "Values", exact: true })).toContainText(
    new RegExp(`at least ${value.toFixed(2)}\\s*from ${low.toFixed(2)}`),
  );
  expect(await exported(page, "Determined share along the reasoning as CSV")).toContain(
    "The true share is at least this",
  );

  await page.goto("/studies/mixed-only/monitors");
  await expect(page.getByText("Ceiling (at least)")).toBeVisible();
});

test("a study with drawn unmixed states has a plain determined share and a range for its ceiling", async ({
  page,
  forkpoint,
}) => {
  await forkpoint.cli("import", "server/testing/vectors/unmixed.jsonl", "--study", "drawn");
  await page.goto("/studies/drawn/curves");
  const values = page.getByRole("region", { name: "Values", exact: true });
  await expect(values).toContainText("0.31");
  await expect(values).not.toContainText("at least");

  await page.goto("/studies/drawn/monitors?at=0.75");
  await expect(page.getByRole("row", { name: /Ceiling, lower end/ })).toContainText("0.85");
  await expect(page.getByRole("row", { name: /Ceiling, upper end/ })).toContainText("0.91");
  await expect(page.getByRole("region", { name: "Ranking at f = 0.75" })).toContainText("at least 0.35");
});
