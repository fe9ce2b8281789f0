import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { dollarsText, plural } from "@/components/ui/format";
import type { useTrial } from "./use-trial";

type Props = { trial: ReturnType<typeof useTrial>; canEstimate?: boolean; canRun?: boolean; children: ReactNode };

/** The fields of a monitor or a tagger to try, and its buttons. Only the exact settings that were estimated can be run. */
export function TrialForm({ trial, canEstimate = true, canRun = true, children }: Props) {
  return (
    <form
      className="flex flex-wrap items-center gap-x-4 gap-y-2"
      onSubmit={(event) => {
        event.preventDefault();
        trial.estimate();
      }}
    >
      {children}
      <div className="flex gap-2">
        <Button type="submit" disabled={!canEstimate || trial.isEstimating}>
          Estimate
        </Button>
        <Button tone="primary" disabled={!canRun || !trial.expected || trial.isStarting} onClick={trial.start}>
          Run
        </Button>
      </div>
    </form>
  );
}

type FieldProps = { value: string; onChange: (value: string) => void };

export function PatternField({ placeholder, value, onChange }: FieldProps & { placeholder: string }) {
  return (
    <label className="flex min-w-0 flex-1 basis-72 items-center gap-1.5">
      <span className="text-muted">Pattern</span>
      <input
        required
        spellCheck={false}
        className="field min-w-0 flex-1 font-mono"
        placeholder={placeholder}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}

export function NameField({ label, value, onChange }: FieldProps & { label: string }) {
  return (
    <label className="flex items-center gap-1.5">
      <span className="text-muted">{label}</span>
      <input
        required
        maxLength={100}
        className="field w-40"
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}

export function NotConfigured({ what }: { what: "models" | "monitors" }) {
  return (
    <p className="text-muted">
      This server has no {what}. Name them in a config, and start it with <code>forkpoint serve --config FILE</code>.
    </p>
  );
}

/** Ends the sentence that says what there is to do: ", in 8 calls of about 900 tokens in all. About $0.02." */
export function callsAndCostText({ calls, tokens, cost }: { calls: number; tokens: number; cost: number | null }) {
  const size = calls > 0 ? `, in ${plural(calls, "call")} of about ${plural(tokens, "token")} in all` : "";
  const price = cost === null ? "The price is unknown." : cost ? `About ${dollarsText(cost)}.` : "It costs nothing.";
  return `${size}. ${price}`;
}
