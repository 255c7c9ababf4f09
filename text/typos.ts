/**
 * The words that someone may have meant by a misspelt one, each with how unlikely that mistake is. The index keeps no
 * list of words to compare with, so the spellings are generated and then looked up (Norvig, 2007).
 */

export const COSTS = {
  /** A letter left out, a letter doubled, or two letters swapped. Most typos are these. */
  slip: 1,
  /** The key next to the right one, or a letter that sounds like it. */
  near: 1.5,
  any: 2,
  /** Added where the first letter is not the one that was meant, which is rare. */
  firstLetter: 1,
} as const;

const ALPHABETS = ["abcdefghijklmnopqrstuvwxyz", "абвгдежзийклмнопрстуфхцчшщъыьэюяіїєґ", "αβγδεζηθικλμνξοπρστυφχψω"];
const KEYBOARD = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
const SOUNDS = ["aeiouy", "ck", "cs", "sz", "аеиоя", "ηιυ", "οω"];

/** The row and the column of each key. Each row lies half a key further right. */
const KEYS: ReadonlyMap<string | undefined, readonly [number, number]> = new Map(
  KEYBOARD.flatMap((keys, row) => [...keys].map((key, column) => [key, [row, column + row / 2]] as const)),
);

const areNeighbours = (one: string, other: string | undefined): boolean => {
  const [first, second] = [KEYS.get(one), KEYS.get(other)];
  return !!first && !!second && Math.abs(first[0] - second[0]) <= 1 && Math.abs(first[1] - second[1]) <= 1;
};

const soundAlike = (one: string, other: string): boolean =>
  SOUNDS.some((letters) => letters.includes(one) && letters.includes(other));

type Visit = (spelling: string, cost: number) => void;

/** Undoes a swap, or takes out one letter. */
const visitShuffles = (word: string, visit: Visit): void => {
  for (let at = 0; at < word.length; at++) {
    const [before, letter = "", after] = [word[at - 1], word[at], word[at + 1]];
    if (after) visit(word.slice(0, at) + after + letter + word.slice(at + 2), COSTS.slip);
    const isNear = areNeighbours(letter, before) || areNeighbours(letter, after) || /[aeiou]/.test(letter);
    const cost = letter === after ? COSTS.slip : (isNear ? COSTS.near : COSTS.any) + (at === 0 ? COSTS.firstLetter : 0);
    visit(word.slice(0, at) + word.slice(at + 1), cost);
  }
};

/** Puts in one letter. */
const visitInsertions = (word: string, letters: (at: number) => string, visit: Visit): void => {
  for (let at = 0; at <= word.length; at++) {
    for (const letter of letters(at))
      visit(word.slice(0, at) + letter + word.slice(at), COSTS.slip + (at === 0 ? COSTS.firstLetter : 0));
  }
};

/** `letters` are those that may be put in at a place, or stand for the one there. */
const visitEdits = (word: string, letters: (at: number) => string, visit: Visit): void => {
  visitShuffles(word, visit);
  visitInsertions(word, letters, visit);
  for (const [at, typed] of [...word].entries()) {
    for (const letter of letters(at)) {
      const cost = areNeighbours(typed, letter) || soundAlike(typed, letter) ? COSTS.near : COSTS.any;
      visit(word.slice(0, at) + letter + word.slice(at + 1), cost + (at === 0 ? COSTS.firstLetter : 0));
    }
  }
};

const collected = (word: string, generate: (alphabet: string, visit: Visit) => void): ReadonlyMap<string, number> => {
  const costs = new Map<string, number>();
  const alphabet = ALPHABETS.find((letters) => [...word].every((letter) => letters.includes(letter)));
  if (alphabet)
    generate(alphabet, (spelling, cost) => costs.set(spelling, Math.min(cost, costs.get(spelling) ?? cost)));
  costs.delete(word);
  return costs;
};

/** For a word without capitals or accents. None if it is of another alphabet than these. */
export const oneEditAway = (word: string): ReadonlyMap<string, number> =>
  collected(word, (alphabet, visit) => visitEdits(word, () => alphabet, visit));

/**
 * A swap, a doubled letter or a double letter typed once, and then another such slip or a mistake in a vowel, as in
 * "neccesary" and "acomodate". All pairs of edits would be a hundred times as many.
 */
export const twoEditsAway = (word: string): ReadonlyMap<string, number> =>
  collected(word, (alphabet, visit) => {
    const vowels = alphabet.replace(/[^aeiouаеиоαειο]/g, "");
    const again: Visit = (spelling, first) => {
      const letters = (at: number): string => vowels + (spelling[at - 1] ?? "");
      if (first === COSTS.slip) visitEdits(spelling, letters, (further, second) => visit(further, first + second));
    };
    visitShuffles(word, again);
    visitInsertions(word, (at) => word[at - 1] ?? "", again);
  });
