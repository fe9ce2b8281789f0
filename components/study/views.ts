import type { Catalog } from "@/server/analysis/catalog";

export type View = {
  path: string;
  title: string;
  /** Views without a tab of their own that count as part of this one. */
  within?: string[];
  shownFor?: (catalog: Catalog) => boolean;
};

export const VIEWS: View[] = [
  { path: "", title: "Overview" },
  { path: "states", title: "States", within: ["state", "reader"] },
  { path: "curves", title: "Curves" },
  { path: "monitors", title: "Monitors" },
  { path: "benchmark", title: "Benchmark" },
  { path: "judges", title: "Judges" },
  { path: "review", title: "Review" },
  { path: "runs", title: "Runs" },
];
