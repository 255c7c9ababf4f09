/**
 * Opens a data set of any known format, which is recognised by content and layout, never by a file's name. To add a
 * format, write its reader beside locomo.ts and list it in `FILE_FORMATS`.
 */
import { resolve } from "node:path";
import { Effect, Option, Predicate, Stream } from "effect";
import {
  type FrozenSuiteName,
  frozenEntry,
  frozenSuite,
  regenerated,
  UNCOMMITTED_SUITES,
} from "../corpus-gen/suites/frozen.js";
import type { SuiteFile } from "../schemas/evaluation/artifact.js";
import type { DatasetOrigin, Reading } from "../schemas/evaluation/origin.js";
import { InputError } from "../schemas/input-error.js";
import { type FileError, writeJsonLines } from "../text/files.js";
import { beirDataset } from "./beir.js";
import { codingHistoryDataset, LABEL_FILES } from "./coding-history.js";
import { fieldFault, parseRecord, readJsonRecords, startsAsJson } from "./json-records.js";
import { LOCOMO } from "./locomo.js";
import { LONGMEMEVAL } from "./longmemeval.js";
import { containerOf, kindOf, listFolder, unwrapped } from "./packed.js";
import { type Dataset, type DatasetLine, type FileFormat, type LeftOut, nameOfFile } from "./reader.js";
import { suiteDataset } from "./suite.js";
import { contextBenchDataset, ISSUES_FILE } from "./swe-contextbench.js";
import { findColumns, QUESTIONS } from "./tables/columns.js";
import { tableDataset } from "./tables/questions.js";
import { refuseWorkbook } from "./tables/table.js";
import { TRANSCRIPTS } from "./transcripts.js";

/** The outside formats, tried in this order. */
const FILE_FORMATS: ReadonlyArray<FileFormat> = [LOCOMO, LONGMEMEVAL];

/** Whether a record is a row of questions. LongMemEval's have a question too, and a row may have a `type`. */
const isQuestionRow = (first: unknown): boolean => {
  const keys = Predicate.isRecord(first) ? Object.keys(first) : [];
  const isOurs = Predicate.hasProperty(first, "type") && ["suite", "document", "case"].includes(String(first.type));
  return (
    findColumns(keys, QUESTIONS, {}).has("question") && !isOurs && !keys.some((key) => key.startsWith("haystack_"))
  );
};

const fileDataset = (path: string, reading: Reading): Effect.Effect<Dataset, InputError> =>
  Effect.gen(function* () {
    if (reading.documents || reading.columns || !(yield* startsAsJson(path))) return yield* tableDataset(path, reading);
    const record = Option.getOrUndefined(yield* Stream.runHead(readJsonRecords(path)));
    if (record === undefined) return yield* new InputError({ path, reason: "is empty: it has no documents or cases" });
    const first = yield* parseRecord(record);
    const has = (...keys: ReadonlyArray<string>): boolean => keys.some((key) => Predicate.hasProperty(first, key));

    if (isQuestionRow(first)) return yield* tableDataset(path, reading);
    const format = FILE_FORMATS.find(({ fields }) => has(...fields));
    if (format) return format.open(path, reading.protocol);
    if (has("type", "format")) {
      if (record.index === undefined) return yield* suiteDataset(path);
      return yield* fieldFault(record, [], "a suite is JSON Lines, one object a line with no array around them");
    }
    const known = [
      '"type" (a suite)',
      ...FILE_FORMATS.map(({ title, fields }) => `"${fields[0]}" (${title})`),
      '"question" (a table)',
    ];
    const reason = has("_id")
      ? "looks like one file of a BEIR data set; name the folder that holds it"
      : `is no known data set: expected the field ${known.slice(0, -1).join(", ")} or ${known.at(-1)}`;
    return yield* fieldFault(record, [], reason);
  });

const QUESTIONS_FILE = /^questions\.(csv|tsv|jsonl?|parquet)(\.gz)?$/i;

/** In a folder with a table of questions, the documents are what is called so, or else all its other files. */
const folderDataset = (path: string, reading: Reading): Effect.Effect<Dataset, InputError> =>
  Effect.gen(function* () {
    const entries = yield* listFolder(path);
    const has = (wanted: string): boolean => entries.some(({ name }) => name === wanted);
    if (has(TRANSCRIPTS) && has(LABEL_FILES.negatives)) return yield* codingHistoryDataset(path);
    if (has(TRANSCRIPTS) && has(ISSUES_FILE)) return yield* contextBenchDataset(path);
    if (has(LABEL_FILES.negatives)) {
      const reason =
        "holds the labels of the coding history without its sessions; join them with recallgate datasets add";
      return yield* new InputError({ path, reason });
    }
    yield* refuseWorkbook(path);
    const [questions, second] = has("qrels") ? [] : entries.filter(({ name }) => QUESTIONS_FILE.test(name));
    if (questions === undefined) return yield* beirDataset(path);
    if (second)
      return yield* new InputError({ path, reason: `has both ${questions.name} and ${second.name}; name one` });
    const called = entries.find(({ name }) => /^(documents|docs|corpus)$/i.test(nameOfFile(name)));
    const dataset = yield* tableDataset(questions.path, {
      ...reading,
      documents: reading.documents ?? called?.path ?? path,
    });
    return { ...dataset, name: nameOfFile(resolve(path)) };
  });

/** With nothing to store or nothing to ask, an evaluation would pass without having measured anything. */
const refuseEmpty = (path: string, lines: Dataset["lines"]): Dataset["lines"] =>
  Stream.suspend(() => {
    const seen = new Set<DatasetLine["type"]>();
    let firstLeftOut: LeftOut | undefined;
    const note = (line: DatasetLine): DatasetLine => {
      seen.add(line.type);
      if (line.type === "left-out") firstLeftOut ??= line;
      return line;
    };
    const verdict = Effect.suspend(() => {
      if (seen.has("document") && seen.has("case")) return Effect.void;
      const lacking = ["document", "case"] as const;
      const what = lacking.flatMap((type) => (seen.has(type) ? [] : [`no ${type}s`])).join(" and ");
      const why = firstLeftOut ? `; "${firstLeftOut.id}" was left out because ${firstLeftOut.reason}` : "";
      return Effect.fail(new InputError({ path, reason: `is empty: it has ${what}${why}` }));
    });
    return Stream.concat(Stream.map(lines, note), Stream.execute(verdict));
  });

/** Reads no more than it needs to know the format. Faults further in are failures of `lines`. */
export const openDataset = (given: string, reading: Reading = {}): Effect.Effect<Dataset, InputError> =>
  Effect.gen(function* () {
    const path = yield* unwrapped(given);
    const kind = yield* kindOf(path);
    if (kind === "other") {
      return yield* new InputError({
        path,
        reason: "is a pipe or a device; a data set is read twice, so save it first",
      });
    }
    const dataset = yield* kind === "folder" ? folderDataset(path, reading) : fileDataset(path, reading);
    if (reading.protocol !== dataset.protocol)
      return yield* new InputError({ path, reason: `has no ${reading.protocol} protocol; only LongMemEval has one` });
    if (dataset.format !== "table" && (reading.documents || reading.columns))
      return yield* new InputError({ path, reason: "is no table of questions, so it takes no documents or columns" });
    const files = [...new Set(yield* Effect.forEach(dataset.files, containerOf))];
    return { ...dataset, files, lines: refuseEmpty(path, dataset.lines) };
  });

export const openOrigin = ({ path, name, ...reading }: DatasetOrigin): Effect.Effect<Dataset, InputError> =>
  Effect.map(openDataset(path, reading), (dataset) => ({
    ...dataset,
    origin: { path, ...reading },
    name: name ?? (dataset.protocol ? `${dataset.name}-${dataset.protocol}` : dataset.name),
  }));

type FrozenDataset = Dataset & { readonly fingerprint: string };

const TINY_CASES = 20;

/** The first cases of one project, with the whole sessions that they ask about and those they were forked from. */
const tinySample = (lines: ReadonlyArray<DatasetLine>): ReadonlyArray<DatasetLine> => {
  const all = lines.filter((line) => line.type === "case");
  const project = all[0]?.project;
  const cases = all.filter((line) => line.project === project).slice(0, TINY_CASES);
  const gold = new Set(cases.flatMap((line) => line.gold.map(({ documentId }) => documentId)));
  const documents = lines.filter((line) => line.type === "document").filter((line) => line.project === project);
  const sessions = new Set([
    ...documents.filter(({ id }) => gold.has(id)).map(({ session }) => session),
    ...cases.flatMap(({ latest }) => latest?.session ?? []),
  ]);
  const parents = new Map(
    documents.flatMap(({ session, parentSession }) => (parentSession ? [[session, parentSession]] : [])),
  );
  // A set's iterator also visits what is added meanwhile, so this reaches every ancestor.
  for (const session of sessions) sessions.add(parents.get(session) ?? session);
  const header = lines.filter(({ type }) => type === "suite");
  return [...header, ...documents.filter(({ session }) => sessions.has(session)), ...cases];
};

/** The suite as a run at the tiny scale takes it. The fingerprint stays that of the whole suite. */
export const tinyDataset = (name: FrozenSuiteName): Effect.Effect<FrozenDataset, InputError> =>
  Effect.map(frozenDataset(name), (whole) => ({
    ...whole,
    lines: Stream.fromIterableEffect(Effect.map(Stream.runCollect(whole.lines), (lines) => tinySample([...lines]))),
  }));

/** A frozen suite as a data set, whether its file is committed or its generator writes it again. */
export const frozenDataset = (name: FrozenSuiteName): Effect.Effect<FrozenDataset, InputError> =>
  Effect.gen(function* () {
    const { fingerprint } = yield* frozenEntry(name);
    if (UNCOMMITTED_SUITES.includes(name)) {
      return { name, format: "suite", files: [], lines: Stream.fromIterableEffect(regenerated(name)), fingerprint };
    }
    return { ...(yield* openDataset((yield* frozenSuite(name)).path)), fingerprint };
  });

/** Checks a data set to its last line and copies it as a suite, which is the one form that later stages read. */
export const normalise = (dataset: Dataset, path: string): Effect.Effect<SuiteFile, InputError | FileError> =>
  Effect.gen(function* () {
    const counts = { documents: 0, cases: 0 };
    const leftOut: Record<string, number> = {};
    const warnings: Array<string> = [];
    const count = (line: DatasetLine): DatasetLine => {
      if (line.type === "document") counts.documents += 1;
      if (line.type === "case") counts.cases += 1;
      if (line.type === "warning") warnings.push(line.message);
      if (line.type === "left-out") leftOut[line.reason] = (leftOut[line.reason] ?? 0) + 1;
      return line;
    };
    const lines = Stream.filter(
      Stream.map(dataset.lines, count),
      ({ type }) => type !== "left-out" && type !== "warning",
    );
    const { fingerprint } = yield* writeJsonLines(path, lines);
    return { path, name: dataset.name, fingerprint, ...counts, leftOut, ...(warnings.length > 0 && { warnings }) };
  });
