/**
 * A team's own data set: a table of questions, with documents beside it. The questions are read first and kept. The
 * documents then stream by once, and only then can the labels be checked against them.
 */
import { basename, resolve } from "node:path";
import { Array as Arrays, Effect, Either, Stream } from "effect";
import { type DocumentId, ProjectId } from "../../schemas/document.js";
import type { Columns, Reading } from "../../schemas/evaluation/origin.js";
import type { SuiteDocument, SuiteGold } from "../../schemas/evaluation/suite.js";
import { InputError, suggestion } from "../../schemas/input-error.js";
import { kindOf, unwrapped } from "../packed.js";
import {
  type Dataset,
  type DatasetLine,
  expand,
  headerLine,
  leftOut,
  nameOfFile,
  opaqueId,
  warning,
} from "../reader.js";
import { howToMap, listed, QUESTIONS, QUESTIONS_WITH_TEXTS, type Role } from "./columns.js";
import {
  type DocumentFile,
  fileDocuments,
  filesUnder,
  ONE_PROJECT,
  plainDocument,
  tableDocuments,
} from "./documents.js";
import { LabelIndex } from "./labels.js";
import { type Row, readTable, refuseWorkbook } from "./table.js";

interface QuestionRow {
  readonly row: Row;
  readonly id: string;
  readonly question: string;
  readonly project: string;
  readonly before: number | undefined;
  readonly expected: ReadonlyArray<string>;
  readonly relevance: number | undefined;
  readonly quotes: ReadonlyArray<string>;
  readonly answers: ReadonlyArray<string>;
  readonly mustNot: ReadonlyArray<string>;
  readonly expectsNothing: boolean;
  readonly tags: ReadonlyArray<string>;
  /** The document that the row brings with it. */
  readonly text: string;
}

type Question = Arrays.NonEmptyReadonlyArray<QuestionRow>;
type Read<A> = Either.Either<A, InputError>;
type Warn = (message: string) => void;

const LABELS: ReadonlyArray<Role> = ["expected", "quotes", "answers", "mustNot", "expectsNothing", "text"];

const readRow = (row: Row): Read<QuestionRow> =>
  Either.all({
    row: Either.right(row),
    id: row.text("id"),
    question: Either.filterOrLeft(row.text("question"), Boolean, () =>
      row.fault("question", "is empty; write the question on each of its rows, or remove the row"),
    ),
    project: row.text("project"),
    before: row.time("before"),
    expected: row.list("expected"),
    relevance: row.integer("relevance"),
    quotes: row.list("quotes"),
    answers: row.list("answers"),
    mustNot: row.list("mustNot"),
    expectsNothing: row.flag("expectsNothing"),
    tags: Either.map(row.list("tags"), (cells) =>
      cells.flatMap((cell) => cell.split(/[;,|\n]/)).map((tag) => tag.trim()),
    ),
    text: row.text("text"),
  });

const askedAs = ({ question, project, before }: QuestionRow): string => JSON.stringify([question, project, before]);

/** By id. Rows with one id, or without ids and with one question, add to each other's labels. */
const groupRows = (rows: ReadonlyArray<QuestionRow>): Read<ReadonlyMap<string, Question>> => {
  const questions = new Map<string, Arrays.NonEmptyArray<QuestionRow>>();
  const given = new Set(rows.map(({ id }) => id));
  const numbered = new Map<string, string>();
  let count = 0;
  for (const row of rows) {
    let id = row.id || numbered.get(askedAs(row));
    while (id === undefined || (row.id === "" && given.has(id))) id = `q${++count}`;
    if (row.id === "") numbered.set(askedAs(row), id);
    const earlier = questions.get(id);
    if (earlier && askedAs(earlier[0]) !== askedAs(row))
      return Either.left(
        row.row.fault("id", `another question, on line ${earlier[0].row.line}, is also ${listed([id])}`),
      );
    if (earlier) earlier.push(row);
    else questions.set(id, [row]);
  }
  return Either.right(questions);
};

const idsIn = (
  index: LabelIndex,
  project: ProjectId,
  row: QuestionRow,
  role: "expected" | "mustNot",
): Read<ReadonlyArray<DocumentId>> =>
  Either.mapBoth(Either.all(row[role].map((cell) => index.resolve(project, cell))), {
    onLeft: (reason) => row.row.fault(role, reason),
    onRight: (ids) => ids.flat(),
  });

/** A quote narrows the row's documents that hold it. In a row that names none, it stands for all that hold it. */
const goldOf = (index: LabelIndex, project: ProjectId, row: QuestionRow, warn: Warn): Read<ReadonlyArray<SuiteGold>> =>
  Either.gen(function* () {
    const named = row.text === "" ? yield* idsIn(index, project, row, "expected") : [ownDocument(row).id];
    const quoted: Array<SuiteGold> = [];
    for (const quote of row.quotes) {
      const everywhere = index.quoting(project, quote);
      const holders = named.length > 0 ? named.filter((id) => everywhere.has(id)) : [...everywhere];
      if (holders.length === 0) {
        const where =
          everywhere.size > 0 ? `is in ${listed([...everywhere])}, but not in ${listed(named)}` : "is in no document";
        const reason = `${listed([quote])} ${where}; copy it as the document has it, and write several as ["one", "two"]`;
        return yield* Either.left(row.row.fault("quotes", reason));
      }
      if (named.length === 0 && holders.length > 1)
        warn(
          row.row.fault("quotes", `${holders.length} documents hold it, and all are expected; name one beside it`)
            .message,
        );
      for (const documentId of holders) quoted.push({ documentId, quote });
    }
    const whole = named.filter((id) => !quoted.some(({ documentId }) => documentId === id));
    const { relevance } = row;
    const gold = [...quoted, ...whole.map((documentId) => ({ documentId }))];
    if (relevance === undefined) return gold;
    return relevance > 0 ? gold.map((item) => ({ ...item, relevance })) : [];
  });

const toCase = (id: string, rows: Question, project: ProjectId, index: LabelIndex, warn: Warn): Read<DatasetLine> =>
  Either.gen(function* () {
    const [{ row, question: query, before }] = rows;
    if (!index.hasProject(project))
      return yield* Either.left(
        row.fault("project", `no document is in this project; ${suggestion(project, index.projects())}`),
      );
    const items = (yield* Either.all(rows.map((one) => goldOf(index, project, one, warn)))).flat();
    const gold = [...new Map(items.map((item) => [`${item.documentId}\0${item.quote}`, item])).values()];
    const mustNot = [...new Set((yield* Either.all(rows.map((one) => idsIn(index, project, one, "mustNot")))).flat())];
    const answers = [...new Set(rows.flatMap((one) => one.answers))];
    const tags = [...new Set(rows.flatMap((one) => one.tags))].filter(Boolean);

    const both = gold.find(({ documentId }) => mustNot.includes(documentId));
    if (both) return yield* Either.left(row.fault("mustNot", `${listed([both.documentId])} is expected too`));
    const isLabelled = gold.length + answers.length > 0;
    const expectsNothing = rows.some((one) => one.expectsNothing);
    if (expectsNothing && isLabelled)
      return yield* Either.left(row.fault("expectsNothing", "is yes, but the question has something to find"));
    if (!isLabelled && !expectsNothing && mustNot.length === 0 && LABELS.some((role) => row.hasColumn(role)))
      return leftOut(id, 'it has no label; if it must return nothing, write yes in a column "expects nothing"');
    if (answers.length > 0 && !answers.some((answer) => index.holdsAnswer(project, answer)))
      warn(row.fault("answers", 'no document holds it word for word; write several as ["one", "two"]').message);
    return {
      type: "case",
      id,
      project,
      query,
      gold,
      ...(before !== undefined && { before }),
      ...(answers.length > 0 && { answers }),
      ...(mustNot.length > 0 && { mustNot }),
      ...(tags.length > 0 && { tags }),
    };
  });

const ownDocument = ({ text, project }: QuestionRow): SuiteDocument =>
  plainDocument(opaqueId(text), text, project ? ProjectId.make(project) : ONE_PROJECT);

/** Where the documents are: in a folder, in a table, or else in the rows of the questions. */
interface Corpus {
  readonly path: string | undefined;
  readonly files: ReadonlyArray<DocumentFile> | undefined;
}

const MOST_WARNINGS = 20;

const readLines = (path: string, corpus: Corpus, columns: Columns): Stream.Stream<DatasetLine, InputError> =>
  Effect.gen(function* () {
    const warnings = new Set<string>();
    const warn: Warn = (message) => void warnings.add(message);
    let unread: ReadonlyArray<string> = [];
    const onUnread = (names: ReadonlyArray<string>): void => {
      unread = names;
    };
    const kind = corpus.path === undefined ? QUESTIONS_WITH_TEXTS : QUESTIONS;
    const table = readTable(path, { kind, columns, warn, onUnread });
    const rows = [...(yield* Stream.runCollect(expand(table, (row) => Either.map(readRow(row), Arrays.of))))];
    if (corpus.path === undefined && !rows.some(({ text }) => text !== "")) {
      const reason =
        'holds questions, but no documents; give a folder or a table with --documents PATH, or with "documents" in the configuration';
      return yield* new InputError({ path, reason });
    }
    if (!rows.some(({ row }) => LABELS.some((role) => row.hasColumn(role)))) {
      const lack = 'has no column "expected", "quote" or "answer"';
      if (unread.length > 0)
        return yield* new InputError({
          path,
          reason: `${lack}; if one of ${listed(unread)} is it, ${howToMap("expected")}`,
        });
      warn(`${path}: ${lack}, so every question counts as one that must return nothing`);
    }
    if (unread.length > 0) warn(`${path}: these columns are not read: ${listed(unread)}`);

    const namesProjects = rows.some(({ project }) => project !== "");
    if (namesProjects && corpus.files) warn(`${path}: its projects are not read, since a folder is one project`);
    const inProjects = namesProjects && !corpus.files;
    const questions = yield* groupRows(rows);
    const index = new LabelIndex(
      {
        cells: rows.flatMap(({ expected, mustNot }) => [...expected, ...mustNot]),
        quotes: rows.flatMap(({ quotes }) => quotes),
        answers: rows.flatMap(({ answers }) => answers),
      },
      corpus.files && { name: basename(resolve(corpus.path ?? "")), files: corpus.files.map(({ name }) => name) },
    );

    const own = new Map(
      rows.filter(({ text }) => text !== "").map((row) => [`${row.project}\0${row.text}`, ownDocument(row)]),
    );
    const documents =
      corpus.path === undefined
        ? Stream.fromIterable(own.values())
        : corpus.files
          ? fileDocuments(corpus.path, corpus.files, warn)
          : tableDocuments(corpus.path, inProjects, { columns, warn });
    const indexed = Stream.map(documents, (document): DatasetLine => {
      index.add(document);
      return document;
    });
    const rest = Effect.suspend(() => {
      const projectOf = ([{ project }]: Question): ProjectId =>
        inProjects && project ? ProjectId.make(project) : ONE_PROJECT;
      const cases = Either.all([...questions].map(([id, asked]) => toCase(id, asked, projectOf(asked), index, warn)));
      const more = warnings.size > MOST_WARNINGS ? [`${path}: ${warnings.size - MOST_WARNINGS} more warnings`] : [];
      return Either.map(cases, (lines) => [
        ...[...[...warnings].slice(0, MOST_WARNINGS), ...more].map(warning),
        ...lines,
      ]);
    });
    return Stream.concat(indexed, Stream.fromIterableEffect(rest));
  }).pipe(Stream.unwrap);

export const tableDataset = (path: string, { documents, columns = {} }: Reading): Effect.Effect<Dataset, InputError> =>
  Effect.gen(function* () {
    const source = documents === undefined ? undefined : yield* unwrapped(documents);
    const isFolder = source !== undefined && (yield* kindOf(source)) === "folder";
    if (isFolder) yield* refuseWorkbook(source);
    const files = isFolder ? yield* filesUnder(source, path) : undefined;
    const read = files?.flatMap((file) => (file.kind === "file" ? [file.path] : [])) ?? Arrays.fromNullable(source);
    const name = nameOfFile(path);
    const lines = Stream.concat(
      headerLine(name, "As its table of questions has them"),
      readLines(path, { path: source, files }, columns),
    );
    return { name, format: "table", files: [path, ...read], lines };
  });
