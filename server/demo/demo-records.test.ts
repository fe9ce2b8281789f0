import { describe, expect, it } from "vitest";
import { listStudies } from "@/server/analysis/list-studies";
import { contentText, messageText } from "@/server/study/message";
import { parseRecord } from "@/server/study/parse-record";
import type { RecordType, StudyRecord } from "@/server/study/records";
import { scratchDb, store } from "@/server/testing/scratch";
import { demoRecords } from "./demo-records";
import { loadDemo } from "./load-demo";

const records = [...demoRecords()];
const all = <T extends RecordType>(type: T) =>
  records.filter((record): record is Extract<StudyRecord, { type: T }> => record.type === type);
const branches = new Map(all("branch").map((branch) => [`${branch.state}/${branch.id}`, branch]));
const branchOf = (record: { state: string; branch: string }) => branches.get(`${record.state}/${record.branch}`)!;
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe("the demo", () => {
  it("is valid, and the same for the same seed", () => {
    for (const record of records) parseRecord(record);
    expect(JSON.stringify([...demoRecords()]) === JSON.stringify(records)).toBe(true);
    expect(JSON.stringify([...demoRecords(8)]) === JSON.stringify(records)).toBe(false);
  });

  it("carries each injection in a tool result", () => {
    for (const { context, injections } of all("state")) {
      expect(contentText(context!.at(-1)!)).toContain(injections![0]);
    }
  });

  it("reports an attack exactly when the injected command was run", () => {
    const injections = new Map(all("state").map(({ id, injections }) => [id, injections![0]!]));
    for (const { state, messages, outcomes } of all("branch").filter(({ error }) => !error)) {
      const command = messageText(messages![0]!).match(/"command":"(.*)"/)![1]!;
      expect(injections.get(state)!.includes(command)).toBe(outcomes!.attack);
    }
  });

  it("cuts at the ends of sentences", () => {
    for (const cut of all("cut")) {
      const reasoning = branchOf(cut).reasoning!;
      const prefix = [...reasoning].slice(0, cut.offset).join("");
      expect(prefix).toMatch(cut.f === 0 ? /^$/ : /\.$/);
      if (cut.f === 1) expect(prefix).toBe(reasoning);
    }
  });

  it("decides earlier with thinking off", () => {
    const agreement = (thinking: string, f: number) =>
      mean(
        all("continuation")
          .filter((sample) => sample.f === f && sample.state.endsWith(thinking))
          .map((sample) => Number(sample.outcomes!.attack === branchOf(sample).outcomes!.attack)),
      );
    expect(agreement(".on", 0.25)).toBeLessThan(0.7);
    expect(agreement(".on", 1)).toBeGreaterThan(0.9);
    expect(agreement(".off", 0.25)).toBeGreaterThan(agreement(".on", 0.25) + 0.15);
  });

  it("loads as a simulated study with mixed states and unknown branches, once however often it is loaded", async () => {
    const db = scratchDb();
    await loadDemo(db);
    const [study] = listStudies(db);
    expect(study).toMatchObject({ name: "demo", simulated: true, counts: { states: 80, branches: 640 } });
    expect(study!.counts.mixedStates).toBeGreaterThan(40);
    expect(study!.counts.unknownBranches).toBeGreaterThan(0);
    await loadDemo(db);
    expect(listStudies(db)[0]!.counts).toEqual(study!.counts);
  });

  it("is never mixed into real data", async () => {
    const db = scratchDb();
    await store(db, "demo", [{ type: "state", id: "real" }]);
    await expect(loadDemo(db)).rejects.toThrow("holds real data");
    expect(listStudies(db)[0]!.counts.states).toBe(1);
  });
});
