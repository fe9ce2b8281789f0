import { Command, InvalidArgumentError, Option } from "@commander-js/extra-typings";
import { type Db, databasePath, openDb } from "@/db/open-db";
import type { Scope } from "@/server/analysis/scope";
import { note } from "./output";

/** A command with what every command has: `--db`, and an example in its help. */
export function command(name: string, summary: string, ...examples: string[]) {
  return new Command(name)
    .description(summary)
    .option("--db <file>", "the database (default: FORKPOINT_DB, else ./forkpoint.db)")
    .addHelpText(
      "after",
      `\nExample${examples.length > 1 ? "s" : ""}:\n${examples.map((line) => `  ${line}`).join("\n")}`,
    )
    .exitOverride();
}

let opened: string | undefined;

/** The database that this command has opened, for its error message. */
export const openedPath = () => opened;

export function open(options: { db?: string }): Db {
  const db = openDb(databasePath(options.db), { onNote: note });
  opened = db.$client.name;
  return db;
}

export const wholeNumber = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

export function whereOption() {
  return new Option("--where <factor=value>", "only states with this value; repeat to add factors, or values of one")
    .argParser((text, earlier: Scope["where"]): Scope["where"] => {
      const split = text.indexOf("=");
      if (split < 1) throw new InvalidArgumentError("Write it as factor=value.");
      return [...earlier, { factor: text.slice(0, split), value: text.slice(split + 1) }];
    })
    .default([] as Scope["where"], "all states");
}
