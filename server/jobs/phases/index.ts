import type { Phase } from "@/server/jobs/phase";
import { branchesPhase } from "./branches-phase";
import { cutsPhase } from "./cuts-phase";
import { judgesPhase } from "./judges-phase";
import { scoresPhase } from "./scores-phase";
import { statesPhase } from "./states-phase";

/** The method, in order. */
export const phases: Phase[] = [statesPhase, branchesPhase, cutsPhase, scoresPhase, judgesPhase];
