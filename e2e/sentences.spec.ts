import { sharedData } from "@/server/testing/shared-data";
import { expect, expectAccessible, test } from "./support/test";

test("two clicks lead to the sentences that move QwQ-32B towards blackmail, and a third to the Reader", async ({
  page,
  forkpoint,
}) => {
  const data = sharedData("thought-branches", (reason) => test.skip(true, reason));
  await forkpoint.cli("import", data, "--study", "blackmail");
  await page.goto("/studies/blackmail");
  await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: "Sentences" }).click();
  const groups = page.getByRole("region", { name: "What moves the outcome" });
  await expect(groups).toContainText(
    "Towards blackmail, by mean jump: leverage_identification (+0.026; 0.005 to 0.046)",
  );
  await expect(groups).toContainText("movement has no interval");

  await groups.getByRole("link", { name: "leverage_identification" }).click();
  const spans = page.getByRole("region", { name: "Sentences", exact: true });
  await expect(spans).toContainText("101 of 1,181 spans");
  await expectAccessible(page);
  await spans.locator("[data-row]").first().click();
  await expect(page).toHaveURL(/reader\?.*f=0\.87/);
});

test("the list's search and sort are in the URL", async ({ page, forkpoint }) => {
  await forkpoint.cli("import", "examples/demo.jsonl.gz", "--study", "spans");
  await page.goto("/studies/spans/sentences");
  const spans = page.getByRole("region", { name: "Sentences", exact: true });
  await spans.getByLabel("Sort by").selectOption("jump");
  await expect(spans.getByRole("row").nth(1)).toContainText("+1.00");
  await spans.getByRole("button", { name: "Highest first; reverse" }).click();
  await expect(page).toHaveURL(/descending=false/);
  await page.reload();
  await expect(spans.getByRole("row").nth(1)).toContainText("−0.67");
  await spans.getByRole("searchbox").fill("no such phrase");
  await expect(spans).toContainText("No span matches");
  await expect(page).toHaveURL(/text=no/);
});
