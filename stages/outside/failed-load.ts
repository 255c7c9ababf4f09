/** An outside backend that fails while it is loaded scores zero on that store's cases. The run goes on with the others. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { type Backend, BackendError } from "../../backends/backend.js";
import { readJson, writeJson } from "../../text/files.js";

const notePath = (store: string): string => join(store, "failed-load.json");

export const noteFailedLoad = (store: string, { backend, reason, kind }: BackendError): Effect.Effect<void, Error> =>
  writeJson(notePath(store), BackendError, new BackendError({ backend, reason: `while loading, ${reason}`, kind }));

/** Answers from a part of the documents would pass for a measurement. */
export const unlessLoadFailed = (store: string, backend: Backend): Effect.Effect<Backend, Error> =>
  existsSync(notePath(store))
    ? Effect.map(readJson(notePath(store), BackendError), (error) => {
        const fail = (): Effect.Effect<never, BackendError> => Effect.fail(error);
        const optional = { ...(backend.latest && { latest: fail }), ...(backend.recallFirst && { recallFirst: fail }) };
        return { ...backend, ...optional, search: fail, ready: Effect.void };
      })
    : Effect.succeed(backend);
