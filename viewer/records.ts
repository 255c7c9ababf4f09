/** Reads the records of one case from a stored run. */
import { Effect, Schema, type Scope } from "effect";
import { type AnalysisError, attempt, connect, packagedSql, rowsOf } from "../analysis/duckdb.js";
import { type NamedRun, type ResultKey, sameKey } from "../analysis/history.js";
import { runView } from "../analysis/tables.js";
import { Scale } from "../schemas/evaluation/artifact.js";
import { type TableRow, TableRows } from "../schemas/evaluation/records.js";

const Outcome = Schema.Struct({
  suite: Schema.String,
  backend: Schema.String,
  scale: Schema.NullOr(Scale),
  passed: Schema.Boolean,
  firstRank: Schema.NullOr(Schema.Int),
});

/** One case on one backend at one scale in one run. */
export interface StoredCase extends Schema.Schema.Type<typeof Outcome> {
  readonly named: NamedRun;
  readonly record: TableRow<"cases">;
}

export interface RecordReader {
  /** In every suite, on every backend and at every scale. */
  readonly records: (named: NamedRun, caseId: string) => Effect.Effect<ReadonlyArray<TableRow<"cases">>, AnalysisError>;
  /** The same, each with how it fared. */
  readonly withId: (named: NamedRun, caseId: string) => Effect.Effect<ReadonlyArray<StoredCase>, AnalysisError>;
  /** The same case in another run: by its content where that is known and there, and otherwise by its id. */
  readonly counterparts: (
    named: NamedRun,
    record: TableRow<"cases">,
  ) => Effect.Effect<ReadonlyArray<StoredCase>, AnalysisError>;
}

export const isAt = ({ suite, backend, scale = null }: TableRow<"cases">, place: ResultKey): boolean =>
  sameKey({ suite, backend, scale }, place);

const decodeRecords = Schema.decodeUnknownSync(Schema.Array(Schema.parseJson(TableRows.cases)));

export const recordReader: Effect.Effect<RecordReader, AnalysisError, Scope.Scope> = Effect.gen(function* () {
  const db = yield* connect();
  yield* attempt("start DuckDB", () => db.run(packagedSql("case-metrics")));
  const turn = yield* Effect.makeSemaphore(1);
  const inRun = <A>({ out, run }: NamedRun, work: () => Promise<A>): Effect.Effect<A, AnalysisError> =>
    attempt(`read the cases of run ${run.runId}`, async () => {
      await db.run(await runView({ out, id: run.runId }, "cases", "stored"));
      return work();
    }).pipe(Effect.uninterruptible, turn.withPermits(1));

  const read = async (caseId: string): Promise<ReadonlyArray<TableRow<"cases">>> => {
    await db.run(packagedSql("view/one-case"), { id: caseId });
    const found = await db.runAndReadAll(packagedSql("stored-cases"), { suite: null, backend: null });
    return decodeRecords(found.getRows().flat());
  };

  const withId: RecordReader["withId"] = (named, caseId) =>
    inRun(named, async () => {
      const records = await read(caseId);
      if (records.length === 0) return [];
      const outcomes = await rowsOf(db, Outcome, packagedSql("view/outcomes"));
      return outcomes.flatMap((outcome) =>
        records.filter((record) => isAt(record, outcome)).map((record) => ({ ...outcome, named, record })),
      );
    });

  return {
    records: (named, caseId) => inRun(named, () => read(caseId)),
    withId,
    counterparts: (named, { suite, caseId, digest = null }) =>
      inRun(named, () =>
        rowsOf(db, Schema.Struct({ id: Schema.String }), packagedSql("view/same-case"), { suite, id: caseId, digest }),
      ).pipe(
        Effect.flatMap(([same]) => withId(named, same?.id ?? caseId)),
        Effect.map((found) => found.filter((one) => one.suite === suite)),
      ),
  };
});
