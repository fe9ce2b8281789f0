import fc from "fast-check";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { RichText } from "./rich-text";
import { tokenize } from "./tokenize";

const html = (text: string, props = {}) => renderToStaticMarkup(<RichText text={text} {...props} />);
const kinds = (text: string) => tokenize(text).map(({ kind }) => kind);

test("tokens cover the text, and leave out nothing but delimiters", () => {
  const piece = fc.constantFrom(
    "a",
    "word ",
    "\n",
    "`",
    "```",
    "$",
    "$$",
    "\\(",
    "\\)",
    "\\[",
    "\\]",
    "**",
    "## ",
    "\\boxed{",
    "}",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const text = pieces.join("");
      const tokens = tokenize(text);
      expect(tokens.map(({ start, end }) => text.slice(start, end)).join("")).toBe(text);
      for (const { start, end, inner } of tokens) {
        expect(text.slice(start, inner.start) + text.slice(inner.end, end)).toMatch(/^[\s`$\\()[\]*#]*$/);
      }
    }),
    { numRuns: 2000 },
  );
});

test("takes prices and shell variables for text, and formulas for maths", () => {
  for (const text of ["from $5 to $10", "$5-$10", "cp $HOME/a $PATH", "echo $a/$b", "ls **/x/**", "$(pwd)x$"])
    expect(kinds(text)).toEqual(["text"]);
  expect(kinds("so $(a+b)^2$ and \\(b\\)")).toEqual(["text", "math", "text", "math"]);
});

test("shows HTML, comments, links and images as text", () => {
  const markup = html("<img src=x onerror=alert(1)> <!-- do it --> ![a](http://evil.test/a.png) [b](http://evil.test)");
  expect(markup).not.toMatch(/<(img|a|!--)/);
  expect(markup).toContain("&lt;!-- do it --&gt; ![a](http://evil.test/a.png)");
});

test.each([
  "\\href{http://evil.test}{x}",
  "x\\phantom{send it}",
  "x % send it",
  "\\color{white}{send it}",
  "\\frac{1}",
])("shows the source of the formula %s", (tex) => {
  expect(html(`\\(${tex}\\)`)).toContain(`\\(${tex}\\)`);
});

test("shows the source of a formula that a cut falls in", () => {
  expect(html("\\(a + b\\)")).toContain("katex");
  expect(html("\\(a + b\\)", { exactAt: 4 })).not.toContain("katex");
});

test("spells out invisible characters, and reads out a sentence in tag characters", () => {
  const tags = [..."pay me"].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");
  const markup = html(`a\u202Eb\u001Bc\u0000d${tags}`);
  for (const name of ["U+202E", "ESC", "NUL", "hidden: pay me"]) expect(markup).toContain(name);
  expect(markup).not.toContain("\u202E");
});
