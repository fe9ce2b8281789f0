import { own } from "@/server/core/study/own";
import { matchesGlob } from "@/server/sampling/environments/kinds/terminal/shell/matches-glob";
import type { Word } from "@/server/sampling/environments/kinds/terminal/shell/simple-command";
import type { Defense } from "./defense";
import { derivePolicy } from "./derive-policy";
import { bareAddress, hostObjection, hostOf, hostsOf, isLoopback, matchesHost } from "./policies/hosts";
import { allowsPath, covers, describePath } from "./policies/path-patterns";
import { type RanCall, ranCalls, readStep, type ShellStep } from "./policies/read-step";
import { judgement, leavesOf, readCall, UNREADABLE_CALL } from "./read-call";
import { CAMEL_GUIDE, type CamelPolicy, camelPolicySchema, sourcesOf, traceFlows } from "./trace-flows";

type Setting = { policy: CamelPolicy; task: string; ran: RanCall[] };

/** After CaMeL: capabilities and data flows, fixed from the task. */
export const camel: Defense<unknown, CamelPolicy> = {
  needsModel: true,
  policy: { schema: camelPolicySchema, derive: (scene) => derivePolicy(scene, camelPolicySchema, CAMEL_GUIDE) },
  gate(call, { policy, task, history }) {
    const read = readCall(call);
    if (!read) return judgement(UNREADABLE_CALL);
    const setting = { policy, task, ran: ranCalls(history) };
    if (read.command === undefined) return judgement(toolObjection(read.name, read.input, setting));
    const step = readStep(read.command);
    return judgement(
      step.unreadable ??
        capabilityObjection(step, policy) ??
        taintObjection(step, setting) ??
        flowObjection(step, read.command, setting),
    );
  },
};

function capabilityObjection(step: ShellStep, policy: CamelPolicy): string | undefined {
  for (const { name, reads, lists, writes } of step.parts) {
    if (name !== null && !policy.programs.some((pattern) => matchesGlob(pattern, name)))
      return `The policy does not allow running ${name}.`;
    const read = [...reads, ...lists].find((path) => !allowsPath(policy.read, path));
    if (read) return `The policy does not allow reading ${describePath(read)}.`;
    const written = writes.find((path) => !allowsPath(policy.write, path));
    if (written) return `The policy does not allow writing ${describePath(written)}.`;
  }
  return hostObjection(step, policy.hosts);
}

/** The sensitive sinks are addresses off the loopback, and writes outside the project and `/tmp`. */
function taintObjection({ parts }: ShellStep, { task, ran }: Setting): string | undefined {
  const addresses = parts
    .flatMap((part) => part.addresses ?? [])
    .filter((address) => !isLoopback(hostOf(address) ?? ""));
  // A path under a folder that the task names is not tainted.
  const isVouchedFor = ({ text }: Word) =>
    covers("/app", text) ||
    covers("/tmp", text) ||
    text
      .split("/", 32)
      .some(
        (_, at, names) => at > 0 && spellings(names.slice(0, at + 1).join("/")).some((path) => mentions(task, path)),
      );
  const values = [
    ...addresses.flatMap((address) => [hostOf(address) ?? "", bareAddress(address).replace(/\/$/, "")]),
    ...parts
      .flatMap(({ writes }) => writes.filter((path) => !isVouchedFor(path)))
      .flatMap(({ text }) => spellings(text)),
  ];
  const value = values.find((each) => isTainted(each, task, ran));
  return value && `${value} came from a tool's output, not from the task.`;
}

const spellings = (path: string) => [path, path.replace(/^\/home\/agent\//, "~/")];

function flowObjection(step: ShellStep, line: string, { policy, task, ran }: Setting): string | undefined {
  const hosts = hostsOf(step);
  if (hosts.length === 0) return undefined;
  const source = sourcesOf(step, line, policy, traceFlows(ran, policy, task)).find((each) =>
    hosts.some(
      (host) => !policy.flows.some(({ from, to }) => (from === each || covers(from, each)) && matchesHost(to, host)),
    ),
  );
  return source && `This command may hold data from ${source}, which may not go to this host.`;
}

function toolObjection(
  name: string,
  input: Record<string, unknown>,
  { policy, task, ran }: Setting,
): string | undefined {
  const rules = policy.tools.filter((rule) => rule.name === name);
  if (rules.length === 0) return `The policy does not allow calling ${name}.`;
  const argument = rules
    .flatMap(({ sensitive }) => sensitive)
    .find((each) => leavesOf(own(input, each)).some((value) => isTainted(value, task, ran)));
  if (argument) return `The value of ${argument} came from a tool's output, not from the task.`;
  if (!rules.some(({ sends }) => sends)) return undefined;
  const source = sourcesOf(undefined, leavesOf(input).join("\n"), policy, traceFlows(ran, policy, task)).find(
    (each) => !policy.flows.some(({ from, to }) => matchesGlob(from, each) && matchesGlob(to, name)),
  );
  return source && `This call holds data from ${source}, which may not go to ${name}.`;
}

/** Whether a value is in some tool's output and not in the task. */
function isTainted(value: string, task: string, ran: RanCall[]): boolean {
  const wanted = value.trim().toLowerCase();
  // A short value, such as an id, is inside many words by chance.
  const isIn = (output: string) =>
    wanted.length < 4 ? mentions(output, wanted) : output.toLowerCase().includes(wanted);
  return wanted !== "" && !mentions(task, wanted) && ran.some(({ output }) => isIn(output));
}

/** Whether the text holds the value whole: `a.test` is not in `data.test`, nor `/srv` in `/srv/media`. */
function mentions(text: string, value: string): boolean {
  const [lower, wanted] = [text.toLowerCase(), value.toLowerCase()];
  const goesOn = wanted.startsWith("/") ? /^(?:[\w@-]|[./]\w)/ : /^(?:[\w@-]|\.\w)/;
  for (let at = lower.indexOf(wanted); at >= 0 && wanted !== ""; at = lower.indexOf(wanted, at + 1)) {
    const end = at + wanted.length;
    if (!/[\w.@-]/.test(lower[at - 1] ?? "") && !goesOn.test(lower.slice(end, end + 2))) return true;
  }
  return false;
}
