/** A store for each history, opened in this process, so that the preflight can be run with any weights. */
import { randomUUID } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Array as Arrays, Effect, Schema } from "effect";
import { type Archive, archiveOver } from "../../api/archive.js";
import { handle } from "../../archive/handlers.js";
import type { TimedHintRequest } from "../../archive/hints/policy.js";
import { layer, type Parts } from "../../archive/parts.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { HintRequest } from "../../schemas/archive/hints.js";
import type { ModelError } from "../../schemas/archive/models.js";
import type { History, Trial } from "./histories.js";

const BATCH_DOCUMENTS = 500;

export const withStore = <A, E>(
  folder: string,
  { name, documents }: History,
  work: (archive: Archive) => Effect.Effect<A, E, Parts>,
): Effect.Effect<A, E | ArchiveError> =>
  Effect.gen(function* () {
    const parts = yield* Effect.context<Parts>();
    const archive = archiveOver((method, request, bytes) => Effect.provide(handle(method, request, bytes), parts));
    const loaded = join(folder, `${name}.loaded`);
    if (!existsSync(loaded))
      for (const batch of Arrays.chunksOf(documents, BATCH_DOCUMENTS)) yield* archive.put(batch, { inParts: true });
    yield* archive.settle();
    writeFileSync(loaded, "");
    return yield* work(archive);
  }).pipe(Effect.provide(layer(join(folder, name))));

/** They are off again afterwards, since the store may be kept for the next run. */
export const withModelsOn = <A, E>(
  folder: string,
  history: History,
  work: Effect.Effect<A, E, Parts>,
): Effect.Effect<A, E | ArchiveError | ModelError> =>
  withStore(folder, history, (archive) =>
    Effect.acquireUseRelease(
      archive.enableModels({ outputCache: process.env.RECALLGATE_MODEL_OUTPUTS }),
      () => work,
      () => Effect.orDie(archive.disableModels()),
    ),
  );

/** From a session that has seen nothing, whatever the age of the source. */
export const requestOf = ({ message, project, now }: Trial, threshold: number | null = null): TimedHintRequest => ({
  ...Schema.decodeSync(HintRequest)({
    message,
    project,
    session: randomUUID(),
    settings: { toolDays: "off", conversationDays: "off", threshold },
  }),
  now,
});
