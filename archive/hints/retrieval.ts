/** The one search of a hint: the windows that might answer a message, each with the turn that led to it. */
import { Effect } from "effect";
import { MEMORY_KIND } from "../../schemas/document.js";
import type { Features } from "../../text/linear-model.js";
import { termsOf } from "../../text/words.js";
import {
  type Address,
  momentOf,
  type Occurrence,
  occurrencesIn,
  parseQuery,
  type Searcher,
  type Searching,
  type SearchQuery,
  type WindowText,
} from "../search/search.js";
import { edgesOf, type Intent } from "./intent.js";
import { isEstablished, type Phrase, phrasesOf } from "./phrases.js";
import { isEcho, isToolOutput, type TimedHintRequest } from "./policy.js";
import { type MessageSubject, smallnessOf, subjectOf, weightsOf } from "./subject.js";

export interface Source {
  readonly window: WindowText;
  /** Of the message's terms. */
  readonly occurrences: ReadonlyArray<Occurrence>;
  /** The message before it in its session. */
  readonly before: WindowText | undefined;
  /** Its place in the search, from 0, and its score there. A reply has those of its prompt, and any other the last hit's. */
  readonly rank: number;
  readonly score: number;
  /** The parts of that score, by name. */
  readonly parts: Features;
  readonly foundAs: "hit" | "reply" | "holder";
}

/** What is known of a message before the search, from the index's counts alone. */
export interface Inquiry {
  readonly message: string;
  readonly intent: Intent;
  readonly query: SearchQuery;
  readonly smallness: number;
  readonly subject: MessageSubject;
  readonly phrases: ReadonlyArray<Phrase>;
}

/** All that the models are given. */
export interface Findings extends Inquiry {
  readonly sources: ReadonlyArray<Source>;
}

export const inquiryInto: (searcher: Searcher, asked: TimedHintRequest, intent: Intent) => Searching<Inquiry> =
  Effect.fnUntraced(function* (searcher, asked, intent) {
    const { message } = asked;
    const query = parseQuery(edgesOf(message), momentOf(asked, asked.now));
    const subject = yield* subjectOf(searcher, query, intent);
    const phrases = yield* phrasesOf(searcher, message, subject);
    return { message, intent, query, smallness: smallnessOf(searcher), subject, phrases };
  });

/** A search costs by its terms, and the commonest cost most and tell least. */
const SEARCHED_TERMS = 10;
/** Each has windows read to confirm it. */
const SEARCHED_LITERALS = 2;

/** The message as a whole is not looked for: what has it word for word is an echo. */
const queryFor = ({ query, subject }: Inquiry): SearchQuery => {
  const telling = [...subject].filter(([, { share }]) => share > 0);
  const weightiest = telling
    .filter(([, { isKnown }]) => isKnown)
    .sort(([, one], [, other]) => other.weight - one.weight)
    .slice(0, SEARCHED_TERMS);
  // A word that the project lacks costs nothing, and may be another form of one that it has.
  const unknown = telling.filter(([, { isKnown }]) => !isKnown);
  const terms = new Map([
    ...[...weightiest, ...unknown].map(([term, { share }]): [string, number] => [term, share]),
    ...[...query.terms].filter(([term]) => query.timeTerms.has(term)),
  ]);
  const literals = query.literals
    .filter(({ form }) => form !== "phrase" && form !== "middle")
    .map((literal) => ({
      literal,
      weight: Math.max(0, ...termsOf(literal.text).map((term) => subject.get(term)?.weight ?? 0)),
    }))
    .sort((one, other) => other.weight - one.weight)
    .slice(0, SEARCHED_LITERALS)
    .map(({ literal }) => literal);
  return { ...query, terms, literals, words: query.words.filter((word) => terms.has(word)) };
};

type Place = Omit<Source, "window" | "occurrences" | "before"> & { readonly before: Address | undefined };

const HITS = 10;
const HOLDERS = 2;
/** Only the first prompts among the hits have their replies read. */
const PROMPTS = 4;

/** The compiler's memories have degrees of trust, which a hint cannot show. */
const mayBeShown = (asked: TimedHintRequest, window: WindowText): boolean =>
  window.record.fields.kind !== MEMORY_KIND && !isEcho(asked, window);

export const findingsFor: (searcher: Searcher, asked: TimedHintRequest, inquiry: Inquiry) => Searching<Findings> =
  Effect.fnUntraced(function* (searcher, asked, inquiry) {
    const { subject, phrases } = inquiry;
    const hits = yield* searcher.rank(queryFor(inquiry), HITS);
    const turns = searcher.narrowed(["message"], asked.now);
    const places = new Map<Address, Place>(
      hits.map(({ candidate: { address, score, parts }, record }, rank) => [
        address,
        {
          rank,
          score,
          parts,
          foundAs: "hit",
          before: isToolOutput(record.fields) ? undefined : turns.turnBefore(address),
        },
      ]),
    );
    // A reply need not share a word with the message, if the question that it answers does.
    const prompts = [...hits.entries()].filter(([, { record }]) => record.fields.role === "user").slice(0, PROMPTS);
    for (const [rank, { candidate, record }] of prompts)
      for (const reply of yield* turns.repliesTo(candidate.address, record))
        places.set(reply, {
          rank,
          score: candidate.score,
          parts: candidate.parts,
          foundAs: "reply",
          ...places.get(reply),
          before: candidate.address,
        });

    // A long window ranks low for its length, though one of its lines may hold all that the message names.
    const names = new Set(phrases.filter(isEstablished).flatMap(({ keys }) => keys));
    const last = {
      rank: hits.length,
      score: hits.at(-1)?.candidate.score ?? 0,
      parts: hits.at(-1)?.candidate.parts ?? {},
    };
    for (const address of names.size > 2 ? yield* searcher.withAll([...names], HOLDERS) : [])
      if (!places.has(address)) places.set(address, { ...last, foundAs: "holder", before: turns.turnBefore(address) });

    const texts = yield* searcher.read(
      [...places].flatMap(([address, { before }]) => (before === undefined ? [address] : [address, before])),
    );
    const weights = weightsOf(subject);
    const sources = [...places].flatMap(([address, { before, ...place }]) => {
      const window = place.foundAs === "hit" ? hits[place.rank] : texts.get(address);
      if (window === undefined || !mayBeShown(asked, window)) return [];
      const { record, start, end, text } = window;
      const occurrences = occurrencesIn(text, weights);
      return [{ ...place, window: { record, start, end, text }, occurrences, before: texts.get(before ?? -1) }];
    });
    return { ...inquiry, sources };
  });

const RESTATEMENTS = 3;

/** The messages that have all the terms of one of the lists. That takes no ranking, and reads few windows. */
export const sourcesWith: (
  searcher: Searcher,
  asked: TimedHintRequest,
  lists: ReadonlyArray<ReadonlyArray<string>>,
) => Searching<ReadonlyArray<WindowText>> = Effect.fnUntraced(function* (searcher, asked, lists) {
  const turns = searcher.narrowed(["message"], asked.now);
  const addresses = yield* Effect.forEach(lists, (terms) => turns.withAll(terms, RESTATEMENTS));
  const texts = yield* searcher.read(addresses.flat());
  return [...texts.values()].flatMap((window) => (window && mayBeShown(asked, window) ? [window] : []));
});
