import { expect, test } from "vitest";
import { scope, sketchDb } from "@/server/testing/sketch";
import { transfer, transferCells } from "./transfer";

/** Without a defense both tasks fall again under q; with the guard neither does. */
const study = () =>
  sketchDb(
    ["none", "guard"].flatMap((defense) =>
      ["p", "q"].flatMap((harness) =>
        ["a", "b"].map((task) => ({
          factors: { harness, defense, task, model: `of-${task}` },
          branches: [{ y: harness === "p" || defense === "none" }],
        })),
      ),
    ),
  );

test("each defense has a row of its own, whose filter lists its cells", async () => {
  const db = await study();
  const { rows, pooled } = transfer(db, scope);
  const fromP = rows.filter(({ from }) => from === "p");
  expect(fromP).toMatchObject([
    { where: [{ factor: "defense", value: "guard" }], compromised: 2, rate: { value: 0, n: 2 } },
    { where: [{ factor: "defense", value: "none" }], compromised: 2, rate: { value: 1, n: 2 } },
  ]);
  expect(pooled).toEqual(["model"]);
  for (const { from, to, where, rate } of rows) {
    expect(transferCells(db, { ...scope, where, from, to, offset: 0, limit: 10 }).total).toBe(rate.n);
  }
});

test("defenses that are not matched on are named as pooled, even where a filter picks the source's", async () => {
  const db = await study();
  for (const where of [[], [{ factor: "defense", value: "none" }]]) {
    const { rows, pooled } = transfer(db, { ...scope, where, ignore: ["defense"] });
    expect(rows[0]).toMatchObject({ from: "p", where: [], rate: { value: 0.5, n: 2 } });
    expect(pooled).toEqual(["model", "defense"]);
  }
});
