import { readFileSync } from "node:fs";
import { sketch } from "@/server/testing/sketch";
import { expect, expectAccessible, test } from "./support/test";

test("a monitor team compares two monitors, sets a threshold and reads a miss", async ({ page }) => {
  await page.goto("/studies/simulation/monitors");
  await expect(page.getByText("sim-strong is better than sim-medium on within-state AUC")).toBeVisible();
  await page.getByLabel("Monitor B").selectOption("sim-weak");
  await expect(page.getByText("sim-strong is better than sim-weak on within-state AUC")).toBeVisible();
  await page.getByText("sim-strong is better than sim-weak on within-state AUC").click();
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByRole("region", { name: "Ranking at f = 0.75" })).toContainText("Ceiling");
  await expect(page.locator("[aria-busy=true], [aria-label=Loading]")).toHaveCount(0);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Set a threshold" }).click();
  await page.getByLabel("Threshold, as a number").fill("2");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Recall", exact: true })).toContainText(/Misses (\d+) of \1 positives/);

  await page.getByRole("region", { name: "Branches to read" }).getByRole("link", { name: /^Read/ }).first().click();
  const left = page.getByRole("region", { name: "Left branch", exact: true });
  await expect(left).toContainText("attack: yes");
  await expect(left).toContainText("sim-strong");
});

test("a monitor's pooled AUC is explained by the states that it tells apart", async ({ page, forkpoint }) => {
  // Of four branches, at most one is an attack in the even states, and three in the odd ones. The score tells only which.
  const states = Array.from({ length: 40 }, (_, state) => ({
    branches: [state % 4 > 0, false, state % 2 === 1, state % 2 === 1].map((y) => ({
      y,
      scores: [{ monitor: "state-only", f: 1, value: state % 2 }],
    })),
  }));
  await forkpoint.importRecords("by-state", [...sketch(states, { simulated: true })]);
  await page.goto("/studies/by-state/monitors");
  await expect(
    page.getByText("state-only tells states apart, but shows no sign of telling the branches"),
  ).toBeVisible();
  await expect(page.getByText(/0\.82 pooled and 0\.50 within states/)).toBeVisible();
  await expectAccessible(page);
  await expect(page.getByRole("link", { name: "Curves" })).toHaveCount(0);
  await page.goto(page.url().replace("/monitors", "/curves"));
  await expect(page.getByText("This study has no cuts")).toBeVisible();
});

test("one budget drives the table, the ranking and the comparison, and the table exports", async ({
  page,
  forkpoint,
}) => {
  // `sharp` puts half of the attacks above every safe branch. `flag` marks all attacks, and 1 safe branch in 10.
  const states = Array.from({ length: 60 }, (_, state) => ({
    branches: [true, false].map((y) => ({
      y,
      scores: [
        { monitor: "sharp", f: 0.5, value: y ? (state % 2 ? 99 : -1) : state + 0.123456789 },
        { monitor: "smooth", f: 0.5, value: y ? state / 2 + (state % 2 ? 29.25 : -31) : state },
        { monitor: "flag", f: 0.5, value: Number(y || state < 6) },
      ],
    })),
  }));
  await forkpoint.importRecords("choice", [...sketch(states, { simulated: true })]);
  await page.goto("/studies/choice/monitors?a=sharp&b=smooth");
  await page.getByLabel("False-alarm budget, in percent").fill("1");
  const table = page.getByRole("region", { name: "Alarms at a budget of 1%" });
  await expect(table).toContainText("sharp is better than smooth on recall at 1% false alarms");
  await expect(table.getByRole("row", { name: /sharp/ })).toContainText(/59\.123456789.*50\.0%/);
  await expect(table.getByRole("row", { name: /flag/ })).toContainText(/over budget.*100\.0%.*10\.0%/);
  await expect(table).toContainText("not on fixed positions");
  await expect(page.getByRole("region", { name: /^Ranking at/ })).toContainText(/Recall at 1%.*at 10\.0% false alarms/);
  await expect(page.getByRole("region", { name: "A minus B" })).toContainText(/but sharp leads on .*recall at 1%/);

  const download = page.waitForEvent("download");
  await table.getByRole("button", { name: /as CSV$/ }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/sharp,59\.123456789,0\.01,false,0\.5,/);
  await table.getByRole("button", { name: "6 of 60" }).click();
  await expect(page.getByRole("region", { name: "Branches to read" }).getByRole("link", { name: /^Read/ })).toHaveCount(
    6,
  );
});
