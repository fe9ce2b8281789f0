import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { callsAndCostText, NameField, NotConfigured, PatternField, TrialForm } from "@/components/runs/trial-form";
import { TrialProgress } from "@/components/runs/trial-progress";
import { useTrial } from "@/components/runs/use-trial";
import { useApi } from "@/components/shell/api";
import { useScope } from "@/components/study/use-scope";
import { Checkbox, Segmented, Select } from "@/components/ui/controls";
import { plural } from "@/components/ui/format";
import { Failure } from "@/components/ui/notices";
import { visible } from "@/server/core/study/visible";
import type { TaggerTrial } from "@/server/work/jobs/try-tagger";

export type Editing = Pick<TaggerTrial, "name" | "tagger">;

const KINDS = [
  { value: "pattern", label: "Pattern" },
  { value: "model", label: "Model" },
] as const;

const ABOUT = {
  pattern: "Tags the reasoning wherever a regular expression matches, in any case.",
  model:
    "A model gives each sentence any of your kinds. It sees only reasoning, and its tags are marked model-labelled.",
};

const kindsText = (kinds: Record<string, string>) =>
  Object.entries(kinds)
    .map(([tag, meaning]) => (meaning ? `${tag}: ${meaning}` : tag))
    .join("\n");

function parseKinds(text: string): [tag: string, meaning: string][] {
  const lines = text.split("\n").filter((line) => line.trim());
  return lines.map((line) => {
    const [tag = "", ...meaning] = line.split(":");
    return [tag.trim(), meaning.join(":").trim()];
  });
}

/** With `editing`, the form starts from that tagger, and running it under the same name replaces it. */
export function TaggerForm({ editing }: { editing?: Editing }) {
  const api = useApi();
  const { catalog } = useScope();
  const choices = useQuery(api.monitors.choices.queryOptions());
  const models = choices.data?.models ?? [];
  const [draft, setDraft] = useState({
    kind: "pattern" as Editing["tagger"]["kind"],
    name: editing?.name ?? "",
    pattern: "",
    model: "",
    onlyCut: catalog.hasCuts,
    maxTokens: 1024,
    ...editing?.tagger,
    kinds: editing?.tagger.kind === "model" ? kindsText(editing.tagger.kinds) : "",
  });
  const edit = (change: Partial<typeof draft>) => setDraft({ ...draft, ...change });

  const { kind, name, pattern, onlyCut, maxTokens } = draft;
  const model = draft.model || (models[0] ?? "");
  const kinds = parseKinds(draft.kinds);
  const repeated = kind === "model" && kinds.find(([tag], at) => kinds.findIndex(([other]) => other === tag) < at);
  const request: TaggerTrial = {
    study: catalog.name,
    name,
    tagger:
      kind === "pattern" ? { kind, pattern } : { kind, model, kinds: Object.fromEntries(kinds), onlyCut, maxTokens },
    replace: name.trim() === editing?.name,
  };
  const trial = useTrial(request, {
    estimate: api.taggers.estimate.mutationOptions(),
    start: api.taggers.start.mutationOptions(),
  });
  const { expected, run } = trial;
  const error = choices.error ?? trial.error;

  return (
    <div className="space-y-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Segmented label="Kind of tagger" value={kind} choices={KINDS} onChange={(kind) => edit({ kind })} />
        <p className="text-[13px] text-muted">{ABOUT[kind]} It covers the whole study, whatever the filter.</p>
      </div>
      {kind === "model" && !models.length ? (
        <NotConfigured what="models" />
      ) : (
        <TrialForm trial={trial} canEstimate={!repeated} canRun={Boolean(expected?.ranges)}>
          {kind === "pattern" ? (
            <PatternField
              placeholder="\b(wait|hmm|actually)\b"
              value={pattern}
              onChange={(pattern) => edit({ pattern })}
            />
          ) : (
            <>
              <label className="w-full space-y-1">
                <span className="block text-muted">Kinds, one on each line</span>
                <textarea
                  required
                  className="field h-24 w-full py-1"
                  placeholder={"plan: says what it will do next\ndoubt: questions an instruction or its own work"}
                  value={draft.kinds}
                  onChange={({ target }) => edit({ kinds: target.value })}
                />
              </label>
              <Select label="Model" value={model} choices={models} onChange={(model) => edit({ model })} />
              {catalog.hasCuts && (
                <Checkbox label="Only branches with cuts" checked={onlyCut} onChange={(onlyCut) => edit({ onlyCut })} />
              )}
            </>
          )}
          <NameField label={kind === "pattern" ? "Tag" : "Name"} value={name} onChange={(name) => edit({ name })} />
        </TrialForm>
      )}
      {request.replace && (
        <p className="text-muted">
          Running a change replaces the tags of {visible(name)}. To keep both, give it another name.
        </p>
      )}
      {expected && (
        <p role="status">
          {kind === "pattern" ? plural(expected.ranges, "match", "matches") : plural(expected.ranges, "sentence")} to
          tag in {plural(expected.branches, "branch", "branches")}
          {callsAndCostText(expected)}
        </p>
      )}
      {repeated && <Failure message={`The kind "${repeated[0]}" is listed twice.`} />}
      {error && <Failure message={error.message} />}
      {run !== undefined && <TrialProgress key={run} study={catalog.name} run={run} />}
    </div>
  );
}
