/**
 * Evaluates a run of consecutive cases of a data set, and joins such shards. The joined records are scored again in
 * their order, so the metrics equal those of one pass to the last bit.
 */

import { rename } from "node:fs/promises";
import { dirname } from "node:path";
import { Effect, Schema, Stream } from "effect";
import { runPath, tablePath, workPath } from "../../analysis/layout.js";
import { storedCases } from "../../analysis/tables.js";
import { repositoryTasks } from "../../datasets/repository-tasks.js";
import { RecordedResult, SuiteFile } from "../../schemas/evaluation/artifact.js";
import { RepositorySuite } from "../../schemas/evaluation/plan.js";
import { sum } from "../../scoring/statistics.js";
import { type FileError, makeFolder, onDisk, writeJsonLines } from "../../text/files.js";
import { evaluateRepositories } from "../compiler/repository-tasks.js";
import { evaluate } from "../retrieval/cases.js";
import { recordCases } from "./cases.js";
import { ingest } from "./ingest.js";
import { partOfSuite } from "./sample.js";
import { defineStage, type StageContext, type StageSubject } from "./stage.js";

const Shard = Schema.Struct({ index: Schema.NonNegativeInt, count: Schema.NonNegativeInt });
type Shard = typeof Shard.Type;

const Results = Schema.Array(RecordedResult);

const subject = ({ suite, backend, shard }: { suite: SuiteFile; backend: string; shard: Shard }): StageSubject => ({
  suite: suite.name,
  backend,
  part: `${shard.index + 1}-of-${shard.count}`,
});

/** The places of a shard's first case, and of the next shard's. */
const boundsOf = ({ cases }: SuiteFile, { index, count }: Shard): readonly [from: number, to: number] => [
  Math.floor((cases * index) / count),
  Math.floor((cases * (index + 1)) / count),
];

/** A shard's records wait outside the tables, which must hold each case once. */
const setAside = (result: RecordedResult, { run, key }: StageContext): Effect.Effect<RecordedResult, FileError> =>
  Effect.gen(function* () {
    const records = runPath(run, "work", "shards", `${key}.parquet`);
    yield* makeFolder(dirname(records));
    yield* onDisk(() => rename(result.records, records));
    return { ...result, records };
  });

export const evaluateShard = defineStage({
  name: "evaluate-shard",
  input: Schema.Struct({ suite: SuiteFile, backend: Schema.String, shard: Shard }),
  result: Results,
  subject,
  run: ({ suite, backend, shard }, context) =>
    Effect.gen(function* () {
      const store = yield* Effect.scoped(ingest.run({ backend, corpus: null, suites: [suite] }, context));
      const [from, to] = boundsOf(suite, shard);
      const path = workPath(context.run, `${context.key}.jsonl`);
      const share = yield* partOfSuite(suite, path, (at) => at >= from && at < to);
      return [yield* setAside(yield* evaluate.run({ store, suite: share }, context), context)];
    }),
});

export const evaluateTaskShard = defineStage({
  name: "evaluate-task-shard",
  input: Schema.Struct({ suite: RepositorySuite, backend: Schema.String, shard: Shard }),
  result: Results,
  subject,
  run: ({ suite, backend, shard }, context) =>
    Effect.gen(function* () {
      // The order of one pass, which also keeps a repository's tasks together.
      const tasks = [...(yield* Stream.runCollect(repositoryTasks(suite.path)))];
      tasks.sort((a, b) => a.repo.localeCompare(b.repo));
      const own = tasks.slice(...boundsOf(suite, shard));
      const path = workPath(context.run, `${context.key}.jsonl`);
      const { fingerprint } = yield* writeJsonLines(path, Stream.fromIterable(own));
      const share = { ...suite, path, fingerprint, cases: own.length };
      const results = yield* evaluateRepositories.run({ suite: share, backend }, context);
      return yield* Effect.forEach(results, (result) => setAside(result, context));
    }),
});

export const joinShards = defineStage({
  name: "join-shards",
  input: Results,
  result: Results,
  subject: ([first]) => ({ suite: first?.suite, backend: first?.backend }),
  run: (shards, context) =>
    Effect.gen(function* () {
      const [first] = shards;
      if (first === undefined) return [];
      const stored = Stream.flatMap(Stream.fromIterable(shards), ({ records }) => storedCases(records));
      const [joined = first] = yield* recordCases(stored, context);
      // The counts are those that the shards claim, so that the aggregate stage notices a lost record.
      const total = (count: "cases" | "errors"): number => sum(shards.map((shard) => shard[count]));
      const records = tablePath(context.run, "cases", context.key);
      return [{ ...joined, records, cases: total("cases"), errors: total("errors") }];
    }),
});
