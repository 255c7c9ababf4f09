/** The one search of a hint: the windows that might answer a message, each with the turn that led to it. */
import { Effect } from "effect";
import { MEMORY_KIND } from "../../schemas/document.js";
import type { Features } from "../../text/linear-model.js";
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
import { edgesOf, type IntentModel } from "./intent.js";
import { isEstablished, type Phrase, phrasesOf } from "./phrases.js";
import { isEcho, type TimedHintRequest } from "./policy.js";
import { type MessageSubject, smallnessOf, subjectOf, weightsOf, withoutFraming } from "./subject.js";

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

/** All that the models are given. */
export interface Findings extends Pick<SearchQuery, "periods"> {
  readonly message: string;
  readonly smallness: number;
  readonly subject: MessageSubject;
  readonly phrases: ReadonlyArray<Phrase>;
  readonly sources: ReadonlyArray<Source>;
}

type Place = Omit<Source, "window" | "occurrences" | "before"> & { readonly before: Address | undefined };

const HITS = 10;
const HOLDERS = 2;

/** The compiler's memories have degrees of trust, which a hint cannot show. */
const mayBeShown = (asked: TimedHintRequest, window: WindowText): boolean =>
  window.record.fields.kind !== MEMORY_KIND && !isEcho(asked, window);

export const findingsFor = (searcher: Searcher, asked: TimedHintRequest, model: IntentModel): Searching<Findings> =>
  Effect.gen(function* () {
    const { message } = asked;
    const query = parseQuery(edgesOf(message), momentOf(asked, asked.now));
    const subject = yield* subjectOf(searcher, query, model);
    const shareOf = (term: string): number =>
      (query.timeTerms.has(term) ? query.terms.get(term) : subject.get(term)?.share) ?? 0;
    const terms = new Map([...query.terms.keys()].filter(shareOf).map((term) => [term, shareOf(term)]));
    const hits = yield* searcher.rank({ ...query, terms, words: query.words.filter(shareOf) }, HITS);

    const phrases = yield* phrasesOf(searcher, message, subject);
    const turns = searcher.narrowed(["message"], asked.now);
    const places = new Map<Address, Place>(
      hits.map(({ candidate: { address, score, parts } }, rank) => [
        address,
        { rank, score, parts, foundAs: "hit", before: turns.turnBefore(address) },
      ]),
    );
    // A reply need not share a word with the message, if the question that it answers does.
    for (const [rank, { candidate, record }] of hits.entries())
      for (const reply of record.fields.role === "user" ? yield* turns.repliesTo(candidate.address, record) : [])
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

    const texts = yield* searcher.read([...places].flatMap(([address, { before }]) => [address, before ?? address]));
    const weights = weightsOf(subject);
    const sources = [...places].flatMap(([address, { before, ...place }]) => {
      const window = place.foundAs === "hit" ? hits[place.rank] : texts.get(address);
      if (window === undefined || !mayBeShown(asked, window)) return [];
      const { record, start, end, text } = window;
      const occurrences = occurrencesIn(text, weights);
      return [{ ...place, window: { record, start, end, text }, occurrences, before: texts.get(before ?? -1) }];
    });
    return { message, smallness: smallnessOf(searcher), periods: query.periods, subject, phrases, sources };
  });

/** Windows with the words of a statement. One that revises it need share none with the message. */
export const sourcesLike = (
  searcher: Searcher,
  asked: TimedHintRequest,
  statement: string,
): Searching<ReadonlyArray<WindowText>> =>
  Effect.map(searcher.rank({ ...parseQuery(withoutFraming(statement)), literals: [] }, HITS), (hits) =>
    hits.filter((window) => mayBeShown(asked, window)),
  );
