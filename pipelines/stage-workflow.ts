/** Runs a stage as a child workflow, which shows its progress and leaves an artifact with the machine's description. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { WorkflowEngine } from "@effect/workflow/WorkflowEngine";
import { Cause, Clock, Duration, Effect, type Layer, Schema } from "effect";
import { artifactsFolder, fileNameOf, workPath } from "../analysis/layout.js";
import { ARTIFACT_FORMAT, Artifact } from "../schemas/evaluation/artifact.js";
import { Run } from "../schemas/evaluation/plan.js";
import { messageOf } from "../schemas/message.js";
import { whileDiskHasRoom } from "../stages/harness/full-disk.js";
import type { Stage } from "../stages/harness/stage.js";
import { readJson, writeJson } from "../text/files.js";
import { durable, StageError } from "./durable.js";
import { Host } from "./host.js";
import { CurrentSite, Site } from "./placement.js";
import { Progress } from "./progress.js";
import { takeTurn } from "./turns.js";

export interface StageWorkflow<Input, Result> {
  readonly execute: (run: Run, input: Input) => Effect.Effect<Result, StageError, WorkflowEngine>;
  readonly layer: Layer.Layer<never, never, WorkflowEngine | Host | Progress>;
}

export const stageWorkflow = <Input, InputJson, Result, ResultJson>(
  stage: Stage<Input, InputJson, Result, ResultJson>,
): StageWorkflow<Input, Result> => {
  const wordsOf = (input: Input): ReadonlyArray<string> => {
    const { suite, backend, scale, part } = stage.subject(input);
    return [stage.name, suite, backend, scale, part].filter((word) => typeof word === "string");
  };
  const workflow = durable({
    name: stage.name,
    input: Schema.Tuple(Run, stage.input, Site),
    result: stage.result,
    key: ([run, input]) => `${run.id}/${fileNameOf(wordsOf(input))}`,
    lease: ([, , { lease }]) => lease,
  });

  const work = (run: Run, input: Input, site: Site): Effect.Effect<Result, Error, Host | Progress> =>
    Effect.gen(function* () {
      const key = fileNameOf(wordsOf(input));
      const artifact = join(artifactsFolder(run), `${key}.json`);
      // The process was killed after the stage had finished, and before the engine had stored that. An artifact of
      // another lease is of no use: its store is on another machine, and so was the other arm of its timing.
      if (site.lease === null && existsSync(artifact))
        return (yield* readJson(artifact, Schema.Struct({ result: stage.result }))).result;

      const { name: runner, environment, stalled } = yield* Host;
      yield* Effect.raceFirst(takeTurn(wordsOf(input).join(" "), site.timed), stalled);
      const progress = yield* (yield* Progress).start(wordsOf(input).join(" "));
      const startedAt = yield* Clock.currentTimeMillis;
      const [elapsed, result] = yield* Effect.timed(
        Effect.scoped(stage.run(input, { run, key, environment, progress })),
      );
      const { backend = null, scale = null } = stage.subject(input);
      yield* writeJson(artifact, Artifact, {
        format: ARTIFACT_FORMAT,
        ...{ stage: stage.name, key, runner, backend, scale, startedAt, milliseconds: Duration.toMillis(elapsed) },
        ...{ runId: run.id, revision: run.revision, environment },
        result: yield* Schema.encode(stage.result)(result),
      });
      return result;
    }).pipe(whileDiskHasRoom([run.out, workPath(run)]), Effect.scoped);

  const failure = (input: Input, cause: Cause.Cause<Error>): Effect.Effect<never, StageError> => {
    if (Cause.isInterruptedOnly(cause)) return Effect.interrupt;
    const error = Cause.squash(cause);
    return new StageError({
      stage: wordsOf(input).join(" "),
      reason: messageOf(error),
    });
  };

  return {
    execute: (run, input) => Effect.flatMap(CurrentSite, (site) => workflow.execute([run, input, site])),
    layer: workflow.toLayer(([run, input, site]) =>
      Effect.flatMap(Host, ({ serve }) => serve(run, site.lease, (seen) => work(seen, input, site))).pipe(
        Effect.catchAllCause((cause) => failure(input, cause)),
      ),
    ),
  };
};
