/**
 * A term is known by a 48-bit hash of its field and its text. Fixed-width ids sort and merge as numbers, and keep
 * users' words out of the dictionary. Among ten million terms, a query word collides with another once in 28 million.
 */
import { RAW_WORD, wordTerms } from "../../text/words.js";

export type TermId = number;

const FIELDS = { text: 1, author: 2, label: 4, file: 5 } as const;
export type Field = keyof typeof FIELDS;

const scramble = (value: number): number => {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
};

const join = (high: number, low: number): TermId =>
  (scramble(high + scramble(low)) >>> 16) * 2 ** 32 + (scramble(low ^ scramble(high)) >>> 0);

export const termId = (field: Field, text: string): TermId => {
  let high = scramble(FIELDS[field]);
  let low = scramble(high + text.length);
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    high = Math.imul(high ^ code, 0x9e3779b1);
    high ^= high >>> 15;
    low = Math.imul(low + code, 0x01000193) ^ (low >>> 19);
  }
  return join(high, low);
};

export const textId = (term: string): TermId => termId("text", term);

/**
 * The anchor field: two words that punctuation joins, as in `src/app` or `app.ts`. A chain of such pairs finds any
 * path, member or flag, and any stretch of one, though each of its words may be common.
 */
export const anchorId = (left: TermId, right: TermId): TermId =>
  join(scramble(left / 2 ** 16) + ((right / 2 ** 16) | 0), scramble((left | 0) + 5) ^ right);

/**
 * Two words with white space between them give one of this many ids, from 1. A phrase of common words stands only in
 * windows that have all its pairs, which are few. Sharing the ids keeps the dictionary from growing with the pairs.
 */
export const PAIR_IDS = 1 << 15;

export const pairId = (left: TermId, right: TermId): TermId => 1 + ((Math.imul(left | 0, 0x9e3779b1) ^ right) >>> 17);

export const isSpace = (text: Uint8Array, from: number, to: number): boolean => {
  for (let at = from; at < to; at++) {
    const byte = text[at] ?? 0;
    if (byte !== 32 && (byte < 9 || byte > 13)) return false;
  }
  return true;
};

const LONGEST_JOINT = 3;

/** Whether a byte may stand between the two words of an anchor. */
const JOINS: Uint8Array = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number("./\\:-@#=>".includes(String.fromCharCode(byte))),
);

export const isJoint = (text: Uint8Array, from: number, to: number): boolean => {
  if (to - from > LONGEST_JOINT) return false;
  for (let at = from; at < to; at++) if (JOINS[text[at] ?? 0] === 0) return false;
  return true;
};

export const authorIds = (name: string): Array<TermId> =>
  (name.match(RAW_WORD) ?? []).flatMap((raw) => wordTerms(raw).keys.map((key) => termId("author", key)));
