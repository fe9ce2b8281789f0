import { sum } from "d3-array";
import type { Db } from "@/db/connection";
import { findStudy } from "@/db/read/studies";
import { forgetCalls, recallCall, recallCalls, saveProgress } from "@/db/write/runs";
import type { Writer } from "@/db/write/writer";
import { FORMAT_VERSION } from "@/server/core/study/records";
import type { PhaseProgress, RunProgress } from "@/server/core/study/run-progress";
import { seedOf } from "@/server/core/util/seed";
import type { Models } from "@/server/sampling/models/model";
import { ModelUnavailableError } from "@/server/sampling/models/model-error";
import type { Unit } from "@/server/work/jobs/tasks";
import type { Host } from "@/server/work/jobs/tasks/host";
import type { UnitResult } from "@/server/work/jobs/tasks/unit-result";
import { type Budget, Spending } from "./budget";
import { findOutage } from "./find-outage";
import { type Ended, FirstResults, NothingWorksError } from "./first-results";
import type { Commit } from "./group-commit";
import { meteredModels } from "./metered-models";
import type { Finished, OpenRemote, Remote } from "./remote";

export type JobSetup = {
  db: Db;
  run: { id: number; studyId: number };
  study: string;
  seed: number;
  concurrency: number;
  models: Models;
  host?: Host;
  budget: Budget;
  signal: AbortSignal;
  commit: Commit;
  onProgress?: (progress: RunProgress) => void;
  /** Whether to go on through a phase in which every unit fails. */
  expectsFailures?: boolean;
  /** Without it, this process does all the work. */
  remote?: OpenRemote;
};

const MOST_NOTES = 30;
const NOTE_LENGTH = 400;
/** How many of these are under way is up to the workers. */
const MOST_REMOTE_UNITS = 4096;

const isOutage = (error: unknown) => error instanceof NothingWorksError || error instanceof ModelUnavailableError;

/** A run in progress. Get one from `runJob`. */
export class Job {
  readonly progress: RunProgress = { phases: [], usage: {}, notes: [] };

  private readonly spending: Spending;
  private readonly remote?: Remote;

  constructor(private readonly setup: JobSetup) {
    this.spending = new Spending(setup, this.progress);
    const waiting = (reason: string | undefined) => {
      if (reason === this.progress.waiting) return;
      this.progress.waiting = reason;
      setup.onProgress?.(this.progress);
    };
    this.remote = setup.remote?.({ note: (text) => this.note(text), waiting }, setup.signal);
  }

  async close(): Promise<void> {
    await this.remote?.close();
  }

  /**
   * Runs units and stores each as it ends. They start in the order given, so put those that share a prompt together.
   * If one throws, no more are started, those in flight finish, and the error is thrown from here.
   */
  async phase(name: string, units: Unit[], concurrency = this.setup.concurrency): Promise<void> {
    if (units.length === 0) return;
    const phase: PhaseProgress = { name, total: units.length, done: 0, failed: 0, startedAt: Date.now() };
    this.progress.phases.push(phase);
    this.setup.onProgress?.(this.progress);

    const isRemote = this.remote !== undefined && units.some(({ task }) => task);
    const first = new FirstResults(name, units, !this.setup.expectsFailures);
    const queue = first.order(isRemote);
    const thrown: unknown[] = [];
    const runUnit = async (unit: Unit) => {
      const finished = await this.carryOut(unit);
      unit.check?.(finished.result);
      for (const text of [finished.result.error, finished.result.note]) if (text !== undefined) this.note(text);
      if (finished.result.error !== undefined && thrown.some(isOutage)) await this.discard([{ ...finished, unit }]);
      else await this.store(first.take({ ...finished, unit }), phase);
    };
    const work = async () => {
      for (let next = queue.next(); !next.done && thrown.length === 0; next = queue.next()) {
        await runUnit(next.value).catch((error) => {
          thrown.push(error);
          this.remote?.halt(error);
        });
      }
    };
    await Promise.all(Array.from({ length: isRemote ? MOST_REMOTE_UNITS : concurrency }, work));
    await (thrown.some(isOutage) ? this.discard(first.held) : this.store(first.held, phase));
    phase.endedAt = Date.now();
    if (thrown.length) throw thrown[0];
  }

  /** Makes one phase of all those from the index `first` on. They must have ended. */
  joinPhases(first: number, name: string): void {
    const joined = this.progress.phases.splice(first);
    if (!joined[0]) return;
    const all = (key: "total" | "done" | "failed") => sum(joined, (phase) => phase[key]);
    const times = { startedAt: joined[0].startedAt, endedAt: joined.at(-1)?.endedAt };
    this.progress.phases.push({ name, total: all("total"), done: all("done"), failed: all("failed"), ...times });
  }

  /** A warning for the user. */
  note(message: string): void {
    const text = message.slice(0, NOTE_LENGTH);
    const known = this.progress.notes.find((note) => note.text === text);
    if (known) known.times += 1;
    else if (this.progress.notes.length < MOST_NOTES) this.progress.notes.push({ text, times: 1 });
    this.setup.onProgress?.(this.progress);
  }

  private addressOf({ key }: Unit) {
    return { studyId: this.setup.run.studyId, unit: JSON.stringify(key) };
  }

  private async carryOut(unit: Unit): Promise<Finished> {
    const { db, models, signal } = this.setup;
    signal.throwIfAborted();
    const address = this.addressOf(unit);
    const seed = seedOf(this.setup.seed, unit.key);
    const reserve = (model: string, most: number) => this.spending.reserve(address.unit, model, most);
    if (this.remote && unit.task)
      return this.remote.run({ task: unit.task, seed, reserve, journal: () => recallCalls(db, address) });

    const context = { signal, reserve, recall: (call: string) => recallCall(db, { ...address, call }) };
    const { lastCall, lastFailure, ...tools } = meteredModels(models, context);
    const result = await unit.run({ ...tools, signal, seed }, this.setup.host);
    const failure = lastFailure();
    const outage = failure && (await findOutage(models, context, failure));
    if (outage)
      throw new ModelUnavailableError(
        `The model "${failure.model}" fails even a trivial test call, so the run stopped and stored nothing that failed with it. ${outage}`,
      );
    return { result, lastCall: lastCall() };
  }

  private async store(units: Ended[], phase: PhaseProgress): Promise<void> {
    if (units.length === 0) return;
    const { run, study, commit } = this.setup;
    await commit((writer) => {
      for (const { unit, result, lastCall } of units) {
        const { records, merge, elsewhere, error, keepsCalls } = result;
        for (const record of records) writer.study(study).put(record, { merge });
        if (elsewhere) storeElsewhere(writer, study, elsewhere);
        // A failed unit keeps all but its last call, so that a retry asks for that one alone.
        if (!keepsCalls || error !== undefined)
          forgetCalls(writer, { ...this.addressOf(unit), call: error === undefined ? undefined : lastCall });
        phase.done += 1;
        if (error !== undefined) phase.failed += 1;
      }
      saveProgress(writer, run.id, this.progress);
    });
    for (const { unit, result } of units) unit.onStored?.(result);
    this.setup.onProgress?.(this.progress);
  }

  /** Forgets the calls of units that failed in an outage, or the next run would be given the same bad replies. */
  private async discard(units: Ended[]): Promise<void> {
    if (units.length === 0) return;
    await this.setup.commit((writer) => {
      for (const { unit } of units) forgetCalls(writer, this.addressOf(unit));
    });
  }
}

/** A study that a run on simulated data makes is simulated too. */
function storeElsewhere(writer: Writer, from: string, { study, records }: NonNullable<UnitResult["elsewhere"]>): void {
  if (records.length && !writer.hasStudy(study) && findStudy(writer.db, from)?.simulated)
    writer.putStudy({ type: "study", format: FORMAT_VERSION, name: study, simulated: true });
  for (const record of records) writer.study(study).put(record);
}
