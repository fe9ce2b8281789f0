/** One line of the benchmark's table. Figures are text, with their units. */
export type Row = {
  work: string;
  ours: string;
  /** What `ours` was measured against in the same run, with its name: "pandas 15.2 s". */
  baseline?: string;
  /** With its direction: "1.6x the time", "8.2x faster". */
  ratio?: string;
  target: string;
  /** Absent where the row only reports, and has nothing to meet. */
  met?: boolean;
};

export type Study = {
  /** The study's name, in its records and in its database. */
  name: string;
  /** The path of its records. */
  jsonl: string;
  /** The path of a database that holds it, imported if need be. Copy it before you write to it. */
  db: () => Promise<string>;
  /** Hands over a database that holds just this study, to save `db` an import. The file may be moved. */
  offerDb?: (path: string) => void;
};

export type Setup = {
  /** The built command; start it with `process.execPath`. */
  bin: string;
  /** An empty folder for this module alone, removed afterwards. */
  folder: string;
  /** 1 for the reference sizes; less for a quick trial. */
  scale: number;
  large: Study;
  tenth: Study;
};

export type Measure = (setup: Setup) => Promise<Row[]>;

export const seconds = (value: number) =>
  value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(value < 10 ? 2 : 1)} s`;

export const megabytes = (bytes: number) => `${Math.round(bytes / 1e6)} MB`;

export const times = (ratio: number) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`;
