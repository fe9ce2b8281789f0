import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Db } from "@/db/connection";
import { readRecords } from "@/db/read/read-records";
import { search } from "@/db/read/search";
import { studyNames } from "@/db/read/studies";
import { listRuns } from "@/db/write/runs";
import { findHolder } from "@/db/write/tokens";
import { finishIndex } from "@/db/write/write";
import { version as current } from "@/package.json";
import { hashToken } from "@/server/api/access/token";
import { RUN_FIELDS, type StudyRecord } from "@/server/core/study/records";
import { restore } from "@/server/sampling/environments/kinds/terminal/workspace";
import { Sandbox } from "@/server/sampling/environments/sandbox/sandbox";
import { EVERY_FIELD, emptyColumns } from "@/server/testing/every-field";
import { fakeLlama } from "@/server/testing/fake-llama";
import { findingsOf } from "@/server/testing/findings";
import { importFiles, jsonLines, storedRecords } from "@/server/testing/import-files";
import { needsSandbox } from "@/server/testing/needs-sandbox";
import { planOf } from "@/server/testing/plan";
import { scratchFolder } from "@/server/testing/scratch";
import { runPlan } from "@/server/work/jobs/run-plan";
import { inspectDatabase } from "./inspect-database";
import { openDb } from "./open-db";

// `npm run fixture` makes a release's files. Those of earlier releases are never made again.
const versions = readdirSync("db/fixtures").flatMap((name) => /^(.*)\.db\.gz$/.exec(name)?.[1] ?? []);

const parseLines = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test.each(["0.1.0", current])("there is a fixture of %s", (version) =>
  expect(versions, "Make it with npm run fixture").toContain(version),
);

test("the study that a new fixture is made from has every field, and its export loses none", async () => {
  const { db } = await importFiles({ "made-up.jsonl": jsonLines(EVERY_FIELD) });
  const notOfRecords = /^(unindexed|imports|runs|calls|tokens)\.|^cuts\.endings$/;
  expect(emptyColumns(db).filter((name) => !notOfRecords.test(name))).toEqual([]);
  const exported = parseLines((await findingsOf(db)).exported);
  expect(exported).toHaveLength(EVERY_FIELD.length);
  for (const record of EVERY_FIELD) expect(exported).toContainEqual(expect.objectContaining(record));
});

describe.each(versions)("a database of Forkpoint %s", (version) => {
  const read = (ending: string) => readFileSync(`db/fixtures/${version}.${ending}`);
  const expected = JSON.parse(read("expected.json").toString());
  const exported = gunzipSync(read("export.jsonl.gz")).toString();

  function openCopy() {
    const path = join(scratchFolder(), "forkpoint.db");
    writeFileSync(path, gunzipSync(read("db.gz")));
    const db = openDb(path);
    onTestFinished(() => void db.$client.close());
    return db;
  }

  /** The stand-in's studies are marked as simulated, and a run adds no model's samples to such a study. */
  async function runAgain(db: Db, config: any) {
    db.$client.prepare("update studies set simulated = null where name = ?").run(config.study);
    const server = await fakeLlama({ complete: () => "So.\n</think>\n\n1" });
    onTestFinished(server.close);
    const report = await runPlan(planOf(db, { ...config, models: { m: { ...config.models.m, url: server.url } } }));
    return { ...report, prompts: server.prompts };
  }

  async function expectSameStudies(db: Db) {
    const findings = await findingsOf(db);
    expect(parseLines(findings.exported)).toEqual(parseLines(exported));
    expect(findings.studies).toMatchObject(expected.studies);
    return findings;
  }

  test("has the same export, figures, search results, runs and tokens", async () => {
    const db = openCopy();
    const { history } = await expectSameStudies(db);
    expect(history).toMatchObject(expected.history ?? {});
    expect(findHolder(db, hashToken(expected.token))).toMatchObject({ name: "tester", readOnly: true });
    if (expected.revoked) expect(findHolder(db, hashToken(expected.revoked))).toBeUndefined();
    expect(inspectDatabase(db.$client.name)).toEqual({ isOutdated: false });
  });

  test("is made again by importing its export", async () => {
    const studies = exported.split(/^(?=\{"type":"study")/m);
    const { db } = await importFiles(Object.fromEntries(studies.map((text, index) => [`${index}.jsonl`, text])));
    await expectSameStudies(db);
  });

  test("has its fields in their columns, and none left among the user's keys", () => {
    const db = openCopy();
    const records = studyNames(db).flatMap((study) => [...readRecords(db, study)]);
    const keys = (pick: (record: StudyRecord) => object) =>
      records.flatMap((record) => Object.keys(pick(record)).filter((key) => key in RUN_FIELDS[record.type]));
    expect(keys((record) => record.extra ?? {})).toEqual([]);
    expect(keys((record) => record)).toEqual(
      expect.arrayContaining(["sampler", "world", "stopReason", "tokenLengths", "placements"]),
    );
  });

  test("resumes its interrupted run, and asks for no call again", async () => {
    const [db, { config, callsLeft }] = [openCopy(), expected.run];
    expect(listRuns(db, config.study)[0]!.status).toBe("killed");
    const { status, prompts } = await runAgain(db, config);
    expect([status, prompts.length]).toEqual(["done", callsLeft]);
    expect(storedRecords(db, config.study).filter(({ outcomes }) => outcomes)).toHaveLength(config.branches);
  });

  // The fixture of 0.1.0 holds nothing for the next two.
  if (expected.unindexed)
    test("indexes the text that was left for later", async () => {
      const [db, { study, state, word }] = [openCopy(), expected.unindexed];
      await finishIndex(db);
      expect([...search(db, study, [word]).keys()]).toEqual([state]);
    });

  if (expected.finished)
    test("finds nothing to sample, edit, search, judge, score or tag again in its finished run", async () => {
      expect(await runAgain(openCopy(), expected.finished)).toMatchObject({ status: "done", phases: [], prompts: [] });
    });

  test("unpacks its saved workspace", async (context) => {
    await needsSandbox(context);
    const [, state] = storedRecords(openCopy(), "terminal");
    const sandbox = await Sandbox.start();
    onTestFinished(() => sandbox.close());
    await restore(sandbox, state.world);
    expect((await sandbox.run("ls /app")).output.toString()).toContain("invoice.py");
  });
});
