/** A suite file: recallgate's own JSON Lines, checked for what a schema cannot see in one line. */

import { Effect, Either, Option, Schema, Stream } from "effect";
import {
  type Gold,
  SUITE_FORMAT,
  SuiteCase,
  SuiteDocument,
  SuiteHeader,
  type SuiteLine,
} from "../schemas/evaluation/suite.js";
import { InputError, inputDecoder, type Place } from "../schemas/input-error.js";
import { type Line, parseJsonLine, readLines } from "../text/lines.js";
import { type Dataset, expand } from "./reader.js";

interface Problem {
  readonly field: string;
  readonly reason: string;
}

interface Project {
  /** In UTF-8 bytes, of each document's latest version. */
  readonly lengths: Map<string, number>;
  readonly sessions: Set<string>;
}

const itemProblem = ({ documentId, start, end }: Gold, length: number | undefined): Problem | undefined => {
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

  problem({ project: name, gold, goldSessions = [], latest, recall }: Omit<SuiteCase, "query">): Problem | undefined {
    const project = this.#projects.get(name);
    if (project === undefined) return { field: "project", reason: `no document is in the project "${name}"` };
    if (latest && recall !== undefined) return { field: "recall", reason: 'cannot be combined with "latest"' };
    if (latest && !project.sessions.has(latest.session)) {
      return { field: "latest.session", reason: `its project has no session "${latest.session}"` };
    }
    const listed = new Set<string>();
    for (const [at, item] of gold.entries()) {
      const problem = itemProblem(item, project.lengths.get(item.documentId));
      if (problem) return { ...problem, field: `gold[${at}].${problem.field}` };
      const key = `${item.start} ${item.end} ${item.documentId}`;
      if (listed.has(key)) return { field: `gold[${at}]`, reason: "repeats an earlier item, and would count twice" };
      listed.add(key);
    }
    if (gold.every(({ relevance = 1 }) => relevance < 1)) {
      return { field: "gold", reason: "has no item with a relevance of 1 or more, so no answer could be right" };
    }
    const at = goldSessions.findIndex((session) => !project.sessions.has(session));
    if (at < 0) return undefined;
    return { field: `goldSessions[${at}]`, reason: `its project has no session "${goldSessions[at]}"` };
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

const decodeLine = (path: string, line: Line): Either.Either<SuiteLine, InputError> => {
  const place = { path, line: line.number };
  return Either.flatMap(parseJsonLine(path, line), (value) =>
    Either.flatMap(
      decodeType(value, place),
      ({ type }): Either.Either<SuiteLine, InputError> => DECODERS[type](value, place),
    ),
  );
};

const readHeader = (path: string): Effect.Effect<SuiteHeader, InputError> =>
  Effect.gen(function* () {
    const first = Option.getOrUndefined(yield* Stream.runHead(readLines(path)));
    const header = first && (yield* decodeLine(path, first));
    if (header?.type === "suite") return header;
    const reason = `a suite opens with its header: {"type": "suite", "format": ${SUITE_FORMAT}, "name": "…"}`;
    return yield* new InputError({ path, line: first?.number, field: "type", reason });
  });

const readSuite = (path: string): Stream.Stream<SuiteLine, InputError> => {
  const check = new GoldCheck();
  const cases = new Map<string, { readonly place: Place; readonly labels: Omit<SuiteCase, "query"> }>();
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
  const checkGold = Effect.suspend(() => {
    for (const { place, labels } of cases.values()) {
      const problem = check.problem(labels);
      if (problem) return Effect.fail(new InputError({ ...place, ...problem }));
    }
    return Effect.void;
  });

  return expand(readLines(path), (line) =>
    Either.flatMap(decodeLine(path, line), (item) => admit(item, { path, line: line.number })),
  ).pipe(Stream.concat(Stream.execute(checkGold)));
};

export const suiteDataset = (path: string): Effect.Effect<Dataset, InputError> =>
  Effect.map(readHeader(path), ({ name }) => ({
    name,
    format: "suite",
    files: [path],
    lines: Stream.suspend(() => readSuite(path)),
  }));
