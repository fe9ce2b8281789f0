import { existsSync } from "node:fs";
import { Command } from "@commander-js/extra-typings";

/** A first word that is neither a command nor a path would otherwise be imported, and fail as a missing file. */
export function rejectMistypedCommand(word: string | undefined, names: string[]): void {
  if (!word || !/^[a-z][a-z-]*$/i.test(word) || [...names, "help"].includes(word) || existsSync(word)) return;
  // Commander suggests the nearest command only in a program that takes no arguments of its own.
  const commandsOnly = new Command()
    .showHelpAfterError("No file or folder has that name either. See forkpoint --help.")
    .exitOverride();
  for (const name of names) commandsOnly.command(name);
  commandsOnly.parse([word], { from: "user" });
}
