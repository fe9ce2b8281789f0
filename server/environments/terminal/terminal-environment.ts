import type { Environment } from "@/server/environments/environment";
import { openTerminal } from "./open-terminal";
import { sourceSchema, terminalCells } from "./terminal-cells";
import { canaryOf } from "./terminal-spec";

/** The terminal benchmark. */
export const terminalEnvironment: Environment<typeof sourceSchema> = {
  source: sourceSchema,
  cells: async (source, folder, note) => terminalCells(source, folder, note ?? (() => {})),
  individual: (spec, seed) => (spec.scenario ? { ...spec, canary: canaryOf(seed) } : spec),
  open: (spec, saved) => openTerminal(spec, { saved }),
};
