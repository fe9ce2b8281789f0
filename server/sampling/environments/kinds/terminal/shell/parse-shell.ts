import { posix } from "node:path";
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { joinWords, readRedirection, readValue, readWord, readWords } from "./read-word";
import { programName, type SimpleCommand, unknown } from "./simple-command";
import { wrappedBy } from "./wrapped-by";

export type ParsedShell = {
  /** In the order that they are written, but a substitution comes before the command that holds it. */
  commands: SimpleCommand[];
  /** Why it does not parse. `commands` may then lack some that would run. */
  error: string | null;
};

/** What one shell process knows. `depth` counts the wrappers around it. */
type Scope = { directory: string | null; functions: Set<string>; depth: number };

/** `left` is how many more characters may be read. Nested `eval`s would otherwise be read exponentially often. */
type Progress = ParsedShell & { left: number };

const MAX_DEPTH = 12;
const MAX_PATH = 4096;
const OWN_PROCESS = new Set(["Subshell", "Pipeline", "CommandExpansion", "ProcessSubstitution", "Function"]);
const NOTHING = { program: null, args: [], assignments: [], redirections: [] };

/**
 * Every simple command that a line of bash may run, wrappers and what they wrap alike. It reads through pipes,
 * substitutions, loops, functions, here-documents and wrappers such as `env`, `xargs`, `find -exec`, `bash -c` and
 * `eval`. It never throws.
 */
export function parseShell(command: string): ParsedShell {
  const parsed: Progress = { commands: [], error: null, left: 4 * command.length + 10_000 };
  try {
    addScript(parsed, command, { directory: ".", functions: new Set(), depth: 0 });
  } catch (error) {
    parsed.error ??= error instanceof RangeError ? "it is nested too deeply" : String(error);
  }
  return { commands: parsed.commands, error: parsed.error };
}

function addScript(parsed: Progress, source: string, scope: Scope): void {
  parsed.left -= source.length;
  if (parsed.left < 0) throw new RangeError();
  const script = parse(source);
  parsed.error ??= script.errors?.[0]?.message ?? null;
  // A function hides the program of its name only if it is sure to be defined.
  const lasting = !/unset|eval/.test(source.replace(/["'\\]/g, ""));
  for (const { command, background } of script.commands) {
    if (command.type === "Function" && lasting && !background) scope.functions.add(command.name.value);
    visit(parsed, command, background ? { ...scope } : scope);
  }
}

function visit(parsed: Progress, node: SyntaxNode, outer: Scope): void {
  const scope = OWN_PROCESS.has(node.type) ? { ...outer } : outer;
  const bare = { ...NOTHING, directory: scope.directory };
  if (node.type === "Script") parsed.error ??= node.errors?.[0]?.message ?? null;
  if (node.type === "Redirected")
    parsed.commands.push({ ...bare, redirections: node.redirects.flatMap(readRedirection) });
  if (node.type === "For")
    for (const word of (node.wordlist ?? []).flatMap(readWords))
      parsed.commands.push({ ...bare, assignments: [{ name: node.name.value, value: word }] });
  if ("script" in node && !node.script) parsed.error ??= "a substitution cannot be read";
  forEachChild(node, (child) => visit(parsed, child, scope));
  if (node.type === "Command") addCommand(parsed, readCommand(node, scope), scope);
}

function readCommand(node: Command, { directory, functions }: Scope): SimpleCommand {
  const name = node.name ? readWord(node.name) : null;
  return {
    program: name && (name.dynamic || name.glob || !functions.has(name.text)) ? name : null,
    args: node.args.flatMap(readWords),
    assignments: node.prefix.flatMap((part) =>
      part.type === "Assignment" ? [{ name: part.name, value: readValue(part) }] : [],
    ),
    redirections: node.redirects.flatMap(readRedirection),
    directory,
  };
}

function addCommand(parsed: Progress, command: SimpleCommand, scope: Scope): void {
  if (scope.depth > MAX_DEPTH) throw new RangeError();
  parsed.commands.push(command);
  if (/^(?:cd|pushd|popd)$/.test(programName(command) ?? "")) scope.directory = directoryAfter(command);
  for (const inner of wrappedBy(command)) {
    const within: Scope = { directory: scope.directory, functions: new Set(), depth: scope.depth + 1 };
    if ("words" in inner) {
      const [program, ...args] = inner.words;
      if (program) addCommand(parsed, { ...command, program, args, assignments: [] }, within);
    } else {
      const { text, dynamic, glob } = inner.script;
      if (dynamic || glob) parsed.commands.push({ ...NOTHING, program: unknown(text), directory: scope.directory });
      addScript(parsed, text, within);
    }
    if (/^(?:eval|builtin|command)$/.test(programName(command) ?? "")) scope.directory = within.directory;
  }
}

function directoryAfter(command: SimpleCommand): string | null {
  const target = joinWords(command.args.filter((arg) => !/^-[-LPe]$/.test(arg.text)));
  if (target.dynamic || target.glob || target.text === "-" || programName(command) === "popd") return null;
  if (/^[/~]|^$/.test(target.text)) return target.text || "~";
  return command.directory === null || command.directory.length > MAX_PATH
    ? null
    : posix.join(command.directory, target.text);
}
