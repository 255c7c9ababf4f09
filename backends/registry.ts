/** The built-in backends. Each loads its engine only when it is opened. */
import { Effect, Either, type Scope } from "effect";
import { InputError } from "../schemas/input-error.js";
import { type Backend, BackendError, type OpenBackend } from "./backend.js";

/** The archive's daemon, through its socket. */
export const ARCHIVE = "archive";

/** The same with its optional models, which it may download. So it runs only where it is named. */
export const HYBRID = "archive-hybrid";

/** What the relative gates compare with. */
export const BASELINE = "sqlite";

/** FTS5 at its best, which every claim of a lead is made against. */
export const TUNED = "sqlite-tuned";

export const COMPILER = "compiler";

/** These take repository tasks and nothing else. The second always runs, as the measure of the others. */
export const REPOSITORY_BACKENDS: ReadonlyArray<string> = [COMPILER, "bm25"];

const LOADERS: ReadonlyMap<string, () => Promise<OpenBackend>> = new Map([
  [ARCHIVE, async () => (await import("./archive.js")).openArchiveBackend],
  [HYBRID, async () => (await import("./archive.js")).openHybridBackend],
  [BASELINE, async () => (await import("./sqlite.js")).openSqliteBackend],
  [TUNED, async () => (await import("./sqlite-tuned.js")).openTunedBackend],
]);

/** The built-in backends that store and search documents. */
export const SEARCHING_BACKENDS: ReadonlyArray<string> = [...LOADERS.keys()];

/** Those of them that a run takes unless it is told otherwise. */
export const BUILT_IN_BACKENDS: ReadonlyArray<string> = [ARCHIVE, BASELINE];

export const BUILT_IN_NAMES: ReadonlyArray<string> = [...SEARCHING_BACKENDS, ...REPOSITORY_BACKENDS];

export const isBuiltIn = (name: string): boolean => BUILT_IN_NAMES.includes(name);

const loaderOf = (name: string): Either.Either<() => Promise<OpenBackend>, InputError> =>
  Either.fromNullable(
    LOADERS.get(name),
    () => new InputError({ reason: `unknown backend "${name}"; choose from ${SEARCHING_BACKENDS.join(", ")}` }),
  );

export const openBackend = (
  name: string,
  folder: string,
): Effect.Effect<Backend, BackendError | InputError, Scope.Scope> =>
  Effect.gen(function* () {
    const open = yield* Effect.tryPromise({
      try: yield* loaderOf(name),
      catch: (cause) => new BackendError({ backend: name, reason: `cannot be loaded: ${String(cause)}` }),
    });
    return yield* open(folder);
  });
