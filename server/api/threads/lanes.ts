export type Lane = "figures" | "reading" | "jobs";

/** By procedure, else by router. The rest read or write a row or two. */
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
  ["explore", "jobs"],
  ["explore.latest", "reading"],
  ["monitors.estimate", "jobs"],
  ["monitors.start", "jobs"],
]);

/** The thread that answers a call, or a batch of them. Undefined is the server's own. */
export function laneOf(paths: string): Lane | undefined {
  const lanes = paths.split(",").map((path) => LANES.get(path) ?? LANES.get(path.split(".")[0] ?? ""));
  // A job must not start on a thread that others wait for.
  return (["jobs", "figures", "reading"] as const).find((lane) => lanes.includes(lane));
}
