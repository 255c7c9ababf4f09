/**
 * All cases of one run or two, to filter, sort and page through. Opening a list scores and pairs the records once, into
 * a narrow table in memory. Every page after that reads only this table.
 */
import type { DuckDBValue } from "@duckdb/node-api";
import { Effect, Record, Schema, type Scope } from "effect";
import { scorePairs } from "../analysis/compare.js";
import { type AnalysisError, attempt, connect, packagedSql, rowsOf } from "../analysis/duckdb.js";
import { caveatsOf, pairCases, type Side } from "../analysis/pairing.js";
import { Scale } from "../schemas/evaluation/artifact.js";
import { RunId } from "../schemas/evaluation/plan.js";
import { sum } from "../scoring/statistics.js";

export const PAGE_ROWS = 50;

export const Change = Schema.Literal("worse", "error", "better", "same", "edited", "added", "removed");
export type Change = typeof Change.Type;

const Sort = Schema.Literal("case", "tags", "change", "before", "after", "error", "time");
export type Sort = typeof Sort.Type;

const Word = Schema.optional(Schema.String);
const Count = Schema.NumberFromString.pipe(Schema.int(), Schema.between(1, 2 ** 31));

const FILTERS = {
  suite: Word,
  backend: Word,
  scale: Word,
  tag: Word,
  /** `any`, `none`, or a kind of error. */
  error: Word,
  outcome: Schema.optional(Schema.Literal("passed", "missed")),
  /** A part of the case's id. */
  id: Word,
};

/** What the address of a list, or of a case in it, holds. */
export const ListQuery = Schema.Struct({
  before: Word,
  after: Word,
  /** The earlier run's backend, where it is not the later one's `backend`. */
  against: Word,
  ...FILTERS,
  change: Schema.optional(Change),
  sort: Schema.optional(Sort),
  order: Schema.optional(Schema.Literal("up", "down")),
  page: Schema.optional(Count),
  /** The number of one case in the whole list. */
  row: Schema.optional(Count),
});
export type ListQuery = typeof ListQuery.Type;

/** Without a chosen order, the worst comes first. */
export const orderOf = ({ before, sort, order }: ListQuery): { readonly sort: Sort; readonly order: "up" | "down" } => {
  if (sort !== undefined) return { sort, order: order ?? "up" };
  return before === undefined ? { sort: "after", order: "down" } : { sort: "change", order: "up" };
};

const Outcome = Schema.Struct({
  id: Schema.String,
  kind: Schema.Literal("ranking", "check"),
  passed: Schema.Boolean,
  firstRank: Schema.NullOr(Schema.Int),
  error: Schema.NullOr(Schema.String),
  latencyMs: Schema.Number,
});
export type Outcome = typeof Outcome.Type;

const ListedCase = Schema.Struct({
  n: Schema.Int,
  suite: Schema.String,
  backend: Schema.String,
  scale: Schema.NullOr(Scale),
  caseId: Schema.String,
  tags: Schema.Array(Schema.String),
  digest: Schema.NullOr(Schema.String),
  haystack: Schema.NullOr(Schema.String),
  change: Change,
  before: Schema.NullOr(Outcome),
  after: Schema.NullOr(Outcome),
});
export type ListedCase = typeof ListedCase.Type;

const Maybe = Schema.NullOr(Schema.Int);
const PlacedCase = Schema.Struct({ ...ListedCase.fields, place: Maybe, among: Maybe, previous: Maybe, next: Maybe });
export type PlacedCase = typeof PlacedCase.Type;

const Tally = Schema.Struct({ name: Schema.String, cases: Schema.Int });
const Choice = Schema.Struct({ filter: Schema.String, ...Tally.fields });

export interface ListPage {
  readonly rows: ReadonlyArray<ListedCase>;
  /** From 1. A page past the end is the last one. */
  readonly page: number;
  readonly matching: number;
  /** Of the cases that pass the other filters. */
  readonly changes: ReadonlyArray<typeof Tally.Type>;
}

export interface CaseList {
  readonly choices: ReadonlyArray<typeof Choice.Type>;
  /** What was not paired, and what else may have moved the paired cases. */
  readonly notes: ReadonlyArray<string>;
  /** `hidden` names the suites whose cases must not be shown. */
  readonly page: (query: ListQuery, hidden: ReadonlyArray<string>) => Effect.Effect<ListPage, AnalysisError>;
  readonly caseAt: (
    query: ListQuery,
    hidden: ReadonlyArray<string>,
  ) => Effect.Effect<PlacedCase | undefined, AnalysisError>;
}

/** A run alone is held against one that has no cases, and no folder either: no id of a real run ends with a dot. */
const nothingBefore = (after: Side): Side => ({
  ...after,
  run: { ...after.run, runId: RunId.make("none.", { disableValidation: true }), results: [] },
});

export const openCaseList = (
  before: Side | undefined,
  after: Side,
): Effect.Effect<CaseList, AnalysisError, Scope.Scope> =>
  Effect.gen(function* () {
    const db = yield* connect();
    const action = `list the cases of run ${after.run.runId}`;
    const { choices, notes } = yield* attempt(action, async () => {
      const pairing = await pairCases(db, before ?? nothingBefore(after), after);
      await db.run(packagedSql("view/moved"));
      await scorePairs(db, [before ?? after, after]);
      await db.run(packagedSql("view/listed"));
      await db.run(
        ["pairs", "case_pairs", "moved", "before_outcomes", "after_outcomes"]
          .map((name) => `DROP TABLE ${name};`)
          .join(""),
      );
      const told = before
        ? [...pairing.notes.map((note) => `Not compared: ${note}`), ...new Set(pairing.results.flatMap(caveatsOf))]
        : [];
      return { choices: await rowsOf(db, Choice, packagedSql("view/choices")), notes: told };
    });

    const turn = yield* Effect.makeSemaphore(1);
    const ask = <A, I>(
      row: Schema.Schema<A, I>,
      name: string,
      query: ListQuery,
      hidden: ReadonlyArray<string>,
      more: Readonly<Record<string, DuckDBValue>> = {},
    ): Effect.Effect<ReadonlyArray<A>, AnalysisError> => {
      const { sort, order } = orderOf(query);
      const filters = Record.map(FILTERS, (_, filter) => query[filter] ?? null);
      const values = { ...filters, sort, sign: order === "up" ? 1 : -1, hidden: JSON.stringify(hidden), ...more };
      const sql = `WITH matching AS (${packagedSql("view/matching")}) ${packagedSql(`view/${name}`)}`;
      return attempt(action, () => rowsOf(db, row, sql, values)).pipe(Effect.uninterruptible, turn.withPermits(1));
    };

    return {
      choices,
      notes,
      page: (query, hidden) =>
        Effect.gen(function* () {
          const { change = null } = query;
          const changes = yield* ask(Tally, "counts", query, hidden);
          const matching = sum(changes.filter(({ name }) => name === (change ?? name)).map(({ cases }) => cases));
          const page = Math.max(1, Math.min(query.page ?? 1, Math.ceil(matching / PAGE_ROWS)));
          const rows = yield* ask(ListedCase, "page", query, hidden, {
            change,
            rows: PAGE_ROWS,
            skipped: (page - 1) * PAGE_ROWS,
          });
          return { rows, page, matching, changes };
        }),
      caseAt: (query, hidden) =>
        Effect.map(
          ask(PlacedCase, "neighbours", query, hidden, { change: query.change ?? null, n: query.row ?? 0 }),
          ([found]) => found,
        ),
    };
  });
