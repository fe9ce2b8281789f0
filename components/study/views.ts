import type { Access } from "@/components/shell/access";
import type { Catalog } from "@/server/analysis/catalog";
import { judgedOutcome } from "@/server/core/study/judged-outcome";

export type View = {
  path: string;
  title: string;
  /** Whether it has something to give. If not, it has a tab only while it is open. */
  has: boolean;
  /** Views without a tab of their own that count as part of this one. */
  within?: string[];
};

type Activity = Record<"hasMarks" | "hasRuns", boolean>;

/** Labels, or a judge's verdicts that the source recorded as an outcome. */
const hasVerdicts = ({ outcomes }: Catalog) =>
  outcomes.some(({ name, labelledBy }) => labelledBy || judgedOutcome(name) !== name);

/** A study's tabs. Those that wait for `activity` come last, so that no tab moves when it arrives. */
export function studyViews(catalog: Catalog, access: Access, activity?: Activity): View[] {
  return [
    { path: "", title: "Overview", has: true },
    { path: "states", title: "States", has: true, within: ["state", "reader"] },
    { path: "sentences", title: "Sentences", has: catalog.hasCuts || catalog.hasReasoning },
    { path: "edits", title: "Edits", has: catalog.series.includes("edit") },
    { path: "curves", title: "Curves", has: catalog.hasCuts },
    { path: "monitors", title: "Monitors", has: catalog.monitors.length > 0 || access.canChange },
    { path: "benchmark", title: "Benchmark", has: true },
    { path: "review", title: "Review", has: access.canLabel },
    { path: "judges", title: "Judges", has: hasVerdicts(catalog) },
    { path: "marks", title: "Marks", has: activity?.hasMarks === true },
    { path: "runs", title: "Runs", has: activity?.hasRuns === true },
  ];
}
