/** Makes a store's database out of sight, so that one that was cut short is never taken for the whole. */
import { existsSync } from "node:fs";
import { readdir, rename, rm } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import { Effect, type Scope } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { InputError } from "../../schemas/input-error.js";
import { databaseFolder, prepareFolder, syncFolder } from "../store/folder.js";
import { attemptOn } from "../store/rocks.js";

const UNFINISHED = ".unfinished";

export const isWithin = (folder: string, path: string): boolean => {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
};

/** An empty store inside `target`, which is removed when the scope closes. */
export const draftIn = (target: string): Effect.Effect<string, StoreError, Scope.Scope> => {
  const draft = join(target, UNFINISHED);
  const remove = attemptOn(target, () => rm(draft, { recursive: true, force: true }));
  return Effect.acquireRelease(Effect.as(Effect.zipRight(remove, prepareFolder(draft)), draft), () =>
    Effect.ignore(remove),
  );
};

export const publishDraft = async (draft: string, target: string): Promise<void> => {
  await rename(databaseFolder(draft), databaseFolder(target));
  await syncFolder(target);
};

/** Has `fill` make a store from `source`, and then puts it at `target`, which must be new or empty. */
export const buildStore = <A, E, R>(
  source: string,
  target: string,
  fill: (draft: string) => Effect.Effect<A, E, R>,
): Effect.Effect<A, E | StoreError | InputError, R> =>
  Effect.gen(function* () {
    if (isWithin(source, target))
      return yield* new InputError({ path: target, reason: "is in the store itself; name a folder outside it" });
    const names = yield* Effect.tryPromise({
      try: async () => (existsSync(target) ? readdir(target) : []),
      catch: () =>
        new InputError({ path: target, reason: "is not a folder that can be read; name a new or empty one" }),
    });
    if (names.some((name) => name !== UNFINISHED))
      return yield* new InputError({ path: target, reason: "is not empty; name a new or empty folder" });
    const draft = yield* draftIn(target);
    const result = yield* fill(draft);
    yield* attemptOn(target, () => publishDraft(draft, target));
    return result;
  }).pipe(Effect.scoped);
