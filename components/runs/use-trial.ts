import { type UseMutationOptions, useMutation } from "@tanstack/react-query";
import { useState } from "react";

type Mutation<Answer, Failure, Trial> = UseMutationOptions<Answer, Failure, Trial, undefined>;

/** Estimates what a form asks for, and then starts it. An estimate or an error lasts only while `trial` is the same. */
export function useTrial<Trial, Expected, Failure>(
  trial: Trial,
  mutations: { estimate: Mutation<Expected, Failure, Trial>; start: Mutation<number, Failure, Trial> },
) {
  const [run, setRun] = useState<number>();
  const estimate = useMutation(mutations.estimate);
  const start = useMutation({
    ...mutations.start,
    onSuccess(id) {
      setRun(id);
      estimate.reset();
    },
  });
  const isCurrent = (asked: unknown) => JSON.stringify(asked) === JSON.stringify(trial);

  return {
    expected: isCurrent(estimate.variables) ? estimate.data : undefined,
    error: [estimate, start].find(({ error, variables }) => error && isCurrent(variables))?.error,
    /** The run that was started last. */
    run,
    isEstimating: estimate.isPending,
    isStarting: start.isPending,
    estimate() {
      start.reset();
      estimate.mutate(trial);
    },
    start: () => start.mutate(trial),
  };
}
