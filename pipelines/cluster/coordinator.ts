/** Runs the graph with each job on a worker. A job whose worker is lost starts again, from its first stage, on another. */
import { existsSync } from "node:fs";
import { Cause, Duration, Effect, Exit, FiberId, Layer, Option, type Redacted, Schema, type Scope } from "effect";
import { fileNameOf, workPath } from "../../analysis/layout.js";
import type { Plan, Run } from "../../schemas/evaluation/plan.js";
import type { Report } from "../../schemas/evaluation/report.js";
import { readJson, writeJson } from "../../text/files.js";
import { StageError } from "../durable.js";
import { graph } from "../pipeline.js";
import { CurrentSite, type Job, Placement } from "../placement.js";
import { hashCode } from "../plan/fingerprints.js";
import { Progress } from "../progress.js";
import { connectTo, databaseFault, databaseUrl } from "./database.js";
import { clientEngine } from "./engine.js";
import { type Leases, makeLeases } from "./leases.js";
import { joinRoster } from "./roster.js";

/** More would let a job that exhausts a machine's memory take down every worker in turn. */
const MOST_LOSSES = 3;

const Start = Schema.Struct({ format: Schema.Literal(1), workers: Schema.Int });

/** Does the work unless an earlier attempt at the run has stored its result. */
const once = <A, I, E, R>(
  path: string,
  schema: Schema.Schema<A, I>,
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E | Error, R> =>
  Effect.suspend(
    (): Effect.Effect<A, E | Error, R> =>
      existsSync(path) ? readJson(path, schema) : Effect.tap(work, (result) => writeJson(path, schema, result)),
  );

const placing =
  (run: Run, leases: Leases, { note }: Progress["Type"]) =>
  <A, I, R>(
    { name, result, timed = false, weight = 0 }: Job<A, I>,
    work: Effect.Effect<A, StageError, R>,
  ): Effect.Effect<A, StageError, R> => {
    const attempt: Effect.Effect<Option.Option<A>, StageError, R> = Effect.gen(function* () {
      const { id, worker, lost } = yield* leases.take({ timed, weight });
      yield* note(`${name}: started on ${worker}`);
      const [elapsed, exit] = yield* Effect.provideService(work, CurrentSite, { lease: id, timed }).pipe(
        Effect.exit,
        Effect.raceFirst(Effect.as(lost, Exit.interrupt(FiberId.none))),
        Effect.timed,
      );
      if (Exit.isSuccess(exit)) {
        yield* note(`${name}: done in ${Duration.toSeconds(elapsed).toFixed(1)} s on ${worker}`);
        return Option.some(exit.value);
      }
      // A worker that is stopped may answer so before it is missed.
      if (Cause.isInterruptedOnly(exit.cause)) return yield* Effect.as(note(`${name}: lost ${worker}`), Option.none());
      const error = Cause.squash(exit.cause);
      const { stage, reason } = error instanceof StageError ? error : { stage: name, reason: databaseFault(error) };
      return yield* new StageError({ stage: `${stage} on ${worker}`, reason });
    }).pipe(Effect.scoped);

    const attempts = Effect.gen(function* () {
      for (let losses = 0; losses < MOST_LOSSES; losses++) {
        const outcome = yield* attempt;
        if (Option.isSome(outcome)) return outcome.value;
      }
      return yield* new StageError({
        stage: name,
        reason: `${MOST_LOSSES} workers were lost during it; see their logs`,
      });
    });
    return Effect.mapError(once(workPath(run, "jobs", `${fileNameOf([name])}.json`), result, attempts), (error) =>
      error instanceof StageError ? error : new StageError({ stage: name, reason: error.message }),
    );
  };

/** Connects at once, so that a wrong address leaves no run behind, and gives the means to run a plan. */
export const connectCluster = (
  url: Redacted.Redacted,
): Effect.Effect<(plan: Plan) => Effect.Effect<Report, Error, Progress>, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const roster = yield* databaseUrl(url).pipe(Effect.flatMap(connectTo), Effect.flatMap(joinRoster));
    const code = yield* hashCode;
    yield* Effect.acquireRelease(roster.sweep, () => Effect.ignore(roster.sweep));
    return (plan) =>
      Effect.gen(function* () {
        const leases = yield* makeLeases(roster, code);
        const place = placing(plan.run, leases, yield* Progress);
        const jobs = Effect.gen(function* () {
          // The number of shards follows from it, so a resumed run keeps it.
          const start = Effect.map(leases.count, (workers) => Start.make({ format: 1, workers }));
          const { workers } = yield* once(workPath(plan.run, "cluster.json"), Start, start);
          return yield* Effect.provide(graph(plan), [
            clientEngine(roster),
            Layer.succeed(Placement, { workers, place }),
          ]);
        });
        return yield* Effect.raceFirst(jobs, leases.dispatch);
      });
  });
