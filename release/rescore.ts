/** Scores every stored case record again, and holds the artifacts and the report to what that gives. */
import { join } from "node:path";
import { Effect, Either, Schema, Stream } from "effect";
import { storedCases } from "../analysis/tables.js";
import { type Measurement, RecordedResult, type SuiteResult } from "../schemas/evaluation/artifact.js";
import type { TableRow } from "../schemas/evaluation/records.js";
import { agree } from "../scoring/gates.js";
import type { Metrics } from "../scoring/metrics.js";
import { tallyCases } from "../scoring/tally.js";
import { decodeOrFlag, type Flag, REPORT, type StoredRun } from "./stored-run.js";

type Subject = Pick<SuiteResult, "suite" | "backend" | "scale">;

/** One suite on one backend at one scale, as its records have it. */
export interface Rescored extends SuiteResult {
  readonly file: string;
  /** In the order of the records. */
  readonly ids: ReadonlyArray<string>;
  readonly measurements: ReadonlyArray<Measurement>;
}

export const nameOf = ({ suite, backend, scale }: Subject): string =>
  `${suite} on ${backend}${scale ? ` at ${scale}` : ""}`;

/** Fails with what is wrong with the file. */
const scoreFile = (folder: string, file: string): Effect.Effect<ReadonlyArray<Rescored>, string> => {
  const ids = new Map<string, Array<string>>();
  const keepIds = Stream.runForEach(({ suite, backend, scale = null, caseId }: TableRow<"cases">) => {
    const name = nameOf({ suite, backend, scale });
    const earlier = ids.get(name) ?? [];
    earlier.push(caseId);
    return Effect.succeed(ids.set(name, earlier));
  });
  return tallyCases(storedCases(join(folder, file)), keepIds).pipe(
    Effect.mapBoth({
      onSuccess: (tallies) =>
        tallies.map(({ result, measurements }) => ({
          ...result,
          file,
          measurements,
          ids: ids.get(nameOf(result)) ?? [],
        })),
      onFailure: ({ message }) => message,
    }),
    Effect.catchAllDefect((defect) =>
      Effect.fail(`holds a record of the wrong shape: ${String(defect).split("\n").at(-1)?.replace(/^\W+/, "")}`),
    ),
  );
};

/** `file` makes the claims. */
const holdTo = (claims: ReadonlyArray<SuiteResult>, found: ReadonlyArray<Rescored>, file: string, flag: Flag): void => {
  for (const claim of claims) {
    const name = nameOf(claim);
    const { cases = 0, errors = 0, metrics = {} } = found.find((one) => nameOf(one) === name) ?? {};
    if (cases !== claim.cases)
      flag("dropped-case", file, `claims ${claim.cases} cases of ${name}, and ${cases} have a record`);
    const [claimed, scored]: [Metrics, Metrics] = [
      { ...claim.metrics, errors: claim.errors },
      { ...metrics, errors },
    ];
    const wrong = Object.keys({ ...claimed, ...scored }).find((metric) => !agree(claimed[metric], scored[metric]));
    if (wrong !== undefined)
      flag(
        "score-mismatch",
        file,
        `${wrong} of ${name} is ${claimed[wrong] ?? "absent"}, and the records give ${scored[wrong] ?? "none"}`,
      );
  }
  for (const one of found.filter((one) => !claims.some((claim) => nameOf(claim) === nameOf(one))))
    flag("partial-artifact", file, `has no result for the records of ${nameOf(one)}`);
};

export const rescore = (run: StoredRun, flag: Flag): Effect.Effect<ReadonlyArray<Rescored>> =>
  Effect.gen(function* () {
    const all: Array<Rescored> = [];
    for (const file of run.files.filter((name) => /^cases\/[^/]+\.parquet$/.test(name))) {
      const found = yield* Effect.either(scoreFile(run.folder, file));
      if (Either.isLeft(found)) {
        flag("malformed-result", file, found.left);
        continue;
      }
      all.push(...found.right);
      const artifact = run.artifacts.find(({ key }) => file === `cases/${key}.parquet`);
      if (artifact === undefined) flag("partial-artifact", file, "has no readable artifact");
      const claims =
        artifact && decodeOrFlag(Schema.Array(RecordedResult), [artifact.result].flat(), artifact.file, flag);
      if (artifact && claims) holdTo(claims, found.right, artifact.file, flag);
    }
    for (const claim of run.report.results.filter(({ cases }) => cases > 0))
      if (!all.some((one) => nameOf(one) === nameOf(claim)))
        flag("partial-artifact", "cases", `has no records of ${nameOf(claim)}`);
    holdTo(run.report.results, all, REPORT, flag);
    return all;
  });
