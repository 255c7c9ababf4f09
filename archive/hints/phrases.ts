/** The phrases of a message that may be names of things: two words together ("parcel tracker"), or one name. */
import { Effect } from "effect";
import { isStopWord } from "../../text/stop-words.js";
import { UNSPACED, wordTerms } from "../../text/words.js";
import type { Occurrence, Searcher, Searching, Span } from "../search/search.js";
import type { MessageSubject } from "./subject.js";

export interface Phrase extends Span {
  /** One for each word, and the same for every spelling and inflection. */
  readonly keys: ReadonlyArray<string>;
  /** The weight of its words in the message. */
  readonly weight: number;
  /** How many of the project's windows have it, up to `MOST_USES`. */
  readonly uses: number;
  /** For an established pair, the share of its rarer word's windows that have all of it: near 1 for one name. Else 0. */
  readonly cohesion: number;
}

/** Without word gaps, each pair of characters counts as a word. */
const WORD = new RegExp(
  `(?=([${UNSPACED}]{2}))[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}_]\\p{M}*)+(?:['’]s\\b)?`,
  "gu",
);
const LONGEST_WORD = 64;
const READ_LENGTH = 600;

const MOST_PHRASES = 8;
const MOST_USES = 256;
const ESTABLISHED_USES = 4;

type Written = Pick<Phrase, "start" | "end" | "keys">;

const writtenIn = (message: string, subject: MessageSubject): ReadonlyArray<Written> => {
  const words = [...message.slice(0, READ_LENGTH).matchAll(WORD)].flatMap(({ 0: single, 1: pair, index }) => {
    const word = pair ?? single;
    const bare = word.replace(/['’]s$/, "");
    const [key = ""] = isStopWord(bare) || word.length > LONGEST_WORD ? [] : wordTerms(bare).keys;
    return subject.has(key) ? [{ start: index, end: index + word.length, key }] : [];
  });
  const phrases = words.flatMap(({ start, end, key }, at): Array<Written> => {
    const next = words[at + 1];
    const isPair = next !== undefined && /^[ -]?$/.test(message.slice(end, next.start));
    return [
      ...(subject.get(key)?.isName ? [{ start, end, keys: [key] }] : []),
      ...(isPair ? [{ start, end: next.end, keys: [key, next.key] }] : []),
    ];
  });
  return phrases.filter(({ keys }, at) => phrases.findIndex((other) => `${other.keys}` === `${keys}`) === at);
};

/** The weightiest few, in the order of the message. */
export const phrasesOf: (searcher: Searcher, message: string, subject: MessageSubject) => Searching<Array<Phrase>> =
  Effect.fnUntraced(function* (searcher, message, subject) {
    const weightiest = writtenIn(message, subject)
      .map((one) => ({ ...one, weight: one.keys.reduce((sum, key) => sum + (subject.get(key)?.weight ?? 0), 0) }))
      .filter(({ weight }) => weight > 0)
      .sort((one, other) => other.weight - one.weight)
      .slice(0, MOST_PHRASES)
      .sort((one, other) => one.start - other.start);
    const counts = yield* searcher.phraseCounts(
      weightiest.map(({ keys }) => keys),
      MOST_USES,
    );
    return weightiest.map((one, at) => {
      const uses = counts[at] ?? 0;
      const rarer = Math.min(...one.keys.map((key) => subject.get(key)?.count ?? 0));
      const isPair = one.keys.length > 1 && uses >= ESTABLISHED_USES && rarer > 0;
      return { ...one, uses, cohesion: isPair ? uses / rarer : 0 };
    });
  });

/** The project keeps using it, so a source without it is about something else. */
export const isEstablished = ({ uses }: Phrase): boolean => uses >= ESTABLISHED_USES;

/** From the start of one word to that of the next. */
const TO_NEXT_WORD = /^[^\s.,;:]*[ -]?$/;

/** `occurrences` are those of the message's terms in the text. */
export const holdsPhrase = (
  text: string,
  occurrences: ReadonlyArray<Occurrence>,
  { keys: [first, second] }: Phrase,
): boolean =>
  occurrences.some(
    (one, index) =>
      one.term === first &&
      (second === undefined ||
        occurrences
          .slice(index + 1, index + 5)
          .some(
            ({ term, at, position }) =>
              term === second && position - one.position <= 1 && TO_NEXT_WORD.test(text.slice(one.at, at)),
          )),
  );

/** Whether another word stands right before the phrase's last: the "parcel sorter" for the "letter sorter". */
export const holdsSibling = (text: string, occurrences: ReadonlyArray<Occurrence>, { keys }: Phrase): boolean =>
  occurrences.some(({ term, at }) => {
    const before = term === keys[1] && /(\p{L}+)[ -]$/u.exec(text.slice(Math.max(0, at - LONGEST_WORD), at))?.[1];
    return before && !isStopWord(before);
  });
