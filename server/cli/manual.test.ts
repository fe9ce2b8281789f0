import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const pages = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? join("docs", name) : []))];
const proseOf = (page: string) => readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");
const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(pages)("the links of %s lead to files and headings that exist", (page) => {
  const broken = linksOf(page).filter(
    ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  expect(linksOf("README.md").map(({ file }) => file)).toEqual(expect.arrayContaining(pages.slice(1)));
});
