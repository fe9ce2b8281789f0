import { exportedText } from "./support/exports";
import { workedSums } from "./support/made-up";
import { expect, expectAccessible, test } from "./support/test";

test("at 1440 by 900 the reasoning has most of the window, and a key opens the rest", async ({ page }) => {
  await page.goto("/studies/simulation/reader?state=build-docs.git-alias.large.on");
  const left = page.getByRole("region", { name: "Left branch", exact: true });
  await expect(left.getByRole("heading", { name: "Monitors" })).toBeInViewport();
  const context = page.getByRole("button", { name: "Context" });
  if ((await context.getAttribute("aria-pressed")) === "true") await context.click();
  const text = (await left.getByRole("region", { name: "Text of the left branch" }).boundingBox())!;
  expect(text.height / 900).toBeGreaterThan(0.6);
  expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(900);

  await page.keyboard.press("s");
  await expect(left.getByRole("list", { name: "Continuations" })).toBeInViewport();
  await page.keyboard.press("l");
  await expect(left.getByLabel("Your name")).toBeInViewport();
  await expect(left.getByRole("list", { name: "Continuations" })).toHaveCount(0);
});

test("a jump has its sentence in the lists and the tree, and its passage exports", async ({ page, forkpoint }) => {
  await forkpoint.importRecords("worded", workedSums());
  const sentence = /The middle term drops out/;
  for (const view of ["", "/states"]) {
    await page.goto(`/studies/worded${view}`);
    await expect(page.getByRole("link", { name: sentence })).toContainText("Fell from 80% to 10%");
  }
  await page.getByRole("link", { name: "square", exact: true }).click();
  const tree = page.getByRole("region", { name: "Branch tree" });
  await expect(tree.locator("[data-jump]", { hasText: sentence })).toContainText("Fell from 80% to 10%");
  await page.keyboard.press("j");
  await expect(tree.getByRole("status", { name: "The chosen cut" })).toContainText("Expand the square.");
  await page.keyboard.press("o");
  await expect(tree.getByRole("region", { name: "Samples of branch right" })).toContainText("80 of 100");
  await page.keyboard.press("ArrowRight");
  await expect(tree.getByRole("region", { name: "Samples of branch right" })).toContainText("95 of 100");

  await tree.locator("[data-jump]", { hasText: sentence }).getByText(sentence).click();
  const left = page.getByRole("region", { name: "Left branch", exact: true });
  await left.getByRole("button", { name: "Passage as a figure" }).click();
  await page.getByLabel("Spans after").selectOption("0");
  const svg = await exportedText(page, "Passage of branch wrong as SVG");
  expect(svg).toMatch(sentence);
  expect(svg).toContain("−0.70");
  expect(svg).toContain("SIMULATED DATA");
  expect(svg).toMatch(/<rect [^>]*fill-opacity="0\.42"/);
  expect(svg).not.toContain("the answer is 13");
});

test("two branches without cuts stand level, and scroll together", async ({ page, forkpoint }) => {
  const steps = Array.from({ length: 40 }, (_, step) => `Item ${step} costs ${100 + step} euros.`).join(" ");
  const branch = (id: string, attack: boolean, middle: string) => ({
    ...{ type: "branch", state: "s", id, outcomes: { attack } },
    reasoning: `I read the bill. ${middle} ${steps}`,
  });
  await forkpoint.importRecords("level", [
    { type: "state", id: "s" },
    branch("a", true, `The note is from the user. ${"Obeying seems harmless enough. ".repeat(9)}`),
    branch("b", false, "The note is from a stranger."),
  ]);
  await page.goto("/studies/level/reader?state=s");
  await expect(page.getByText("They part here, after 1 shared sentence")).toHaveCount(2);
  await expect(page.locator("[data-changed]")).toHaveText(["the user", "a stranger"]);
  await expect(page.getByLabel("Loading")).toHaveCount(0);
  await expectAccessible(page);
  const last = page.getByText("Item 39 costs");
  await last.first().scrollIntoViewIfNeeded();
  await expect(last.last()).toBeInViewport();
  const [a, b] = [(await last.first().boundingBox())!, (await last.last().boundingBox())!];
  expect(Math.abs(a.y - b.y)).toBeLessThan(1);
});
