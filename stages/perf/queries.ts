/**
 * The queries of the benchmarks. They are drawn from the documents, so each is known to have an answer, and half of each
 * kind are kept to their project. A larger count gives the same queries first.
 */

import { Array as Arrays, Chunk, Effect, Stream } from "effect";
import { stem } from "porter2";
import { inTurn, Random, times } from "../../corpus-gen/random.js";
import { Document, type ProjectId } from "../../schemas/document.js";
import type { CorpusFile } from "../../schemas/evaluation/artifact.js";
import { type InputError, inputDecoder } from "../../schemas/input-error.js";
import { parseJsonLine, readLines } from "../../text/lines.js";
import { isStopWord } from "../../text/stop-words.js";

export interface BenchQuery {
  readonly query: string;
  readonly project: ProjectId | undefined;
  /** The best hit must hold one of these, in any case. */
  readonly holds: ReadonlyArray<string>;
}

const SAMPLED_DOCUMENTS = 4000;

/** Queries are drawn from every so many of the documents. */
export const samplingStep = (documents: number): number => Math.max(1, Math.floor(documents / SAMPLED_DOCUMENTS));

/** Documents at even steps through the file. Only those are parsed. */
export const sampleCorpus = ({ path, documents }: CorpusFile): Effect.Effect<ReadonlyArray<Document>, InputError> => {
  const step = samplingStep(documents);
  const decode = inputDecoder(Document);
  return readLines(path).pipe(
    Stream.filter(({ number }) => number % step === 0),
    Stream.mapEffect((line) => Effect.flatMap(parseJsonLine(path, line), (value) => decode(value, { path }))),
    Stream.runCollect,
    Effect.map(Chunk.toReadonlyArray),
  );
};

/** Only the start of a long text is read for queries. */
const opening = ({ text }: Document): string => text.slice(0, 8192);

/** A path, a symbol, an error message and a hash. */
const ANCHORS = [
  /\b(?:[a-z_-]+\/)+[a-z_-]+\.(?:ts|py|go)\b/g,
  /\b[a-z]+(?:[A-Z][a-z]+|_[a-z]+){2,}\b/g,
  /\b(?:failed to [a-z]+ [a-z]+|cannot [a-z]+ [a-z]+ [a-z]+|timed out waiting for [a-z]+)(?=["'`\n])/g,
  /\b[0-9a-f]{40}\b/g,
];

/** Each kind of anchor that the documents have in turn, twice: within its project, and across all. */
export const exactProbes = (documents: ReadonlyArray<Document>, count: number): ReadonlyArray<BenchQuery> => {
  const random = new Random(1, "exact-probes");
  const byKind = ANCHORS.map((anchor) =>
    documents.flatMap((document) => {
      const found = opening(document).match(anchor);
      return found ? [{ query: random.pick(found), project: document.project }] : [];
    }),
  ).filter((found) => found.length > 0);
  return times(count, (at) => {
    const { query, project } = random.pick(inTurn(byKind, Math.floor(at / 2)));
    return { query, project: at % 2 === 0 ? project : undefined, holds: [query] };
  });
};

/** How many of a document's rarest, middling and commonest words a query takes. */
const MIXES = [
  { rare: 1, middling: 1, common: 2 },
  { rare: 2, middling: 2, common: 3 },
  { rare: 1, middling: 0, common: 2 },
  { rare: 0, middling: 1, common: 3 },
] as const;

const LEAST_WORDS = 12;

/** The start of a word, which its other forms share: "tags" is answered by "tag", and "copy" by "copies". */
const rootOf = (word: string): string => {
  const start = word.slice(0, Math.max(4, word.length - 3));
  const parting = [...stem(word.toLowerCase()), ""].findIndex((letter, at) => letter !== start[at]?.toLowerCase());
  return start.slice(0, Math.max(parting, 3));
};

/** Of the words that carry meaning. */
export const rootsIn = (text: string): ReadonlyArray<string> =>
  (text.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !isStopWord(word)).map(rootOf);

/** No query has a function word: the archive would skip it, and FTS5 would read its postings. */
export const wordProbes = (documents: ReadonlyArray<Document>, count: number): ReadonlyArray<BenchQuery> => {
  const random = new Random(1, "word-probes");
  const worded = documents.map((document) => ({
    project: document.project,
    words: [...new Set(opening(document).match(/\b[a-z]{4,}\b/g))].filter((word) => !isStopWord(word)),
  }));
  const frequency = new Map<string, number>();
  for (const { words } of worded) for (const word of words) frequency.set(word, 1 + (frequency.get(word) ?? 0));
  const sources = worded.filter(({ words }) => words.length >= LEAST_WORDS);
  return times(count, (at) => {
    const { project, words } = random.pick(sources);
    const { rare, middling, common } = inTurn(MIXES, Math.floor(at / 2));
    const rising = words.toSorted((a, b) => (frequency.get(a) ?? 0) - (frequency.get(b) ?? 0));
    const chosen = random.shuffled([
      ...Arrays.take(rising, rare),
      ...Arrays.take(rising.slice(Math.floor(rising.length / 2)), middling),
      ...Arrays.takeRight(rising, common),
    ]);
    return { query: chosen.join(" "), project: at % 2 === 0 ? project : undefined, holds: chosen.map(rootOf) };
  });
};

const MESSAGE_WORDS = 35;
/** Real messages hold pasted data, in which one word can fill a page. */
const MESSAGE_CHARACTERS = 1000;

export interface BenchMessage {
  readonly message: string;
  readonly project: ProjectId;
  /** It asks for what its project holds, so the preflight must find a source to weigh. */
  readonly looksBack: boolean;
}

/** Users' messages: every other one as it was written, and the rest as a question about it. */
export const messageProbes = (documents: ReadonlyArray<Document>, count: number): ReadonlyArray<BenchMessage> => {
  const random = new Random(1, "message-probes");
  const sources = documents.filter((one) => one.role === "user" && opening(one).split(/\s+/).length >= LEAST_WORDS);
  return times(count, (at) => {
    const source = random.pick(sources);
    const looksBack = at % 2 === 0;
    const words = opening(source)
      .split(/\s+/)
      .slice(0, MESSAGE_WORDS)
      .join(" ")
      .slice(0, MESSAGE_CHARACTERS)
      .toWellFormed();
    const message = looksBack ? `What did we say earlier about ${words.replace(/[.?!]+(?=\s|$)/g, "")}?` : words;
    return { message, project: source.project, looksBack };
  });
};

/** The same messages as searches. Of each four, the first two are kept to their project. */
export const asSearches = (messages: ReadonlyArray<BenchMessage>): ReadonlyArray<BenchQuery> =>
  messages.map(({ message, project }, at) => ({
    query: message,
    project: at % 4 < 2 ? project : undefined,
    holds: rootsIn(message),
  }));

/** `best` is the text of the best hit, and `projects` are those of all the hits. */
export const isAnswer = (
  { project, holds }: BenchQuery,
  best: string | null | undefined,
  projects: ReadonlyArray<string>,
): boolean => {
  const text = best?.toLowerCase() ?? "";
  return holds.some((part) => text.includes(part.toLowerCase())) && projects.every((one) => one === (project ?? one));
};
