/** Queries taken from a corpus, so that each is known to have an answer. Every other one is kept to its project. */
import { Array as Arrays, Chunk, Effect, Stream } from "effect";
import { Random, times } from "../../corpus-gen/random.js";
import { Document, type ProjectId } from "../../schemas/document.js";
import type { CorpusFile } from "../../schemas/evaluation/artifact.js";
import { inputDecoder } from "../../schemas/input-error.js";
import { parseJsonLine, readLines } from "../../text/lines.js";
import { isStopWord } from "../../text/stop-words.js";

export interface Probe {
  readonly query: string;
  readonly project: ProjectId | undefined;
  /** The best hit must hold one of these, in any case. */
  readonly holds: ReadonlyArray<string>;
}

const SAMPLED_DOCUMENTS = 4000;

/** Documents at even steps through the file. Only those are parsed. */
export const sampleCorpus = ({ path, documents }: CorpusFile): Effect.Effect<ReadonlyArray<Document>, Error> => {
  const step = Math.max(1, Math.floor(documents / SAMPLED_DOCUMENTS));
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

/** Each kind of anchor in turn, twice: within its project, and across all. */
export const exactProbes = (documents: ReadonlyArray<Document>, count: number): ReadonlyArray<Probe> => {
  const random = new Random(1, "exact-probes");
  const byKind = ANCHORS.map((anchor) =>
    documents.flatMap((document) => {
      const found = opening(document).match(anchor);
      return found ? [{ query: random.pick(found), project: document.project }] : [];
    }),
  );
  return times(count, (at) => {
    const { query, project } = random.pick(byKind[Math.floor(at / 2) % byKind.length] ?? []);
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

/** The start of a word, which its other forms share. */
const rootOf = (word: string): string => word.slice(0, Math.max(4, word.length - 3));

/** No query has a function word: the archive would skip it, and FTS5 would read its postings. */
export const wordProbes = (documents: ReadonlyArray<Document>, count: number): ReadonlyArray<Probe> => {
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
    const { rare, middling, common } = MIXES[Math.floor(at / 2) % MIXES.length] ?? MIXES[0];
    const rising = words.toSorted((a, b) => (frequency.get(a) ?? 0) - (frequency.get(b) ?? 0));
    const chosen = random.shuffled([
      ...Arrays.take(rising, rare),
      ...Arrays.take(rising.slice(Math.floor(rising.length / 2)), middling),
      ...Arrays.takeRight(rising, common),
    ]);
    return { query: chosen.join(" "), project: at % 2 === 0 ? project : undefined, holds: chosen.map(rootOf) };
  });
};
