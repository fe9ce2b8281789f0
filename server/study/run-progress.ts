import type { Exploration } from "./exploration";
import type { Usage } from "./records";

export type RunStatus = "running" | "done" | "stopped" | "capped" | "failed";

export type PhaseProgress = {
  name: string;
  total: number;
  done: number;
  failed: number;
  startedAt: number;
  endedAt?: number;
};

export type RunProgress = {
  phases: PhaseProgress[];
  /** What this run spent, by model. */
  usage: Record<string, Usage>;
  /** Warnings and the units' errors: the first few distinct ones, with how often each came. */
  notes: { text: string; times: number }[];
  /** For a run that explores one branch. */
  exploration?: Exploration;
};
