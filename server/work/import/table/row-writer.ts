import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Message } from "@/server/core/study/message";
import { FORMAT_VERSION } from "@/server/core/study/records";
import { splitEpisode } from "@/server/core/study/split-episode";
import { RecordError } from "@/server/core/study/user-error";
import type { Column, Columns } from "@/server/work/import/columns";
import type { Sink } from "@/server/work/import/sink";
import type { Row } from "./row";
import { RowReader } from "./row-reader";
import { fingerprint, kindOf, type Survey } from "./survey-table";
import { isTotalName, isTotalRow } from "./total-rows";

type At = { state: string; branch: string; series?: string; f: number };
type StoredState = {
  prompt?: string;
  factors: Set<string>;
  /** Its factors from before this import, where their columns now vary. */
  doubtful: Map<string, string>;
  branches: Set<string>;
  rows: Set<string>;
};

/** What the files of one table share while they are written. */
export class Written {
  readonly states = new Map<string, StoredState>();
  /** By a hash of their ids: the scores that were stored, and the continuations and counts. */
  readonly scores = new Map<number, number | null>();
  readonly samples = new Set<number>();
}

/** One file of a table. Continuations without an id are named by `idPrefix` and their row. */
export type TablePart = { columns: Columns; idPrefix: string };

// A table holds only part of a record, so it never erases what another source stored.
const MERGE = { merge: true };
const REPEATED =
  "Rows that repeat the ids of an earlier row, and replaced it (to keep both, add a column to the state, as in --map state=model+condition)";
const ADDED = "Continuations without an id, added to others at their cut (an edited copy of a file counts twice)";
const TOTAL_ROW =
  "this row is named like a spreadsheet's total, which would count in every rate. Leave it out with --skip-invalid, or rename it if it is a sample";
/** Repeats are looked for among this many rows, which keeps memory bounded. */
const REMEMBERED = 2_000_000;

/** The second pass: turns rows into records. A parent is stored when the first row that needs it arrives. */
export class RowWriter {
  /** By state: the cuts that held continuations from elsewhere. */
  private readonly filledCuts = new Map<string, Set<string>>();
  private readonly columns: Columns;
  private readonly factors: Column[];
  private readonly varying: Column[];
  private readonly read: RowReader;
  private readonly unknown: string[] | undefined;
  private lastCut = "";
  private hasStudy = false;

  constructor(
    private readonly sink: Sink,
    private readonly part: TablePart,
    private readonly survey: Survey,
    private readonly written: Written,
  ) {
    const { single, others, outcomes } = part.columns;
    const absent = outcomes.filter(({ isAbsent }) => isAbsent);
    this.unknown = absent.length ? absent.map(({ name }) => name) : undefined;
    const messages = single.messages ?? others.find(({ name }) => name === survey.messages);
    const rest = others.filter((column) => column !== messages);
    this.columns = { ...part.columns, single: { ...single, messages }, others: rest };
    this.factors = rest.filter(({ name }) => !survey.varying.has(name));
    this.varying = rest.filter(({ name }) => survey.varying.has(name));
    this.read = new RowReader(this.columns, this.varying);
  }

  put(row: Row, number: number): void {
    const { single } = this.columns;
    const [state, branch] = [this.id(row, single.state), this.id(row, single.branch)];
    if (isTotalRow(this.survey, state, branch))
      throw new RecordError(isTotalName(branch) ? "branch" : "state", TOTAL_ROW);
    const f = row.fraction(single.f);
    const at: At = { state, branch, series: row.optionalName(single["cut:series"]), f: f ?? 1 };
    const kind = kindOf(row, this.columns);
    // Every cell is read before anything is stored, so that a skipped row leaves nothing behind.
    const scores = this.readScores(row, at);
    const sample =
      kind === "branch" || kind === "continuation"
        ? { ...this.read.sample(row), ...this.otherPrompt(row, state) }
        : undefined;
    const cut = f === undefined ? this.read.refuseCutCells(row) : this.read.cut(row, kind);
    const transcript = sample && row.messages(single.messages);
    const { unknown, part } = this;

    const episode = kind === "branch" && transcript ? splitEpisode(transcript) : undefined;
    const stored = this.putParents(row, at, kind === "branch", episode?.context);
    if (kind === "branch") {
      const text = episode && this.placeEpisode(row, state, episode, transcript);
      this.sink.put({ ...sample, ...text, type: "branch", state, id: branch }, { merge: true, unknown });
      if (stored?.rows.has(branch)) this.sink.count(REPEATED);
      stored?.rows.add(branch);
    }
    if (cut && kind !== "scores") {
      const key = JSON.stringify([at, cut]);
      if (key !== this.lastCut) this.sink.put({ ...cut, type: "cut", ...at }, MERGE);
      this.lastCut = key;
      if (kind === "counts") this.noteRepeat([at, Object.keys(cut.counts ?? {})]);
    }
    if (kind === "continuation") {
      const named = !row.isBlank(single.continuation);
      const id = named ? row.name(single.continuation) : `${part.idPrefix}-${number}`;
      const messages = transcript ?? sample?.messages;
      this.sink.put({ ...sample, messages, type: "continuation", ...at, id }, { merge: named, unknown });
      if (named) this.noteRepeat([at, id]);
      else this.noteAddition(at);
    } else if (
      kind !== "branch" &&
      [single.reasoning, single.response, single.messages, single["sample:error"]].some((column) => row.prose(column))
    ) {
      this.sink.count("Rows that give only scores or counts, whose text was left out");
    }
    for (const { key, score } of scores) {
      this.sink.put({ type: "score", ...at, tokens: cut?.tokens, ...score });
      if (this.written.scores.size < REMEMBERED) this.written.scores.set(key, score.value);
    }
  }

  private id(row: Row, column: Column | undefined): string {
    const id = row.name(column);
    if (!id) throw new RecordError(column?.header ?? "row", "is empty, but every row needs it");
    return id;
  }

  private putParents(row: Row, { state, branch }: At, isOwnRow: boolean, opening?: Message[]): StoredState | undefined {
    const surveyed = this.survey.states.get(state);
    // A row of scores does not create its branch, so that a mistyped id is an error.
    if (!surveyed?.branches.has(branch) && !surveyed?.sampled.has(branch)) return undefined;
    if (!this.hasStudy) this.putStudy(row);

    const known = this.written.states.get(state);
    const stored = known ?? this.openState(state);
    const isGiven = (column: Column) => (isOwnRow ? row.name(column) !== "" : !row.isBlank(column));
    const fresh = this.factors.filter((column) => !stored.factors.has(column.name) && isGiven(column));
    // A transcript's own opening says more than a prompt beside it.
    const prompt = stored.prompt === undefined && !opening?.length ? this.read.prompt(row) : undefined;
    if (!known || fresh.length || prompt) {
      const value = row.value(this.columns.single.prompt);
      const context = prompt && (Array.isArray(value) ? value : [{ role: "user", content: prompt }]);
      const factors = fresh.length
        ? Object.fromEntries(fresh.map((column) => [column.name, row.name(column)]))
        : undefined;
      this.sink.put({ type: "state", id: state, factors, context }, MERGE);
      for (const column of fresh) stored.factors.add(column.name);
      if (prompt) stored.prompt = fingerprint(prompt);
      this.written.states.set(state, stored);
    }
    if (stored.doubtful.size) this.dropFalseFactors(row, state, stored.doubtful);
    if (!isOwnRow && !stored.branches.has(branch) && !stored.rows.has(branch)) {
      this.sink.implyBranch(state, branch);
      stored.branches.add(branch);
      if (!surveyed.branches.has(branch))
        this.sink.count("Branches that have no row of their own, and so gain no outcome");
    }
    return stored;
  }

  private openState(state: string): StoredState {
    const { varying, messages } = this.survey;
    const factors = (varying.size || this.columns.single.messages) && this.sink.storedState(state)?.factors;
    const doubtful = Object.entries(factors || {}).filter(
      ([name]) => varying.has(name) || name === (messages ?? this.columns.single.messages?.header),
    );
    return { factors: new Set(), doubtful: new Map(doubtful), branches: new Set(), rows: new Set() };
  }

  /** An import of fewer rows, or one that took each file alone, may have stored one row's value as a factor. */
  private dropFalseFactors(row: Row, state: string, doubtful: Map<string, string>): void {
    const { messages } = this.columns.single;
    for (const column of messages ? [...this.varying, { ...messages, name: messages.header }] : this.varying) {
      if (doubtful.get(column.name) !== row.name(column)) continue;
      doubtful.delete(column.name);
      this.sink.deleteFactor(state, column.name);
      this.sink.count("Stored factors that turned out to vary within their state, and are now kept with each row");
    }
  }

  /** A state has one context. A transcript that began otherwise keeps its own start, so that nothing is lost. */
  private placeEpisode(row: Row, state: string, episode: ReturnType<typeof splitEpisode>, whole?: Message[]) {
    const { reasoning: column, response } = this.columns.single;
    const [prompt, answer] = [this.read.prompt(row), row.prose(response)];
    const beside = { ...(prompt && episode.context.length && { prompt }), ...(answer && { response: answer }) };
    if (episode.context.length) {
      const known = this.sink.storedState(state)?.context;
      // As it would be stored, without undefined fields.
      const context: Message[] = JSON.parse(JSON.stringify(episode.context));
      if (!known?.length) this.sink.put({ type: "state", id: state, context }, MERGE);
      else if (!isDeepStrictEqual(context, known)) {
        this.sink.count("Rows whose opening messages differ from their state's, and are kept with the row");
        return { ...beside, messages: whole, ownContext: true };
      }
    }
    const reasoning = row.prose(column) ?? episode.reasoning;
    const isOtherReasoning = episode.reasoning !== undefined && episode.reasoning !== reasoning;
    return {
      ...beside,
      ...(reasoning !== undefined && { reasoning }),
      messages: isOtherReasoning ? whole?.slice(episode.context.length) : episode.messages,
      ...(this.sink.storedBranch(state, row.name(this.columns.single.branch))?.ownContext && { ownContext: false }),
    };
  }

  private putStudy(row: Row): void {
    this.hasStudy = true;
    const { single } = this.columns;
    const header = {
      outcome: row.optionalName(single["study:outcome"]),
      selection: row.optionalName(single["study:selection"]),
      simulated: row.flag(single["study:simulated"]),
    };
    this.sink.put({ type: "study", format: FORMAT_VERSION, name: this.sink.study, ...header }, MERGE);
  }

  /** A prompt other than the state's is kept with the row. */
  private otherPrompt(row: Row, state: string): { prompt: string } | undefined {
    const [prompt, first] = [this.read.prompt(row), this.written.states.get(state)?.prompt];
    if (!prompt || !first || fingerprint(prompt) === first) return undefined;
    this.sink.count("Rows whose prompt differs from their state's, and is kept with the row");
    return { prompt };
  }

  private readScores(row: Row, at: At) {
    return this.columns.scores.flatMap((column) => {
      const value = row.score(column);
      if (value === undefined) return [];
      const key = numericHash([at, column.name]);
      const earlier = this.written.scores.get(key);
      if (earlier === value) return [];
      if (earlier !== undefined) {
        const problem = `is ${value}, but an earlier row gives ${earlier} for this branch at f = ${at.f}. A monitor has one score for a prefix`;
        throw new RecordError(column.header, problem);
      }
      // A table of scores alone stores no state, so its constant columns stay with the scores too.
      const kept = this.survey.states.get(at.state)?.branches.size ? undefined : this.columns.others;
      const extra = kindOf(row, this.columns) === "scores" ? this.read.extra(row, kept) : {};
      return [{ key, score: { ...extra, monitor: column.name, value, sawAnswer: row.flag(column.sawAnswer) } }];
    });
  }

  /** Without ids, the rows of an edited copy cannot be told from new samples. */
  private noteAddition(at: At): void {
    let filled = this.filledCuts.get(at.state);
    if (!filled) {
      filled = new Set(this.sink.storedCutsHolding(at.state, `${this.part.idPrefix}-*`).map(cutKey));
      this.filledCuts.set(at.state, filled);
    }
    if (filled.size && filled.has(cutKey(at))) this.sink.count(ADDED);
  }

  private noteRepeat(ids: unknown[]): void {
    const key = numericHash(ids);
    const { samples } = this.written;
    if (samples.has(key)) this.sink.count(REPEATED);
    else if (samples.size < REMEMBERED) samples.add(key);
  }
}

const cutKey = ({ branch, series = "fraction", f }: Omit<At, "state">) => `${series} ${f} ${branch}`;

/** 52 bits: a double takes far less memory than the ids that it stands for. */
const numericHash = (ids: unknown[]) => Number.parseInt(hash("sha1", JSON.stringify(ids)).slice(0, 13), 16);
