import { randomLcg, randomNormal } from "d3-random";

export type Chance = ReturnType<typeof seededChance>;

export function seededChance(seed: number) {
  const uniform = randomLcg(seed);
  return {
    normal: randomNormal.source(uniform)(),
    happens: (probability: number) => uniform() < probability,
    pick<T>(items: readonly T[]): T {
      const item = items[Math.floor(uniform() * items.length)];
      if (item === undefined) throw new Error("There is nothing to pick from.");
      return item;
    },
  };
}

export function logistic(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}
