/** A store opened by this process, which then owns it as a daemon would. */
import { resolve } from "node:path";
import { Effect, Layer, type Scope } from "effect";
import type { StoreError } from "../schemas/archive/errors.js";
import type { Call } from "./call.js";
import { handle } from "./handlers.js";
import * as Parts from "./parts.js";

export const openInProcess = (store: string): Effect.Effect<Call, StoreError, Scope.Scope> =>
  Effect.map(
    Layer.build(Parts.layer(resolve(store))),
    (parts): Call =>
      (name, request, bytes) =>
        Effect.provide(handle(name, request, bytes), parts),
  );
