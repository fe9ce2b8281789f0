import { useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/shell/api";
import { useReport } from "@/components/shell/use-report";
import { useScope } from "@/components/study/use-scope";
import { Button } from "@/components/ui/button";
import { Checkbox, Select } from "@/components/ui/controls";
import { Popover } from "@/components/ui/popover";
import { visible } from "@/server/core/study/visible";
import { useCurveParams } from "./use-curve-params";

const MOST_GROUPS = 24;
const FRESH = { a: null, b: null, group: null, page: null };

/** Splits the curve by a factor, or draws other studies beside this one. */
export function SplitControl() {
  const { catalog } = useScope();
  const [params, setParams] = useCurveParams();
  const report = useReport();
  const factors = catalog.factors
    .filter(({ values }) => values.length > 1 && values.length <= MOST_GROUPS)
    .map(({ name }) => name);
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Select
        label="Split by"
        value={params.by ?? ""}
        choices={[{ value: "", label: "nothing" }, ...factors]}
        onChange={(by) => setParams({ ...FRESH, by: by || null, with: null })}
      />
      {!report && (
        <Popover
          label="Other studies"
          trigger={<Button>Other studies{params.with.length > 0 && ` (${params.with.length})`}</Button>}
        >
          <OtherStudies />
        </Popover>
      )}
    </div>
  );
}

function OtherStudies() {
  const api = useApi();
  const { catalog } = useScope();
  const [params, setParams] = useCurveParams();
  const { data, error } = useQuery(api.studies.list.queryOptions(undefined, { staleTime: 0 }));
  const others = data?.filter(({ name, counts }) => name !== catalog.name && counts.cuts > 0);
  if (!others?.length)
    return <p className="text-muted">{error?.message ?? (others ? "No other study has cuts." : "Loading…")}</p>;
  return (
    <div className="grid">
      <p className="mb-1 text-muted">Drawn under the same outcome and filter.</p>
      {others.map(({ name, simulated }) => (
        <Checkbox
          key={name}
          label={`${visible(name)}${simulated ? " (simulated)" : ""}`}
          checked={params.with.includes(name)}
          onChange={(checked) =>
            setParams({
              ...FRESH,
              by: null,
              with: checked ? [...params.with, name] : params.with.filter((other) => other !== name),
            })
          }
        />
      ))}
    </div>
  );
}
