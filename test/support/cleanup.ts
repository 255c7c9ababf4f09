// What a test file leaves to be undone. Modules stay loaded from file to file, so none of them can register a hook.
import { rmSync } from "node:fs";
import { Effect, Exit, Scope } from "effect";

const cleanups: Array<() => unknown> = [];
const folders: string[] = [];

/** Runs when the test file ends, last in, first out, and before its folders are removed. */
export const atEnd = (cleanup: () => unknown) => void cleanups.push(cleanup);

export const removeAtEnd = (folder: string) => void folders.push(folder);

/** A scope that closes when the test file ends. */
export const fileScope = () => {
  const scope = Effect.runSync(Scope.make());
  atEnd(() => Effect.runPromise(Scope.close(scope, Exit.void)));
  return scope;
};

export const cleanUp = async () => {
  try {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  } finally {
    for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
  }
};
