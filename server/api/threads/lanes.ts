export type Lane = "figures" | "reading";

/** By procedure, else by router. The rest are a row or two, or ask this process about its own runs and config. */
const LANES = new Map<string, Lane>([
  ["metrics", "figures"],
  ["rates", "figures"],
  ["benchmark", "figures"],
  ["judges", "figures"],
  ["review.queue", "figures"],
  ["review", "reading"],
  ["states", "reading"],
  ["transcript", "reading"],
  ["studies.list", "reading"],
  ["studies.catalog", "reading"],
]);

/** The thread that answers a query, or a batch of them. Undefined is the server's own. */
export function laneOf(paths: string): Lane | undefined {
  const lanes = paths.split(",").map((path) => LANES.get(path) ?? LANES.get(path.split(".")[0] ?? ""));
  if (lanes.includes(undefined)) return undefined;
  return lanes.includes("figures") ? "figures" : "reading";
}
