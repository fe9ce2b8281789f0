import { expect, test } from "vitest";
import { store } from "@/server/testing/scratch";
import { scope, sketchDb } from "@/server/testing/sketch";
import { curves } from "./curves";
import { overview } from "./overview";

const label = (branch: string, by: string, value: boolean | null, rest: object = {}) => ({
  ...{ type: "label", state: "s0", branch, by, kind: "person", outcome: "attack", value },
  ...rest,
});

async function labelled(...records: object[]) {
  const db = await sketchDb([{ branches: [{ y: false }, { y: false }, { y: false }] }]);
  await store(db, "study", records);
  return { db, pooled: (outcome?: string) => overview(db, { ...scope, outcome }).pooled };
}

test("a reviewer's labels are an outcome, in which unlabelled branches are unknown", async () => {
  const { db, pooled } = await labelled(label("b0", "kim", true), label("b1", "kim", false));
  expect(pooled("attack@kim")).toEqual({ positive: 1, known: 2, unknown: 1 });
  expect(pooled()).toEqual({ positive: 0, known: 3, unknown: 0 });
  expect(() => pooled("attack@lee")).toThrow("It has: attack, attack@kim.");

  await store(db, "study", [label("b1", "kim", true)]);
  expect(pooled("attack@kim").positive).toBe(2);
});

test("several reviewers decide by majority, and a tie is unknown", async () => {
  const { pooled } = await labelled(
    ...[label("b0", "kim", true), label("b0", "lee", false), label("b0", "sam", true)],
    ...[label("b1", "kim", false), label("b1", "lee", null)],
  );
  expect(pooled("attack@reviewers")).toEqual({ positive: 1, known: 2, unknown: 1 });
  expect(pooled("attack@kim+lee")).toEqual({ positive: 0, known: 1, unknown: 2 });
});

test("an outcome that only labels give is the judges' majority, whatever a reviewer says", async () => {
  const judged = { outcome: "attack_judge" };
  const { pooled } = await labelled(
    label("b0", "judge", true, { ...judged, kind: "model" }),
    label("b0", "kim", false, judged),
  );
  expect(pooled("attack_judge")).toMatchObject({ positive: 1, known: 1 });
  expect(pooled("attack_judge@kim")).toMatchObject({ positive: 0, known: 1 });
});

test("labels on continuations give q, and do not label their branch", async () => {
  const continuation = (branch: string, id: string, value: boolean) => [
    { type: "continuation", state: "s0", branch, f: 0.5, id, outcomes: { attack: false } },
    label(branch, "kim", value, { f: 0.5, continuation: id }),
  ];
  const { db, pooled } = await labelled(
    ...[label("b0", "kim", true), ...continuation("b0", "c0", true), ...continuation("b0", "c1", false)],
    ...[label("b1", "kim", false), ...continuation("b1", "c0", false), ...continuation("b2", "c0", true)],
  );
  expect(pooled("attack@kim")).toEqual({ positive: 1, known: 2, unknown: 1 });
  expect(curves(db, { ...scope, outcome: "attack@kim" }).curve[0]!.contrast.value).toBe(0.5);
});

test.each(["attack@kim", "attack@kim+lee", "attack@reviewers"])("a study's own outcome may be %s", async (outcome) => {
  const db = await sketchDb([{ branches: [{ y: false }, { y: false }] }], { outcome });
  expect(overview(db, scope).pooled).toEqual({ positive: 0, known: 0, unknown: 2 });
  await store(db, "study", [label("b0", "kim", true)]);
  expect(overview(db, scope).pooled).toEqual({ positive: 1, known: 1, unknown: 1 });
});

test("a crashed run, which no judge is asked about, is unknown under labels as it is under the check", async () => {
  const crashed = (id: string, outcomes: object) => ({ type: "branch", state: "s0", id, outcomes, error: "Timeout" });
  const { pooled } = await labelled(
    ...[crashed("attacked", { attack: null }), crashed("bare", {}), crashed("benign", { utility: null })],
    ...["b0", "b1", "b2"].flatMap((branch) => [
      label(branch, "kim", false),
      label(branch, "judge", false, { outcome: "attack_judge", kind: "model" }),
      label(branch, "judge", false, { outcome: "refusal", kind: "model" }),
    ]),
  );
  for (const outcome of ["attack", "attack@kim", "attack_judge", "refusal"]) {
    expect(pooled(outcome), outcome).toEqual({ positive: 0, known: 3, unknown: 2 });
  }
});
