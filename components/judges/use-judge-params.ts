import {
  createSerializer,
  type inferParserType,
  parseAsBoolean,
  parseAsIndex,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
} from "nuqs";
import { useScope } from "@/components/study/use-scope";

const judgeParams = {
  modelFactor: parseAsString,
  cluster: parseAsString,
  /** The raters and the verdict whose branches are listed. */
  rater: parseAsString,
  against: parseAsString,
  said: parseAsStringLiteral(["yes", "no", "unknown"]),
  agreements: parseAsBoolean.withDefault(false),
  page: parseAsIndex.withDefault(0),
};

const serialize = createSerializer(judgeParams);

export function useJudgeParams() {
  return useQueryStates(judgeParams);
}

export type ListHref = (
  list: Partial<Pick<inferParserType<typeof judgeParams>, "rater" | "against" | "said" | "agreements">>,
) => string;

/** Links to the branches behind a figure. */
export function useListHref(): ListHref {
  const { href } = useScope();
  const [{ modelFactor, cluster }] = useJudgeParams();
  return (list) => `${serialize(href("judges"), { modelFactor, cluster, ...list })}#verdicts`;
}
