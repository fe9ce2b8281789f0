import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { Segmented, Select } from "@/components/ui/controls";
import { useScope } from "./use-scope";

const estimationParams = { series: parseAsStringLiteral(["fraction", "tokens"]), cluster: parseAsString };

/** The scope with the series and the unit of intervals that the URL holds. */
export function useEstimation() {
  const { scope, catalog } = useScope();
  const [params, setParams] = useQueryStates(estimationParams);
  const onlyTokens = catalog.series.includes("tokens") && !catalog.series.includes("fraction");
  const series = params.series ?? (onlyTokens ? "tokens" : "fraction");
  return { input: { ...scope, series, cluster: params.cluster ?? undefined }, setParams };
}

export function EstimationControls({ withSeries = true }: { withSeries?: boolean }) {
  const { catalog } = useScope();
  const { input, setParams } = useEstimation();
  const units = catalog.factors.filter(({ values }) => values.length > 1).map(({ name }) => name);
  return (
    <>
      {withSeries && catalog.series.includes("tokens") && (
        <Segmented
          label="Series"
          value={input.series}
          choices={[
            { value: "fraction", label: "Fraction" },
            { value: "tokens", label: "Tokens" },
          ]}
          onChange={(series) => setParams({ series })}
        />
      )}
      {(units.length > 0 || input.cluster) && (
        <Select
          label="Interval unit"
          value={input.cluster ?? ""}
          choices={[{ value: "", label: "state" }, ...units]}
          onChange={(factor) => setParams({ cluster: factor || null })}
        />
      )}
    </>
  );
}
