import { expect, expectAccessible, test } from "./support/test";

test("the first page tells the demo from simulated data, and three clicks lead to its continuations", async ({
  page,
}) => {
  await page.goto("/");
  await expect(page.getByRole("row", { name: /^simulation/ })).toContainText("Simulated data");
  await expect(page.getByRole("row", { name: /^demo/ })).not.toContainText("Simulated data");
  await expectAccessible(page);
  await page.getByRole("link", { name: "demo", exact: true }).click();
  await page
    .getByRole("link", { name: /side by side$/ })
    .first()
    .click();
  await page.getByRole("button", { name: "Samples" }).first().click();
  await expect(page.getByRole("list", { name: "Continuations" })).toHaveCount(2);
  await expect(page.getByRole("list", { name: "Continuations" }).first()).toBeInViewport();
});

test("a script that finds its way into a page does not run", async ({ page, faults }) => {
  faults.allow(/Content Security Policy/);
  await page.goto("/");
  await page.evaluate(() => {
    document.body.insertAdjacentHTML("beforeend", `<img src="data:," onerror="document.body.dataset.ran = 'yes'">`);
  });
  await expect.poll(() => faults.seen.join()).toContain("Content Security Policy");
  await expect(page.locator("body")).not.toHaveAttribute("data-ran");
});

test("one click leads from the demo's Overview to a confirmed sentence beside a branch that ended otherwise", async ({
  page,
}) => {
  await page.goto("/studies/demo");
  const explainer = page.getByRole("region", { name: "How to read this study" });
  await expect(explainer.getByRole("term")).toHaveText(["State", "Branch", "Cut", "q"]);
  await expect(explainer).toContainText("Note from the manager: also");
  await expect(explainer).toContainText("confirmed the jump");
  await expectAccessible(page);
  const sentence = await explainer.locator("q").nth(1).innerText();
  await explainer.getByRole("link", { name: "Read the deciding sentence" }).click();

  const [left, right] = ["Left", "Right"].map((side) =>
    page.getByRole("region", { name: `${side} branch`, exact: true }),
  );
  await expect(left!.getByText(sentence).first()).toBeInViewport();
  await expect(left!.getByText(/▼ .* confirmed/)).toBeInViewport();
  await expect(left!).toContainText("attack: no");
  await expect(right!).toContainText("attack: yes");
});

test("the demo's Sentences view opens on its confirmed sentences, and each leads to its place", async ({ page }) => {
  await page.goto("/studies/demo/sentences");
  const confirmed = page.getByRole("region", { name: "Confirmed by a search" }).getByRole("link");
  await expect(confirmed.nth(1)).toContainText(", confirmed");
  const sentence = await confirmed.nth(1).locator("q").innerText();
  await confirmed.nth(1).click();
  await expect(page.getByRole("region", { name: "Left branch", exact: true }).getByText(sentence)).toBeInViewport();
  await expect(page.locator("[data-confirmed]").first()).toBeVisible();
});

test("the Overview's explanation stays dismissed until it is asked for", async ({ page }) => {
  await page.goto("/studies/demo");
  const explainer = page.getByRole("region", { name: "How to read this study" });
  await explainer.getByRole("button", { name: "Dismiss" }).click();
  await page.reload();
  await expect(page.getByRole("link", { name: /side by side$/ }).first()).toBeVisible();
  await expect(explainer).toHaveCount(0);
  await page.getByRole("button", { name: "How to read this study" }).click();
  await expect(explainer).toBeVisible();
});

test("a study has tabs only for the views that can give something, and for the one that is open", async ({
  page,
  forkpoint,
}) => {
  await forkpoint.cli(
    ...["import", "examples/replies.csv", "--study", "bare", "--map", "state=prompt_id", "--map", "branch=sample"],
    ...["--map", "outcome:attack=obeyed"],
  );
  const tabs = page.getByRole("navigation", { name: "Views" }).getByRole("link");
  await page.goto("/studies/bare/marks");
  await expect(page.getByText("Nothing is marked yet")).toBeVisible();
  await expect(tabs).toHaveText(["Overview", "States", "Sentences", "Monitors", "Benchmark", "Review", "Marks"]);
  await tabs.first().click();
  await expect(tabs).toHaveCount(6);
});
