/** TREC judgements and runs, read as trec_eval reads them and turned into case records. */
import { Effect, Either, Iterable } from "effect";
import { DocumentId } from "../schemas/document.js";
import type { CaseRecord } from "../schemas/evaluation/records.js";
import { InputError, type Place } from "../schemas/input-error.js";
import { beirQrelsParser } from "./beir.js";
import { DECIMAL, eachLine, type JudgementParser, type Judgements, readJudgements } from "./judgements.js";

interface RunHit {
  readonly document: string;
  readonly score: number;
  readonly line: number;
}

/** Hits by query, best first. */
type TrecRun = ReadonlyMap<string, ReadonlyArray<RunHit>>;

const QRELS_COLUMNS = ["query", "iteration", "document", "relevance"];
const RUN_COLUMNS = ["query", "iteration", "document", "rank", "score", "tag"];
const INFINITE = /^[+-]?inf(inity)?$/i;
const SURROGATE = /[\ud800-\udfff]/;

/** Only ASCII white space parts them, and `#` opens a comment only at the start of a line. */
const columnsOf = (text: string): Array<string> => (/^\s*#/.test(text) ? [] : (text.match(/[^ \t\r\f\v]+/g) ?? []));

const wrongColumns = (found: number, columns: ReadonlyArray<string>, place: Place): InputError =>
  new InputError({
    ...place,
    field: columns[found],
    reason: `expected ${columns.length} columns between spaces or tabs (${columns.join(", ")}), found ${found}${
      [QRELS_COLUMNS.length, RUN_COLUMNS.length].includes(found) ? "; name the judgements first, then the run" : ""
    }`,
  });

const parseQrelsLine: JudgementParser = (text, place) => {
  const columns = columnsOf(text);
  const [query, , document, grade, extra = "#"] = columns;
  if (query === undefined) return Either.right(undefined);
  return document && grade && extra.startsWith("#")
    ? Either.right({ query, document, grade })
    : Either.left(wrongColumns(columns.length, QRELS_COLUMNS, place));
};

/** Also takes the judgements of a BEIR folder, which have a header and three columns. */
export const readQrels = (path: string): Effect.Effect<Judgements, InputError> =>
  Effect.suspend(() => {
    let parse: JudgementParser | undefined;
    return readJudgements(path, "relevance", (text, place) => {
      parse ??= text.startsWith("query-id\tcorpus-id") ? beirQrelsParser() : parseQrelsLine;
      return parse(text, place);
    });
  });

/** The order of UTF-8 bytes. JavaScript's own order differs from it only past U+FFFF. */
const byteOrder = (a: string, b: string): number =>
  SURROGATE.test(a) || SURROGATE.test(b)
    ? Buffer.compare(Buffer.from(a), Buffer.from(b))
    : Number(a > b) - Number(a < b);

const parseScore = (text: string): number | undefined => {
  if (DECIMAL.test(text)) return Number(text);
  return INFINITE.test(text) ? Number(text.replace(/inf.*/i, "Infinity")) : undefined;
};

/** The rank column is ignored: hits are ordered by score, then by document id, both descending. */
export const readRun = (path: string): Effect.Effect<TrecRun, InputError> =>
  Effect.gen(function* () {
    const run = new Map<string, Array<RunHit>>();
    yield* eachLine(path, (text, place) => {
      const columns = columnsOf(text);
      const [query, , document, , scoreText, tag] = columns;
      if (query === undefined) return Either.void;
      if (!document || !scoreText || !tag) return Either.left(wrongColumns(columns.length, RUN_COLUMNS, place));
      const score = parseScore(scoreText);
      if (score === undefined) {
        const reason = `expected a number such as 1.5, got "${scoreText.slice(0, 40)}"`;
        return Either.left(new InputError({ ...place, field: "score", reason }));
      }
      const hits = run.get(query) ?? [];
      hits.push({ document, score, line: place.line });
      return Either.right(run.set(query, hits));
    });
    if (run.size === 0) return yield* new InputError({ path, reason: "holds no results" });

    for (const [query, hits] of run) {
      const lines = new Map<string, number>();
      for (const { document, line } of hits) {
        if (lines.has(document)) {
          const reason = `line ${lines.get(document)} already lists "${document}" for query "${query}"`;
          return yield* new InputError({ path, line, field: "document", reason });
        }
        lines.set(document, line);
      }
      hits.sort((a, b) => (a.score === b.score ? byteOrder(b.document, a.document) : b.score - a.score));
    }
    return run;
  });

/** One record per judged query that the run answers or, with `complete`, per judged query. In the order of their ids. */
export const trecCases = (judgements: Judgements, run: TrecRun, complete: boolean): Iterable<CaseRecord> =>
  Iterable.map(
    [...judgements].filter(([query]) => complete || run.has(query)).sort(([a], [b]) => byteOrder(a, b)),
    ([query, grades]) => ({
      suite: "trec",
      backend: "run",
      caseId: query,
      tags: [],
      expected: Array.from(grades, ([document, relevance]) => ({ documentId: DocumentId.make(document), relevance })),
      expectedSessions: [],
      observed: (run.get(query) ?? []).map(({ document, score }) => ({
        documentId: DocumentId.make(document, true),
        score,
      })),
      latencyMs: 0,
      error: null,
      query: null,
    }),
  );
