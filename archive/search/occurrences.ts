/**
 * Where a query's terms stand in a text. Taking every word apart and stemming it would dominate the cost of reading a
 * window, so that is done only for words that share three letters in a row with the start of a term.
 */

import { isEnglishWord } from "../../text/english.js";
import { folded } from "../../text/folding.js";
import { LANGUAGES, type Language } from "../../text/languages.js";
import { markOf, plainWordsIn, possibleStems, stemsIn } from "../../text/stems.js";
import { isStopWordAt } from "../../text/stop-words.js";
import { isWordByte } from "../../text/windows.js";
import { tracesOf, wordTerms } from "../../text/words.js";
import { Attached } from "./attached.js";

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

const UNDERSCORE = 0x5f;
const TRIGRAMS = 1 << 15;

/** The last three characters, by five bits each. Those ignore the case of a letter. */
const withCharacter = (trigram: number, code: number): number => ((trigram << 5) | (code & 31)) & (TRIGRAMS - 1);

/** `at` counts from the start of the word. */
type Match = Omit<Occurrence, "position">;

class TermFinder {
  /** 1 for each trigram that ends with the first three characters of a trace, or with all of a shorter one. */
  readonly wanted = new Uint8Array(TRIGRAMS);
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
    for (const trace of [...[...weights.keys()].flatMap(tracesOf), ...this.starts]) {
      const codes = [...trace.slice(0, 3)].map((character) => character.charCodeAt(0));
      for (let trigram = codes.reduce(withCharacter, 0); trigram < TRIGRAMS; trigram += 1 << (5 * codes.length))
        this.wanted[trigram] = 1;
    }
  }

  matches(word: string): ReadonlyArray<Match> {
    const known = this.known.get(word);
    if (known) return known;
    const found = this.termsOf(word).flatMap((term) => {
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

  private mayHaveStem(raw: string): boolean {
    const bare = this.starts.length > 0 ? folded(raw) : "";
    return this.starts.some((start) => bare.includes(start));
  }
}

const NO_VARIANTS: ReadonlyMap<string, string> = new Map();

const finders = new Attached<ReadonlyMap<string, number>, TermFinder>();
const ASCII_WORD = Uint8Array.from({ length: 0x80 }, (_, code) => Number(isWordByte(code)));

/** A word with one of the `variants`, which are stems of other languages, counts as that stem's term. */
export const occurrencesIn = (
  text: string,
  weights: ReadonlyMap<string, number>,
  variants: ReadonlyMap<string, string> = NO_VARIANTS,
): Array<Occurrence> => {
  const finder = finders.get(weights) ?? new TermFinder(weights, variants);
  finders.set(weights, finder);
  const { wanted } = finder;
  const occurrences: Array<Occurrence> = [];
  let position = 0;
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let trigram = 0;
    let mayMatch = 0;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code < 0x80 && ASCII_WORD[code] === 0) break;
      if (code !== UNDERSCORE) trigram = withCharacter(trigram, code);
      mayMatch |= (wanted[trigram] ?? 0) | (code >> 7);
    }
    if (at === start) continue;
    if (mayMatch !== 0)
      for (const { term, weight, at: inside } of finder.matches(text.slice(start, at)))
        occurrences.push({ term, weight, at: start + inside, position });
    position += Number(!isStopWordAt(text, start, at));
  }
  return occurrences.sort((one, other) => one.at - other.at);
};
