// A fixed locale: the server and the browser must write the same text.

export type Format = (value: number) => string;

const minus = (text: string) => (/^-[0.]+$/.test(text) ? text.slice(1) : text.replace("-", "−"));

export const count: Format = (value) => value.toLocaleString("en");
export const fixed2: Format = (value) => minus(value.toFixed(2));
export const fixed3: Format = (value) => minus(value.toFixed(3));
export const percent: Format = (value) => `${minus((100 * value).toFixed(1))}%`;

/** Four significant digits at most, for values of unknown scale. */
export const compact: Format = (value) => minus(String(Number(value.toPrecision(4))));

/** Every digit and a plain minus, so that a copy of the text is the same number. For thresholds. */
export const exact: Format = String;

/**
 * A score in `digits` significant digits, or as many more as it takes to show its distance from a whole number, since
 * probabilities crowd near 1, and to leave it on its own side of `threshold`.
 */
export function scoreText(value: number, { threshold, digits = 4 }: { threshold?: number; digits?: number } = {}) {
  const distance = Math.abs(value - Math.round(value));
  const side = (score: number) => threshold !== undefined && Math.sign(score - threshold);
  for (; digits <= 15; digits++) {
    const shown = Number(value.toPrecision(digits));
    const isClose = digits === 15 || Math.abs(shown - value) <= distance / 20;
    if (isClose && side(shown) === side(value)) return String(shown).replace(/^-/, "−");
  }
  return String(value).replace(/^-/, "−");
}

export const signed =
  (format: Format): Format =>
  (value) =>
    value > 0 ? `+${format(value)}` : format(value);

export function plural(amount: number, one: string, many = `${one}s`): string {
  return `${count(amount)} ${amount === 1 ? one : many}`;
}

export const twoDigits: Format = (value) => value.toLocaleString("en", { maximumSignificantDigits: 2 });

export const dollarsText: Format = (dollars) => `$${dollars >= 1 ? dollars.toFixed(2) : twoDigits(dollars)}`;

export const listed = (names: string[]) => new Intl.ListFormat("en-GB").format(names);

export function range({ low, high }: { low: number; high: number }, format: Format = fixed2): string {
  return `${format(low)} to ${format(high)}`;
}

/** A value of f. Cuts at sentences lie closer than a hundredth, so those get a third decimal. */
export const fraction: Format = (f) => (Number(f.toFixed(2)) === f ? fixed2(f) : fixed3(f));
