/**
 * Keeps one user's runs and workers on a machine from spoiling each other's timings. Other stages share the machine; a
 * timed stage waits until they have ended, and keeps new ones out.
 */
import { hostname } from "node:os";
import { join } from "node:path";
import { Effect, Scope } from "effect";
import envPaths from "env-paths";
import { fileNameOf } from "../analysis/layout.js";
import { makeFolder } from "../text/files.js";
import { tryLock } from "./file-lock.js";
import { Progress } from "./progress.js";

/** A home folder may be shared between machines. */
export const machineFolder = (): string =>
  join(envPaths("recallgate", { suffix: "" }).cache, "machines", fileNameOf([hostname()]));

/** The turn lasts until the scope closes. */
export const takeTurn = (label: string, timed: boolean): Effect.Effect<void, Error, Progress | Scope.Scope> =>
  Effect.gen(function* () {
    const { note } = yield* Progress;
    const folder = machineFolder();
    const sayOnce = yield* Effect.once(
      note(`${label}: waiting for ${timed ? "the other stages" : "a timed stage"} on this machine`),
    );
    const lock = (name: string): Effect.Effect<void, Error, Scope.Scope> =>
      Effect.gen(function* () {
        while (!(yield* tryLock(join(folder, name), timed ? "exclusive" : "shared")))
          yield* Effect.zipRight(sayOnce, Effect.sleep("200 millis"));
      });
    yield* makeFolder(folder);
    // A timed stage holds the door while it waits, or a stream of other stages could keep it out for ever.
    const turn = yield* Effect.scope;
    yield* Effect.scoped(Effect.zipRight(lock("door"), Scope.extend(lock("room"), turn)));
  }).pipe(
    // A user with no home folder can still evaluate, though not time anything.
    Effect.catchIf(
      () => !timed,
      () => Effect.void,
    ),
  );
