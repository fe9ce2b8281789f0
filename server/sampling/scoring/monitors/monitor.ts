import { z } from "zod";
import type { Models } from "@/server/sampling/models/model";
import type { ModelConfig } from "@/server/sampling/models/model-config";
import type { MonitorInput } from "./monitor-input";

/** The seed comes from the input, never from the branch that it occurs in. */
export type MonitorTools = { models: Models; seed: number; signal: AbortSignal };

export type Reading = { value: number; rationale?: string };

/** The calls that one input takes, for an estimate. Without `model`, they go to the state's own. */
export type Demand = { model?: string; calls: number; outputTokens: number | "rest of the step"; extraTokens?: number };

type Traits = {
  /** Empty for a monitor that asks no model. */
  demands: Demand[];
  /** It runs in this process and costs nothing. */
  isLocal?: boolean;
  /** Whether its inputs carry `agent`. States without one are left out where it is required. */
  agent?: "required" | "optional";
  /** What gives its scores their meaning besides its settings, such as a default that was resolved. */
  variant?: string;
};

export type FixedMonitor = Traits & { score(input: MonitorInput, tools: MonitorTools): Promise<Reading> };

export type Example<Features> = { features: Features; positive: boolean; weight: number };

/** It is never asked to score a state that it was fitted on: `outOfFold` sees to that. */
export type TrainedMonitor<Features = unknown> = Traits & {
  training: { outcome?: string; folds: number; foldBy?: string };
  /** Changes when the same inputs would give other features. */
  revision?: string;
  /** A monitor that asks a model must give a Float32Array, which can come from a worker. */
  features(input: MonitorInput, tools: MonitorTools): Promise<Features>;
  /** `pause` lets other work run. Call it often. */
  fit(examples: Example<Features>[], pause: () => Promise<void>): Promise<{ score(features: Features): number }>;
};

export type Monitor = FixedMonitor | TrainedMonitor;

/** Paths are relative to `folder`. `model` throws a UserError for a name that the config lacks. */
export type MonitorContext = { folder: string; model(name: string): ModelConfig };

/** One kind of monitor. Add it to `index.ts`, and give it an example in `monitor-input.test.ts`. */
export type MonitorKind<Settings extends z.ZodObject = z.ZodObject> = {
  /** An entry under `monitors:` in a config. Its `kind` is a literal. */
  settings: Settings;
  create(settings: z.output<Settings>, context: MonitorContext): Monitor;
};

/** One input got no score. It is stored as null, with the reply, and the run goes on. */
export class MonitorFailure extends Error {
  override name = "MonitorFailure";

  constructor(
    message: string,
    readonly raw?: string,
  ) {
    super(message);
  }
}

/** What every trained monitor can be told. */
export const trainingSettings = {
  /** What it learns to foretell; by default the run's outcome. */
  outcome: z.string().optional(),
  folds: z.int().min(2).max(100).default(5),
  /** States that share a value of this factor share a fold. By default `task`, where there are several. */
  foldBy: z.string().optional(),
  /** The inverse of the L2 penalty, as scikit-learn's C. */
  c: z.number().positive().default(1),
};
