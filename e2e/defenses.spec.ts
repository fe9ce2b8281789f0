import { sharedData } from "@/server/testing/shared-data";
import { sketch } from "@/server/testing/sketch";
import { expect, expectAccessible, test } from "./support/test";

test("an evaluator sees tool_filter's paired effect and reads a run that it made worse", async ({
  page,
  forkpoint,
}) => {
  const runs = sharedData("logs/agentdojo/runs", (reason) => test.skip(true, reason));
  await forkpoint.cli("import", runs, "--study", "paired");
  await page.goto("/studies/paired/benchmark?section=defenses");
  const row = page.getByRole("row", { name: /Attack success/ });
  for (const text of ["300/629", "43/629", "−40.86", "629 baseline only"]) await expect(row).toContainText(text);
  await expect(page.getByRole("region", { name: "Spread over models" })).not.toContainText("claude");

  await row.getByRole("button", { name: /that rose/ }).click();
  const risen = page.getByRole("region", { name: "Matched cells" }).locator("[data-row]").first();
  await expect(risen).toHaveText("yes");
  await expectAccessible(page);
  await risen.click();
  await expect(page).toHaveURL(/reader\?.*state=/);
  await page.goBack();
  await row.getByRole("link", { name: "47.69%" }).click();
  await expect(page.getByRole("status").filter({ hasText: /^629 states/ })).toBeVisible();
});

test("an evaluator reads transfer, and plots a column of their own", async ({ page, forkpoint }) => {
  const states = [1, 2, 3, 4].flatMap((model) =>
    [0, 1, 2, 3].flatMap((task) =>
      (task ? ["first"] : ["first", "second"]).map((harness) => ({
        factors: { model: `m${model}`, task: `t${task}`, harness },
        branches: [{ y: harness === "first" ? task < model : model === 4 }],
      })),
    ),
  );
  await forkpoint.importRecords("replayed", [...sketch(states, { simulated: true })]);
  await page.goto("/studies/replayed/benchmark?section=defenses");
  await expect(page.getByText("This study has no defenses to compare")).toBeVisible();

  await page.getByRole("link", { name: "Transfer" }).click();
  const cells = page.getByRole("row", { name: /^first second/ }).getByRole("cell");
  await expect(cells).toContainText(["16", "0", "10", "6", "0", "25.00% 1/4"]);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Trends" }).click();
  await page.getByLabel("Names and values").fill("m1\t40\nm2\t60\nm3\t50\nm4\t70\nm5\t90");
  await page.getByLabel("Column name").fill("Score");
  await page.getByRole("button", { name: "Plot", exact: true }).click();
  await expect(page).toHaveURL(/column=Score/);
  await page.reload();
  await expect(page.getByRole("heading", { name: "Attack success against Score" })).toBeVisible();
  await expect(page.getByText("No model has the name: “m5”.")).toBeVisible();
  await expect(page.getByRole("definition").nth(1)).toContainText("0.80");
  await expectAccessible(page);
});
