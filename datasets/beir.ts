/**
 * A BEIR folder (Thakur et al., 2021): one project, in which each document is a session of its own, with the
 * judgements of one split.
 */
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { Array as Arrays, Effect, Either, Schema, Stream } from "effect";
import { DocumentId, optional, ProjectId, SessionId } from "../schemas/document.js";
import type { SuiteDocument } from "../schemas/evaluation/suite.js";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { fileError, parseJsonLine, readLines } from "../text/lines.js";
import { type JudgementParser, type Judgements, readJudgements } from "./judgements.js";
import { type Dataset, type DatasetLine, expand, headerLine, LooseId, leftOut } from "./reader.js";

interface Split {
  readonly path: string;
  /** If not, a query that it does not judge belongs to another split. */
  readonly isOnlySplit: boolean;
}

const COLUMNS = ["query-id", "corpus-id", "score"];

const chooseSplit = (folder: string): Effect.Effect<Split, InputError> =>
  Effect.gen(function* () {
    const path = join(folder, "qrels");
    const names = existsSync(path)
      ? yield* Effect.tryPromise({ try: () => readdir(path), catch: (cause) => fileError(path, cause) })
      : [];
    const splits = names.filter((name) => name.endsWith(".tsv") && !name.startsWith(".")).sort();
    const isOnlySplit = splits.length === 1;
    const chosen = splits.find((name) => isOnlySplit || name === "test.tsv");
    if (chosen !== undefined) return { path: join(path, chosen), isOnlySplit };
    const reason =
      splits.length === 0
        ? "holds no .tsv file; a BEIR folder keeps its judgements in qrels/test.tsv"
        : `holds ${splits.join(", ")} but no test.tsv; copy the split that you want to test.tsv`;
    return yield* new InputError({ path, reason });
  });

/** BEIR writes these files with Python's csv module, which quotes an id that holds a quotation mark. */
const unquote = (cell: string): string => (/^".*"$/.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell);

/** A parser for one file, whose first line may be a header. */
export const beirQrelsParser = (): JudgementParser => {
  let order: ReadonlyArray<number> | undefined;
  return (text, place) => {
    const cells = text.split("\t").map((cell) => unquote(cell.trim()).trim());
    if (!cells.some(Boolean)) return Either.right(undefined);
    if (order === undefined) {
      const names = cells.map((cell) => cell.toLowerCase().replace(/[_ ]/, "-"));
      const named = COLUMNS.map((column) => names.indexOf(column));
      order = named.includes(-1) ? [0, 1, 2] : named;
      const isHeader = order === named || (cells.length === COLUMNS.length && !/\d/.test(text));
      if (isHeader) return Either.right(undefined);
      // Without names, a fourth column would make the first three a guess.
      if (cells.slice(COLUMNS.length).some(Boolean)) {
        const reason = `has ${cells.length} columns; expected ${COLUMNS.join(", ")}, or a header that names them`;
        return Either.left(new InputError({ ...place, reason }));
      }
    }
    const row = order.map((at) => cells[at] ?? "");
    const [query, document, grade] = row;
    if (query && document && grade) return Either.right({ query, document, grade });
    const reason = `is missing; expected ${COLUMNS.join(", ")}, separated by tabs`;
    return Either.left(new InputError({ ...place, field: COLUMNS[row.indexOf("")], reason }));
  };
};

const readSplit = ({ path }: Split): Effect.Effect<Judgements, InputError> =>
  Effect.suspend(() => readJudgements(path, "score", beirQrelsParser()));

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
