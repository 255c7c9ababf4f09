import { Effect } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";

/** Imports code that needs RocksDB or LZ4, so that a binary that is missing or built for another system is named. */
export const loadNative = <Module>(store: string, load: () => Promise<Module>): Effect.Effect<Module, StoreError> =>
  Effect.tryPromise({
    try: load,
    catch: (error) => new StoreError({ store, reason: "native-module", detail: String(error).split("\n")[0] ?? "" }),
  });
