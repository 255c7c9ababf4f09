/** What a job hands on to the aggregate and report stages. */
import type { WorkflowEngine } from "@effect/workflow/WorkflowEngine";
import { Effect, Schema } from "effect";
import { CorpusFile, Measurements, RecordedResult } from "../../schemas/evaluation/artifact.js";
import type { StageError } from "../durable.js";
import { type Job, Placement } from "../placement.js";

export const Findings = Schema.partial(
  Schema.Struct({ corpora: Schema.Array(CorpusFile), results: Schema.Array(RecordedResult), figures: Measurements }),
);
export type Findings = typeof Findings.Type;

export type Work<A = Findings> = Effect.Effect<A, StageError, WorkflowEngine | Placement>;

export const job = <A, I>(about: Job<A, I>, work: Work<A>): Work<A> =>
  Effect.flatMap(Placement, ({ place }) => place(about, work));

export const evaluationJob = (name: string, work: Work<ReadonlyArray<RecordedResult>>, weight = 0): Work =>
  job(
    { name, weight, result: Findings },
    Effect.map(work, (results) => ({ results })),
  );

/** Side by side on a cluster, else one after another. Either way the findings keep the order of the jobs. */
export const allOf = (jobs: ReadonlyArray<Work>): Work =>
  Effect.gen(function* () {
    const { workers } = yield* Placement;
    const found = yield* Effect.all(jobs, { concurrency: workers > 0 ? "unbounded" : 1 });
    return {
      corpora: found.flatMap(({ corpora = [] }) => corpora),
      results: found.flatMap(({ results = [] }) => results),
      figures: found.flatMap(({ figures = [] }) => figures),
    };
  });
