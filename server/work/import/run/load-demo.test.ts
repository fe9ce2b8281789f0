import { expect, test } from "vitest";
import { listStudies } from "@/server/analysis/list-studies";
import { scratchDb, store } from "@/server/testing/scratch";
import { estimatePlan } from "@/server/work/jobs/estimate-plan";
import { loadConfig } from "@/server/work/jobs/plan/load-config";
import { loadDemo } from "./load-demo";

test("the demo is all that its config asks for, however often it is loaded", async () => {
  const db = scratchDb();
  await loadDemo(db);
  const [study] = listStudies(db);
  expect(study).toMatchObject({ name: "demo", simulated: false });
  expect(study!.counts.mixedStates).toBeGreaterThanOrEqual(10);
  expect(study!.counts.continuations).toBeGreaterThanOrEqual(500);
  expect(study!.monitors.length).toBeGreaterThanOrEqual(3);
  expect((await estimatePlan({ ...loadConfig("examples/demo.yaml"), db, retryErrors: false })).work).toEqual([]);

  await loadDemo(db);
  expect(listStudies(db)).toEqual([study]);
});

test("the demo is never mixed into other data", async () => {
  const db = scratchDb();
  await store(db, "demo", [{ type: "state", id: "mine" }]);
  await expect(loadDemo(db)).rejects.toThrow(/holds other data/);
});
