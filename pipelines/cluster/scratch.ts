/** A worker's folder on its own disk. Stores lie there: on a network filesystem they would be slow, and unsafe. */
import { existsSync } from "node:fs";
import { mkdtemp, readdir } from "node:fs/promises";
import { join } from "node:path";
import { Effect, Scope } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { makeFolder, onDisk, remove } from "../../text/files.js";
import { tryLock } from "../file-lock.js";

const PREFIX = "recallgate-worker-";

/** The lock file's presence tells such a folder from any other, and a free lock that its worker is dead. */
const isAbandoned = (folder: string): Effect.Effect<boolean, Error> =>
  Effect.suspend(() =>
    existsSync(join(folder, "lock")) ? Effect.scoped(tryLock(join(folder, "lock"), "claimed")) : Effect.succeed(false),
  );

/** A new folder in `parent`, removed when the scope closes. What killed workers left in `parent` goes now. */
export const claimScratch = (parent: string): Effect.Effect<string, InputError, Scope.Scope> =>
  Effect.gen(function* () {
    yield* makeFolder(parent);
    const life = yield* Effect.scope;
    return yield* Effect.scoped(
      Effect.gen(function* () {
        // One worker at a time, or a folder could pass for abandoned in the moment before it is locked.
        while (!(yield* tryLock(join(parent, `${PREFIX}lock`), "claimed"))) yield* Effect.sleep("50 millis");
        for (const name of (yield* onDisk(() => readdir(parent))).filter((name) => name.startsWith(PREFIX)))
          yield* Effect.ignore(Effect.whenEffect(remove(join(parent, name)), isAbandoned(join(parent, name))));
        const made = yield* onDisk(() => mkdtemp(join(parent, PREFIX)));
        yield* Scope.addFinalizer(life, Effect.ignore(remove(made)));
        yield* Scope.extend(tryLock(join(made, "lock"), "claimed"), life);
        return made;
      }),
    );
  }).pipe(
    Effect.mapError(({ message }) => new InputError({ path: parent, reason: `cannot hold stores (${message})` })),
  );
