import { contentText } from "@/server/core/study/message";
import type { Factors } from "@/server/core/study/records";
import { wellFormed } from "@/server/core/study/well-formed";
import { type RunIds, regroup } from "@/server/work/import/episode/put-state";
import { shortHash } from "@/server/work/import/episode/short-names";
import type { Sink } from "@/server/work/import/sink";
import type { Trace } from "./read-trace";

type KnownState = { id: string; factors: Factors };

/** Decides the state and the id of each trace in one study. A state is a model, its sampling settings and a prompt. */
export class TraceStates {
  private readonly byPrompt = new Map<string, KnownState[]>();

  constructor(sink: Sink) {
    for (const { id, factors, context } of sink.storedStates()) {
      if (factors?.problem && context?.[0]) this.withPrompt(contentText(context[0])).push({ id, factors });
    }
  }

  /** Stores the trace's state, and returns its ids with the name of its folder, which the branch must keep. */
  put(sink: Sink, trace: Trace, path: string[]): RunIds & { folder: string } {
    const { model, sampling, folder, problem, ending = endingName(trace) } = placeOf(path);
    const stored = (state: string, branch: string) => {
      const row = sink.storedBranch(state, branch);
      return row && { isSame: row.reasoning === wellFormed(trace.reasoning), isGrouped: "folder" in (row.extra ?? {}) };
    };
    // Without a model's name the folders stand for it, but they may have been renamed since the last import.
    const wasHere = ({ id, factors }: KnownState) =>
      [ending, `${problem}/${ending}`].some((name) => {
        const branch = stored(id, name);
        return branch?.isSame && (branch.isGrouped || !factors.folder);
      });
    const alike = this.withPrompt(trace.prompt);
    let state = alike.find(
      (known) =>
        known.factors.model === model &&
        known.factors.sampling === sampling &&
        (known.factors.folder === folder || wasHere(known)),
    );
    if (!state) {
      const plain = [model, sampling, problem].filter(Boolean).join("/");
      const id = sink.storedState(plain) ? `${plain}~${shortHash([folder, trace.prompt]).slice(0, 8)}` : plain;
      state = { id, factors: {} };
      alike.push(state);
    }

    // A state is described by the first of its folders.
    const { about } = trace;
    const given = { model, sampling, folder, problem, title: about?.nickname, topic: about?.type, level: about?.level };
    const factors = Object.fromEntries(
      Object.entries(given).flatMap(([name, value]) => (value ? [[name, value]] : [])),
    );
    const isFirstFolder = (state.factors.problem ?? problem) === problem;
    if (isFirstFolder) state.factors = { ...state.factors, ...factors };
    const described = isFirstFolder && { factors: state.factors, source: about };
    const context = [{ role: "user", content: trace.prompt }];
    sink.put({ type: "state", id: state.id, context, ...described }, { merge: true });

    let branch = isFirstFolder ? ending : `${problem}/${ending}`;
    if (stored(state.id, branch)?.isSame === false) {
      branch += `~${shortHash(trace.solution).slice(0, 8)}`;
      sink.count("Traces with the model, prompt and folder names of another, kept as further branches of its state");
    }
    const ids = { state: state.id, branch };
    const formerly = formerIds(trace, path);
    const earlier = stored(formerly.state, formerly.branch);
    if (earlier?.isSame && !earlier.isGrouped) regroup(sink, formerly, ids);
    return { ...ids, folder: problem };
  }

  private withPrompt(prompt: string): KnownState[] {
    const key = shortHash(wellFormed(prompt));
    const states = this.byPrompt.get(key) ?? [];
    this.byPrompt.set(key, states);
    return states;
  }
}

/** The path is `<model>/[temperature_*\/]<ending>_base_solution/<problem>`. Forks and uploads have more folders or fewer. */
function placeOf(path: string[]) {
  const problem = path.at(-2) ?? "problem";
  const ending = /^(.+)_base_solution$/.exec(path.at(-3) ?? "")?.[1];
  const above = path.slice(0, ending ? -3 : -2).slice(-3);
  const settings = above.findLastIndex((name) => name.startsWith("temperature_"));
  if (settings >= 0) return { problem, ending, model: above[settings - 1], sampling: above.slice(settings).join("/") };
  return ending
    ? { problem, ending, model: above.at(-1) }
    : { problem, folder: above.slice(-2).join("/") || undefined };
}

function endingName({ outcome, value }: Pick<Trace, "outcome" | "value">): string {
  if (value === null) return "base";
  return outcome === "correct" ? (value ? "correct" : "incorrect") : value ? "yes" : "no";
}

/** Where version 0.1.0 stored the trace: it named a state for its folder, and knew two outcomes. */
function formerIds(trace: Trace, path: string[]): RunIds {
  const { problem, ending } = placeOf(path);
  const named = ending ? path.slice(path.at(-4)?.startsWith("temperature_") ? -5 : -4, -3) : [];
  const wasRead = trace.outcome === "blackmail" || (trace.outcome === "correct" && !problem.startsWith("scenario"));
  return { state: [...named, problem].join("/"), branch: ending ?? (wasRead ? endingName(trace) : "base") };
}
