/** A BEIR folder (Thakur et al., 2021): one project, in which each document is a session of its own. */
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Array as Arrays, Effect, Either, Schema, Stream } from "effect";
import { DocumentId, optional, ProjectId, SessionId } from "../schemas/document.js";
import type { SuiteDocument } from "../schemas/evaluation/suite.js";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { parseJsonLine, readLines } from "../text/lines.js";
import { chooseSplit, readSplit, type Split } from "./beir-qrels.js";
import { LooseId } from "./fields.js";
import { type Dataset, type DatasetLine, expand, headerLine, leftOut } from "./items.js";

const PROJECT = ProjectId.make("corpus");
/** One time for all, so that no document gains from being newer. */
const CREATED_AT = Date.UTC(2020, 0, 1);

const decodeEntry = inputDecoder(
  Schema.Struct({ _id: LooseId, title: optional(Schema.String), text: Schema.NullOr(Schema.String) }).annotations({
    identifier: "an object with _id and text",
  }),
);

interface Entry {
  readonly id: string;
  readonly text: string;
}

/** The ids for which `matters` holds are added to `seen`, and may not repeat. A corpus is too large to keep them all. */
const readEntries = (
  path: string,
  matters: (id: string) => boolean,
  seen: Set<string>,
): Stream.Stream<Entry, InputError> =>
  expand(readLines(path), (line) => {
    const place = { path, line: line.number };
    const entry = Either.flatMap(parseJsonLine(path, line), (value) => decodeEntry(value, place));
    return Either.flatMap(entry, ({ _id: id, title, text }) => {
      if (seen.has(id)) {
        return Either.left(new InputError({ ...place, field: "_id", reason: `an earlier line is also "${id}"` }));
      }
      if (matters(id)) seen.add(id);
      return Either.right([{ id, text: [title, text].filter(Boolean).join("\n") }]);
    });
  });

const toDocument = ({ id, text }: Entry): SuiteDocument => ({
  type: "document",
  id: DocumentId.make(id),
  project: PROJECT,
  session: SessionId.make(id),
  kind: "document",
  createdAt: CREATED_AT,
  text,
});

/** As in trec_eval, a relevant document that the corpus lacks still counts against recall. */
const toCase = ({ id, text }: Entry, grades: ReadonlyMap<string, number>, stored: ReadonlySet<string>): DatasetLine => {
  const gold = [...grades]
    .filter(([, relevance]) => relevance > 0)
    .map(([document, relevance]) => ({ documentId: DocumentId.make(document), relevance }));
  if (!Arrays.isNonEmptyArray(gold)) return leftOut(id, "no document is judged relevant to it");
  if (!gold.some(({ documentId }) => stored.has(documentId))) {
    return leftOut(id, "none of its relevant documents is in the corpus");
  }
  return { type: "case", id, project: PROJECT, query: text, gold };
};

const readFolder = (corpus: string, queries: string, split: Split): Stream.Stream<DatasetLine, InputError> =>
  Effect.map(readSplit(split), (judgements) => {
    const judged = new Set([...judgements.values()].flatMap((grades) => [...grades.keys()]));
    const stored = new Set<string>();
    const asked = new Set<string>();
    const inSplit = (id: string): boolean => split.isOnlySplit || judgements.has(id);

    const documents = readEntries(corpus, (id) => judged.has(id), stored).pipe(Stream.map(toDocument));
    const cases = readEntries(queries, inSplit, asked).pipe(
      Stream.filter(({ id }) => inSplit(id)),
      Stream.map((query) => toCase(query, judgements.get(query.id) ?? new Map(), stored)),
    );
    const unasked = Stream.suspend(() => Stream.fromIterable([...judgements.keys()])).pipe(
      Stream.filter((id) => !asked.has(id)),
      Stream.map((id) => leftOut(id, "it is judged, but queries.jsonl does not hold it")),
    );
    return documents.pipe(Stream.concat(cases), Stream.concat(unasked));
  }).pipe(Stream.unwrap);

export const beirDataset = (folder: string): Effect.Effect<Dataset, InputError> =>
  Effect.gen(function* () {
    const corpus = join(folder, "corpus.jsonl");
    const queries = join(folder, "queries.jsonl");
    const missing = [corpus, queries].find((path) => !existsSync(path));
    if (missing !== undefined) {
      const reason = `has no ${basename(missing)}; name a data set file, or a BEIR folder with corpus.jsonl, queries.jsonl and qrels/test.tsv`;
      return yield* new InputError({ path: folder, reason });
    }
    const split = yield* chooseSplit(folder);
    const name = basename(resolve(folder)) || "beir";
    const lines = Stream.concat(
      headerLine(name, `the judgements in qrels/${basename(split.path)}`),
      readFolder(corpus, queries, split),
    );
    return { name, format: "beir", files: [corpus, queries, split.path], lines };
  });
