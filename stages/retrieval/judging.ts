/**
 * Holds a backend's hits against the suite's documents while their text is at hand, and keeps what the metrics need:
 * ids, ranges, counts and yes or no. No text of a question, an answer or a document reaches the record.
 */
import { Struct } from "effect";
import type { BackendHit } from "../../backends/backend.js";
import { type CaseRecord, idsOf, type ObservedHit } from "../../schemas/evaluation/records.js";
import { expectsNothing, type Gold, type SuiteCase, type SuiteGold } from "../../schemas/evaluation/suite.js";
import { firstRanks } from "../../scoring/metrics.js";
import { holdsAnswer, LARGEST_HIT, quoteRanges } from "../../text/answers.js";
import { MaskedMessage } from "../../text/masking.js";
import { countTokens } from "../../text/tokens.js";
import { digestOf, type SuiteDocuments } from "./documents.js";

/** What a hit gives its reader: its own text, or else the bytes that it names, or else all of its sources. */
export const bytesOf = (hit: Omit<BackendHit, "score">, project: string, documents: SuiteDocuments): Buffer => {
  const { text, documentId, start, end } = hit;
  if (text !== undefined) return Buffer.from(text);
  if (documentId !== undefined) return documents.bytes(project, documentId).subarray(start, end);
  return Buffer.concat(
    idsOf(hit)
      .flatMap((id) => [Buffer.from("\n"), documents.bytes(project, id)])
      .slice(1),
  );
};

export interface Judging {
  readonly documents: SuiteDocuments;
  /** Whether the store has no documents but the suite's. Otherwise nothing can be said of a hit that is none of them. */
  readonly isWholeStore: boolean;
  readonly keepText: boolean;
}

const judgeHit = (hit: BackendHit, { project, answers = [] }: SuiteCase, judging: Judging): ObservedHit => {
  const { documents, isWholeStore, keepText } = judging;
  const named = hit.documentId === undefined ? undefined : documents.find(project, hit.documentId);
  const sources = hit.sources?.map((id) => documents.find(project, id));
  const session = named?.session ?? hit.session;
  const unknownId = (named ? undefined : hit.documentId) ?? hit.sources?.find((_, at) => sources?.[at] === undefined);
  const isWhole = hit.text === undefined && hit.start === undefined;
  const needsBytes = answers.length > 0 || (isWholeStore && !(isWhole && named));
  const bytes = needsBytes ? bytesOf(hit, project, documents) : undefined;
  const holds = (given: Buffer): boolean => holdsAnswer(given.toString("utf8", 0, LARGEST_HIT), answers);
  const held = bytes !== undefined && answers.length > 0 ? holds(bytes) : undefined;
  return {
    ...(keepText ? Struct.omit(hit, "snippet") : Struct.omit(hit, "snippet", "text")),
    ...(session && { session }),
    ...(sources && { sessions: [...new Set(sources.flatMap((source) => source?.session ?? []))] }),
    ...(isWholeStore && { tokens: bytes === undefined ? named?.tokens : countTokens(bytes) }),
    ...(isWholeStore && unknownId && { unknownId }),
    ...(held !== undefined && {
      holdsAnswer: held,
      showsAnswer: hit.snippet === undefined ? held : holds(Buffer.from(hit.snippet)),
    }),
  };
};

/** A quote becomes a range. Where it stands several times, that is the one which the best hit holds. */
const withRange = ({ quote, ...gold }: SuiteGold, text: () => string, rankOf: ReturnType<typeof firstRanks>): Gold => {
  const places = quote === undefined ? [] : quoteRanges(text(), quote).map(([start, end]) => ({ ...gold, start, end }));
  return places.reduce((best, place) => (rankOf(place) < rankOf(best) ? place : best), places[0] ?? gold);
};

/**
 * Tells whether a case of one run is that of another. `digest` covers the question, its labels and the documents that
 * they name, so it outlasts the growth of its data set. `haystack` covers everything that the case can search.
 */
export const digestsOf = (
  question: SuiteCase,
  documents: SuiteDocuments,
): { readonly digest: string; readonly haystack: string } => {
  const { project, before, gold, mustNot = [], goldSessions = [] } = question;
  const named = [...gold.map(({ documentId }) => documentId), ...mustNot];
  const evidence = [
    ...named.map((id) => documents.find(project, id)?.digest),
    ...(gold.length > 0 ? [] : goldSessions.map((session) => documents.sessionDigests(project, session))),
  ];
  return {
    digest: digestOf([Struct.omit(question, "type", "id", "tags"), evidence]),
    haystack: documents.haystack(project, before),
  };
};

type Judged = Pick<
  CaseRecord,
  "expected" | "expectedSessions" | "observed" | "answers" | "forbidden" | "expectsNothing"
>;

export const judge = (question: SuiteCase, hits: ReadonlyArray<BackendHit>, judging: Judging): Judged => {
  const { project, gold, goldSessions = [], answers = [], mustNot = [] } = question;
  const observed = hits.map((hit) => judgeHit(hit, question, judging));
  const rankOf = firstRanks(observed);
  return {
    expected: gold.map((item) =>
      withRange(item, () => judging.documents.bytes(project, item.documentId).toString(), rankOf),
    ),
    expectedSessions: goldSessions,
    observed,
    ...(answers.length > 0 && { answers: answers.length }),
    ...(mustNot.length > 0 && { forbidden: mustNot }),
    ...(expectsNothing(question) && { expectsNothing: true }),
  };
};

/** Looking for quotations reads all of a project, so it is done for this many different messages and no more. */
const MOST_MESSAGES = 20;

interface Scan {
  readonly quotes: boolean;
  readonly masked: string;
}

/**
 * Gives an error's message without the words of its case or of the documents, or nothing where that would cost too
 * much. Messages that differ only in their numbers, such as request ids, quote the same.
 */
export const messageMasker = (
  documents: SuiteDocuments,
): ((message: string, question: SuiteCase) => string | undefined) => {
  const seen = new Map<string, Map<string, Scan>>();
  return (message, { project, query }) => {
    const own = new MaskedMessage(message).withoutQuery(query).toString();
    const known = seen.get(project) ?? new Map<string, Scan>();
    seen.set(project, known);
    const shape = own.replace(/\w*\d\w*/g, "0");
    if (!known.has(shape) && known.size < MOST_MESSAGES) {
      const masking = new MaskedMessage(own);
      for (const text of documents.texts(project)) masking.withoutDocument(text);
      const masked = masking.toString();
      known.set(shape, { quotes: masked !== own, masked });
    }
    const found = known.get(shape);
    return found && (found.quotes ? found.masked : own);
  };
};
