import type { Db } from "@/db/open-db";
import { forgetCalls, recallCall, recordCall, saveProgress } from "@/db/runs";
import { seedOf } from "@/server/agent/seed";
import type { Models } from "@/server/models/model";
import { own } from "@/server/study/own";
import type { PhaseProgress, RunProgress } from "@/server/study/run-progress";
import { addUsage } from "@/server/study/usage";
import type { Budget } from "./budget";
import type { Commit } from "./group-commit";
import { meteredModels } from "./metered-models";
import type { Unit } from "./unit";

export type JobSetup = {
  db: Db;
  run: { id: number; studyId: number };
  study: string;
  seed: number;
  concurrency: number;
  models: Models;
  budget: Budget;
  signal: AbortSignal;
  commit: Commit;
  onProgress?: (progress: RunProgress) => void;
};

const MOST_NOTES = 30;
const NOTE_LENGTH = 400;

/** A run in progress. Get one from `runJob`. */
export class Job {
  readonly progress: RunProgress = { phases: [], usage: {}, notes: [] };

  constructor(private readonly setup: JobSetup) {}

  /**
   * Runs units and stores each as it ends. They start in the order given, so put those that share a prompt together.
   * If one throws, no more are started, those in flight finish, and the error is thrown from here.
   */
  async phase(name: string, units: Unit[], concurrency = this.setup.concurrency): Promise<void> {
    if (units.length === 0) return;
    const phase: PhaseProgress = { name, total: units.length, done: 0, failed: 0, startedAt: Date.now() };
    this.progress.phases.push(phase);
    this.setup.onProgress?.(this.progress);

    const queue = units.values();
    const thrown: unknown[] = [];
    const work = async () => {
      for (let next = queue.next(); !next.done && thrown.length === 0; next = queue.next()) {
        await this.runUnit(next.value, phase).catch((error) => thrown.push(error));
      }
    };
    await Promise.all(Array.from({ length: concurrency }, work));
    phase.endedAt = Date.now();
    if (thrown.length) throw thrown[0];
  }

  /** A warning for the user. */
  note(message: string): void {
    const text = message.slice(0, NOTE_LENGTH);
    const known = this.progress.notes.find((note) => note.text === text);
    if (known) known.times += 1;
    else if (this.progress.notes.length < MOST_NOTES) this.progress.notes.push({ text, times: 1 });
    this.setup.onProgress?.(this.progress);
  }

  private async runUnit(unit: Unit, phase: PhaseProgress): Promise<void> {
    const { db, run, study, budget, signal, commit } = this.setup;
    signal.throwIfAborted();
    const address = { studyId: run.studyId, unit: JSON.stringify(unit.key) };
    const { models, meter, usage, lastCall } = meteredModels(this.setup.models, {
      budget,
      signal,
      recall: (call) => recallCall(db, { ...address, call }),
      record: (model, used, finished) => {
        this.progress.usage[model] = addUsage(own(this.progress.usage, model) ?? {}, used);
        return commit((writer) => {
          if (finished) recordCall(writer, { ...address, ...finished, usage: used });
          saveProgress(writer, run.id, this.progress);
        });
      },
    });

    const { records, elsewhere, error, note, keepsCalls } = await unit.run({
      models,
      meter,
      usage,
      signal,
      seed: seedOf(this.setup.seed, unit.key),
    });
    await commit((writer) => {
      for (const record of records) writer.study(study).put(record);
      for (const record of elsewhere?.records ?? []) writer.study(elsewhere?.study ?? study).put(record);
      // A failed unit keeps all but its last call, so that a retry asks for that one alone.
      if (!keepsCalls || error !== undefined)
        forgetCalls(writer, { ...address, call: error === undefined ? undefined : lastCall() });
      phase.done += 1;
      if (error !== undefined) phase.failed += 1;
      saveProgress(writer, run.id, this.progress);
    });
    if (error !== undefined) this.note(error);
    if (note !== undefined) this.note(note);
    this.setup.onProgress?.(this.progress);
  }
}
