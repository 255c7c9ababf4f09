/** What the page shows of a run's case records and samples. DuckDB cuts it down, so its size does not follow theirs. */
import { Effect, Schema } from "effect";
import { SuiteResult } from "../schemas/evaluation/artifact.js";
import type { Run } from "../schemas/evaluation/plan.js";
import { type AnalysisError, attempt, connect, packagedSql, rowsOf } from "./duckdb.js";
import { runView } from "./tables.js";

export const BINS_A_DECADE = 10;
const CASES_A_RESULT = 8;

const Distribution = Schema.Struct({
  name: Schema.String,
  ...SuiteResult.pick("backend", "scale").fields,
  samples: Schema.Int,
  /** The 50th, 95th and 99th percentile, in milliseconds. */
  quantiles: Schema.Array(Schema.Number),
  bins: Schema.Array(Schema.Struct({ key: Schema.Int, value: Schema.Int })),
});
export type Distribution = typeof Distribution.Type;

const Text = Schema.NullOr(Schema.String);
const Whole = Schema.NullOr(Schema.Int);
const Passage = { id: Schema.String, start: Whole, end: Whole };

const FailingCase = Schema.Struct({
  ...SuiteResult.pick("suite", "backend", "scale").fields,
  caseId: Schema.String,
  /** How many cases of its suite, backend and scale fell short. */
  among: Schema.Int,
  firstRank: Whole,
  isRanking: Schema.Boolean,
  expectsNothing: Schema.Boolean,
  missed: Schema.Array(Schema.String),
  tags: Schema.Array(Schema.String),
  query: Text,
  error: Text,
  evidence: Schema.Array(Schema.Struct({ ...Passage, rank: Whole })),
  hits: Schema.Array(Schema.Struct({ ...Passage, relevant: Schema.Boolean, forbidden: Schema.Boolean })),
  facts: Schema.Array(Schema.Struct({ name: Schema.String, expected: Text, observed: Text, same: Schema.Boolean })),
});
export type FailingCase = typeof FailingCase.Type;

export interface RunDigest {
  readonly distributions: ReadonlyArray<Distribution>;
  readonly failingCases: ReadonlyArray<FailingCase>;
}

export const readDigest = (run: Pick<Run, "out" | "id">): Effect.Effect<RunDigest, AnalysisError> =>
  Effect.flatMap(connect(), (db) =>
    attempt(`read the records of run ${run.id}`, async () => {
      await db.run((await runView(run, "cases")) + (await runView(run, "timings")) + packagedSql("case-metrics"));
      return {
        distributions: await rowsOf(db, Distribution, packagedSql("page/latency"), { steps: BINS_A_DECADE }),
        failingCases: await rowsOf(db, FailingCase, packagedSql("page/shortfalls"), { most: CASES_A_RESULT }),
      };
    }),
  ).pipe(Effect.scoped);
