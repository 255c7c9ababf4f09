/** Decides the gates, and writes the run's remaining tables and its reports. */
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Clock, Effect, Schema, Stream } from "effect";
import { compareRuns, DEFAULT_SEED, type Side } from "../analysis/compare.js";
import { earlierRuns, lastPassingRun } from "../analysis/history.js";
import { artifactsFolder, tablePath } from "../analysis/layout.js";
import { writeTable, writeViews } from "../analysis/tables.js";
import { writeReports } from "../report/files.js";
import { CorpusSummary, Measurements, StageRecord, SuiteResult } from "../schemas/evaluation/artifact.js";
import { Plan, RUN_FORMAT, type Run } from "../schemas/evaluation/plan.js";
import { Report, type RunComparison, Selftest } from "../schemas/evaluation/report.js";
import { packageVersion } from "../schemas/package.js";
import { gatesWithIds } from "../scoring/gates/catalogue.js";
import { decideGates, runStatus } from "../scoring/gates/decide.js";
import { onDisk, readJson } from "../text/files.js";
import { decideOwnGates } from "./own-gates.js";
import { defineStage } from "./stage.js";
import { describeThresholds } from "./thresholds.js";

const CHANGED_CASES = 50;

const finishedStages = (run: Run): Effect.Effect<ReadonlyArray<StageRecord>, Error> =>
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
      ...{
        before: passed.run.runId,
        after: now.run.runId,
        seed: DEFAULT_SEED,
        cases: { paired: 0, worse: 0, better: 0 },
      },
      ...{ metrics: [], worse: [], better: [], gates: [], notes: [message] },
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
      yield* writeReports(run, content, earlier);
      return content;
    }),
});
