/** Where in a window's text the query's terms stand: how close together, and which stretch to show. */
import { isWordByte } from "../../text/cuts.js";
import { countsAsWord, finderOf, sketchOf } from "./word-sketches.js";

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
const ASCII_WORD = Uint8Array.from({ length: 0x80 }, (_, code) => Number(isWordByte(code)));

export const occurrencesIn = (text: string, weights: ReadonlyMap<string, number>): Array<Occurrence> => {
  const finder = finderOf(weights);
  const occurrences: Array<Occurrence> = [];
  let position = 0;
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let hash = 0x1505;
    let check = 0;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code < 0x80 && ASCII_WORD[code] === 0) break;
      hash = Math.imul(hash ^ code, 0x01000193);
      check = (Math.imul(check, 0x9e3779b1) + code) ^ (check >>> 17);
    }
    if (at === start) continue;
    const row = sketchOf(text, start, at, hash, check);
    if (finder.mayMatch(row))
      for (const { term, weight, inside } of finder.matches(text.slice(start, at)))
        occurrences.push({ term, weight, at: start + inside, position });
    position += countsAsWord(row);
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
