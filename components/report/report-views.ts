import { READ_ONLY } from "@/components/shell/access";
import { studyHref } from "@/components/study/hrefs";
import { studyViews, type View } from "@/components/study/views";
import { plural } from "@/components/ui/format";
import type { Catalog } from "@/server/analysis/catalog";
import { visible } from "@/server/core/study/visible";
import type { Reason, ReportFacts } from "@/server/work/report/report-data";
import { parseHref } from "./hash-router";

const ONE_STATE = ["state", "reader"] as const;

/** The tabs that have something to show. */
export function reportViews(catalog: Catalog, { chosen, hasMarks, hasPhrases }: ReportFacts): View[] {
  const transcripts = { path: "transcripts", title: "Transcripts", has: chosen.length > 0, within: [...ONE_STATE] };
  const views = studyViews(catalog, READ_ONLY, { hasMarks, hasRuns: false }).flatMap((view) => {
    if (view.path === "states") return [{ ...view, within: [] }, transcripts];
    return view.path === "sentences" ? { ...view, has: catalog.hasCuts || hasPhrases } : view;
  });
  return views.filter(({ has }) => has);
}

/** The view that an address of the dashboard names, if the report has it. */
export function viewAt(
  href: string,
  catalog: Catalog,
  report: ReportFacts,
): { path: string; title: string } | undefined {
  const { path, query } = parseHref(href);
  const isAt = (view: string) => path === studyHref(catalog.name, view);
  const single = ONE_STATE.find(isAt);
  if (!single) return reportViews(catalog, report).find((view) => isAt(view.path));
  const state = new URLSearchParams(query).get("state");
  const title = single === "state" ? "State" : "Reader";
  return report.chosen.some(({ id }) => id === state) ? { path: single, title } : undefined;
}

/** What the report holds, and how its transcripts were chosen. */
export function contentsText({ states, chosen, outcome, continuations, tags }: ReportFacts): string {
  const figures = `This report holds the figures of ${plural(states, "state")}`;
  if (chosen.length === 0) return `${figures}, and no transcripts.`;
  const held = continuations ? `only the first ${plural(continuations, "continuation")}` : "no continuations";
  const limit = continuations === null ? "" : ` It has ${held} of each cut; the figures count them all.`;
  if (chosen.length === states) return `${figures}, and ${limit ? "" : "all "}their transcripts.${limit}`;

  const name = visible(outcome);
  const phrases: Record<Reason, (n: number) => string> = {
    named: (n) => `${plural(n, "state")} that its author named`,
    tagged: (n) => `${plural(n, "state")} tagged ${tags.map((tag) => `“${visible(tag)}”`).join(" or ")}`,
    jump: (n) => `the ${plural(n, "mixed state")} where one step most clearly changed the chance of ${name}`,
    divided: (n) => `the ${plural(n, "mixed state")} most divided on ${name}`,
    positive: (n) => `${plural(n, "state")} where ${name} came out yes, spread through the study`,
    other: (n) => `${plural(n, "state")} where ${name} never came out yes, spread through the study`,
  };
  const reasons = [...new Set(chosen.map(({ reason }) => reason))];
  const how = reasons.map((reason) => phrases[reason](chosen.filter((state) => state.reason === reason).length));
  return `${figures}, and the transcripts of ${how.join(", and of ")}. They are not a random sample.${limit}`;
}
