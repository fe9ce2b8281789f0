import { ModelError } from "@/server/models/model-error";

/**
 * The code-point offset at which each token ends, from the tokens' bytes. A token that ends inside a character takes
 * the next end that does not, so that every offset is a place to cut.
 */
export function endsOfPieces(text: string, pieces: Uint8Array[]): number[] {
  const bytes = Buffer.from(text);
  const joined = Buffer.concat(pieces);
  // SentencePiece puts a space of its own before the text.
  const added = joined[0] === 0x20 && joined.length === bytes.length + 1 ? 1 : 0;
  if (!joined.subarray(added).equals(bytes))
    throw new ModelError("The server's tokens do not spell the text that it was given, so it can't be cut on them.");

  const points = new Map([[0, 0]]);
  let offset = 0;
  for (const character of text) {
    offset += Buffer.byteLength(character);
    points.set(offset, points.size);
  }
  offset = -added;
  const ends = pieces.map((piece) => {
    offset += piece.length;
    return points.get(offset);
  });
  return filledBackwards(ends, points.size - 1);
}

function filledBackwards(ends: (number | undefined)[], length: number): number[] {
  let next = length;
  return ends
    .toReversed()
    .map((end) => {
      next = end ?? next;
      return next;
    })
    .reverse();
}
