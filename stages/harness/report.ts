/**
 * The last two stages of every run. `aggregate` has DuckDB compute each metric again from the stored case records, and
 * passes on only the values on which both agree. `report` decides the gates, and writes the remaining tables and the
 * reports.
 */

import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Clock, Effect, Schema, Stream } from "effect";
import { resultsByTag } from "../../analysis/by-tag.js";
import { compareRuns, DEFAULT_SEED, type Side } from "../../analysis/compare.js";
import { causesOf } from "../../analysis/gate-cases.js";
import { earlierRuns, lastPassingRun, namedRun } from "../../analysis/history.js";
import { artifactsFolder, tablePath } from "../../analysis/layout.js";
import { decideOwnGates } from "../../analysis/own-gates.js";
import { writeTable, writeViews } from "../../analysis/tables.js";
import { writeReports } from "../../report/files.js";
import {
  CorpusSummary,
  type Measurement,
  Measurements,
  RecordedResult,
  StageRecord,
  SuiteResult,
} from "../../schemas/evaluation/artifact.js";
import type { GateResult } from "../../schemas/evaluation/gate.js";
import { Plan, RUN_FORMAT, type Run } from "../../schemas/evaluation/plan.js";
import type { Provenance } from "../../schemas/evaluation/provenance.js";
import { type PastRun, Report, type RunComparison, Selftest } from "../../schemas/evaluation/report.js";
import type { InputError } from "../../schemas/input-error.js";
import { packageVersion } from "../../schemas/package.js";
import { decideGates, runStatus } from "../../scoring/gates.js";
import { unknownIdRows, withErrorGates } from "../../scoring/own-gates.js";
import { type FileError, onDisk, readJson } from "../../text/files.js";
import { GATES_WITH_PARTS, gatesWithIds } from "../evaluations.js";
import { confirm, recompute } from "./cases.js";
import { defineStage } from "./stage.js";
import { describeThresholds } from "./thresholds.js";

export const aggregate = defineStage({
  name: "aggregate",
  input: Schema.Array(RecordedResult),
  result: Measurements,
  subject: () => ({}),
  run: (results, { run, key, progress }) =>
    Effect.gen(function* () {
      const measurements: Array<Measurement> = [];
      // The suites of one stage share a file.
      const read = yield* Effect.cachedFunction(recompute);
      for (const [done, result] of results.entries()) {
        progress(done, results.length);
        measurements.push(...(yield* confirm(result, read)));
      }
      yield* writeTable("metrics", Stream.fromIterable(measurements), tablePath(run, "metrics", key));
      return measurements;
    }),
});

/** A built-in gate counts a case that erred as a miss, which must not pass for a worse ranking. */
const namingErrors = (row: GateResult, results: ReadonlyArray<SuiteResult>): GateResult => {
  const suite = GATES_WITH_PARTS.find(({ id }) => id === row.id)?.suite;
  const { errors = 0, cases = 0 } =
    results.find((one) => one.suite === suite && one.backend === row.backend && one.scale === row.scale) ?? {};
  const isUnexplained = row.status === "fail" && row.reason === null && errors > 0;
  return isUnexplained ? { ...row, reason: `${errors} of ${cases} cases erred, and count against it` } : row;
};

const provenanceOf = ({ provenance, outside }: Plan, results: ReadonlyArray<SuiteResult>): Provenance => ({
  ...provenance,
  backends: Object.fromEntries([
    ...results.map(({ backend }) => [backend, `recallgate ${packageVersion}`]),
    ...outside.map(({ name, version = null }) => [name, version]),
  ]),
});

/** The run that a failed gate was held to comes first, so that the comparison explains the verdict. */
const comparedRun = (
  gates: ReadonlyArray<GateResult>,
  earlier: ReadonlyArray<PastRun>,
  results: ReadonlyArray<SuiteResult>,
): PastRun | undefined => {
  const held = gates.filter(({ reference }) => reference !== undefined);
  const { reference } = held.find(({ status }) => status === "fail") ?? held[0] ?? {};
  const answered = earlier.filter((past) => !past.results.some(({ cases, errors }) => cases > 0 && errors === cases));
  return earlier.find(({ runId }) => runId === reference?.runId) ?? lastPassingRun(answered, results);
};

const CAUSES = { gates: 20, cases: 20 };
const CHANGED_CASES = 50;

const finishedStages = (run: Run): Effect.Effect<ReadonlyArray<StageRecord>, InputError | FileError> =>
  Effect.gen(function* () {
    const folder = artifactsFolder(run);
    const names = (yield* onDisk(() => readdir(folder))).filter((name) => name.endsWith(".json"));
    const stages = yield* Effect.forEach(names, (name) => readJson(join(folder, name), StageRecord));
    return stages.sort((a, b) => a.startedAt - b.startedAt);
  });

/** Damage to an earlier run's files must not cost this run its report. */
const sinceLastPass = (passed: Side, now: Side): Effect.Effect<RunComparison> =>
  Effect.match(compareRuns(passed, now, { limit: CHANGED_CASES }), {
    onSuccess: ({ comparison }) => comparison,
    onFailure: ({ message }) => ({
      before: passed.run.runId,
      after: now.run.runId,
      seed: DEFAULT_SEED,
      cases: { paired: 0, worse: 0, better: 0 },
      metrics: [],
      worse: [],
      better: [],
      gates: [],
      notes: [message],
      pairing: [],
      tags: [],
      errors: [],
    }),
  });

export const report = defineStage({
  name: "report",
  input: Schema.Struct({
    plan: Plan,
    corpora: Schema.Array(CorpusSummary),
    results: Schema.Array(SuiteResult),
    measurements: Measurements,
    figures: Measurements,
    selftest: Schema.optional(Selftest),
  }),
  result: Report,
  subject: () => ({}),
  run: ({ plan, corpora, results, measurements, figures, selftest = null }, { run, key, environment }) =>
    Effect.gen(function* () {
      const { pipeline, startedAt, policy } = plan;
      const suites = [...plan.frozenSuites, ...plan.datasets, ...plan.repositorySuites];
      const earlier = yield* earlierRuns(run, startedAt);
      const pinned = plan.reference && (yield* namedRun(plan.reference.out, plan.reference.id));
      const provenance = provenanceOf(plan, results);
      const measured = { out: run.out, run: { runId: run.id, gates: [], results, suites, corpora, provenance } };
      const ownGates = withErrorGates(plan.ownGates);
      const builtIn = decideGates(gatesWithIds(plan.gates), [...measurements, ...figures], policy);
      const gates = [
        ...builtIn.map((row) => namingErrors(row, results)),
        ...(yield* decideOwnGates(ownGates, measured, { earlier, pinned })),
        ...unknownIdRows(ownGates, results),
      ];
      const decided = selftest?.status === "fail" ? "fail" : runStatus(gates);
      const status = pipeline === "eval" ? null : decided;
      const passed = status === null ? undefined : (pinned?.run ?? comparedRun(gates, earlier, results));
      const now = { ...measured, run: { ...measured.run, gates } };
      const comparison = passed ? yield* sinceLastPass({ out: pinned?.out ?? run.out, run: passed }, now) : null;
      const failed = gates.filter((gate) => gate.status === "fail").slice(0, CAUSES.gates);
      const causes = yield* causesOf(now, failed, { definitions: GATES_WITH_PARTS, limit: CAUSES.cases });
      const tags = yield* resultsByTag(
        run,
        ownGates.map(({ metric }) => metric),
      );
      const previous = earlier.find((past) => past.pipeline === pipeline);
      const limits = yield* describeThresholds(
        policy.thresholds,
        [previous, passed].filter((past) => past !== undefined),
        ownGates,
      );
      const stages = yield* finishedStages(run);
      const finishedAt = yield* Clock.currentTimeMillis;
      const content: Report = {
        format: RUN_FORMAT,
        runId: run.id,
        pipeline,
        status,
        startedAt: new Date(startedAt).toISOString(),
        finishedAt: new Date(finishedAt).toISOString(),
        ...limits,
        lowered: limits.lowered.filter(({ id }) => gates.some((gate) => gate.id === id)),
        only: plan.only,
        gates,
        causes,
        results,
        tags,
        figures,
        selftest,
        outside: plan.outside,
        comparison,
        suites,
        corpora,
        stages,
        fingerprints: plan.fingerprints,
        provenance,
        environment,
      };
      const row = { pipeline, status, startedAt, finishedAt, version: packageVersion, environment, provenance };
      yield* writeTable("gates", Stream.fromIterable(gates), tablePath(run, "gates", key));
      yield* writeTable("timings", Stream.fromIterable(stages), tablePath(run, "timings", key));
      yield* writeTable("runs", Stream.make(row), tablePath(run, "runs", key));
      yield* writeViews(run.out);
      yield* writeReports(run, content, earlier, GATES_WITH_PARTS);
      return content;
    }),
});
