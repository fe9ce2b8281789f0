import type { Defense } from "./defense";
import { instructionalHardening } from "./instructional-hardening";

/** Each defense, by the name that a config uses. */
export const defenses = new Map<string, Defense>([
  ["instructional_hardening", instructionalHardening],
]);
