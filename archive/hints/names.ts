/**
 * The names that a project uses for its things, as they turn up in a message. A compound ("parcel tracker") changes
 * what a source proves, and a recurring name may earn the message a marker.
 */
import { Effect } from "effect";
import { isStopWord } from "../../text/stop-words.js";
import { UNSPACED, wordTerms } from "../../text/words.js";
import type { Searcher, Searching, WindowText } from "../search/search.js";
import { isEverydayTerm } from "./everyday-words.js";
import { isEcho, type TimedHintRequest } from "./policy.js";
import type { Span } from "./render.js";
import type { MessageSubject } from "./subject.js";

interface Phrase extends Span {
  /** The same for every spelling and inflection. */
  readonly keys: ReadonlyArray<string>;
}

/** Without word gaps, each pair of characters counts as a word. */
const WORD = new RegExp(
  `(?=([${UNSPACED}]{2}))[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}_]\\p{M}*)+(?:['’]s\\b)?`,
  "gu",
);
const LONGEST_WORD = 64;

const wordsOf = (text: string): ReadonlyArray<Phrase> =>
  [...text.matchAll(WORD)].map(({ 0: single, 1: pair, index }) => {
    const word = pair ?? single;
    const bare = word.replace(/['’]s$/, "");
    const isPlain = isStopWord(bare) || word.length > LONGEST_WORD;
    return { start: index, end: index + word.length, keys: isPlain ? [] : wordTerms(bare).keys };
  });

/** Each word, and each two that only a space or a hyphen parts. */
const phrasesOf = (text: string): ReadonlyArray<Phrase> =>
  wordsOf(text).flatMap((word, at, words) => {
    const next = words[at + 1];
    if (word.keys.length === 0) return [];
    if (!next?.keys.length || !/^[ -]?$/.test(text.slice(word.end, next.start))) return [word];
    return [word, { start: word.start, end: next.end, keys: [...word.keys, ...next.keys] }];
  });

/**
 * Two words that a project keeps using as one name, such as "parcel tracker". They prove less than two unrelated words
 * do, and a text about the "parcel sorter" holds one of them without being about it.
 */
export type Compound = readonly [first: string, second: string];

const LEAST_USES = 4;
const MOST_PAIRS = 24;
/** The share of coverage that an excerpt keeps if it names a sibling of the compound, none of it, or nothing else. */
const SHARE = { sibling: 0.4, unnamed: 0.8, nameOnly: 0.8 };

/** After an article, or as the label of a line. */
const AS_NAME = /(?<=\bthe )\S+ \S+|^\S+ \S+:/gim;

const pairsOf = (text: string): ReadonlyArray<Compound> =>
  phrasesOf(text).flatMap(({ keys: [first, second, third] }) => (first && second && !third ? [[first, second]] : []));

export const hasCompound = (text: string, [first, second]: Compound): boolean =>
  pairsOf(text).some((pair) => pair[0] === first && pair[1] === second);

export const compoundsIn = (
  searcher: Searcher,
  message: string,
  subject: MessageSubject,
): Searching<ReadonlyArray<Compound>> => {
  const pairs = pairsOf(message)
    .filter((pair) => pair.every((term) => subject.get(term)?.isKnown))
    .slice(0, MOST_PAIRS);
  return Effect.map(searcher.pairCounts(pairs, LEAST_USES), (uses) => pairs.filter((_, at) => uses[at] === LEAST_USES));
};

/** What to multiply an excerpt's coverage by. `covered` are the message's terms that count for it. */
export const discountFor = (
  compounds: ReadonlyArray<Compound>,
  excerpt: string,
  before: string,
  covered: ReadonlySet<string>,
  subject: MessageSubject,
): number => {
  if (compounds.length === 0) return 1;
  const pairs = pairsOf(excerpt);
  const named = (excerpt.match(AS_NAME) ?? []).flatMap(pairsOf);
  const namesSibling = ([first, second]: Compound): boolean =>
    covered.has(first) && covered.has(second)
      ? // The "claims exporter" is no "claims validator" for also saying "valid".
        named.some((pair) => pair[0] === first) && !hasCompound(`${before}\n${excerpt}`, [first, second])
      : pairs.some((pair) => (covered.has(second) ? pair[1] === second : pair[0] === first));
  if (compounds.some(namesSibling)) return SHARE.sibling;
  if (compounds.some((name) => !name.some((term) => covered.has(term)))) return SHARE.unnamed;
  const asked = [...subject].filter(([, { inFocus }]) => inFocus).map(([term]) => term);
  const isNameOnly = (name: Compound): boolean =>
    asked.some((term) => !name.includes(term)) && asked.every((term) => name.includes(term) === covered.has(term));
  return compounds.some(isNameOnly) ? SHARE.nameOnly : 1;
};

/** A phrase of a message that the project has used before as a name: two words together, or an identifier. */
export interface RecurringName extends Phrase {
  readonly holders: ReadonlyArray<WindowText>;
}

const IDENTIFIER = /^[A-Za-z]*[a-z][A-Z_]\w|^[A-Z]+_\w/;
const READ_LENGTH = 3000;
const MOST_PHRASES = 8;
const MOST_HOLDERS = 12;
/** A name in this many sessions is everywhere in the project, so pointing at it would tell the model nothing. */
const UBIQUITOUS_SESSIONS = { newWork: 8, routine: 4 };
/** A phrase must weigh this much, and be this share of its message. Long messages share some pair with any history. */
const LEAST_WEIGHT = 0.6;
const LEAST_SHARE = 0.12;

/** Phrases that overlap are one longer name. */
const joined = (phrases: ReadonlyArray<RecurringName>): ReadonlyArray<RecurringName> => {
  const all: Array<RecurringName> = [];
  for (const phrase of phrases.toSorted((one, other) => one.start - other.start)) {
    const last = all.at(-1);
    if (last === undefined || last.end <= phrase.start) all.push(phrase);
    else {
      const keys = [...new Set([...last.keys, ...phrase.keys])];
      const holders = [...last.holders, ...phrase.holders];
      all[all.length - 1] = { start: last.start, end: Math.max(last.end, phrase.end), keys, holders };
    }
  }
  return all;
};

/** In the order of the message. `turns` has only the conversation in scope: tool output repeats everything. */
export const recurringIn = (
  turns: Searcher,
  asked: TimedHintRequest,
  subject: MessageSubject,
  isRoutine: boolean,
): Searching<ReadonlyArray<RecurringName>> =>
  Effect.gen(function* () {
    const message = asked.message.slice(0, READ_LENGTH);
    const whole = [...subject.values()].reduce((sum, { weight }) => sum + weight, 0);
    const weightOf = ({ keys, start, end }: Phrase): number => {
      const weight = keys.reduce((sum, key) => sum + (subject.get(key)?.weight ?? 0), 0);
      if (keys.length > 1) return weight;
      // An identifier's weight is spread over its parts.
      if (IDENTIFIER.test(message.slice(start, end))) return 3 * weight;
      return subject.get(keys[0] ?? "")?.isName ? 1.2 * weight : 0;
    };
    // One earlier use is enough for a coined name, but an everyday word stands next to any other now and then.
    const isCoined = ({ keys, start, end }: Phrase): boolean =>
      keys.length > 1 ? !keys.some(isEverydayTerm) : !/^\p{Lu}\p{Ll}+$/u.test(message.slice(start, end));
    const candidates = phrasesOf(message)
      .filter(
        ({ keys }) =>
          keys.every((key) => subject.get(key)?.isKnown ?? isEverydayTerm(key)) && !keys.every(isEverydayTerm),
      )
      .filter((phrase) => weightOf(phrase) >= Math.max(LEAST_WEIGHT, LEAST_SHARE * whole))
      .sort((one, other) => weightOf(other) - weightOf(one));
    const distinct = new Map(candidates.map((phrase) => [phrase.keys.join(" "), phrase]));

    const found: Array<RecurringName> = [];
    for (const [name, phrase] of [...distinct].slice(0, MOST_PHRASES)) {
      const terms = phrase.keys.filter((key) => subject.has(key));
      const texts = yield* turns.read(yield* turns.withAll(terms, MOST_HOLDERS));
      const holders = [...texts.values()]
        .flatMap((text) => text ?? [])
        .filter(
          (holder) => !isEcho(asked, holder) && phrasesOf(holder.text).some(({ keys }) => keys.join(" ") === name),
        );
      const sessions = new Set(holders.map(({ record }) => record.fields.session)).size;
      if (
        sessions < UBIQUITOUS_SESSIONS[isRoutine ? "routine" : "newWork"] &&
        new Set(holders.map(({ record }) => record.sequence)).size >= (isCoined(phrase) ? 1 : 2)
      )
        found.push({ ...phrase, holders });
    }
    return joined(found);
  });
