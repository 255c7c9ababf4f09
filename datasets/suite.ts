/** A suite file: recallgate's own JSON Lines, checked for what a schema cannot see in one line. */

import { Array as Arrays, Effect, Either, Option, Schema, Stream, Struct } from "effect";
import { isObject } from "../schemas/document.js";
import {
  NEWEST_SUITE_FORMAT,
  SUITE_FORMAT,
  SuiteCase,
  SuiteDocument,
  SuiteGold,
  SuiteHeader,
  type SuiteLine,
} from "../schemas/evaluation/suite.js";
import { InputError, inputDecoder, type Place, suggestion } from "../schemas/input-error.js";
import { comparable, quoteRanges } from "../text/answers.js";
import { type Line, parseJsonLine } from "../text/lines.js";
import { unpackedLines } from "./packed.js";
import { type Dataset, type DatasetLine, expand, warning } from "./reader.js";

interface Problem {
  readonly field: string;
  readonly reason: string;
}

interface Project {
  /** In UTF-8 bytes, of each document's latest version. */
  readonly lengths: Map<string, number>;
  readonly sessions: Set<string>;
}

type Labels = Omit<SuiteCase, "query">;

const itemProblem = ({ documentId, start, end }: SuiteGold, length: number | undefined): Problem | undefined => {
  if (length === undefined) return { field: "documentId", reason: `its project has no document "${documentId}"` };
  if (start === undefined && end === undefined) return undefined;
  if (start === undefined || end === undefined) {
    return { field: start === undefined ? "start" : "end", reason: "is missing; give both start and end, or neither" };
  }
  if (end <= start) return { field: "end", reason: `must be above start (${start}), since it is exclusive` };
  if (end > length) return { field: "end", reason: `is ${end}, but "${documentId}" has only ${length} bytes` };
  return undefined;
};

/** Checks that the gold of a suite's cases can be found in its documents. Only ids and lengths are kept. */
export class GoldCheck {
  readonly #projects = new Map<string, Project>();

  add({ project: name, id, session, text }: SuiteDocument): void {
    const project = this.#projects.get(name) ?? { lengths: new Map(), sessions: new Set() };
    project.lengths.set(id, Buffer.byteLength(text));
    project.sessions.add(session);
    this.#projects.set(name, project);
  }

  problem({ project: name, gold, goldSessions = [], mustNot = [], latest, recall }: Labels): Problem | undefined {
    const project = this.#projects.get(name);
    if (project === undefined) return { field: "project", reason: `no document is in the project "${name}"` };
    if (latest && recall !== undefined) return { field: "recall", reason: 'cannot be combined with "latest"' };
    if (latest && !project.sessions.has(latest.session)) {
      return { field: "latest.session", reason: `its project has no session "${latest.session}"` };
    }
    if (recall !== undefined && gold.length === 0) return { field: "gold", reason: 'is empty, but "recall" needs it' };
    const listed = new Set<string>();
    for (const [at, item] of gold.entries()) {
      const problem = itemProblem(item, project.lengths.get(item.documentId));
      if (problem) return { ...problem, field: `gold[${at}].${problem.field}` };
      const key = JSON.stringify([item.start, item.end, item.documentId, comparable(item.quote ?? "")]);
      if (listed.has(key)) return { field: `gold[${at}]`, reason: "repeats an earlier item, and would count twice" };
      listed.add(key);
    }
    if (gold.length > 0 && gold.every(({ relevance = 1 }) => relevance < 1)) {
      return { field: "gold", reason: "has no item with a relevance of 1 or more, so no answer could be right" };
    }
    const unknown = goldSessions.findIndex((session) => !project.sessions.has(session));
    if (unknown >= 0)
      return { field: `goldSessions[${unknown}]`, reason: `its project has no session "${goldSessions[unknown]}"` };
    const right = new Set(gold.flatMap(({ documentId, relevance = 1 }) => (relevance < 1 ? [] : documentId)));
    for (const [at, id] of mustNot.entries()) {
      if (!project.lengths.has(id)) return { field: `mustNot[${at}]`, reason: `its project has no document "${id}"` };
      if (right.has(id))
        return { field: `mustNot[${at}]`, reason: `"${id}" is also gold, so no answer could be right` };
    }
    return undefined;
  }
}

const decodeType = inputDecoder(
  Schema.Struct({
    type: Schema.Literal("suite", "document", "case").annotations({
      message: () => ({ message: 'expected "suite", "document" or "case"', override: true }),
    }),
  }).annotations({ identifier: "a JSON object" }),
);

const DECODERS = {
  suite: inputDecoder(SuiteHeader),
  document: inputDecoder(SuiteDocument),
  case: inputDecoder(SuiteCase),
};

type Fields = Readonly<Record<string, unknown>>;

const FIELDS = { suite: SuiteHeader.fields, document: SuiteDocument.fields, case: SuiteCase.fields };

/** A case that says otherwise what is right needs no gold, and a range needs no quote. */
const completed = (value: unknown): unknown => {
  if (!isObject(value) || value.type !== "case") return value;
  const isLabelled = [value.answers, value.goldSessions].some((list) => Array.isArray(list) && list.length > 0);
  const { gold = isLabelled ? [] : undefined } = value;
  if (!Array.isArray(gold)) return value;
  const isRanged = (item: unknown): item is Fields => isObject(item) && typeof item.start === "number";
  return { ...value, gold: gold.map((item) => (isRanged(item) ? Struct.omit(item, "quote") : item)) };
};

const decodeValue = (value: unknown, place: Place): Either.Either<SuiteLine, InputError> =>
  Either.flatMap(
    decodeType(value, place),
    ({ type }): Either.Either<SuiteLine, InputError> => DECODERS[type](completed(value), place),
  );

/** Format 1 ignored these, so a suite of its time may use them for anything. */
const SINCE_FORMAT_2 = ["metrics", "answers", "mustNot", "ignore", "now"];

const MOST_WARNINGS = 20;

/** Decodes the lines of one file, and tells of each field that it drops, once. */
class LineDecoder {
  readonly #path: string;
  readonly #dropped = new Map<string, { readonly first: InputError; lines: number }>();
  #format: unknown;

  constructor(path: string) {
    this.#path = path;
  }

  #drop(key: string, fault: () => InputError): void {
    const earlier = this.#dropped.get(key);
    if (earlier) earlier.lines += 1;
    else if (this.#dropped.size < MOST_WARNINGS) this.#dropped.set(key, { first: fault(), lines: 1 });
  }

  #noteUnknown(value: unknown, known: Fields, place: Place, prefix = ""): void {
    // A leading underscore marks a note of the author's own.
    for (const name of isObject(value) ? Object.keys(value) : []) {
      if (Object.hasOwn(known, name) || name.startsWith("_")) continue;
      const reason = (): string => `is no field of a suite, and is ignored; ${suggestion(name, Object.keys(known))}`;
      const field = prefix + name.slice(0, 100);
      this.#drop(field, () => new InputError({ ...place, field, reason: reason() }));
    }
  }

  #lenient(value: unknown, place: Place): Either.Either<SuiteLine, InputError> {
    return Either.orElse(decodeValue(value, place), (error) => {
      const field = SINCE_FORMAT_2.find((name) => error.field?.split(/[.[]/)[0] === name);
      if (this.#format !== SUITE_FORMAT || field === undefined || !isObject(value)) return Either.left(error);
      if (value.type === "case" && !(Array.isArray(value.gold) && value.gold.length > 0)) return Either.left(error);
      this.#drop(field, () => new InputError({ ...place, field, reason: `is ignored: ${error.reason}` }));
      return this.#lenient(Struct.omit(value, field), place);
    });
  }

  decode(line: Line): Either.Either<SuiteLine, InputError> {
    const place = { path: this.#path, line: line.number };
    return Either.flatMap(parseJsonLine(this.#path, line), (value) => {
      if (!isObject(value)) return decodeValue(value, place);
      if (value.type === "suite") this.#format = value.format;
      return Either.map(this.#lenient(value, place), (item) => {
        this.#noteUnknown(value, FIELDS[item.type], place);
        for (const gold of item.type === "case" && Array.isArray(value.gold) ? value.gold : [])
          this.#noteUnknown(gold, SuiteGold.fields, place, "gold.");
        return item;
      });
    });
  }

  /** In format 1, a fault in a field of format 2 is only a warning, since the field may be the author's own note. */
  refuse(fault: InputError): Effect.Effect<void, InputError> {
    const [field] = /^mustNot|quote$/.exec(fault.field ?? "") ?? [];
    if (this.#format !== SUITE_FORMAT || field === undefined) return Effect.fail(fault);
    return Effect.sync(() => this.#drop(field, () => fault));
  }

  warnings(): ReadonlyArray<string> {
    return Array.from(this.#dropped.values(), ({ first, lines }) =>
      lines > 1 ? `${first.message} (${lines} times in the file)` : first.message,
    );
  }
}

interface Placed {
  readonly place: Place;
  readonly labels: Labels;
}

/** Reads the documents again, since a case may stand after them and their text is not kept. */
const checkQuotes = (path: string, cases: Iterable<Placed>): Effect.Effect<void, InputError> =>
  Effect.gen(function* () {
    const quotes = [...cases].flatMap(({ place, labels: { project, gold } }) =>
      gold.flatMap(({ documentId, quote }, at) =>
        quote === undefined ? [] : [{ place, field: `gold[${at}].quote`, project, documentId, quote, isFound: false }],
      ),
    );
    if (quotes.length === 0) return;
    const byDocument = Arrays.groupBy(quotes, ({ project, documentId }) => JSON.stringify([project, documentId]));
    const decoder = new LineDecoder(path);
    yield* Stream.runForEach(unpackedLines(path), (line) =>
      Either.map(decoder.decode(line), (item) => {
        if (item.type !== "document") return;
        for (const wanted of byDocument[JSON.stringify([item.project, item.id])] ?? [])
          wanted.isFound = quoteRanges(item.text, wanted.quote).length > 0;
      }),
    );
    const missing = quotes.find(({ isFound }) => !isFound);
    if (missing === undefined) return;
    const reason = `is not in "${missing.documentId}"; only case and white space may differ`;
    return yield* new InputError({ ...missing.place, field: missing.field, reason });
  });

const readHeader = (path: string): Effect.Effect<SuiteHeader, InputError> =>
  Effect.gen(function* () {
    const first = Option.getOrUndefined(yield* Stream.runHead(unpackedLines(path)));
    const header = first && (yield* new LineDecoder(path).decode(first));
    if (header?.type === "suite") return header;
    const reason = `a suite opens with its header: {"type": "suite", "format": ${NEWEST_SUITE_FORMAT}, "name": "…"}`;
    return yield* new InputError({ path, line: first?.number, field: "type", reason });
  });

const readSuite = (path: string): Stream.Stream<DatasetLine, InputError> => {
  const decoder = new LineDecoder(path);
  const check = new GoldCheck();
  const cases = new Map<string, Placed>();
  let headers = 0;

  const admit = (item: SuiteLine, place: Place): Either.Either<Array<SuiteLine>, InputError> => {
    if (item.type === "suite" && ++headers > 1) {
      return Either.left(
        new InputError({ ...place, field: "type", reason: "is a second header; a file is one suite" }),
      );
    }
    if (item.type === "document") check.add(item);
    if (item.type === "case") {
      const earlier = cases.get(item.id);
      if (earlier) {
        const reason = `the case on line ${earlier.place.line} is also "${item.id}"`;
        return Either.left(new InputError({ ...place, field: "id", reason }));
      }
      const { query: _query, ...labels } = item;
      cases.set(item.id, { place, labels });
    }
    return Either.right([item]);
  };

  // Last, because a case may stand before its documents and a document may get a later version.
  const checkGold = Effect.gen(function* () {
    for (const { place, labels } of cases.values()) {
      const problem = check.problem(labels);
      if (problem) yield* decoder.refuse(new InputError({ ...place, ...problem }));
    }
    yield* Effect.catchAll(checkQuotes(path, cases.values()), (fault) => decoder.refuse(fault));
  });

  return expand(unpackedLines(path), (line) =>
    Either.flatMap(decoder.decode(line), (item) => admit(item, { path, line: line.number })),
  ).pipe(
    Stream.concat(Stream.execute(checkGold)),
    Stream.concat(Stream.suspend(() => Stream.fromIterable(decoder.warnings().map(warning)))),
  );
};

export const suiteDataset = (path: string): Effect.Effect<Dataset, InputError> =>
  Effect.map(readHeader(path), ({ name }) => ({
    name,
    format: "suite",
    files: [path],
    lines: Stream.suspend(() => readSuite(path)),
  }));
