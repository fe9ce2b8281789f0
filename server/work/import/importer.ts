import type { ColumnMap } from "./columns";
import type { Sink } from "./sink";
import type { SourceFile } from "./source/source-file";

export type ImportSettings = { map: ColumnMap; readAs?: "records" | "scores" };

/**
 * One format. Write it in `formats/` and add it to `formats/index.ts`; `formats/codex.ts` is a short example. It reads
 * a `SourceFile`, checks the content with `parseShape`, and gives its records and warnings to the `Sink`.
 */
export type Importer = {
  /** Its name in the report. */
  format: string;
  /**
   * Whether the file is of this format, judged by its `head`, `path`, `sample()` or `members()`, which all importers
   * share. Archives are offered whole before their members. A string means no, and says what the file lacks.
   */
  detect(file: SourceFile, settings: ImportSettings): boolean | string | Promise<boolean | string>;
  /** Whether the file only adds to what other files hold, and so is read after them. */
  isAddition?(file: SourceFile, settings: ImportSettings): boolean | Promise<boolean>;
  /**
   * For a format that is a folder: `list` names the files and folders beside a file called `of` that belong to it. They
   * are offered to no importer, though they may come first.
   */
  parts?: { of: string; list(file: SourceFile): Promise<string[]> };
  /** Called once in an import, at the first file of this format. State that spans files lives in its closure. */
  start(settings: ImportSettings): FormatReader;
};

export type FormatReader = {
  read(file: SourceFile, sink: Sink): Promise<void>;
  /**
   * For a format whose files can only be understood together: stores those that `read` has set aside. It is called
   * before the files that are additions, and again after them.
   */
  flush?(): Promise<void>;
  /** Whether a file that no importer took belongs with those that it has read, which are then only part of the data. */
  isBrokenPiece?(file: SourceFile): Promise<boolean>;
  /** Whether it has taken messages from a field of this name. */
  readsField?(name: string): boolean;
  /** Called after the last file. Sinks are still open. Returns notes for the report. */
  end?(): string[];
};
