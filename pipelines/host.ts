/** The runner on which this process does stages: the run's own process, or a worker of a cluster. */
import { Context, Effect, Layer } from "effect";
import { workPath } from "../analysis/layout.js";
import type { Environment } from "../schemas/evaluation/artifact.js";
import type { Run } from "../schemas/evaluation/plan.js";
import { describeEnvironment } from "../stages/harness/environment.js";

export class Host extends Context.Tag("recallgate/Host")<
  Host,
  {
    /** Only a worker has one. */
    readonly name: string | undefined;
    readonly environment: Environment;
    /** Runs while a stage waits for its turn on the machine, and fails if that turn may never come. */
    readonly stalled: Effect.Effect<never, Error>;
    /** Does a stage of a job. `work` gets the run as that stage must see it. */
    readonly serve: <A, R>(
      run: Run,
      lease: string | null,
      work: (run: Run) => Effect.Effect<A, Error, R>,
    ) => Effect.Effect<A, Error, R>;
  }
>() {}

export const ownHost = (run: Run): Layer.Layer<Host, Error> =>
  Layer.effect(
    Host,
    Effect.map(describeEnvironment(workPath(run, "probe")), (environment) =>
      Host.of({ name: undefined, environment, stalled: Effect.never, serve: (run, _lease, work) => work(run) }),
    ),
  );
