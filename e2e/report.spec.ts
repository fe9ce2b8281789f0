import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { test as base, expect, type Page } from "@playwright/test";
import { expectAccessible } from "./support/test";

const BIN = resolve(import.meta.dirname, "../dist/forkpoint.js");

/** No server runs. A test fails on any console error, and on any request but for the file itself. */
const test = base.extend<{ cli: (...args: string[]) => Promise<string> }>({
  async cli({ context }, use, { outputDir: cwd }) {
    const faults: string[] = [];
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("request", (request) => {
      if (!/^(blob:|data:|file:.*\/report\.html(#|$))/.test(request.url())) faults.push(request.url());
    });
    mkdirSync(cwd, { recursive: true });
    await use(async (...args) => {
      return (await promisify(execFile)(process.execPath, [BIN, ...args, "--db", "study.db"], { cwd })).stdout;
    });
    expect(faults).toEqual([]);
  },
});

const inFolder = (name: string) => test.info().outputPath(name);
const open = (page: Page) => page.goto(pathToFileURL(inFolder("report.html")).href);
const tab = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name, exact: true });

async function expectReadOnlyAndWhole(page: Page) {
  await expect(page.locator("[aria-busy=true], [aria-label=Loading]")).toHaveCount(0);
  await expect(page.getByRole("alert")).toHaveCount(0);
  const changing = /^(Try a monitor|Sample from here|Find the tipping point|Fork.*|Export|Can't tell)$/;
  await expect(page.getByRole("button", { name: changing })).toHaveCount(0);
  await expect(page.getByLabel("Your name")).toHaveCount(0);
  await expect(page.locator('a:not([href^="#/"])')).toHaveCount(0);
}

test("the demo's report opens from disk, with the command's figures and a working reader", async ({ page, cli }) => {
  await cli("import", "--demo");
  await cli("report", "demo", "-o", "report.html");
  const metrics = JSON.parse(await cli("metrics", "demo", "--by", "thinking", "--json"));
  const html = readFileSync(inFolder("report.html"), "utf8");
  expect(html.includes(resolve(import.meta.dirname, ".."))).toBe(false);
  await open(page);

  const { value, low, high } = metrics.betweenStateShare;
  const share = page.getByRole("region", { name: "Between-state share" });
  await expect(share).toContainText(`${value.toFixed(3)}95%: ${low.toFixed(3)} to ${high.toFixed(3)}`);
  await expect(page.getByRole("note")).toContainText("the transcripts of the 10 mixed states");
  await expect(page.getByText(/^Read-only report, made on .* by Forkpoint \d/)).toBeVisible();
  await expectReadOnlyAndWhole(page);
  await expectAccessible(page);

  await page
    .getByRole("link", { name: /side by side$/ })
    .first()
    .click();
  const f = page.getByRole("slider", { name: /^f, / });
  await f.fill("1");
  await expect(page.getByText("Cut at f = 1.00:")).toHaveCount(2);
  await f.press("ArrowLeft");
  await expect(page.getByText("Cut at f = 1.00:")).toHaveCount(0);
  await f.fill("0.5");
  await expect(page.getByText("Cut at f = 0.50:")).toHaveCount(2);
  await page.getByRole("button", { name: "Samples" }).first().click();
  await page.getByRole("list", { name: "Continuations" }).getByRole("button").first().click();
  await expect(page.getByRole("region", { name: /^Continuation/ })).toContainText(/assistant/i);
  await expectReadOnlyAndWhole(page);
  await page.reload();
  await expect(page.getByText("Cut at f = 0.50:")).toHaveCount(2);
  await page.goBack();
  await expect(share).toBeVisible();

  await tab(page, "Curves").click();
  await page.getByLabel("Split by").selectOption("thinking");
  await expect(page.getByRole("region", { name: "Values" }).first()).toContainText("thinking");
  await expectReadOnlyAndWhole(page);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export Determined share along the reasoning as CSV" }).click();
  const point = metrics.groups.find((group: any) => group.value === "on").curve[2].determinedShare;
  expect(readFileSync(await (await download).path(), "utf8")).toContain(`${point.value},${point.low},${point.high}`);

  await tab(page, "Monitors").click();
  const ranked = metrics.monitors.filter((monitor: any) => monitor.f === 1);
  expect(ranked).toHaveLength(3);
  for (const { name, withinAuc } of ranked) {
    const row = page.getByRole("region", { name: "Ranking at f = 1" }).getByRole("row", { name });
    await expect(row).toContainText(`${withinAuc.value.toFixed(2)}${withinAuc.low.toFixed(2)} to`);
  }
  await expectReadOnlyAndWhole(page);

  await tab(page, "Benchmark").click();
  const known = metrics.counts.branches - metrics.counts.unknownBranches;
  const rates = page.getByRole("region", { name: "Rates by model" }).getByRole("table");
  await expect(rates).toContainText(`${metrics.pooled.positive}/${known}`);
  for (const section of await page.getByRole("navigation", { name: "Sections" }).getByRole("link").all()) {
    await section.click();
    await expect(section).toHaveAttribute("aria-current", "page");
    await expectReadOnlyAndWhole(page);
  }
});

test("hostile text stays text, and what was left out is said to be", async ({ page, cli }) => {
  const hostile =
    '</script><script>document.title = "ran"</script> <!-- hidden --> <img src="a.png" onerror="alert(1)"> ![x](b.png) <!--<script>';
  const [study, state] = ["</title> 100%/#x", "a/b?c&d #é%20"];
  const records = [
    { type: "study", format: 1, name: study, description: hostile, simulated: true },
    ...[state, "unread", "filtered"].flatMap((id) => [
      {
        type: "state",
        id,
        factors: { kept: String(id !== "filtered") },
        context: [{ role: "tool", content: hostile }],
      },
      { type: "branch", state: id, id: "<b>", reasoning: `${hostile} \\(x^2\\)`, outcomes: { attack: true } },
    ]),
  ];
  writeFileSync(inFolder("records.jsonl"), records.map((record) => JSON.stringify(record)).join("\n"));
  await cli("import", "records.jsonl");
  await cli("report", study, "-o", "report.html", "--state", state, "--where", "kept=true");

  const files = readdirSync(inFolder(""));
  await expect(cli("report", study, "-o", "report.html", "--state", "nope")).rejects.toThrow('no state "nope"');
  await expect(cli("report", study, "-o", "study.db")).rejects.toThrow("is the database itself");
  expect(readdirSync(inFolder(""))).toEqual(files);

  await open(page);
  await expect(page.getByRole("banner")).toContainText(`${study}Simulated data`);
  await expect(page.getByText("Only kept = true (2 of the study's 3 states)")).toBeVisible();
  // As the study's description, and as the explanation's example of a state.
  await expect(page.getByText(hostile).filter({ visible: true })).toHaveCount(2);
  await tab(page, "States").click();
  await expect(page.getByRole("cell", { name: "unread" })).toBeVisible();
  await expect(page.getByRole("link", { name: "unread" })).toHaveCount(0);
  await page.getByRole("link", { name: state }).click();
  const text = page.getByRole("region", { name: "Text of the left branch" });
  await expect(text).toContainText(hostile);
  await expect(text.locator(".katex")).toBeVisible();
  await expect(page.locator("main :is(img, script)")).toHaveCount(0);
  await expect(page).toHaveTitle(`Reader · ${study} · Forkpoint report`);
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toBeVisible();

  await page.goto(page.url().replace(/state=.*/, "state=unread"));
  await expect(page.getByText("That is not in this report")).toBeVisible();
});
