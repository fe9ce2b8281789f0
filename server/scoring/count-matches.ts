import { createContext, Script } from "node:vm";
import { UserError } from "@/server/study/user-error";

export { patternSchema } from "@/server/environments/prompt/prompt-outcome";

const LIMIT_MS = 1000;

// A match cannot be interrupted from JavaScript, but a script's timeout reaches into it.
const counting = new Script("text.match(pattern)?.filter(Boolean).length ?? 0");

/** Counts a user's pattern in a text, in any case. A pattern that backtracks without end ends the run. */
export function matchCounter(source: string): (text: string) => number {
  const scope = createContext({ pattern: new RegExp(source, "giu"), text: "" });
  let tooSlow: UserError | undefined;
  return (text) => {
    if (tooSlow) throw tooSlow;
    scope.text = text;
    try {
      return counting.runInContext(scope, { timeout: LIMIT_MS });
    } catch {
      tooSlow = new UserError(
        `The pattern ${source} did not finish within a second on one text. Look for a repetition inside a repetition, as in (a+)+.`,
      );
      throw tooSlow;
    }
  };
}
