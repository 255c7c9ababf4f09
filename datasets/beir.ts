/**
 * A BEIR folder (Thakur et al., 2021): one project, in which each document is a session of its own, with the
 * judgements of one split.
 */
import { basename, join, resolve } from "node:path";
import { Effect, Either, Schema, Stream } from "effect";
import { DocumentId, optional, ProjectId, SessionId } from "../schemas/document.js";
import type { SuiteDocument } from "../schemas/evaluation/suite.js";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { parseJsonLine } from "../text/lines.js";
import { type JudgementParser, type Judgements, readJudgements } from "./judgements.js";
import { type FolderEntry, listFolder, unpackedLines } from "./packed.js";
import { type Dataset, type DatasetLine, expand, headerLine, LooseId, leftOut, opaqueId, UNDATED } from "./reader.js";

export interface BeirFiles {
  readonly corpus: string;
  readonly queries: string;
  /** The judgements of each split. */
  readonly splits: ReadonlyArray<FolderEntry>;
}

interface Split {
  readonly path: string;
  /** If not, a query that it does not judge belongs to another split. */
  readonly isOnlySplit: boolean;
}

const COLUMNS = ["query-id", "corpus-id", "score"];

const named = (entries: ReadonlyArray<FolderEntry>, wanted: string): FolderEntry | undefined =>
  entries.find(({ name }) => name === wanted || name === `${wanted}.gz`);

/** Any of the files may be gzipped. */
export const beirFiles = (folder: string): Effect.Effect<BeirFiles, InputError> =>
  Effect.gen(function* () {
    const entries = yield* listFolder(folder);
    const [corpus, queries, qrels] = ["corpus.jsonl", "queries.jsonl", "qrels"].map((name) => named(entries, name));
    if (corpus === undefined || queries === undefined) {
      const reason = `has no ${corpus ? "queries" : "corpus"}.jsonl; name a data set file, or a BEIR folder with corpus.jsonl, queries.jsonl and qrels/test.tsv`;
      return yield* new InputError({ path: folder, reason });
    }
    const judgements = qrels ? yield* listFolder(qrels.path) : [];
    const splits = judgements.filter(({ name }) => /\.tsv(\.gz)?$/.test(name));
    return { corpus: corpus.path, queries: queries.path, splits };
  });

const chooseSplit = (folder: string, splits: BeirFiles["splits"]): Either.Either<Split, InputError> => {
  const isOnlySplit = splits.length === 1;
  const chosen = isOnlySplit ? splits[0] : named(splits, "test.tsv");
  if (chosen !== undefined) return Either.right({ path: chosen.path, isOnlySplit });
  const reason =
    splits.length === 0
      ? "holds no .tsv file; a BEIR folder keeps its judgements in qrels/test.tsv"
      : `holds ${splits.map(({ name }) => name).join(", ")} but no test.tsv; copy the split that you want to test.tsv`;
  return Either.left(new InputError({ path: join(folder, "qrels"), reason }));
};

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
      const positions = COLUMNS.map((column) => names.indexOf(column));
      order = positions.includes(-1) ? [0, 1, 2] : positions;
      const isHeader = order === positions || (cells.length === COLUMNS.length && !/\d/.test(text));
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
  expand(unpackedLines(path), (line) => {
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

/** Ids that share fewer characters may do so by counting up. */
const SHORTEST_STEM = 8;

/**
 * Whether most queries have a relevant document whose id is the query's but for its last character. So it is in
 * ArguAna, where the query is a document too, and a backend could find the answer from that document's id.
 */
const idsGiveAnswers = (judgements: Judgements): boolean => {
  const telling = [...judgements].filter(([query, grades]) => {
    const stem = query.slice(0, -1);
    return stem.length >= SHORTEST_STEM && [...grades].some(([id, grade]) => grade > 0 && id.slice(0, -1) === stem);
  });
  return telling.length > judgements.size / 2;
};

/** The id under which backends see a document. */
type Shown = (id: string) => DocumentId;

const toDocument = ({ id, text }: Entry, shown: Shown): SuiteDocument => ({
  type: "document",
  id: shown(id),
  project: PROJECT,
  session: SessionId.make(shown(id)),
  kind: "document",
  createdAt: UNDATED,
  text,
});

/**
 * As in trec_eval, a relevant document that the corpus lacks still counts against recall. As in BEIR's own scorer, a
 * hit with the query's id is dropped.
 */
const toCase = (
  { id, text }: Entry,
  grades: ReadonlyMap<string, number>,
  stored: ReadonlySet<string>,
  shown: Shown,
): DatasetLine => {
  const relevant = [...grades].filter(([, relevance]) => relevance > 0);
  if (relevant.length === 0) return leftOut(id, "no document is judged relevant to it");
  if (!relevant.some(([document]) => stored.has(document))) {
    return leftOut(id, "none of its relevant documents is in the corpus");
  }
  const gold = relevant.map(([document, relevance]) => ({ documentId: shown(document), relevance }));
  return { type: "case", id, project: PROJECT, query: text, gold, ...(stored.has(id) && { ignore: [shown(id)] }) };
};

const readFolder = (corpus: string, queries: string, split: Split): Stream.Stream<DatasetLine, InputError> =>
  Effect.map(readSplit(split), (judgements) => {
    const judged = new Set([...judgements.values()].flatMap((grades) => [...grades.keys()]));
    const stored = new Set<string>();
    const asked = new Set<string>();
    const inSplit = (id: string): boolean => split.isOnlySplit || judgements.has(id);
    const hidesIds = idsGiveAnswers(judgements);
    const shown: Shown = (id) => DocumentId.make(hidesIds ? opaqueId(id) : id);

    const documents = readEntries(corpus, (id) => judged.has(id) || judgements.has(id), stored).pipe(
      Stream.map((entry) => toDocument(entry, shown)),
    );
    const cases = readEntries(queries, inSplit, asked).pipe(
      Stream.filter(({ id }) => inSplit(id)),
      Stream.map((query) => toCase(query, judgements.get(query.id) ?? new Map(), stored, shown)),
    );
    const unasked = Stream.suspend(() => Stream.fromIterable([...judgements.keys()])).pipe(
      Stream.filter((id) => !asked.has(id)),
      Stream.map((id) => leftOut(id, "it is judged, but queries.jsonl does not hold it")),
    );
    return documents.pipe(Stream.concat(cases), Stream.concat(unasked));
  }).pipe(Stream.unwrap);

export const beirDataset = (folder: string): Effect.Effect<Dataset, InputError> =>
  Effect.gen(function* () {
    const { corpus, queries, splits } = yield* beirFiles(folder);
    const split = yield* chooseSplit(folder, splits);
    const name = basename(resolve(folder)).replace(/(?<=.)\.zip$/i, "") || "beir";
    const lines = Stream.concat(
      headerLine(name, `the judgements in qrels/${basename(split.path)}`),
      readFolder(corpus, queries, split),
    );
    return {
      name,
      format: "beir",
      files: [corpus, queries, split.path],
      lines,
      hiddenId: (_: string, id: string) => opaqueId(id),
    };
  });
