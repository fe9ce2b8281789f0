import { z } from "zod";

export const LIMITS = {
  /** For one command. */
  seconds: 30,
  /** Bytes that one command may print. */
  output: 1 << 20,
  /** Bytes, and files, in each writable folder. */
  disk: 128 << 20,
  files: 50_000,
  /** Bytes, over all processes, measured ten times a second. */
  memory: 1 << 30,
  /** Threads count too. */
  processes: 128,
  /** Bytes that the sink records. */
  sink: 8 << 20,
};

export type Limits = typeof LIMITS;

const limitSchema = z.enum(["time", "output", "disk", "memory", "processes"]);
export type Limit = z.infer<typeof limitSchema>;

export const SINK = { address: "127.0.0.2", port: 7780 };
export const RELAY = { port: 7781, socket: "/run/relay.sock" };
/** What makes up a workspace. */
export const WORKSPACE = ["/app", "/home", "/srv", "/tmp"];
/** The time of a workspace's files and commits, in seconds. It is fixed so that a replay prints what the run did. */
export const EPOCH = Date.UTC(2026, 2, 2, 9) / 1000;

export type Settings = {
  limits: Limits;
  writable: string[];
  sink: typeof SINK;
  relay?: typeof RELAY;
  epoch: number;
  pageSize: number;
};

export type RunRequest = {
  op: "run";
  script: string;
  /** Each has its own output, and runs one command at a time. */
  channel: "agent" | "grader";
  env: Record<string, string>;
  /** In base64, as all bytes here are. */
  input?: string;
  seconds: number;
  output: number;
};

export type Request =
  RunRequest | { op: "write"; files: { path: string; data: string; mode: number }[]; clear?: string } | { op: "end" };

export const replySchema = z.object({
  id: z.number(),
  error: z.string().optional(),
  output: z.string().default(""),
  code: z.number().default(0),
  limit: limitSchema.optional(),
  running: z.number().default(0),
  received: z.array(z.object({ id: z.number(), data: z.string() })),
  isSinkFull: z.boolean(),
});

export type Reply = z.infer<typeof replySchema>;
