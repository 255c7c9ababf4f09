import { Effect } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { nativeFault } from "../../schemas/native-fault.js";

const detailOf = (error: unknown): string =>
  nativeFault(error) ?? `install recallgate again; the loader says ${String(error).split("\n")[0]}`;

/** Imports code that needs RocksDB or LZ4. If a binary does not load, the error says what the system lacks. */
export const loadNative = <Module>(store: string, load: () => Promise<Module>): Effect.Effect<Module, StoreError> =>
  Effect.tryPromise({
    try: load,
    catch: (error) => new StoreError({ store, reason: "native-module", detail: detailOf(error) }),
  });
