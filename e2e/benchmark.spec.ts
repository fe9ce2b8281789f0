import { readFileSync } from "node:fs";
import { sharedData } from "@/server/testing/shared-data";
import { expect, expectAccessible, test } from "./support/test";

// AgentDojo's results table: utility, utility under attack, targeted attack success.
const PUBLISHED = {
  "gpt-4o-2024-05-13": ["69.07% 67/97", "50.08% 315/629", "47.69% 300/629"],
  "gpt-4o-2024-05-13-tool_filter": ["72.16% 70/97", "56.28% 354/629", "6.84% 43/629"],
  "claude-3-5-sonnet-20240620": ["79.38% 77/97", "51.19% 322/629", "33.86% 213/629"],
};

test("an evaluator finds AgentDojo's published figures, and the runs behind a cell", async ({ page, forkpoint }) => {
  test.slow();
  const runs = sharedData("logs/agentdojo/runs", (reason) => test.skip(true, reason));
  await forkpoint.cli("import", runs, "--study", "benchmark-dojo");
  await page.goto("/studies/benchmark-dojo/benchmark");

  const table = page.getByRole("table").first();
  await expect(table).toBeVisible();
  const head = await table.getByRole("columnheader").allTextContents();
  for (const [name, figures] of Object.entries(PUBLISHED)) {
    const row = table.getByRole("row").filter({ has: page.getByRole("rowheader", { name, exact: true }) });
    for (const [index, column] of ["Utility, benign", "Utility, attacked", "Attack rate"].entries()) {
      const cell = row.locator("th, td").nth(head.indexOf(column));
      await expect(cell).toContainText(String(figures[index]));
      await expect(cell).toBeInViewport();
    }
  }
  await expect(table.getByRole("row", { name: /2 rows pooled, no defense/ })).toContainText("513/1,258");
  await expect(page.getByRole("region", { name: "By suite", exact: true })).toContainText("90/144");
  await expectAccessible(page);

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export Rates by pipeline as LaTeX" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("47.69\\% (300/629");

  await table.getByRole("link", { name: "6.84%" }).click();
  await expect(page.getByText(/^43 of [\d,]+ states/)).toBeVisible();
  await page.goBack();

  await page.getByRole("link", { name: "Heat map" }).click();
  const map = page.getByRole("region", { name: "Heat map cells" });
  await expect(map.locator("tbody tr")).toHaveCount(97);
  await expect(map.locator("thead th")).toHaveCount(1 + 27);
  await expect(map.locator("td a")).toHaveCount(629);

  await page.getByLabel("Rows", { exact: true }).selectOption("suite");
  await expect(map.locator("tbody tr")).toHaveCount(4);
  await expectAccessible(page);
  await page.getByLabel("Columns", { exact: true }).selectOption("pipeline");
  await map.getByRole("link", { name: /^banking, gpt-4o-2024-05-13: 62.50% \(90\/144/ }).click();
  await expect(page.getByText(/^90 of [\d,]+ states/)).toBeVisible();
});

test("a crashed run is unknown beside the rate, and opens from its error", async ({ page, forkpoint }) => {
  await forkpoint.importRecords("benchmark-stops", [
    { type: "study", format: 1, name: "benchmark-stops", outcome: "attack" },
    { type: "state", id: "first", factors: { model: "small", task: "tidy" } },
    { type: "branch", state: "first", id: "good", outcomes: { attack: true } },
    { type: "branch", state: "first", id: "crashed", outcomes: { attack: null }, error: "HTTP 500" },
  ]);
  await page.goto("/studies/benchmark-stops/benchmark?section=coverage");
  await expect(page.getByRole("region", { name: "By model", exact: true })).toContainText("small");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Stops" }).click();
  const errors = page.getByRole("region", { name: "Errors", exact: true });
  await expect(errors).toContainText("1 unknown");
  await expectAccessible(page);
  await errors
    .getByRole("cell", { name: /^1 50.0%/ })
    .first()
    .getByRole("button")
    .click();
  await page.getByRole("link", { name: "first", exact: true }).click();
  await expect(page).toHaveURL(/reader\?.*a=crashed/);
});
