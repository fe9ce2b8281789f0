type Ranked = { name: string; sawAnswer: boolean };

/** Fills in A and B from the ranking. A monitor that saw the answer predicts nothing, and so is the last resort. */
export function defaultPair(ranking: Ranked[], asked: { a: string | null; b: string | null }) {
  const names = ranking.toSorted((x, y) => Number(x.sawAnswer) - Number(y.sawAnswer)).map(({ name }) => name);
  const a = asked.a ?? names.find((name) => name !== asked.b) ?? names[0];
  return { a, b: asked.b !== null && asked.b !== a ? asked.b : names.find((name) => name !== a) };
}
