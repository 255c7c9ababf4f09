/** Ranks the backends of finished runs on each data set, and compares one of them with each other, case by case. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Array as Arrays, Effect, Schema, Struct } from "effect";
import { COMPILER } from "../backends/registry.js";
import { LoadedStore, type SuiteResult, type SuiteSummary } from "../schemas/evaluation/artifact.js";
import type { Leaderboard, League, Standing } from "../schemas/evaluation/leaderboard.js";
import { REPORTED } from "../schemas/evaluation/metric-names.js";
import type { RunId } from "../schemas/evaluation/plan.js";
import { Report } from "../schemas/evaluation/report.js";
import { InputError } from "../schemas/input-error.js";
import { sum } from "../scoring/statistics.js";
import { readJson } from "../text/files.js";
import { compareRuns } from "./compare.js";
import type { AnalysisError } from "./duckdb.js";
import { artifactsFolder, fileNameOf, reportPath } from "./layout.js";

/** A data set shows the first of these groups that its labels allow. */
const METRIC_GROUPS: ReadonlyArray<Arrays.NonEmptyReadonlyArray<string>> = [
  ["answer-hit@3", "answer-hit@10"],
  ["recall@10", "ndcg@10", "mrr"],
  ["session-hit@5", "session-hit@1"],
  ["file-recall@5", "file-hit@1", "line-recall"],
  ["abstention"],
];

/** A backend that loads from a cache reports with its hits what that spared it. */
const LOAD_SAVED = `${REPORTED}load-saved-ms`;

interface Entry {
  readonly run: Report;
  readonly dataset: SuiteSummary;
  readonly result: SuiteResult;
}

const IngestArtifact = Schema.Struct({ result: LoadedStore });

const standingOf = (out: string, { run, result }: Entry): Effect.Effect<Omit<Standing, "lead">, InputError> =>
  Effect.gen(function* () {
    const { suite, backend, cases, errors, metrics } = result;
    const path = join(artifactsFolder({ out, id: run.runId }), `${fileNameOf(["ingest", suite, backend])}.json`);
    const loaded = existsSync(path) ? (yield* readJson(path, IngestArtifact)).result : undefined;
    // The time until a load failed is no load time.
    const store = loaded?.documents ? loaded : undefined;
    const loadSavedMs = metrics[LOAD_SAVED] ?? 0;
    return {
      backend,
      version: run.provenance.backends[backend] ?? null,
      runId: run.runId,
      cases,
      errors,
      metrics,
      loadMs: store ? sum(store.sliceMs) + loadSavedMs : null,
      loadSavedMs,
      diskBytes: store?.diskBytes || null,
    };
  });

const leagueOf = (
  out: string,
  entries: Arrays.NonEmptyReadonlyArray<Entry>,
  wanted: string,
): Effect.Effect<League, InputError | AnalysisError> =>
  Effect.gen(function* () {
    const named = (name: string): Entry | undefined => entries.find(({ result }) => result.backend === name);
    const ours = named(wanted) ?? named(COMPILER) ?? entries[0];
    const has = (metric: string): boolean => metric in ours.result.metrics;
    const metrics = METRIC_GROUPS.find(([first]) => has(first))?.filter(has) ?? [];
    const notes: Array<string> = [];
    const leadOver = (other: Entry): Effect.Effect<Standing["lead"], AnalysisError> =>
      Effect.map(
        compareRuns(
          { out, run: other.run, backend: other.result.backend },
          { out, run: ours.run, backend: ours.result.backend },
          { limit: 0, suites: [ours.dataset.name] },
        ),
        ({ comparison }) => {
          notes.push(...comparison.notes);
          const shown = comparison.metrics.filter(({ metric }) => metrics.includes(metric));
          return Object.fromEntries(shown.map((row) => [row.metric, Struct.pick(row, "difference", "interval", "p")]));
        },
      );
    const standings = yield* Effect.forEach(entries, (entry) =>
      Effect.zipWith(
        standingOf(out, entry),
        entry === ours ? Effect.succeed({}) : leadOver(entry),
        (standing, lead) => ({
          ...standing,
          lead,
        }),
      ),
    );
    const score = (standing: Standing): number => standing.metrics[metrics[0] ?? ""] ?? 0;
    const labels = entries.flatMap(({ run }) => Object.entries(run.provenance.labels).map((pair) => pair.join("=")));
    return {
      dataset: ours.dataset,
      ours: ours.result.backend,
      metrics,
      standings: standings.toSorted((a, b) => score(b) - score(a) || a.backend.localeCompare(b.backend)),
      labels: Arrays.dedupe(labels),
      notes: Arrays.dedupe(notes),
    };
  });

/** Two copies or samples of a data set make two leagues. Of two results of one backend in a league, the later counts. */
export const gatherLeaderboard = (
  out: string,
  ids: ReadonlyArray<RunId>,
  ours: string,
): Effect.Effect<Leaderboard, InputError | AnalysisError> =>
  Effect.gen(function* () {
    const read = (id: RunId): Effect.Effect<Report, InputError> =>
      Effect.map(readJson(reportPath({ out, id }), Report), (run) => ({ ...run, runId: id }));
    const runs = (yield* Effect.forEach(ids, read)).toSorted((a, b) => b.startedAt.localeCompare(a.startedAt));
    const entries = runs.flatMap((run) =>
      run.results.flatMap((result): ReadonlyArray<Entry> => {
        const dataset = run.suites.find(({ name }) => name === result.suite);
        return dataset && result.scale === null && result.cases > 0 ? [{ run, dataset, result }] : [];
      }),
    );
    if (entries.length === 0) return yield* new InputError({ reason: "none of these runs measured a data set" });
    const groups = Object.values(Arrays.groupBy(entries, ({ dataset }) => `${dataset.name} ${dataset.fingerprint}`));
    const leagues = yield* Effect.forEach(groups, (group) =>
      leagueOf(
        out,
        Arrays.dedupeWith(group, (a, b) => a.result.backend === b.result.backend),
        ours,
      ),
    );
    leagues.sort((a, b) => a.dataset.name.localeCompare(b.dataset.name) || b.dataset.cases - a.dataset.cases);
    const machines = runs.map(({ environment }) => Struct.omit(environment, "versions"));
    return { leagues, machines: Arrays.dedupeWith(machines, (a, b) => JSON.stringify(a) === JSON.stringify(b)) };
  });
