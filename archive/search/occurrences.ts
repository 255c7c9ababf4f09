/**
 * Where a query's terms stand in a text. Stemming would dominate the cost of reading a window, and searches keep
 * meeting the same words, so each word leaves a sketch in a table of fixed size: its hash and a short fingerprint
 * ("print") of each of its terms. Only a word that shares a print with the query is taken apart again.
 */

import { isEnglishWord } from "../../text/english.js";
import { folded } from "../../text/folding.js";
import { LANGUAGES, type Language } from "../../text/languages.js";
import { markOf, plainWordsIn, possibleStems, stemsIn } from "../../text/stems.js";
import { isStopWord } from "../../text/stop-words.js";
import { isWordByte } from "../../text/windows.js";
import { wordTerms } from "../../text/words.js";
import { termId } from "../index/term-ids.js";

export interface Occurrence {
  readonly term: string;
  readonly weight: number;
  /** In UTF-16 units. */
  readonly at: number;
  /** Counts the words before it, other than stop words. */
  readonly position: number;
}

/** In UTF-16 units. */
export interface Stretch {
  readonly at: number;
  readonly length: number;
}

/** Each hash has two rows to choose from, and the word that was met later takes the first. */
const ROWS = 1 << 17;
/** A row is the two halves of a hash, and four prints of 15 bits. The spare bit of the first is 0 for a stop word. */
const ROW = 4;
const PRINTS = 4;
const PRINT_MASK = 0x7fff;
/** The print of a word with more terms than a row holds. Every query has it. */
const MANY = 1;

const rows = new Int32Array(ROWS * ROW);
const prints = new Uint16Array(rows.buffer);

const printOf = (term: string): number => Math.max(2, termId("text", term) & PRINT_MASK);

/** The offset of a word's row, which holds until the next call. */
const sketchOf = (text: string, from: number, to: number, hash: number, check: number): number => {
  const row = ((hash ^ (hash >>> 15)) & (ROWS - 2)) * ROW;
  if (rows[row] === hash && rows[row + 1] === check) return row;
  if (rows[row + ROW] === hash && rows[row + ROW + 1] === check) return row + ROW;
  const word = text.slice(from, to);
  const { terms } = wordTerms(word);
  rows.copyWithin(row + ROW, row, row + ROW);
  rows[row] = hash;
  rows[row + 1] = check;
  for (let at = 0; at < PRINTS; at++)
    prints[2 * row + PRINTS + at] = at >= terms.length ? 0 : terms.length > PRINTS ? MANY : printOf(terms[at] ?? "");
  if (!isStopWord(word)) prints[2 * row + PRINTS] = (prints[2 * row + PRINTS] ?? 0) | (PRINT_MASK + 1);
  return row;
};

/** 0 for a stop word, else 1. */
const countsAsWord = (row: number): number => (prints[2 * row + PRINTS] ?? 0) >>> 15;

/** `at` counts from the start of the word. */
type Match = Omit<Occurrence, "position">;

class TermFinder {
  private readonly wanted = new Uint8Array(PRINT_MASK + 1);
  private readonly known = new Map<string, ReadonlyArray<Match>>();

  /** A word has a stem of another language only if it has the start of that. */
  private readonly starts: ReadonlyArray<string>;
  private readonly languages: ReadonlyArray<Language>;

  constructor(
    private readonly weights: ReadonlyMap<string, number>,
    private readonly variants: ReadonlyMap<string, string>,
  ) {
    const stems = [...variants.keys()];
    this.starts = [...new Set(stems.map((stem) => stem.replace(/.*~/, "").slice(0, 4)))];
    this.languages = LANGUAGES.filter((language) => stems.some((stem) => stem.startsWith(markOf(language))));
    for (const print of [MANY, ...[...weights.keys()].map(printOf)]) this.wanted[print] = 1;
  }

  mayMatch(row: number): boolean {
    let found = 0;
    for (let at = 0; at < PRINTS; at++) found |= this.wanted[(prints[2 * row + PRINTS + at] ?? 0) & PRINT_MASK] ?? 0;
    return found !== 0;
  }

  matches(word: string): ReadonlyArray<Match> {
    const found =
      this.known.get(word) ??
      this.termsOf(word).flatMap((term) => {
        const weight = this.weights.get(term);
        if (weight === undefined) return [];
        // Text without spaces is one long raw word.
        return [{ term, weight, at: word.length > 32 ? Math.max(0, word.toLowerCase().indexOf(term)) : 0 }];
      });
    this.known.set(word, found);
    return found;
  }

  private termsOf(raw: string): ReadonlyArray<string> {
    const { terms } = wordTerms(raw);
    if (!this.mayHaveStem(raw)) return terms;
    const stems = plainWordsIn(raw).flatMap((word) => [
      ...this.languages.flatMap((language) => stemsIn(language, word)),
      ...(isEnglishWord(word) ? [] : possibleStems(word)),
    ]);
    return [...new Set([...terms, ...stems.flatMap((stem) => this.variants.get(stem) ?? [])])];
  }

  mayHaveStem(raw: string): boolean {
    const bare = this.starts.length > 0 ? folded(raw) : "";
    return this.starts.some((start) => bare.includes(start));
  }
}

const NO_VARIANTS: ReadonlyMap<string, string> = new Map();

const finders = new WeakMap<ReadonlyMap<string, number>, TermFinder>();
const ASCII_WORD = Uint8Array.from({ length: 0x80 }, (_, code) => Number(isWordByte(code)));

/** A word with one of the `variants`, which are stems of other languages, counts as that stem's term. */
export const occurrencesIn = (
  text: string,
  weights: ReadonlyMap<string, number>,
  variants: ReadonlyMap<string, string> = NO_VARIANTS,
): Array<Occurrence> => {
  const finder = finders.get(weights) ?? new TermFinder(weights, variants);
  finders.set(weights, finder);
  const hasStems = finder.mayHaveStem(text);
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
    if (finder.mayMatch(row) || (hasStems && finder.mayHaveStem(text.slice(start, at))))
      for (const { term, weight, at: inside } of finder.matches(text.slice(start, at)))
        occurrences.push({ term, weight, at: start + inside, position });
    position += countsAsWord(row);
  }
  return occurrences.sort((one, other) => one.at - other.at);
};
