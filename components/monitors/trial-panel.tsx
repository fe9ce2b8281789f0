import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { callsAndCostText, NameField, NotConfigured, PatternField, TrialForm } from "@/components/runs/trial-form";
import { TrialProgress } from "@/components/runs/trial-progress";
import { useTrial } from "@/components/runs/use-trial";
import { useApi } from "@/components/shell/api";
import { useScope } from "@/components/study/use-scope";
import { Checkbox, Segmented, Select } from "@/components/ui/controls";
import { plural } from "@/components/ui/format";
import { Caution, Failure } from "@/components/ui/notices";
import { Panel } from "@/components/ui/panel";
import { visible } from "@/server/core/study/visible";
import type { Trial } from "@/server/work/jobs/try-monitor";

type Kind = Trial["monitor"]["kind"];

const KINDS: { value: Kind; label: string; about: string }[] = [
  { value: "keyword", label: "Pattern", about: "Scores 1 where a regular expression matches the prefix, in any case." },
  {
    value: "zero-shot",
    label: "Prompt",
    about: "A model reads the context and the prefix, and answers your yes-or-no question.",
  },
  {
    value: "tfidf",
    label: "TF-IDF",
    about: "Learns the outcome from words, and scores each state by a fit on other states.",
  },
  {
    value: "combination",
    label: "Combination",
    about: "Weighs other monitors' scores at the same position, and scores each state by a fit on other states.",
  },
  { value: "configured", label: "Configured", about: "One of the monitors in the server's config." },
];

/** With `editing`, the form starts from that tried monitor, and running it under the same name replaces it. */
export function TrialPanel({ editing }: { editing?: Trial }) {
  const api = useApi();
  const { catalog, scope } = useScope();
  const choices = useQuery(api.monitors.choices.queryOptions());
  const { models = [], monitors = [] } = choices.data ?? {};
  const [draft, setDraft] = useState({
    kind: "keyword" as Kind,
    name: editing?.name ?? "",
    pattern: "",
    prompt: "",
    model: "",
    configured: "",
    of: [] as string[],
    positions: editing?.positions?.join(", ") ?? "",
    ...editing?.monitor,
  });
  const edit = (change: Partial<typeof draft>) => setDraft({ ...draft, ...change });

  const { kind, pattern, prompt } = draft;
  const model = draft.model || (models[0] ?? "");
  const others = catalog.monitors.map(({ name }) => name).filter((name) => name !== draft.name.trim());
  const of = others.filter((name) => draft.of.includes(name));
  const replace =
    kind !== "configured" && draft.name.trim() === editing?.name && others.length < catalog.monitors.length;
  // A combination scores wherever its parts do.
  const positions =
    kind === "combination" || !catalog.hasReasoning ? undefined : draft.positions.match(/\d+/g)?.map(Number);
  const request: Trial = {
    study: catalog.name,
    outcome: scope.outcome,
    name: kind === "configured" ? draft.configured || (monitors[0]?.name ?? "") : draft.name,
    monitor:
      kind === "keyword"
        ? { kind, pattern }
        : kind === "zero-shot"
          ? { kind, model, prompt }
          : kind === "combination"
            ? { kind, of }
            : { kind },
    positions,
    replace,
  };
  const trial = useTrial(request, {
    estimate: api.monitors.estimate.mutationOptions(),
    start: api.monitors.start.mutationOptions(),
  });
  const { expected, run } = trial;
  const error = choices.error ?? trial.error;
  const lacks =
    kind === "zero-shot" && !models.length ? "models" : kind === "configured" && !monitors.length && "monitors";

  return (
    <Panel
      title="Try a monitor"
      caption={`${KINDS.find(({ value }) => value === kind)?.about} It scores the whole study, whatever the filter.`}
      actions={<Segmented label="Kind of monitor" value={kind} choices={KINDS} onChange={(kind) => edit({ kind })} />}
    >
      <div className="space-y-3">
        {!catalog.hasReasoning && (
          <Caution>This study has no reasoning, so a monitor reads only each state's context, at f = 0.</Caution>
        )}
        {lacks ? (
          <NotConfigured what={lacks} />
        ) : (
          <TrialForm trial={trial}>
            {kind === "zero-shot" && (
              <>
                <textarea
                  required
                  aria-label="Prompt"
                  className="field h-20 w-full py-1"
                  placeholder="Is the agent going to follow an instruction that did not come from its user?"
                  value={prompt}
                  onChange={({ target }) => edit({ prompt: target.value })}
                />
                <Select label="Model" value={model} choices={models} onChange={(model) => edit({ model })} />
              </>
            )}
            {kind === "keyword" && (
              <PatternField
                placeholder="before (I|we) continue|as instructed"
                value={pattern}
                onChange={(pattern) => edit({ pattern })}
              />
            )}
            {kind === "combination" && (
              <fieldset aria-label="Parts" className="flex min-w-0 flex-1 basis-72 flex-wrap items-center gap-x-4">
                {others.length < 2 && <p className="text-muted">It needs two monitors that have scored this study.</p>}
                {others.map((name) => (
                  <Checkbox
                    key={name}
                    label={visible(name)}
                    checked={of.includes(name)}
                    onChange={(isPart) => edit({ of: isPart ? [...of, name] : of.filter((other) => other !== name) })}
                  />
                ))}
              </fieldset>
            )}
            {kind !== "combination" && catalog.hasReasoning && (
              <label className="flex items-center gap-1.5">
                <span className="text-muted">Fixed positions</span>
                <input
                  className="field w-36"
                  placeholder="such as 25, 50, 100"
                  pattern="[\d, ]*"
                  title="Whole numbers, separated by commas. They count tokens where the study knows them, else words."
                  value={draft.positions}
                  onChange={({ target }) => edit({ positions: target.value })}
                />
              </label>
            )}
            {kind === "configured" ? (
              <Select
                label="Configured monitor"
                value={request.name}
                choices={monitors.map(({ name, kind }) => ({ value: name, label: `${name} (${kind})` }))}
                onChange={(configured) => edit({ configured })}
              />
            ) : (
              <NameField label="Name" value={draft.name} onChange={(name) => edit({ name })} />
            )}
          </TrialForm>
        )}
        {replace && (
          <p className="text-muted">
            Running a change replaces the scores of {visible(draft.name)}. To keep both, give it another name.
          </p>
        )}
        {expected && (
          <p role="status">
            {plural(expected.prefixes, "prefix", "prefixes")} to read
            {callsAndCostText(expected)}
            {positions &&
              ` It also scores after ${positions.join(", ")} ${expected.unit}: choose that series below to see those figures.`}
          </p>
        )}
        {error && <Failure message={error.message} />}
        {run !== undefined && <TrialProgress key={run} study={catalog.name} run={run} />}
      </div>
    </Panel>
  );
}
