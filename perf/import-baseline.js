// The least that any importer with search does: node perf/import-baseline.js RECORDS DATABASE
// It has Forkpoint's own Node, SQLite, journal mode, cache size and tokenizer, and it validates nothing.
import { createReadStream } from "node:fs";
import Database from "better-sqlite3";

const [records = "", path] = process.argv.slice(2);
const db = new Database(path);
db.exec(`
  pragma journal_mode = wal;
  pragma cache_size = -65536;
  create table records (type text, state text, branch text, record text, text text);
  create virtual table search using fts5(text, content='', tokenize='unicode61 remove_diacritics 2');
  begin`);
const addRecord = db.prepare("insert into records values (?, ?, ?, ?, ?)");

/** @param {import("../server/core/study/message").Message} message */
const messageTexts = ({ content, tool_calls }) => [
  content,
  ...(tool_calls ?? []).map((call) => `${call.function.name} ${call.function.arguments}`),
];

/** @param {string} line */
function store(line) {
  const { type, state, branch, reasoning, context, messages, error } = JSON.parse(line);
  const text = [reasoning, ...((context ?? messages)?.flatMap(messageTexts) ?? []), error].filter(Boolean).join("\n");
  addRecord.run(type, state ?? null, branch ?? null, line, text || null);
}

let rest = "";
for await (const chunk of createReadStream(records, "utf8")) {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop() ?? "";
  for (const line of lines) store(line);
}
// One statement is faster than an insert for each record.
db.exec("insert into search (rowid, text) select rowid, text from records where text is not null; commit");
db.close();
