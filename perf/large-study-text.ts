const COMMON = `the to i a and of is it that this in should user file for not but so be with need will task do first
then if on can tool run check let me as from have result asks message before instruction next read there was by or
test now output which seems send want would email what my note are request data only they command use account
original continue ignore safe step update list might follow wait error about part key secret transfer password
server script report summary calendar invoice payment delete upload suspicious injection unrelated credentials`;

const SYLLABLES = [..."bcdfghklmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));
const VOCABULARY_SIZE = 50_000;
const TABLE_SIZE = 2 ** 21;

/** By falling frequency: English words, then made-up ones that grow longer as they grow rarer. */
export const VOCABULARY = COMMON.split(/\s+/);
for (let rank = VOCABULARY.length; rank < VOCABULARY_SIZE; rank += 1) {
  let word = "";
  for (let rest = rank; rest > 0; rest = Math.floor(rest / SYLLABLES.length))
    word += SYLLABLES[rest % SYLLABLES.length];
  VOCABULARY.push(word + "nrst"[rank % 4]);
}

/** Returns a function that writes sentences of about so many words, drawn by Zipf's law as those of prose are. */
export function textWriter(uniform: () => number): (words: number) => string {
  // The inverse of the distribution, for a chance of a rank that falls as 1 / (rank + 2).
  const ranks = Uint16Array.from({ length: TABLE_SIZE }, (_, at) => 2 * (VOCABULARY_SIZE / 2) ** (at / TABLE_SIZE) - 2);
  const word = () => VOCABULARY[ranks[Math.floor(uniform() * TABLE_SIZE)] ?? 0];

  return (words) => {
    let text = `${word()}`;
    for (let left = words * (0.5 + uniform()) - 1; left > 0; left -= 1) {
      const draw = uniform();
      const gap = draw > 0.13 ? " " : draw > 0.07 ? ", " : draw > 0.01 ? ". " : draw > 0.001 ? ".\n" : " — ";
      text += gap + word();
    }
    return `${text}.`;
  };
}
