/** Phrases of a message that the project has used before as names for things: two words together, or an identifier. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { placeOf, type Searched } from "../search/candidate.js";
import { windowsWithAll } from "../search/conjunction.js";
import { type WindowText, WindowTexts } from "../search/window-texts.js";
import type { Records } from "../store/records.js";
import { isEverydayTerm } from "./everyday-words.js";
import { type Phrase, phrasesOf } from "./phrases.js";
import { type Asked, isEcho } from "./standing.js";
import type { Subject } from "./subject.js";

export interface Recurring extends Phrase {
  readonly holders: ReadonlyArray<WindowText>;
}

const IDENTIFIER = /^[A-Za-z]*[a-z][A-Z_]\w|^[A-Z]+_\w/;
const READ_LENGTH = 3000;
const MOST_PHRASES = 8;
const MOST_HOLDERS = 12;
/** A name in this many sessions is part of the project's furniture. Pointing at it would tell the model nothing. */
const UBIQUITOUS_SESSIONS = { newWork: 8, routine: 4 };
/** A phrase must weigh this much, and be this share of its message. Long messages share some pair with any history. */
const LEAST_WEIGHT = 0.6;
const LEAST_SHARE = 0.12;

/** Phrases that overlap are one longer name. */
const joined = (phrases: ReadonlyArray<Recurring>): ReadonlyArray<Recurring> => {
  const all: Array<Recurring> = [];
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
  turns: Searched,
  asked: Asked,
  subject: Subject,
  isRoutine: boolean,
): Effect.Effect<ReadonlyArray<Recurring>, StoreError, Records> =>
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
    // One meeting is enough for a coined name, but an everyday word stands next to any other now and then.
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

    const texts = new WindowTexts();
    const found: Array<Recurring> = [];
    for (const [name, phrase] of [...distinct].slice(0, MOST_PHRASES)) {
      const postings = phrase.keys.flatMap((key) => subject.get(key)?.postings ?? []);
      const places = windowsWithAll(turns.view, postings, turns.filters, MOST_HOLDERS).map(({ address }) =>
        placeOf(turns.view, address),
      );
      yield* texts.read(places);
      const holders = places
        .flatMap(({ address }) => texts.get(address) ?? [])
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
