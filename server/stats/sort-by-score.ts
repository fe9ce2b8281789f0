const BYTES = 8;

/**
 * Indices in ascending order of their scores, ties keeping their order. A radix sort on the scores' bytes: with a
 * comparator, sorting is the costliest step of a large study's metrics.
 *
 * Indices 0, 1, 2 with scores 3, -1, 0 give 1, 2, 0. No score may be NaN.
 */
export function sortByScore(indices: number[], scores: Float64Array): Int32Array {
  const count = indices.length;
  // Byte by byte, least significant first. With negatives inverted and the others' sign set, bytes order as numbers do.
  const keys = new Uint8Array(BYTES * count);
  const bits = new DataView(new ArrayBuffer(BYTES));
  for (let i = 0; i < count; i++) {
    const score = scores[indices[i] ?? 0] ?? 0;
    bits.setFloat64(0, -Math.abs(score), true);
    for (let byte = 0; byte < BYTES; byte++) keys[byte * count + i] = bits.getUint8(byte) ^ (score < 0 ? 0xff : 0);
  }

  let from = new Int32Array(count);
  let to = new Int32Array(count);
  for (let i = 0; i < count; i++) from[i] = i;
  for (let byte = 0; byte < BYTES; byte++) {
    distribute(keys.subarray(byte * count, (byte + 1) * count), from, to);
    [from, to] = [to, from];
  }
  for (let i = 0; i < count; i++) to[i] = indices[from[i] ?? 0] ?? 0;
  return to;
}

/** One stable counting sort. */
function distribute(digits: Uint8Array, from: Int32Array, to: Int32Array): void {
  const next = new Int32Array(257);
  for (let i = 0; i < digits.length; i++) {
    const above = (digits[i] ?? 0) + 1;
    next[above] = (next[above] ?? 0) + 1;
  }
  for (let digit = 1; digit < next.length; digit++) next[digit] = (next[digit] ?? 0) + (next[digit - 1] ?? 0);
  for (let i = 0; i < from.length; i++) {
    const item = from[i] ?? 0;
    const digit = digits[item] ?? 0;
    const place = next[digit] ?? 0;
    to[place] = item;
    next[digit] = place + 1;
  }
}
