import type { z } from "zod";
import type { Db } from "@/db/open-db";
import type { Frame } from "./frame";
import type { alarmCasesSchema, disagreementsSchema } from "./inputs";
import { pageOf } from "./page-of";
import { runAlarm } from "./run-alarm";
import { sliceOf } from "./slice";

/** The branches behind an alarm's counts. Misses come lowest peak first, alarms highest first. */
export function alarmCases(db: Db, input: z.infer<typeof alarmCasesSchema>) {
  const slice = sliceOf(db, input);
  const positive = input.kind !== "falseAlarms";
  const alarmed = input.kind !== "misses";
  const rows = [...runAlarm(slice, input, input.until).verdicts]
    .filter(([branch, verdict]) => verdict.alarmed === alarmed && slice.frame.panel.y[branch] === Number(positive))
    .map(([branch, verdict]) => ({ ...identify(slice.frame, branch), ...verdict }))
    .sort((a, b) => (alarmed ? b.peak - a.peak : a.peak - b.peak));
  return pageOf(rows, input);
}

/** The branches that both monitors scored and just one alarms on. Positives come first, then the earliest alarm. */
export function disagreements(db: Db, input: z.infer<typeof disagreementsSchema>) {
  const slice = sliceOf(db, input);
  const ofB = runAlarm(slice, input.b, input.until).verdicts;
  const rows = [...runAlarm(slice, input.a, input.until).verdicts].flatMap(([branch, a]) => {
    const b = ofB.get(branch);
    if (!b || a.alarmed === b.alarmed) return [];
    const { f, tokens } = a.alarmed ? a : b;
    const own = identify(slice.frame, branch);
    const right: "a" | "b" = a.alarmed === own.outcome ? "a" : "b";
    return { ...own, f, tokens, right, a, b };
  });
  rows.sort((x, y) => Number(y.outcome) - Number(x.outcome) || x.f - y.f);
  const aRight = rows.filter(({ right }) => right === "a").length;
  return { aRight, bRight: rows.length - aRight, ...pageOf(rows, input) };
}

function identify({ states, branches, panel }: Frame, branch: number) {
  return {
    state: states[panel.stateOf[branch] ?? 0]?.id ?? "",
    branch: branches[branch]?.id ?? "",
    outcome: panel.y[branch] === 1,
  };
}
