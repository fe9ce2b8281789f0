import { exportButton, exportedText, needPoppler, readPdf, saved } from "./support/exports";
import { expect, test } from "./support/test";

const CURVE = "Determined share along the reasoning";

test("a chart leaves the dark page as a white figure of a column's width, with legend and caption", async ({
  page,
}) => {
  needPoppler();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/studies/simulation/curves?by=thinking");
  const narrow = readPdf(await saved(exportButton(page, `${CURVE} as PDF`)));
  expect(narrow).toMatchObject({ width: 3.25 * 72, corner: 255 });
  expect(narrow.smallestText).toBeGreaterThanOrEqual(8);
  for (const part of [/thinking = on/, /SIMULATED DATA/, /no filter/, /n = \d.* states/, /95% intervals \(.*bootstrap/])
    expect(narrow.text).toMatch(part);

  // Neither the theme nor the page's cursor is in the figure.
  const drawing = async () => (await exportedText(page, `${CURVE} as SVG`)).replace(/(id="|url\(#)[^")]+/g, "$1");
  const dark = await drawing();
  await page.emulateMedia({ colorScheme: "light" });
  await page.getByRole("heading", { name: "Values" }).click();
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("region", { name: "States behind f = 0.75" })).toBeVisible();
  expect(await drawing()).toBe(dark);

  await page.getByRole("region", { name: CURVE }).getByRole("button", { name: "Size of the export" }).click();
  await page.getByRole("button", { name: /^Two columns/ }).click();
  await page.keyboard.press("Escape");
  expect(readPdf(await saved(exportButton(page, `${CURVE} as PDF`))).width).toBe(6.75 * 72);
});

test("a table exports all of its pages, with numbers in columns of their own", async ({ page, forkpoint }) => {
  const { counts } = JSON.parse(await forkpoint.cli("metrics", "simulation", "--json"));
  await page.goto("/studies/simulation/states");
  const [head, ...lines] = (await exportedText(page, "States as CSV")).trim().split("\n");
  expect(head).toMatch(/^State,Branches,Unknown,\w+ rate,\w+ rate: low,\w+ rate: high,/);
  expect(lines).toHaveLength(counts.states);
  for (const line of lines) expect(line).toMatch(/^[^,]+(,[\d.e-]*){5},/);

  await page.getByRole("link", { name: "Monitors" }).click();
  const misses = Number(/\d+/.exec(await page.getByRole("button", { name: /^Misses \d+ of/ }).innerText()));
  expect(misses).toBeGreaterThan(12);
  expect((await exportedText(page, "Branches to read as CSV")).trim().split("\n")).toHaveLength(misses + 1);
  expect(await exportedText(page, "Branches to read as LaTeX")).toMatch(/\\caption\{.*SIMULATED DATA.*\\toprule/s);

  for (const view of ["", "/curves", "/monitors"]) {
    await page.goto(`/studies/simulation${view}`);
    await expect(page.getByRole("table").first()).toBeVisible();
    await expect(page.getByLabel("Loading")).toHaveCount(0);
    const panels = page.locator("section:has(> div h2):has(table)");
    expect(await panels.count()).toBeGreaterThan(0);
    for (const format of ["CSV", "Markdown", "LaTeX"])
      await expect(panels.filter({ hasNot: page.getByRole("button", { name: `as ${format}` }) })).toHaveCount(0);
  }
});
