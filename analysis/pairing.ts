/** Finds the cases that two runs have in common, by their content. Comparisons and gates on a drop rest on it. */
import type { DuckDBConnection } from "@duckdb/node-api";
import { Array as Arrays } from "effect";
import { type PastRun, ResultPairing } from "../schemas/evaluation/report.js";
import { packagedSql, rowsOf } from "./duckdb.js";
import { corpusChange, type Measured, nameOf, resultOf, suiteChange } from "./history.js";
import { hasTable, runView } from "./tables.js";

export interface Side {
  readonly out: string;
  readonly run: Measured & Pick<PastRun, "runId" | "gates" | "provenance">;
  /** Only this backend's cases, which are paired with those of the other side's. */
  readonly backend?: string | undefined;
}

export interface Pairing {
  /** For each suite, backend and scale of both runs, in the order of the later run. */
  readonly results: ReadonlyArray<ResultPairing>;
  /** What was not paired, and why. */
  readonly notes: ReadonlyArray<string>;
  /** Those of the notes that say that nothing of a suite of both runs can be compared. */
  readonly conflicts: ReadonlyArray<string>;
}

export const labelOf = ({ run, backend }: Side): string =>
  backend === undefined ? run.runId : `${run.runId}:${backend}`;

/** With a backend of its own, a side's results take the name `shown`, under which both sides meet. */
export const narrowed = (
  { run, backend }: Side,
  shown: string | undefined,
  suites: ReadonlyArray<string>,
): Side["run"] => ({
  ...run,
  results: run.results
    .filter((result) => result.cases > 0 && (backend ?? result.backend) === result.backend)
    .filter(({ suite }) => suites.length === 0 || suites.includes(suite))
    .map((result) => ({ ...result, backend: shown ?? result.backend })),
});

const unpairedNote = (pairing: ResultPairing): ReadonlyArray<string> => {
  const parts = (["added", "removed", "changed"] as const).flatMap((state) =>
    pairing[state] > 0 ? [`${pairing[state]} ${state}`] : [],
  );
  return parts.length > 0 ? [`cases of ${nameOf(pairing)} that the runs do not share: ${parts.join(", ")}`] : [];
};

/** Why the paired cases of a result may have moved without any change to the backend. */
export const caveatsOf = ({ otherDocuments, byLabels }: ResultPairing): ReadonlyArray<string> => [
  ...(otherDocuments > 0 ? [`${otherDocuments} paired cases now search among other documents`] : []),
  ...(byLabels > 0 ? ["records without a digest were paired by their ids and labels"] : []),
];

/**
 * Loads case-metrics.sql, and makes the views `before_cases` and `after_cases` and the table `case_pairs`, which
 * sql/compare/case-pairs.sql describes. It may be called again on the same connection. No `suites` means all.
 */
export const pairCases = async (
  db: DuckDBConnection,
  before: Side,
  after: Side,
  suites: ReadonlyArray<string> = [],
): Promise<Pairing> => {
  const [was, now] = [narrowed(before, after.backend, suites), narrowed(after, after.backend, suites)];
  const pruned: Array<string> = [];
  await db.run(packagedSql("case-metrics"));
  for (const [name, side] of Object.entries({ before, after })) {
    const place = { out: side.out, id: side.run.runId };
    if (side.run.results.length > 0 && !(await hasTable(place.out, place.id, "cases")))
      pruned.push(`run ${place.id} has no case records any more`);
    await db.run(await runView(place, "cases", `${name}_stored`));
    await db.run(`SET VARIABLE ${name}_backend = $1::VARCHAR`, [side.backend ?? null]);
    await db.run(`CREATE OR REPLACE VIEW ${name}_cases AS
      SELECT * REPLACE (coalesce(getvariable('after_backend'), backend) AS backend)
      FROM ${name}_stored WHERE backend = coalesce(getvariable('${name}_backend'), backend)`);
  }

  const shared = pruned.length > 0 ? [] : now.results.filter((key) => resultOf(was, key) !== undefined);
  const keys = shared.filter((key) => corpusChange(was, now, key) === undefined);
  await db.run(
    "CREATE OR REPLACE TABLE wanted (n INTEGER, suite VARCHAR, backend VARCHAR, scale VARCHAR, same_suite BOOLEAN)",
  );
  for (const [n, key] of keys.entries()) {
    const isSame = suiteChange(was, now, key) === undefined;
    await db.run("INSERT INTO wanted VALUES (?, ?, ?, ?, ?)", [n, key.suite, key.backend, key.scale, isSame]);
  }
  await db.run(packagedSql("compare/case-pairs"));
  const found = await rowsOf(db, ResultPairing, packagedSql("compare/pairing"));
  const results = keys.flatMap((key) => found.filter((pairing) => nameOf(pairing) === nameOf(key)));

  const conflicts = Arrays.dedupe([
    ...shared.flatMap((key) => corpusChange(was, now, key) ?? []),
    ...results.flatMap(({ suite, paired }) => (paired === 0 ? [`the suite ${suite} has no case in common`] : [])),
  ]);
  const alone = (side: Side, own: Measured, other: Measured): ReadonlyArray<string> => {
    const lone = own.results.filter((key) => resultOf(other, key) === undefined);
    const names = lone.map((key) => nameOf({ ...key, backend: side.backend ?? key.backend }));
    return names.length > 0 ? [`only ${labelOf(side)} has ${names.join(", ")}`] : [];
  };
  const unpaired = results.filter(({ paired }) => paired > 0).flatMap(unpairedNote);
  const notes = [...pruned, ...conflicts, ...unpaired, ...alone(before, was, now), ...alone(after, now, was)];
  return { results, notes: Arrays.dedupe(notes), conflicts };
};
