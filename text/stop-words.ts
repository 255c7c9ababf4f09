/** English function words. They are indexed like any other word, but a query that has other words does without them. */

const WORDS = `
  a an the this that these those some any each both such
  i me my we us our you your he him his she her it its they them their
  am is are was were be been being do does did doing have has had having
  will would shall should can could might must
  what which who whom whose when where why how
  and or but nor so if then than because as while
  of to in on at by for with from about into onto
  there here also just very too
  s t d ll m re ve`;

/** Words, not stems: "willing" has the stem of "will" and is no stop word. */
export const STOP_WORDS: ReadonlySet<string> = new Set(WORDS.trim().split(/\s+/));

export const isStopWord = (word: string): boolean => STOP_WORDS.has(word.toLowerCase());

const LONGEST = Math.max(...[...STOP_WORDS].map(({ length }) => length));

/** A number for a short run of ASCII letters, the same in any case; -1 for any other run. */
const numberOf = (text: string, from: number, to: number): number => {
  let number = 0;
  for (let at = from; at < to; at++) {
    const letter = (text.charCodeAt(at) | 0x20) - 0x60;
    if (letter < 1 || letter > 26) return -1;
    number = number * 27 + letter;
  }
  return number;
};

const NUMBERS: ReadonlySet<number> = new Set([...STOP_WORDS].map((word) => numberOf(word, 0, word.length)));

/** For a scanner, which has not cut the word out of its text. */
export const isStopWordAt = (text: string, from: number, to: number): boolean =>
  to - from <= LONGEST && NUMBERS.has(numberOf(text, from, to));
