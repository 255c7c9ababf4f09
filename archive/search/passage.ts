/** Where in a window's text the query's terms stand: how close together, and which stretch to show. */
import { isWordByte } from "../../text/cuts.js";
import { isStopWord } from "../../text/stop-words.js";
import { wordTerms } from "../../text/words.js";

export interface Occurrence {
  readonly term: string;
  readonly weight: number;
  /** In UTF-16 units. */
  readonly at: number;
  /** Counts the words before it, other than stop words. */
  readonly position: number;
}

const NEAR_WORDS = 3;
const SNIPPET_LENGTH = 240;
const REMEMBERED = 1 << 15;

interface Analysed {
  readonly word: string;
  readonly terms: ReadonlyArray<string>;
  readonly counts: boolean;
}

/** Stemming dominates the cost of reading a window, and searches keep meeting the same words. One slot to a hash. */
const remembered = new Array<Analysed | undefined>(REMEMBERED).fill(undefined);

const analyse = (text: string, from: number, to: number, hash: number): Analysed => {
  const slot = (hash ^ (hash >>> 15)) & (REMEMBERED - 1);
  const known = remembered[slot];
  if (known?.word.length === to - from && text.startsWith(known.word, from)) return known;
  // A copy, because a substring would keep its whole window alive.
  const word = Buffer.from(text.slice(from, to)).toString();
  const analysed = { word, terms: wordTerms(word).terms, counts: !isStopWord(word) };
  if (word.length <= 32) remembered[slot] = analysed;
  return analysed;
};

/** A byte that rules out most terms before a lookup. */
const outlineOf = (term: string): number => (term.charCodeAt(0) + 31 * term.length) & 255;

export const occurrencesIn = (text: string, weights: ReadonlyMap<string, number>): Array<Occurrence> => {
  const occurrences: Array<Occurrence> = [];
  const outlines = new Uint8Array(256);
  for (const term of weights.keys()) outlines[outlineOf(term)] = 1;
  let position = 0;
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let hash = 0;
    for (; at < text.length && isWordByte(text.charCodeAt(at)); at++)
      hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    if (at === start) continue;
    const { word, terms, counts } = analyse(text, start, at, hash);
    for (const term of terms) {
      const weight = outlines[outlineOf(term)] ? weights.get(term) : undefined;
      if (weight === undefined) continue;
      // Text without spaces is one long raw word.
      const inside = word.length > 32 ? Math.max(0, word.toLowerCase().indexOf(term)) : 0;
      occurrences.push({ term, weight, at: start + inside, position });
    }
    if (counts) position++;
  }
  return occurrences.sort((one, other) => one.at - other.at);
};

/** For each two words that follow each other in the query: the lesser weight, over their distance in the text. */
export const proximityOf = (occurrences: ReadonlyArray<Occurrence>, words: ReadonlyArray<string>): number => {
  const positions = new Map<string, { readonly weight: number; readonly at: Set<number> }>();
  for (const { term, weight, position } of occurrences) {
    positions.set(term, { weight, at: (positions.get(term)?.at ?? new Set<number>()).add(position) });
  }
  const pairs = new Map<string, number>();
  for (const [index, word] of words.slice(1).entries()) {
    const [first, second] = [positions.get(words[index] ?? ""), positions.get(word)];
    if (!first || !second || first === second) continue;
    let distance = Number.POSITIVE_INFINITY;
    for (const position of first.at) {
      for (let gap = 1; gap <= NEAR_WORDS; gap++) {
        if (second.at.has(position + gap)) distance = Math.min(distance, gap);
        if (second.at.has(position - gap)) distance = Math.min(distance, gap + 1);
      }
    }
    pairs.set(`${words[index]} ${word}`, Math.min(first.weight, second.weight) / distance);
  }
  return [...pairs.values()].reduce((sum, score) => sum + score, 0);
};

export interface Stretch {
  readonly at: number;
  readonly length: number;
}

/** The stretch, short enough for a snippet, whose distinct terms weigh most. */
export const densestStretch = (occurrences: ReadonlyArray<Occurrence>): Stretch & { readonly weight: number } => {
  const inside = new Map<string, number>();
  let best = { at: 0, length: 0, weight: 0 };
  let weight = 0;
  let first = 0;
  const count = ({ term, weight: own }: Occurrence, change: 1 | -1): void => {
    const before = inside.get(term) ?? 0;
    inside.set(term, before + change);
    if (before === 0 || before + change === 0) weight += change * own;
  };
  for (const last of occurrences) {
    count(last, 1);
    for (let gone = occurrences[first]; gone && last.at - gone.at > SNIPPET_LENGTH * 0.75; gone = occurrences[++first])
      count(gone, -1);
    const at = occurrences[first]?.at ?? 0;
    if (weight > best.weight + 1e-9) best = { at, length: last.at + last.term.length - at, weight };
  }
  return best;
};

const isLowSurrogate = (text: string, at: number): boolean => (text.charCodeAt(at) & 0xfc00) === 0xdc00;

/** The text around a stretch, cut between words where it can be and never inside a character. */
export const snippetOf = (text: string, { at, length }: Stretch): string => {
  const size = Math.max(SNIPPET_LENGTH, length);
  let start = Math.max(0, Math.min(at - ((size - length) >> 1), text.length - size));
  let end = Math.min(text.length, start + size);
  if (start > 0) start += text.slice(start, at).search(/\s/) + 1;
  if (end < text.length) end -= /\s\S{0,24}$/.exec(text.slice(at + length, end))?.[0].length ?? 0;
  if (isLowSurrogate(text, start)) start--;
  if (isLowSurrogate(text, end)) end++;
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
};
