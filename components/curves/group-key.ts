const NO_VALUE = "(none)";

/**
 * A group's value in a URL; the states without the factor have a null value. A value that could pass for that group,
 * for no choice, or for a contrast's line (whose key ends in a line break) is quoted.
 */
export function groupKey(value: string | null): string {
  if (value === null) return NO_VALUE;
  return value === NO_VALUE || /^$|^"|\n/.test(value) ? JSON.stringify(value) : value;
}
