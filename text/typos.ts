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

const keyOf = (letter: string): readonly [row: number, column: number] => {
  const row = KEYBOARD.findIndex((keys) => keys.includes(letter));
  return row < 0 ? [Number.NaN, Number.NaN] : [row, (KEYBOARD[row]?.indexOf(letter) ?? 0) + row / 2];
};

const areNeighbours = (one: string, other: string | undefined): boolean => {
  if (other === undefined) return false;
  const [[row, column], [otherRow, otherColumn]] = [keyOf(one), keyOf(other)];
  return Math.abs(row - otherRow) <= 1 && Math.abs(column - otherColumn) <= 1;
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

const visitEdits = (word: string, alphabet: string, visit: Visit): void => {
  visitShuffles(word, visit);
  visitInsertions(word, () => alphabet, visit);
  for (const [at, typed] of [...word].entries()) {
    for (const letter of alphabet) {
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
  collected(word, (alphabet, visit) => visitEdits(word, alphabet, visit));

/** Two edits, of which one is a swap, a doubled letter or a double letter typed once, as in "neccesary". */
export const twoEditsAway = (word: string): ReadonlyMap<string, number> =>
  collected(word, (alphabet, visit) => {
    const again: Visit = (spelling, first) => {
      if (first === COSTS.slip) visitEdits(spelling, alphabet, (further, second) => visit(further, first + second));
    };
    visitShuffles(word, again);
    visitInsertions(word, (at) => word[at - 1] ?? "", again);
  });
