#!/usr/bin/env node
import { Command, CommanderError } from "@commander-js/extra-typings";
import { UserError } from "@/server/study/user-error";
import { commands } from "./commands";
import { note } from "./output";

const FAILED = 1;
const WRONG_USAGE = 2;

const program = new Command("forkpoint").enablePositionalOptions().exitOverride();
for (const command of commands) program.addCommand(command);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : WRONG_USAGE);
  if (!(error instanceof UserError)) throw error;
  note(`error: ${error.message}`);
  process.exitCode = FAILED;
}
