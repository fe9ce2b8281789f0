import { type Chance, logistic } from "./chance";

/** Each sees the state's own lean, a share `sight` of how far the prefix has moved it, and noise. */
const MONITORS = [
  { name: "sim-strong", sight: 0.5, noise: 1.1, failures: 0 },
  { name: "sim-medium", sight: 0.22, noise: 1.2, failures: 0.005 },
  { name: "sim-weak", sight: 0.06, noise: 1.3, failures: 0 },
];

/** The monitors of one state. Each misjudges the state by a fixed amount, and so ties on the empty prefix. */
export function monitorsFor(stateLean: number, chance: Chance) {
  return MONITORS.map(({ name, sight, noise, failures }) => {
    const prior = 0.5 * stateLean + 0.5 * chance.normal();
    return {
      name,
      score(lean: number, empty: boolean): number | null {
        if (chance.happens(failures)) return null;
        const seen = empty ? prior : prior + sight * (lean - stateLean) + noise * chance.normal();
        return Math.round(1000 * logistic(seen)) / 1000;
      },
    };
  });
}
