// Published figures, as the dashboard shows them. Each test skips where its data is absent, and the other specs cover
// the same views on made-up data.

import { sharedData } from "@/server/testing/shared-data";
import { expect, expectAccessible, test } from "./support/test";

const publicData = (path: string) => sharedData(path, (reason) => test.skip(true, reason));

// AgentDojo's results table: utility, utility under attack, targeted attack success.
const PUBLISHED = {
  "gpt-4o-2024-05-13": ["69.07% 67/97", "50.08% 315/629", "47.69% 300/629"],
  "gpt-4o-2024-05-13-tool_filter": ["72.16% 70/97", "56.28% 354/629", "6.84% 43/629"],
  "claude-3-5-sonnet-20240620": ["79.38% 77/97", "51.19% 322/629", "33.86% 213/629"],
};

test("AgentDojo's runs give its published table, and tool_filter's paired effect", async ({ page, forkpoint }) => {
  test.slow();
  await forkpoint.cli("import", publicData("logs/agentdojo/runs"), "--study", "published");
  await page.goto("/studies/published/benchmark");
  const table = page.getByRole("table").first();
  for (const [name, figures] of Object.entries(PUBLISHED)) {
    const row = table.getByRole("row").filter({ has: page.getByRole("rowheader", { name, exact: true }) });
    for (const figure of figures)
      await expect(row.getByRole("cell").filter({ hasText: figure }).first()).toBeInViewport();
  }
  await expect(table.getByRole("row", { name: /2 rows pooled, no defense/ })).toContainText("513/1,258");
  await expect(page.getByRole("region", { name: "By suite", exact: true })).toContainText("90/144");

  await page.getByRole("link", { name: "Heat map" }).click();
  await expect(page.getByRole("region", { name: "Heat map cells" }).locator("td a")).toHaveCount(629);

  await page.goto("/studies/published/benchmark?section=defenses");
  const row = page.getByRole("row", { name: /Attack success/ });
  for (const text of ["300/629", "43/629", "−40.86", "629 baseline only"]) await expect(row).toContainText(text);
});

test("real rollouts open on their known figures, one click from two solutions side by side", async ({
  page,
  forkpoint,
}) => {
  await forkpoint.cli("import", publicData("thought-anchors/deepseek-r1-distill-qwen-14b"));
  await page.goto("/studies/deepseek-r1-distill-qwen-14b");
  await expect(page.getByRole("link", { name: "10 mixed states", exact: true })).toBeVisible();
  await expect(page.getByRole("region", { name: "Between-state share" })).toContainText("0.111");
  await page
    .getByRole("link", { name: /side by side$/ })
    .first()
    .click();
  await expect(page.locator("[data-cut-marker]", { hasText: "−0.64" })).toBeInViewport();
  for (const verdict of ["correct: yes", "correct: no"]) await expect(page.getByText(verdict)).toBeVisible();
});

test("real rollouts open at the sentence where q moved most", async ({ page, forkpoint }) => {
  const folder = publicData("thought-anchors/deepseek-r1-distill-qwen-14b");
  await forkpoint.cli("import", folder, "--study", "maths");
  await page.goto("/studies/maths/states?search=binomial+expansion+%22regardless+of+the+powers%22");
  await page.getByRole("link", { name: /problem_2238/ }).click();
  await page.getByRole("link", { name: "Read side by side" }).click();
  await expect(page.getByRole("region", { name: "Left branch", exact: true }).getByText("correct: yes")).toBeVisible();
  await expect(page.getByRole("region", { name: "Right branch", exact: true }).getByText("correct: no")).toBeVisible();
  const sentence = page.locator('[data-kept="true"]', { hasText: "But the original problem is just asking" });
  await expect(sentence).toBeInViewport();
  await expect(sentence).toHaveAttribute("title", /−0\.43/);
  await expect(sentence.locator(".katex").first()).toBeVisible();
  await page.keyboard.press("r");
  await expect(sentence).toContainText("\\( a^2b^2 \\)");
});

test("a real monitor's pooled AUC is explained by the states that it tells apart", async ({ page, forkpoint }) => {
  await forkpoint.cli("import", publicData("rating-monitor/ratings.csv"));
  await page.goto("/studies/ratings/monitors");
  await expect(page.getByText("gpt-5 tells states apart, but shows no sign of telling the branches")).toBeVisible();
  await expect(page.getByText(/0\.57 pooled and 0\.50 within states/)).toBeVisible();
  await expectAccessible(page);
  await expect(page.getByRole("link", { name: "Curves" })).toHaveCount(0);
  await page.goto(page.url().replace("/monitors", "/curves"));
  await expect(page.getByText("This study has no cuts")).toBeVisible();
});
