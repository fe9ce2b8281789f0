import type { ChildRecord } from "@/db/study-writer";
import type { Models } from "@/server/models/model";
import type { Usage } from "@/server/study/records";
import type { Meter } from "./metered-models";
import type { Task } from "./tasks";
import type { Features } from "./tasks/read-sight";

/** The smallest piece of work that is stored: one sample, one score, one verdict. */
export type Unit = {
  /** Unique within the study, and the same each time that this work is planned. */
  key: unknown[];
  run(tools: UnitTools): Promise<UnitResult>;
  /** The same work as JSON, where a worker could do it. See `taskUnit`. */
  task?(): Task;
  /** Throws if the result must not be stored. */
  check?(result: UnitResult): void;
  onStored?(result: UnitResult): void;
};

export type UnitTools = {
  /** Their calls are metered, capped and stopped with the job, and are not made twice if the unit is interrupted. */
  models: Models;
  meter: Meter;
  /** From the job's seed and the unit's key. */
  seed: number;
  signal: AbortSignal;
  /** What this unit's calls have used so far. */
  usage(): Usage;
};

export type UnitResult = {
  records: ChildRecord[];
  /** Records for another study, stored in the same transaction. */
  elsewhere?: { study: string; records: ChildRecord[] };
  /** What a trained monitor read of a sight. It is not stored. */
  features?: Features;
  /** Its calls stay in the journal, since no record holds their results and a later run needs them again. */
  keepsCalls?: boolean;
  /** Why the unit failed. Its records, which say that the result is unknown, are stored all the same. */
  error?: string;
  /** A warning about a unit that did not fail. */
  note?: string;
};
