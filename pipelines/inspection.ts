/**
 * Showing a held-out case is an inspection, which ends its set's life as a held-out one. The commands that can show
 * cases enter it in the ledger here, before they print anything.
 */
import { existsSync } from "node:fs";
import { Array as Arrays, Effect, Either, Predicate, Schema } from "effect";
import { type AnalysisError, attempt, connect, packagedSql, rowsOf } from "../analysis/duckdb.js";
import { runIds } from "../analysis/history.js";
import { runPath } from "../analysis/layout.js";
import type { ResultRow } from "../analysis/query.js";
import { viewsSql } from "../analysis/tables.js";
import { CaseSet, mayShowCases, partName } from "../schemas/evaluation/case-set.js";
import type { RunId } from "../schemas/evaluation/plan.js";
import type { InputError } from "../schemas/input-error.js";
import { exposureOf, idOf, type LedgerEntry, ledgerFolder, readLedger, record } from "../stages/harness/ledger.js";
import { type FileError, readJson } from "../text/files.js";

/** The records of one suite in one stored run. */
export interface RunSuite {
  readonly out: string;
  readonly runId: RunId;
  readonly suite: string;
}

const PlannedSets = Schema.Struct({ sets: Schema.optionalWith(Schema.Array(CaseSet), { default: () => [] }) });

/** The sets that a stored run took from the ledger. */
export const setsOfRun = (out: string, id: RunId): Effect.Effect<ReadonlyArray<CaseSet>, InputError> => {
  const path = runPath({ out, id }, "plan.json");
  return existsSync(path) ? Effect.map(readJson(path, PlannedSets), ({ sets }) => sets) : Effect.succeed([]);
};

/** The names under which a run records a set's cases. */
export const recordedAs = ({ rosters, exposure }: CaseSet): ReadonlyArray<string> =>
  Object.keys(rosters).map((suite) => partName(suite, exposure));

/** Another ledger may have another set of the same name. */
const entryOf = (entries: ReadonlyArray<LedgerEntry>, set: CaseSet | undefined): LedgerEntry | undefined =>
  set && entries.find((entry) => idOf(entry) === idOf(set) && entry.fingerprint === set.fingerprint);

const entryBehind = ({ out, runId, suite }: RunSuite): Effect.Effect<LedgerEntry | undefined, InputError> =>
  Effect.zipWith(readLedger, setsOfRun(out, runId), (entries, sets) =>
    entryOf(
      entries,
      sets.find((set) => recordedAs(set).includes(suite)),
    ),
  );

/** Whether showing these records would be an inspection. Those of a set that this ledger lacks may still be held out. */
export const isHidden = (records: RunSuite): Effect.Effect<boolean, InputError> =>
  mayShowCases(records)
    ? Effect.succeed(false)
    : Effect.map(entryBehind(records), (entry) => entry === undefined || exposureOf(entry) === "held-out");

/** Enters the sets behind these records as inspected, and gives what the user should be told. */
export const recordInspection = (
  shown: ReadonlyArray<RunSuite>,
): Effect.Effect<ReadonlyArray<string>, InputError | FileError> =>
  Effect.forEach(
    shown.filter((records) => !mayShowCases(records)),
    (records) =>
      Effect.gen(function* () {
        const entry = yield* entryBehind(records);
        if (entry === undefined) {
          const remedy = "say so with recallgate held-out inspect where its ledger is";
          return [`This shows cases of ${records.suite}, whose set is not in the ledger ${ledgerFolder()}; ${remedy}.`];
        }
        if (exposureOf(entry) !== "held-out") return [];
        yield* record([{ event: "inspected", suite: entry.suite, name: entry.name }]);
        return [
          `This shows held-out cases, so the ledger now has ${idOf(entry)} as inspected: it is regression cases from here on.`,
        ];
      }),
  ).pipe(Effect.map((notes) => Arrays.dedupe(notes.flat())));

const hiddenIn = (out: string): Effect.Effect<ReadonlyArray<RunSuite>, InputError | FileError> =>
  Effect.gen(function* () {
    const all: Array<RunSuite> = [];
    for (const runId of yield* runIds(out)) {
      // A run whose plan is damaged must not stop queries about the others.
      const sets = yield* Effect.orElseSucceed(setsOfRun(out, runId), () => []);
      all.push(...sets.flatMap(recordedAs).map((suite) => ({ out, runId, suite })));
    }
    return yield* Effect.filter(all, isHidden);
  });

const Mark = Schema.Struct({
  runId: Schema.String,
  suite: Schema.String,
  mark: Schema.String,
  isJson: Schema.Boolean,
  telling: Schema.Boolean,
});

const marksOf = (
  out: string,
  hidden: ReadonlyArray<RunSuite>,
): Effect.Effect<ReadonlyArray<typeof Mark.Type>, AnalysisError> =>
  Effect.scoped(
    Effect.flatMap(Effect.all([connect(), viewsSql(out)]), ([db, views]) =>
      attempt("look for held-out cases", async () => {
        await db.run(views);
        await db.run("CREATE TABLE hidden (run_id VARCHAR, suite VARCHAR)");
        for (const { runId, suite } of hidden) await db.run("INSERT INTO hidden VALUES (?, ?)", [runId, suite]);
        return rowsOf(db, Mark, packagedSql("held-out-marks"));
      }),
    ),
  );

const parsed = (json: string): unknown => Either.getOrNull(Either.try((): unknown => JSON.parse(json)));

/** Each string in a value, each item of one that `string_agg` has joined, and each list or object as its JSON. */
const partsOf = (value: unknown): ReadonlyArray<string> => {
  if (typeof value === "string") return [value, ...value.split(",").map((item) => item.trim())];
  return Predicate.isObject(value) ? [JSON.stringify(value), ...Object.values(value).flatMap(partsOf)] : [];
};

/** Gives what the user should be told before these rows are printed. */
export type RowWatch = (rows: Iterable<ResultRow>) => Effect.Effect<ReadonlyArray<string>, InputError | FileError>;

/**
 * Watches a query's rows for held-out cases. Totals show none. A row shows one if it holds that case's id, question,
 * gold, hits or facts, or if the query itself names the case: `asked` is its SQL and the values of its parameters.
 */
export const watchRows = (
  out: string,
  asked: { readonly sql: string; readonly values: ReadonlyArray<string | null> },
): Effect.Effect<RowWatch, InputError | FileError | AnalysisError> =>
  Effect.gen(function* () {
    const hidden = yield* hiddenIn(out);
    if (hidden.length === 0) return () => Effect.succeed([]);
    const marks = new Map<string, Array<typeof Mark.Type>>();
    for (const found of yield* marksOf(out, hidden)) {
      const key = found.isJson ? JSON.stringify(parsed(found.mark)) : found.mark;
      marks.set(key, [...(marks.get(key) ?? []), found]);
    }
    const literals = Array.from(asked.sql.matchAll(/'((?:[^']|'')*)'/g), ([, text = ""]) => text.replaceAll("''", "'"));
    const named = [...literals, ...asked.values.filter(Predicate.isNotNull)];
    const unseen = new Set(hidden);

    const shownIn = (row: ResultRow): ReadonlyArray<RunSuite> => {
      const parts = [...named, ...row.flatMap(({ json }) => partsOf(parsed(json)))];
      const met = parts
        .flatMap((part) => marks.get(part) ?? [])
        .filter(({ telling, suite }) => telling || parts.includes(suite));
      return [...unseen].filter((records) =>
        met.some(({ runId, suite }) => runId === records.runId && suite === records.suite),
      );
    };
    return (rows) => {
      const shown = new Set(unseen.size > 0 ? Array.from(rows, shownIn).flat() : []);
      for (const records of shown) unseen.delete(records);
      return recordInspection([...shown]);
    };
  });
