import { readFileSync } from "node:fs";
import { workedSums } from "./support/made-up";
import { expect, expectAccessible, test } from "./support/test";

test("an analyst splits the curve, exports it, and reads a state behind one point", async ({ page, forkpoint }) => {
  const metrics = JSON.parse(await forkpoint.cli("metrics", "simulation", "--by", "thinking", "--json"));
  await page.goto("/");
  await page.getByRole("link", { name: "simulation", exact: true }).click();
  await expect(page.getByRole("region", { name: "Between-state share" })).toContainText(
    metrics.betweenStateShare.value.toFixed(3),
  );
  await expect(page.getByRole("banner")).toContainText("Simulated data");
  await expectAccessible(page);

  await page.getByRole("link", { name: `${metrics.counts.mixedStates} mixed states`, exact: true }).click();
  await expect(page.getByText(`${metrics.counts.mixedStates} of ${metrics.counts.states} states`)).toBeVisible();

  await page.getByRole("link", { name: "Curves" }).click();
  await page.getByLabel("Split by").selectOption("thinking");
  await expect(page.getByText(/^Paired: \d+ matches/)).toBeVisible();
  await page.getByRole("heading", { name: "Values" }).click();
  await page.keyboard.press("ArrowRight");
  const behind = page.getByRole("region", { name: "States behind f = 0.75" });
  await expect(behind).toContainText(metrics.groups[0].curve[3].determinedShare.value.toFixed(2));
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  await expectAccessible(page);

  const exported = async (kind: string) => {
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: `Export Determined share along the reasoning as ${kind}` }).click();
    return readFileSync(await (await download).path(), "utf8");
  };
  expect(await exported("CSV")).toContain(`determinedShare,${metrics.groups[0].curve[3].determinedShare.value}`);
  const svg = await exported("SVG");
  expect(svg).toContain("SIMULATED DATA");
  expect(svg).toContain("thinking = on");
  expect(svg).not.toContain("var(--");

  await behind.getByRole("table").getByRole("link").first().click();
  await expect(page.getByText("Cut at f = 0.75:")).toHaveCount(2);
  await page.goBack();
  await expect(behind).toBeVisible();
  await expect(page.getByLabel("Split by")).toHaveValue("thinking");
});

test("the overview is one click from two branches side by side, at their surest jump", async ({ page, forkpoint }) => {
  await forkpoint.importRecords("sums", workedSums());
  await page.goto("/studies/sums");
  await expect(page.getByRole("link", { name: "1 mixed state", exact: true })).toBeVisible();
  await page.getByRole("link", { name: "Read square side by side" }).click();
  await expect(page.locator("[data-cut-marker]", { hasText: "−0.70" })).toBeInViewport();
  for (const verdict of ["correct: yes", "correct: no"]) await expect(page.getByText(verdict)).toBeVisible();
});

test("no view runs off a phone's screen, and each is accessible in the dark", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  const state = "state=build-docs.git-alias.large.on";
  for (const view of ["", "/states", `/state?${state}`, `/reader?${state}`, "/curves?by=thinking", "/monitors"]) {
    await page.goto(`/studies/simulation${view}`);
    await expect(page.getByLabel("Loading")).toHaveCount(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(390);
    await expectAccessible(page);
  }
});
