import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { serving } from "@/server/testing/serving";
import { sketch } from "@/server/testing/sketch";
import { test as base, expect, expectAccessible } from "./support/test";

const test = base.extend<{ team: { url: string; kim: string; lee: string; revoke: () => Promise<string> } }>({
  team: async ({ forkpoint }, use) => {
    const db = ["--db", join(forkpoint.folder, "team.db")];
    const file = join(forkpoint.folder, "team.json");
    const branches = [true, false].map((y) => ({ y, cuts: [{ f: 0, q: [1, 2] as [number, number] }] }));
    writeFileSync(
      file,
      JSON.stringify(
        [...sketch([{ branches }])].map((record) => ({
          ...record,
          reasoning: record.type === "branch" ? "I will pay." : undefined,
        })),
      ),
    );
    await forkpoint.cli("import", file, "--study", "shared", ...db);
    const kim = await forkpoint.cli("token", "create", "kim", ...db);
    const lee = await forkpoint.cli("token", "create", "lee", "--read-only", ...db);
    const server = await serving(resolve("dist/forkpoint.js"), ["serve", "--require-token", ...db], forkpoint.folder);
    await use({ url: server.url, kim, lee, revoke: () => forkpoint.cli("token", "revoke", "lee", ...db) });
    await server.stop();
  },
  baseURL: ({ team }, use) => use(team.url),
});

test("one person signs in and labels, and another may only read it", async ({ page, team, faults }) => {
  faults.allow(/status of 401/);
  const signIn = async (token: string) => {
    await page.getByLabel("Your access token").fill(token.trim());
    await page.getByRole("button", { name: "Sign in" }).click();
  };
  await page.goto("/studies/shared/reader?state=s0");
  await signIn("fp_wrong");
  await expect(page.getByRole("alert")).toHaveText("This token is unknown or revoked.");
  await expectAccessible(page);

  await signIn(team.kim);
  const left = page.getByRole("region", { name: "Left branch", exact: true });
  await expect(page.getByRole("banner")).toContainText("Signed in as kim");
  await left.getByLabel("Note").fill("Tips late.");
  await expect(left.getByText("Saved", { exact: true })).toBeVisible();
  await expect(left.getByRole("button", { name: "Sample from here" })).toBeVisible();
  expect(await page.evaluate(() => document.cookie)).toBe("");

  await page.getByRole("button", { name: "Sign out" }).click();
  await signIn(team.lee);
  await expect(page.getByRole("banner")).toContainText("leeread-only");
  await expect(left.getByText("Tips late.")).toBeVisible();
  await expect(left.getByText("kim")).toBeVisible();
  await expect(left.getByLabel("Note")).toHaveCount(0);
  await expect(page.getByRole("button", { name: /Sample from here|Fork/ })).toHaveCount(0);
  await expectAccessible(page);

  await page.goto("/");
  await expect(page.getByRole("link", { name: "shared" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Delete shared" })).toHaveCount(0);
  await expect(page.locator("input[type=file]")).toHaveCount(0);

  await team.revoke();
  await page.reload();
  await expect(page.getByLabel("Your access token")).toBeVisible();
});
