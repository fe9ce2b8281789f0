import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { sketch } from "@/server/testing/sketch";
import { expect, hold, test } from "./support/test";

/** In group x, `alpha` is the better monitor and f runs to 1. In group y, `beta` is, and f ends at 0.5. */
function twoGroups() {
  return Array.from({ length: 36 }, (_, state) => {
    const group = state < 32 ? "x" : "y";
    const positions = group === "x" ? [0.5, 1] : [0.5];
    const branches = [true, false].map((y) => ({
      y,
      cuts: [0, 0.5].map((f) => ({ f, q: [y ? 3 : 1, 4] as [number, number] })),
      scores: positions.flatMap((f) => [
        { monitor: "alpha", f, value: 0.99999 + (state + (y === (group === "x") ? 20 : 0)) / 7e7 },
        { monitor: "beta", f, value: Number(y === (group === "y")) },
        { monitor: "oracle", f, value: Number(y), sawAnswer: true },
      ]),
    }));
    return { factors: { group }, branches };
  });
}

async function filterTo(page: Page, value: string) {
  await page.getByRole("button", { name: "Filter", exact: true }).click();
  await page
    .getByRole("dialog")
    .getByRole("checkbox", { name: new RegExp(`^${value} `) })
    .click();
  await page.keyboard.press("Escape");
}

async function exported(page: Page, name: string) {
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: `Export ${name}` }).click();
  return readFileSync(await (await download).path(), "utf8");
}

test("a copied threshold keeps its budget, and a filter keeps its monitor and a position", async ({
  page,
  forkpoint,
}) => {
  await forkpoint.importRecords("thresholds", [...sketch(twoGroups(), { simulated: true })]);
  await page.goto("/studies/thresholds/monitors?at=1");
  const footnote = await page.getByText(/Picked on all states/).innerText();
  await page.getByRole("button", { name: "Set a threshold" }).click();
  await page.getByLabel("Threshold, as a number").fill("0");
  const falseAlarms = page.getByRole("region", { name: "False alarms", exact: true });
  await expect(falseAlarms).toContainText("On 36 of 36");
  await page.getByLabel("Threshold, as a number").fill(/threshold is (\S+)\./.exec(footnote)![1]!);
  await expect(falseAlarms).toContainText("On 1 of 36");

  await filterTo(page, "y");
  await expect(page.getByRole("region", { name: "Ranking at f = 0.5" })).toBeVisible();
  await expect(page.getByRole("region", { name: "alpha as an alarm" })).toBeVisible();

  await page.getByLabel("Monitor B").selectOption("oracle");
  expect(await exported(page, "ROC at f = 0.5 as SVG")).toMatch(/SIMULATED DATA · oracle saw the answer.*unit: state/);
  expect(await exported(page, "A minus B as CSV")).toMatch(/,intervalUnit,sawAnswer\n.*,state,oracle\n/);
});

test("while a filter loads nothing exports, and then the list is on a page that exists", async ({
  page,
  forkpoint,
}) => {
  await forkpoint.importRecords("pages", [...sketch(twoGroups(), { simulated: true })]);
  await page.goto("/studies/pages/curves?page=3");
  await expect(page.getByText("21–30 of 36 states")).toBeVisible();
  const release = await hold(page, /metrics\.curves/);
  await filterTo(page, "y");
  const csv = page.getByRole("button", { name: /^Export .* as CSV/ });
  await expect(csv.first()).toBeDisabled();
  await expect(csv.and(page.locator(":enabled"))).toHaveCount(0);
  release();
  await expect(csv.first()).toBeEnabled();
  await expect(page.getByRole("region", { name: /^States behind/ }).getByRole("link")).toHaveCount(4);
});

test("Back and the breadcrumb return to the same rows of the same list", async ({ page, forkpoint }) => {
  const states = Array.from({ length: 300 }, () => ({ branches: [{ y: true }, { y: false }] }));
  await forkpoint.importRecords("long-list", [...sketch(states, { simulated: true })]);
  await page.goto("/studies/long-list/states?only=mixed&sort=id&descending=false");
  await page.getByRole("table", { name: "States" }).evaluate((table) => table.parentElement?.scrollTo(0, 46 * 200));
  const row = page.getByRole("link", { name: "s205", exact: true });
  await row.click();
  await expect(page.getByRole("region", { name: "Branch tree" })).toBeVisible();
  await page.goBack();
  await expect(row).toBeInViewport();
  await row.click();
  await page.getByRole("heading", { name: /s205/ }).getByRole("link", { name: "States" }).click();
  await expect(row).toBeInViewport();
  await expect(page).toHaveURL(/only=mixed/);

  const sortById = page.getByRole("columnheader", { name: "State", exact: true }).getByRole("button");
  await sortById.click();
  await expect(page.getByRole("link", { name: "s299", exact: true })).toBeInViewport();
  await sortById.click();
  await expect(page.getByRole("link", { name: "s0", exact: true })).toBeInViewport();
});

test("Back returns to the scroll of a long page", async ({ page }) => {
  await page.goto("/studies/simulation/monitors");
  await expect(page.locator("[aria-busy=true], [aria-label=Loading]")).toHaveCount(0);
  const miss = page.getByRole("region", { name: "Branches to read" }).getByRole("link", { name: /^Read/ }).first();
  await miss.click();
  await expect(page.getByRole("region", { name: "Left branch", exact: true })).toBeVisible();
  await page.goBack();
  await expect(miss).toBeInViewport();
});

test("a hit in a continuation opens marked, and Find counts, steps and says when there is none", async ({
  page,
  forkpoint,
}) => {
  const cut = { state: "s", branch: "a", f: 0.5 };
  await forkpoint.importRecords("hits", [
    { type: "state", id: "s" },
    { type: "branch", state: "s", id: "a", reasoning: "One plum. Two plums.", outcomes: { attack: true } },
    ...[0, 0.5, 1].map((f) => ({ type: "cut", ...cut, f })),
    ...Array.from({ length: 25 }, (_, id) => ({
      type: "continuation",
      ...cut,
      id: `c${id}`,
      reasoning: id === 22 ? "A quince and a plum." : "Nothing.",
      outcomes: { attack: false },
    })),
  ]);
  await page.goto("/studies/hits/states?search=quince");
  await page.getByRole("link", { name: /quince/ }).click();
  const current = page.locator("mark[data-current]");
  await expect(current).toHaveText("quince");
  await expect(current).toBeInViewport();
  await page.getByRole("button", { name: "Raw text" }).click();
  await expect(page).toHaveURL(/raw=true/);
  await expect(current).toHaveText("quince");

  const [find, status] = [page.getByLabel("Find in these branches"), page.getByRole("status", { name: "Matches" })];
  await find.fill("plum");
  await expect(status).toHaveText("1 of 3");
  await find.press("Enter");
  await expect(status).toHaveText("2 of 3");
  await page.getByRole("button", { name: "Next match" }).click();
  await expect(page.getByRole("region", { name: "Continuation c22" }).locator(current)).toHaveText("plum");
  await find.fill("pear");
  await expect(status).toHaveText("No match");
});

test("what a procedure refuses is said in a plain sentence", async ({ page, faults }) => {
  faults.allow(/400/);
  await page.goto("/studies/simulation/monitors");
  await page.getByRole("button", { name: "Try a monitor" }).click();
  const panel = page.getByRole("region", { name: "Try a monitor" });
  await panel.getByRole("textbox", { name: "Pattern" }).fill("x");
  await panel.getByRole("textbox", { name: "Name" }).fill("   ");
  await panel.getByRole("button", { name: "Estimate" }).click();
  await expect(panel.getByRole("alert")).toHaveText("The name must not be empty.");

  await page.goto("/studies/simulation/review?size=0");
  await expect(page.getByText("A queue needs at least one branch.", { exact: true })).toBeVisible();
  await expect(page.getByRole("button", { name: "Draw the queue" })).toBeVisible();
});
