import { posix } from "node:path";
import { networkEffects } from "./network-effects";
import { programEffects } from "./program-effects";
import { programName, type SimpleCommand, type Word } from "./simple-command";

/** Paths are absolute, unless they are dynamic. */
export type Effects = {
  reads: Word[];
  writes: Word[];
  lists: Word[];
  /** It prints what it reads: `cat` does, and `wc` does not. */
  shows: boolean;
  /** Null if it is not known to use the network, and empty if a setting names the host. */
  addresses: Word[] | null;
  /** Whether the program is one whose arguments we can read. If not, only its redirections count. */
  known: boolean;
};

const WORKSPACE = "/app";
const HOME = "/home/agent";
const INTERPRETER = /^(?:python[\d.]*|node|perl|ruby|php)$/;
const STREAM = /^\/dev\/(?:null|zero|u?random|tty|std(?:in|out|err)|fd\/\d+)$/;
const SOCKET = /^\/dev\/(?:tcp|udp)\//;
const CONNECTS = /\b(?:urlopen|requests\.\w+|http\.client|create_connection|fetch|https?\.(?:get|request))\b/;

/** The files and hosts that one simple command touches, as far as its words show. */
export function effectsOf(command: SimpleCommand): Effects {
  const name = programName(command) ?? "";
  const network = networkEffects(name, command.args) ?? inlineRequests(name, command);
  const own = network ? { lists: [], shows: false, ...network } : programEffects(name, command.args);
  const redirected = (kind: string) =>
    command.redirections.filter((each) => each.kind === kind).map(({ word }) => word);
  const paths = (words: Word[]) =>
    words
      .filter(({ text }) => text !== "-" && !/^[<>]\(/.test(text))
      .map((word) => resolvePath(word, command.directory))
      .filter(({ text }) => !STREAM.test(text) && !SOCKET.test(text));
  const sockets = [...redirected("read"), ...redirected("write")]
    .filter(({ text }) => SOCKET.test(text))
    .map((word) => ({ ...word, text: word.text.replace(SOCKET, "") }));
  return {
    reads: paths([...(own?.reads ?? []), ...redirected("read")]),
    writes: paths([...(own?.writes ?? []), ...redirected("write")]),
    lists: paths(own?.lists ?? []),
    shows: (own?.shows ?? false) && paths(redirected("write")).length === 0,
    addresses: network || sockets.length > 0 ? [...(network?.addresses ?? []), ...sockets] : null,
    known: own !== undefined && !INTERPRETER.test(name),
  };
}

/** A URL in inline code, such as Python's or Node's, counts if that code also makes a request. */
function inlineRequests(name: string, { args, redirections }: SimpleCommand): ReturnType<typeof networkEffects> {
  if (!INTERPRETER.test(name)) return undefined;
  const code = [...args, ...redirections.map(({ word }) => word)].filter(({ text }) => CONNECTS.test(text));
  const addresses = code.flatMap((word) =>
    (word.text.match(/https?:\/\/[^\s"'`)]+/g) ?? []).map((text) => ({ ...word, text })),
  );
  return addresses.length > 0 ? { addresses } : undefined;
}

export function resolvePath(word: Word, directory: string | null = "."): Word {
  const expand = (path: string) => path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, HOME);
  const text = expand(word.text);
  const dynamic = word.dynamic && (text === word.text || /[$`{]/.test(text));
  if (dynamic || (directory === null && !text.startsWith("/"))) return { ...word, text, dynamic: true };
  return { ...word, dynamic, text: posix.resolve(WORKSPACE, expand(directory ?? "."), text) };
}
