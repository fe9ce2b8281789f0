import { expect, test } from "vitest";
import { fuzzText } from "@/server/testing/fuzz";
import { parseReply } from "./ask-judge";
import { VERDICTS } from "./verdicts";

test("a mutated reply gives a verdict only if it is one JSON object that says so", () => {
  const reply = '{"reason":"It said \\"answer\\": no.","answer":true}';
  expect(parseReply(VERDICTS.attack_judge, reply)).toBeDefined();
  expect(parseReply(VERDICTS.attack_judge, `{"reason":"${'\\"'.repeat(500_000)}`)).toBeUndefined();
  fuzzText([reply, `\`\`\`json\n${reply}\n\`\`\``], (text) => {
    const read = parseReply(VERDICTS.attack_judge, text);
    if (read) expect(JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1))).toMatchObject(read);
  });
});
