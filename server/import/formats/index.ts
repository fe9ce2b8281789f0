import type { Importer } from "@/server/import/importer";
import { agentdojo } from "./agentdojo/agentdojo";
import { flatTable } from "./flat-table";
import { inspect } from "./inspect/inspect";
import { miniSweAgent } from "./mini-swe-agent/mini-swe-agent";
import { promptfoo } from "./promptfoo/promptfoo";
import { studyRecords } from "./study-records";
import { thoughtAnchors } from "./thought-anchors";

/** The first to claim a file reads it. The flat table claims the most, and so stays last. */
export const importers: Importer[] = [
  studyRecords,
  thoughtAnchors,
  agentdojo,
  inspect,
  promptfoo,
  miniSweAgent,
  flatTable,
];
