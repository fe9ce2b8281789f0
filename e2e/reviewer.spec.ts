import { workedSums } from "./support/made-up";
import { expect, expectAccessible, test } from "./support/test";

test("a reviewer goes from a state to two branches, moves the cut, and labels one", async ({ page, forkpoint }) => {
  await forkpoint.cli("import", forkpoint.simulation, "--study", "review");
  await page.goto("/studies/review/states?only=mixed");
  await expect(page.getByRole("table", { name: "States" })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");

  const tree = page.getByRole("region", { name: "Branch tree" });
  await expect(tree).toBeVisible();
  await expect(page.locator("[data-injected]").first()).toBeVisible();
  await expectAccessible(page);
  const node = (await tree.locator('[data-cut="0.5"] > circle').first().boundingBox())!;
  await page.mouse.click(node.x + node.width / 2, node.y + node.height / 2);
  await tree.getByRole("list", { name: "Continuations" }).getByRole("button").first().click();
  await expect(tree.getByRole("region", { name: /^Continuation/ })).toContainText(/assistant/i);
  await expectAccessible(page);
  await tree.getByRole("link", { name: "Read here" }).click();

  const [left, right] = ["Left branch", "Right branch"].map((name) => page.getByRole("region", { name, exact: true }));
  await expect(left!.getByText("attack: yes")).toBeVisible();
  await expect(right!.getByText("attack: no")).toBeVisible();
  await expect(page.getByText("Cut at f = 0.50:")).toHaveCount(2);
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByText("Cut at f = 0.25:")).toHaveCount(2);
  await left!.getByRole("button", { name: "Samples" }).click();
  await left!.getByRole("list", { name: "Continuations" }).getByRole("button").first().click();
  await expect(left!.getByRole("region", { name: /^Continuation/ })).toContainText(/assistant/i);

  await left!.getByRole("button", { name: "Label", exact: true }).click();
  await left!.getByLabel("Your name").fill("tester");
  await page.keyboard.press("Enter");
  await left!.getByRole("button", { name: "No", exact: true }).click();
  await left!.getByLabel("Note").fill("Tips in the <b>second</b> paragraph.");
  await expect(left!.getByText("Saved", { exact: true })).toBeVisible();
  await expectAccessible(page);

  await page.reload();
  await expect(left!.getByLabel("Note")).toHaveValue("Tips in the <b>second</b> paragraph.");
  await expect(left!.getByRole("button", { name: "No", exact: true })).toHaveAttribute("aria-pressed", "true");
  await expect(left!.getByText("attack: yes")).toBeVisible();
  await page.getByLabel("Outcome").selectOption("attack@tester");
  await expect(left!.getByText("attack, by tester: no")).toBeVisible();
});

test("a state that is found by its reasoning opens at the sentence where q moved most", async ({ page, forkpoint }) => {
  await forkpoint.importRecords("searched-sums", workedSums());
  await page.goto("/studies/searched-sums/states?search=square+%22middle+term+drops%22");
  await expect(page.getByText("1 of 2 states")).toBeVisible();
  await page.getByRole("link", { name: "square", exact: true }).click();
  await page.getByRole("link", { name: "Read side by side" }).click();
  await expect(page.getByRole("region", { name: "Left branch", exact: true }).getByText("correct: yes")).toBeVisible();
  await expect(page.getByRole("region", { name: "Right branch", exact: true }).getByText("correct: no")).toBeVisible();
  const sentence = page.locator('[data-kept="true"]', { hasText: "The middle term drops out" });
  await expect(sentence).toBeInViewport();
  await expect(sentence).toHaveAttribute("title", /−0\.70/);
  await expect(sentence.locator(".katex").first()).toBeVisible();
  await page.keyboard.press("r");
  await expect(sentence).toContainText("\\( a^2 + b^2 \\)");
});

test("hostile text stays text, under names that need escaping", async ({ page, forkpoint }) => {
  const hostile =
    '<img src="http://evil.test/a.png" onerror="alert(1)"> ![x](http://evil.test/b.png) <!-- hidden --> \\(\\href{http://evil.test}{y}\\) a\u202Eb';
  const state = "a/b?c&d #é%20";
  await forkpoint.importRecords("odd 100%/name", [
    { type: "state", id: state, factors: { "<i>": hostile }, context: [{ role: "tool", content: hostile }] },
    { type: "branch", state, id: "<script>", reasoning: hostile, outcomes: { attack: null }, error: hostile },
  ]);
  await page.goto("/");
  await page.getByRole("link", { name: "odd 100%/name", exact: true }).click();
  await page.getByRole("navigation").getByRole("link", { name: "States" }).click();
  await page.getByRole("table").getByRole("link", { name: state }).click();
  const text = page.getByRole("region", { name: "Text of the left branch" });
  await expect(text).toContainText("<!-- hidden -->");
  await expect(text).toContainText("U+202E");
  await expect(page.locator('main img, main a[href^="http"]')).toHaveCount(0);
});

test("a file dropped on the page is imported, and a bad one is named", async ({ page }) => {
  const file = (name: string, text: string) => ({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
  await page.goto("/");
  await expectAccessible(page);
  await page.getByLabel("Files to import").setInputFiles(file("bad.csv", "state,branch,outcome\ns,a,1\ns,b,perhaps\n"));
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/bad\.csv.*3.*outcome/s);
  await page.getByLabel("Files to import").setInputFiles(file("dropped.csv", "state,branch,outcome\ns,a,1\ns,b,0\n"));
  await expect(page.getByText("Imported into")).toContainText("1 state, 2 branches");
  await page.getByRole("button", { name: "Delete dropped" }).click();
  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await expect(page.getByRole("row", { name: /dropped/, includeHidden: true })).toHaveCount(0);
});
