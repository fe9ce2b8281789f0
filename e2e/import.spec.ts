import { expect, expectAccessible, test } from "./support/test";

const table = (text: string) => ({ name: "twice.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

test("the page asks before a file changes a study, and its advice names its own controls", async ({ page }) => {
  const drop = (text: string) => page.getByLabel("Files to import").setInputFiles(table(text));
  const stored = async (study: string) => (await page.request.get(`/api/export?study=${study}&format=csv`)).text();
  const [summary, dialog] = [page.getByText("Imported into"), page.getByRole("dialog")];
  const rows = (answer: string) => `model,problem,branch,outcome,response\nm,p,a,1,${answer}\n`;
  await page.goto("/");

  await drop(rows("first"));
  const alert = page.getByRole("main").getByRole("alert");
  await expect(alert).toContainText("use the “Column names” entry state=COLUMN");
  await expect(alert).not.toContainText("--");
  await page.getByLabel("Column names").fill("state=model+problem, outcome:won=outcome");
  await alert.getByRole("button").click();
  await expect(summary).toContainText("1 state, 1 branch");

  await drop(rows("second"));
  await expect(dialog).toContainText("There is already a study named twice");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Cancel" }).click();
  expect(await stored("twice")).toContain("first");

  await drop(rows("third"));
  await dialog.getByRole("button", { name: "Import as new" }).click();
  await expect(summary.getByRole("link")).toHaveText("twice-2");
  expect(await stored("twice")).toContain("first");
  expect(await stored("twice-2")).toContain("third");

  await drop(rows("fourth"));
  await dialog.getByRole("button", { name: "Add to the existing study" }).click();
  await expect.poll(() => stored("twice")).toContain("fourth");

  for (const study of ["twice-2", "twice"]) {
    await page.getByRole("button", { name: `Delete ${study}`, exact: true }).click();
    await page.getByRole("button", { name: "Delete", exact: true }).click();
    // An open dialog hides every link from the next check.
    await expect(dialog).toBeHidden();
    await expect(page.getByRole("link", { name: study, exact: true })).toHaveCount(0);
  }
});
