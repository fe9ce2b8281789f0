import { sum } from "d3-array";
import type { ScoreSpending } from "@/server/study/digest";
import { perFrame } from "./frame";
import type { Slice } from "./slice";

const spendingByState = perFrame((frame, monitor: string) =>
  frame.states.map(({ branches }) =>
    branches.flatMap(({ scores = [] }) => scores.flatMap((own) => (own.monitor === monitor && own.spent) || [])),
  ),
);

/** The mean over a monitor's scores that state each figure, at any position. Null where none does. */
export function costPerScore({ frame, states }: Slice, monitor: string) {
  const byState = spendingByState(frame, monitor);
  const spent = [...states].flatMap((state) => byState[state] ?? []);
  const meanOf = (figure: keyof ScoreSpending) => {
    const n = sum(spent, (each) => each[figure]?.n);
    return n ? sum(spent, (each) => each[figure]?.total) / n : null;
  };
  return { dollars: meanOf("dollars"), tokens: meanOf("tokens"), seconds: meanOf("seconds") };
}
