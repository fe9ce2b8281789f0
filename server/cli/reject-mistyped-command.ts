import { existsSync } from "node:fs";
import { Command, type CommandUnknownOpts } from "@commander-js/extra-typings";

/** A first word that is neither a command nor a path would otherwise be imported, and fail as a missing file. */
export function rejectMistypedCommand(program: CommandUnknownOpts, args: string[]): void {
  const names = program.commands.map((command) => command.name());
  const takesValue = (flag?: string) => program.options.some(({ long, required }) => required && long === flag);
  const word = args.find((arg, index) => !arg.startsWith("-") && !takesValue(args[index - 1]));
  if (!word || !/^[a-z][a-z-]*$/i.test(word) || [...names, "help"].includes(word) || existsSync(word)) return;
  // Commander suggests the nearest command only in a program that takes no arguments of its own.
  const commandsOnly = new Command()
    .showHelpAfterError("No file or folder has that name either. See forkpoint --help.")
    .exitOverride();
  for (const name of names) commandsOnly.command(name);
  commandsOnly.parse([word], { from: "user" });
}
