import { useMutation } from "@tanstack/react-query";
import { GitFork, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { useAccess } from "@/components/shell/access";
import { useApi } from "@/components/shell/api";
import { studyHref } from "@/components/study/hrefs";
import { Button, IconButton } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { useNavigate } from "@/components/ui/link";
import type { BranchRef } from "@/server/core/study/cuts";
import { visible } from "@/server/core/study/visible";
import type { ForkOffer } from "@/server/work/jobs/explore/fork-run";
import { ForkDialog } from "./fork-button";
import { dollars } from "./run-text";

/** What one click would spend, apart from the model. */
export function spendText({ branches, cuts, cap, asksFirst, scoring, at }: ForkOffer): string {
  const { positions = 0, sentences = false, turns = false } = cuts || {};
  const places = [
    positions > 0 && `in ${plural(positions, "place")}`,
    sentences && "at every sentence",
    turns && `at ${turns === true ? "every turn" : plural(turns.length, "turn")}`,
  ].filter(Boolean);
  const cutting = cuts
    ? `each cut ${places.join(" and ")} with ${plural(cuts.continuations, "continuation")} a cut if they end differently${cuts.mayCutUnmixed ? " or the state is drawn at random" : ""}`
    : "with no cuts";
  const limit = cap === null ? "no cost cap" : `a cost cap of ${dollars(cap)}`;
  const asking = scoring
    ? ". It asks first how to score the next reply"
    : asksFirst
      ? ", so it shows an estimate first"
      : "";
  return `${plural(branches, "branch", "branches")}${at === "injection" ? "" : " from the start"}, ${cutting}, and ${limit}${asking}`;
}

/** Starts a fork at a click and opens its study, unless the offer asks for a look at the estimate. */
export function QuickFork({ source, offer }: { source: BranchRef; offer: ForkOffer }) {
  const navigate = useNavigate();
  const [open, setOpen] = useState(false);
  const { model, into } = offer;
  const fork = useMutation(
    useApi().explore.fork.mutationOptions({ onSuccess: (run) => navigate(studyHref(into, "runs", { run })) }),
  );
  if (!useAccess().canChange) return null;
  const isBusy = fork.isPending || fork.isSuccess;
  return (
    <div className="flex flex-col items-end gap-1">
      <div className="flex items-center gap-0.5">
        <Button
          disabled={isBusy}
          title={`${visible(model)}: ${spendText(offer)}`}
          onClick={() => (offer.asksFirst ? setOpen(true) : fork.mutate({ ...source, model, into }))}
        >
          <GitFork /> {isBusy ? "Forking…" : offer.asksFirst ? "Fork…" : "Fork"}
        </Button>
        <IconButton label="Choose a turn, model or study" icon={SlidersHorizontal} onClick={() => setOpen(true)} />
      </div>
      {fork.error && (
        <p role="alert" className="max-w-72 text-left text-xs text-danger">
          {visible(fork.error.message)}
        </p>
      )}
      <ForkDialog source={source} offer={offer} open={open} onOpenChange={setOpen} />
    </div>
  );
}
