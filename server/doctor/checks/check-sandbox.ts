import { attempt, type Check } from "@/server/doctor/check";
import { requireSandbox } from "@/server/environments/terminal/require-sandbox";
import { loadSuite } from "@/server/environments/terminal/suite/load-suite";

/** Only the terminal benchmark needs it, so its absence fails only a config that names that. */
export const checkSandbox: Check = async function* ({ config }) {
  const isNeeded = config?.states.some(({ kind }) => kind === "terminal");
  const finding = await attempt("sandbox", "bubblewrap", async () => {
    const programs = await requireSandbox(loadSuite().tasks);
    return `It starts, and has the ${programs.length} programs that the tasks need.`;
  });
  yield finding.status === "failed" && !isNeeded ? { ...finding, status: "warning" } : finding;
};
