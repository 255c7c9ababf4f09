/**
 * The last two stages of every run. `aggregate` has DuckDB compute each metric again from the stored case records, and
 * passes on only the values on which both agree. `report` decides the gates, and writes the remaining tables and the
 * reports.
 */

import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Clock, Effect, Either, Schema, Stream } from "effect";
import { compareRuns, DEFAULT_SEED, type Side } from "../../analysis/compare.js";
import { comparableResult, earlierRuns, lastPassingRun, type Measured } from "../../analysis/history.js";
import { artifactsFolder, tablePath } from "../../analysis/layout.js";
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
import type { GateResult, OwnGate } from "../../schemas/evaluation/gate.js";
import { Plan, RUN_FORMAT, type Run } from "../../schemas/evaluation/plan.js";
import { type PastRun, Report, type RunComparison, Selftest } from "../../schemas/evaluation/report.js";
import type { InputError } from "../../schemas/input-error.js";
import { packageVersion } from "../../schemas/package.js";
import { decideGates, decideOwnGate, type EarlierValue, runStatus } from "../../scoring/gates.js";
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

const referenceOf = (gate: OwnGate, earlier: ReadonlyArray<PastRun>, measured: Measured): EarlierValue => {
  const key = { suite: gate.dataset, backend: gate.backend, scale: null };
  // A run that left this gate out may have passed in spite of a drop, and must not make that drop the new normal.
  const held = earlier.filter(({ status, gates }) => status === "pass" && gates.some(({ id }) => id === gate.id));
  const past = lastPassingRun(held.length > 0 ? held : earlier, [key]);
  if (past === undefined) return Either.left("no earlier run has passed");
  return Either.flatMap(comparableResult(past, measured, key), ({ metrics: { [gate.metric]: value } }) =>
    value === undefined
      ? Either.left(`run ${past.runId} has no ${gate.metric}`)
      : Either.right({ runId: past.runId, value }),
  );
};

/** `earlier` is newest first. */
export const decideOwnGates = (
  { ownGates, policy }: Pick<Plan, "ownGates" | "policy">,
  measurements: ReadonlyArray<Measurement>,
  earlier: ReadonlyArray<PastRun>,
  measured: Measured,
): ReadonlyArray<GateResult> =>
  ownGates.flatMap((gate) => decideOwnGate(gate, measurements, policy, referenceOf(gate, earlier, measured)));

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
      const gates = [
        ...decideGates(gatesWithIds(plan.gates), [...measurements, ...figures], policy),
        ...decideOwnGates(plan, measurements, earlier, { suites, corpora, results }),
      ];
      const decided = selftest?.status === "fail" ? "fail" : runStatus(gates);
      const status = pipeline === "eval" ? null : decided;
      const passed = status === null ? undefined : lastPassingRun(earlier, results);
      const now = { out: run.out, run: { runId: run.id, gates, results, suites, corpora } };
      const comparison = passed ? yield* sinceLastPass({ out: run.out, run: passed }, now) : null;
      const previous = earlier.find((past) => past.pipeline === pipeline);
      const limits = yield* describeThresholds(
        policy.thresholds,
        [previous, passed].filter((past) => past !== undefined),
        plan.ownGates,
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
        results,
        figures,
        selftest,
        outside: plan.outside,
        comparison,
        suites,
        corpora,
        stages,
        fingerprints: plan.fingerprints,
        environment,
      };
      const row = { pipeline, status, startedAt, finishedAt, version: packageVersion, environment };
      yield* writeTable("gates", Stream.fromIterable(gates), tablePath(run, "gates", key));
      yield* writeTable("timings", Stream.fromIterable(stages), tablePath(run, "timings", key));
      yield* writeTable("runs", Stream.make(row), tablePath(run, "runs", key));
      yield* writeViews(run.out);
      yield* writeReports(run, content, earlier, GATES_WITH_PARTS);
      return content;
    }),
});
