/** The backends that can be named on the command line. Each loads its engine only when it is opened. */
import { Effect, Either, type Scope } from "effect";
import { InputError } from "../schemas/input-error.js";
import { type Backend, BackendError, type OpenBackend } from "./backend.js";

/** What the relative gates compare with. */
export const BASELINE = "sqlite";

export const COMPILER = "compiler";

/** These take repository tasks and nothing else. Both always run, so that one is reported beside the other. */
export const REPOSITORY_BACKENDS: ReadonlyArray<string> = [COMPILER, "bm25"];

const LOADERS: ReadonlyMap<string, () => Promise<OpenBackend>> = new Map([
  ["archive", async () => (await import("./archive.js")).openArchiveBackend],
  [BASELINE, async () => (await import("./sqlite.js")).openSqliteBackend],
]);

export const BUILT_IN_BACKENDS: ReadonlyArray<string> = [...LOADERS.keys()];

export const isBuiltIn = (name: string): boolean => LOADERS.has(name) || REPOSITORY_BACKENDS.includes(name);

const loaderOf = (name: string): Either.Either<() => Promise<OpenBackend>, InputError> =>
  Either.fromNullable(
    LOADERS.get(name),
    () => new InputError({ reason: `unknown backend "${name}"; choose from ${BUILT_IN_BACKENDS.join(", ")}` }),
  );

/** Each name once. No name chooses the built-in backends. */
export const selectBackends = (names: ReadonlyArray<string>): Either.Either<ReadonlyArray<string>, InputError> =>
  Either.map(Either.all(names.map(loaderOf)), () => (names.length > 0 ? [...new Set(names)] : BUILT_IN_BACKENDS));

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
