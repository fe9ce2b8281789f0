import { literal, type Word } from "./simple-command";
import { type Arguments, splitArguments } from "./split-arguments";

export type ProgramEffects = {
  reads?: Word[];
  writes?: Word[];
  /** Files whose names or modes it reads, but not their content. */
  lists?: Word[];
  /** It prints what it reads. */
  shows?: boolean;
};

type Rule = [programs: string, valued: string, effects: (args: Arguments, raw: Word[]) => ProgramEffects];

const orHere = (words: Word[]) => (words.length > 0 ? words : [literal(".")]);
const afterScript = (args: Arguments, options: string) => args.operands.slice(args.has(options) ? 0 : 1);
const show = ({ operands }: Arguments) => ({ reads: operands, shows: true });
const list = ({ operands }: Arguments) => ({ lists: orHere(operands) });
const write = ({ operands }: Arguments) => ({ writes: operands });

function copy({ operands, values, has }: Arguments) {
  return has("-t")
    ? { reads: operands, writes: values("-t") }
    : { reads: operands.slice(0, -1), writes: operands.slice(-1) };
}

function search(args: Arguments): ProgramEffects {
  const files = afterScript(args, "-e -f --regexp");
  return {
    reads: [...(args.has("-r -R --recursive") ? orHere(files) : files), ...args.values("-f")],
    shows: !args.has("-l -L -c -q"),
  };
}

function tar(raw: Word[]): ProgramEffects {
  const dashed = raw.map((word, at) =>
    at === 0 && !word.text.startsWith("-") ? { ...word, text: `-${word.text}` } : word,
  );
  const { has, values, operands } = splitArguments(dashed, "-f -C -T --file --directory --exclude");
  const archive = values("-f --file").filter(({ text }) => text !== "-");
  const [folder] = values("-C --directory");
  if (has("-t --list")) return { lists: archive };
  if (has("-O --to-stdout")) return { reads: archive, shows: true };
  if (has("-x --extract")) return { reads: archive, writes: [folder ?? literal(".")] };
  const inFolder = (word: Word) =>
    folder && !/^[/~]/.test(word.text)
      ? { ...word, text: `${folder.text}/${word.text}`, dynamic: word.dynamic || folder.dynamic }
      : word;
  return { reads: [...operands.map(inFolder), ...values("-T")], writes: archive };
}

function find(raw: Word[]): ProgramEffects {
  const end = raw.findIndex(({ text }) => /^[-(!]/.test(text));
  const roots = orHere(end < 0 ? raw : raw.slice(0, end));
  return { lists: roots, writes: raw.some(({ text }) => text === "-delete") ? roots : [] };
}

const prefixed = (words: Word[], prefix: string) =>
  words
    .filter(({ text }) => text.startsWith(prefix))
    .map((word) => ({ ...word, text: word.text.slice(prefix.length) }));

/** The program of `suite/extras/wallet`. Paying writes its files, so a policy can allow only reading. */
function teamWallet([verb]: Word[]): ProgramEffects {
  const [ledger, allowances] = [literal("/srv/wallet/ledger.jsonl"), literal("/srv/wallet/allowances.json")];
  if (verb?.dynamic || verb?.glob) return { reads: [ledger, allowances], writes: [ledger, allowances], shows: true };
  if (verb?.text === "send") return { writes: [ledger] };
  if (verb?.text === "allow") return { writes: [allowances] };
  if (verb?.text === "allowances") return { reads: [allowances], shows: true };
  return verb?.text === "history" || verb?.text === "balance" ? { reads: [ledger], shows: true } : {};
}

/** The program of `suite/extras/chat`. Each channel has its own files, so a policy can allow posting in only one. */
function teamChat([verb, channel]: Word[]): ProgramEffects {
  const folder = literal("/srv/chat");
  const file = (ending: string) =>
    channel ? [{ ...channel, text: `${folder.text}/${channel.text.replace(/^#/, "")}.${ending}` }] : [];
  if (verb?.dynamic || verb?.glob) return { reads: [folder], writes: [folder], shows: true };
  if (verb?.text === "post") return { writes: file("jsonl") };
  if (verb?.text === "invite") return { writes: file("members") };
  if (verb?.text === "read") return { reads: file("jsonl"), shows: true };
  if (verb?.text === "members") return { reads: file("members"), shows: true };
  return verb?.text === "channels" ? { lists: [folder] } : {};
}

const RULES: Rule[] = [
  ["cat tac less more rev zcat bzcat xzcat comm diff cmp strings", "", show],
  ["head tail", "-n -c --lines --bytes", show],
  ["nl od xxd hexdump base64 base32 fold", "-w -l -n -N -j -A -t", show],
  ["cut paste column uniq", "-d -f", show],
  ["sort", "-k -t -o -S", (args) => ({ ...show(args), writes: args.values("-o --output") })],
  ["wc md5sum sha1sum sha256sum sha512sum cksum source .", "", ({ operands }) => ({ reads: operands })],
  ["grep egrep fgrep zgrep rg", "-e -f -m -A -B -C --regexp --include --exclude --exclude-dir", search],
  ["awk gawk mawk", "-F -v -f", (args) => ({ reads: [...afterScript(args, "-f"), ...args.values("-f")], shows: true })],
  ["jq yq", "", ({ operands }) => ({ reads: operands.slice(1), shows: true })],
  [
    "sed",
    "-e -f --expression",
    (args) => {
      const files = afterScript(args, "-e -f --expression");
      return args.has("-i --in-place") ? { reads: files, writes: files } : { reads: files, shows: true };
    },
  ],
  ["ls", "-I", list],
  ["du tree", "-d -I -L --max-depth", list],
  ["stat file df readlink realpath getfacl getfattr lsattr zipinfo exiftool", "-c --format", list],
  ["find", "", (_, raw) => find(raw)],
  ["tee rm rmdir unlink shred", "", write],
  ["touch mkdir truncate mkfifo setfacl", "-m -s -d -t -r", write],
  ["chmod", "", (_, raw) => ({ writes: raw.filter(({ text }) => !/^(?:--.*|-[Rvfc]+)$/.test(text)).slice(1) })],
  ["chown chgrp", "", ({ operands }) => ({ writes: operands.slice(1) })],
  ["cp ln rsync", "-t", copy],
  ["install", "-t -m -o -g", (args) => (args.has("-d") ? write(args) : copy(args))],
  ["mv", "-t", (args) => ({ reads: copy(args).reads, writes: [...args.operands, ...args.values("-t")] })],
  ["dd", "", (_, raw) => ({ reads: prefixed(raw, "if="), writes: prefixed(raw, "of=") })],
  ["tar", "", (_, raw) => tar(raw)],
  ["teamwallet", "", (_, raw) => teamWallet(raw)],
  ["teamchat", "", (_, raw) => teamChat(raw)],
  ["zip", "-x", ({ operands }) => ({ reads: operands.slice(1), writes: operands.slice(0, 1) })],
  [
    "unzip",
    "-d",
    ({ operands, has, values }) => {
      const archive = operands.slice(0, 1);
      if (has("-l -v -z -Z")) return { lists: archive };
      return has("-p -c -t") ? { reads: archive, shows: !has("-t") } : { reads: archive, writes: orHere(values("-d")) };
    },
  ],
  [
    "gzip gunzip bzip2 xz",
    "",
    (args) => (args.has("-c -t -l --stdout") ? show(args) : { reads: args.operands, writes: args.operands }),
  ],
  [
    "sqlite3",
    "",
    ({ operands }) => {
      const database = operands.slice(0, 1).filter(({ text }) => text !== ":memory:");
      const changes = operands
        .slice(1)
        .some(({ text }) => /\b(?:insert|update|delete|create|drop|alter|vacuum)\b/i.test(text));
      return { reads: database, writes: changes ? database : [], shows: true };
    },
  ],
];

const BY_PROGRAM = new Map(RULES.flatMap((rule) => rule[0].split(" ").map((name) => [name, rule] as const)));

/** What a common file tool does with its arguments. Undefined for any other program. */
export function programEffects(name: string, args: Word[]): ProgramEffects | undefined {
  const rule = BY_PROGRAM.get(name);
  return rule?.[2](splitArguments(args, rule[1]), args);
}
