import { expect, expectAccessible, test } from "./support/test";

test("the first page lists the demo as simulated and leads to it", async ({ page }) => {
  await page.goto("/");
  await expect(page.getByText(/simulated/i).first()).toBeVisible();
  await expectAccessible(page);
  await expect(page.getByRole("link", { name: "demo" }).first()).toHaveAttribute("href", /^\/studies\/demo/);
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
