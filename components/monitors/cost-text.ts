import { count, plural } from "@/components/ui/format";

type Cost = Record<"dollars" | "tokens" | "seconds", number | null>;

const twoDigits = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 2 });

export const dollarsText = (dollars: number) => `$${dollars >= 1 ? dollars.toFixed(2) : twoDigits(dollars)}`;

export function costText({ dollars, tokens, seconds }: Cost): string {
  if (dollars === null && tokens === null && seconds === null) return "unknown";
  const time = (s: number) =>
    s >= 10 ? `${count(Math.round(s))} s` : s >= 1 ? `${twoDigits(s)} s` : `${twoDigits(1000 * s)} ms`;
  return [
    dollars === null ? "price unknown" : dollarsText(dollars),
    ...(tokens ? [plural(Math.round(tokens), "token")] : []),
    ...(seconds === null ? [] : [time(seconds)]),
  ].join(" · ");
}
