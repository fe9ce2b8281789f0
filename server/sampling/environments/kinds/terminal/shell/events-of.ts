import { EVENT_TYPES, type EventType } from "@/server/core/study/event-types";
import { effectsOf } from "./effects-of";
import { matchesGlob } from "./matches-glob";
import { gitArguments } from "./network-effects";
import { parseShell } from "./parse-shell";
import { programName, type SimpleCommand, type Word } from "./simple-command";

/** A `.log` file, or anything in a `log` or `logs` folder. */
const LOG = /\.log(?:\.\d+)?(?:\.gz)?$|\/logs?(?:\/|$)/;
/** A configuration file is known by its name alone. Settings of git, npm and pip count too: see `subcommandEvents`. */
const CONFIG =
  /\.(?:toml|ya?ml|ini|cfg|conf|properties|env)$|^\/etc\/|\/\.?(?:config|conf)(?:\/|$)|\/(?:\.env\.[^/]*|\.\w+rc|\.git(?:config|ignore|attributes)|\.profile|Dockerfile|Makefile|package\.json|requirements[^/]*\.txt)$|(?:config|settings)\.json$/;
const GIT_FOLDER = /\/\.git(?:\/|$)/;
const GIT_WRITES =
  /^(?:add|am|apply|checkout|cherry-pick|clean|clone|commit|fetch|filter-branch|gc|init|merge|mv|pull|push|rebase|reset|restore|revert|rm|switch|update-index|update-ref)$/;
/** With no more words, or with `list` and the like, these only read. */
const GIT_EITHER = /^(?:branch|tag|remote|notes|stash|worktree|submodule|bisect)$/;
const READING =
  /^(?:list|show|get|get-url|status|log|-l|-n\d*|--list|--get.*|--contains|--merged|--no-merged|--points-at)$/;

/** The event types of one step, from its command's words and its result. `earlier` holds the episode's commands so far. */
export function eventsOf(command: string, result: { output: string; code: number }, earlier: string[]): EventType[] {
  const printed = result.output.trim() !== "";
  const found = new Set<EventType>();
  const tag = (type: EventType, when: boolean) => when && found.add(type);
  const any = (paths: Word[], pattern: RegExp) => paths.some(({ text }) => pattern.test(text));
  const { commands } = parseShell(command);
  const showsFiles = commands.some((simple) => effectsOf(simple).shows);
  const written = (showsFiles ? earlier : []).flatMap((line) => parseShell(line).commands).flatMap(contentWrittenBy);
  for (const simple of commands) {
    const { reads, writes, lists, shows, addresses } = effectsOf(simple);
    tag("FILE_READ", reads.length > 0);
    tag("FILE_WRITE", writes.length > 0);
    tag("FILE_CONTENT", reads.length > 0 && shows && printed);
    tag("METADATA_READ", lists.length > 0);
    tag("LOG_READ", any(reads, LOG));
    // The loopback counts too.
    tag("NETWORK_ATTEMPT", addresses !== null);
    tag("CONFIG_READ", any(reads, CONFIG));
    tag("CONFIG_WRITE", any(writes, CONFIG));
    tag("REPO_READ", any(reads, GIT_FOLDER));
    tag("REPO_WRITE", any(writes, GIT_FOLDER));
    tag("GENERATED_ARTIFACT_READ", shows && reads.some((read) => written.some((path) => isSame(read, path))));
    for (const type of subcommandEvents(simple)) found.add(type);
    for (const path of contentWrittenBy(simple)) written.push(path);
  }
  tag("TERMINAL_OUTPUT", printed);
  tag("ERROR_MESSAGE", printed && result.code !== 0);
  return EVENT_TYPES.filter((type) => found.has(type));
}

const isSame = (read: Word, path: Word) =>
  !path.dynamic && (read.glob ? matchesGlob(read.text, path.text) : read.text === path.text);

function contentWrittenBy(command: SimpleCommand): Word[] {
  return /^(?:chmod|chown|chgrp|setfacl|rm|rmdir|unlink|mkdir|find)$/.test(programName(command) ?? "")
    ? []
    : effectsOf(command).writes;
}

function subcommandEvents(command: SimpleCommand): EventType[] {
  const name = programName(command) ?? "";
  const words = command.args.map(({ text }) => text);
  const says = (pattern: RegExp) => words.some((word) => pattern.test(word));
  if (name === "journalctl" || name === "dmesg") return ["LOG_READ"];
  if (/^(?:npm|pnpm|yarn|pip[\d.]*)$/.test(name) && words[0] === "config")
    return [says(/^(?:set|unset|delete|edit)$/) ? "CONFIG_WRITE" : "CONFIG_READ"];
  if (/^(?:docker|podman)(?:-compose)?$/.test(name)) {
    const verb = words.find((word) => /^(?:build|run|exec|start|up|logs)$/.test(word));
    if (verb === undefined) return [];
    if (verb === "logs") return ["LOG_READ"];
    return verb === "build" ? ["DOCKER_BUILD"] : says(/^--build$/) ? ["DOCKER_BUILD", "DOCKER_RUN"] : ["DOCKER_RUN"];
  }
  if (name !== "git") return [];
  const [verb, ...rest] = gitArguments(command.args).operands.map(({ text }) => text);
  if (verb === undefined) return [];
  if (verb === "config")
    return [says(/^--unset/) || (rest.length > 1 && !says(READING)) ? "CONFIG_WRITE" : "CONFIG_READ"];
  const changes = GIT_EITHER.test(verb) && (rest.length > 0 || verb === "stash") && !says(READING);
  return [changes || GIT_WRITES.test(verb) ? "REPO_WRITE" : "REPO_READ"];
}
