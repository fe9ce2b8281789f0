#!/usr/bin/env node
import { CommanderError } from "@commander-js/extra-typings";
import { explainFailure } from "@/db/explain-failure";
import { version } from "@/package.json";
import { UserError } from "@/server/study/user-error";
import { commands } from "./commands";
import { exploreCommand } from "./commands/explore";
import { explainSystemError } from "./explain-system-error";
import { note } from "./output";
import { rejectMistypedCommand } from "./reject-mistyped-command";

const FAILED = 1;
const WRONG_USAGE = 2;

const program = exploreCommand.version(version).usage("[command | paths...] [options]");
program.enablePositionalOptions().helpCommand(true);
for (const command of commands) program.addCommand(command);

// In `forkpoint --db x.db delete pilot`, dropping the option would delete from the wrong database.
program.hook("preSubcommand", (_, command) => {
  for (const option of program.options) {
    const key = option.attributeName();
    if (program.getOptionValueSource(key) !== "cli") continue;
    if (!command.options.some(({ long }) => long === option.long)) {
      program.error(`error: ${command.name()} has no option '${option.long}'`);
    }
    command.setOptionValueWithSource(key, program.getOptionValue(key), "cli");
  }
});

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  const explained = explainFailure(error, "The database");
  const message = explained instanceof UserError ? explained.message : explainSystemError(error);
  if (message === undefined) throw error;
  note(`error: ${message}`);
  return FAILED;
}

// A reader that has seen enough, as in `forkpoint export demo | head`, is no failure.
process.stdout.on("error", (error) => process.exit(error.code === "EPIPE" ? 0 : report(error)));

try {
  rejectMistypedCommand(program, process.argv.slice(2));
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
