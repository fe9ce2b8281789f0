const MB = 2 ** 20;

/** Each is far above real use, and is stated in docs/importing.md. */
export const LIMITS = {
  recordSize: 256 * MB,
  /** How far into a CSV file its header may reach. */
  headerSize: 16 * MB,
  nesting: 200,
  columns: 10_000,
  archiveDepth: 5,
  /** An archive may unpack to this many times its size, or to `archiveAllowance` if that is more. */
  archiveRatio: 500,
  archiveAllowance: 1024 * MB,
};

export const TOO_LARGE = `the record is larger than the limit of ${LIMITS.recordSize / MB} MB`;
