/** Wires a migration to a store's daemon. Only `context-window-migrate` uses it; it is not part of the library. */
import { Effect, type Scope } from "effect";
import { daemonClient } from "../archive/daemon/client.js";
import type { Destination } from "../archive/migration/destination.js";
import { storeExists } from "../archive/store/folder.js";
import type { Call } from "../schemas/archive/protocol.js";
import { connectCalls } from "./archive.js";
import { recallText, sendDocuments } from "./transfer.js";

export const destinationOver = (call: Call, exists: () => boolean): Destination => ({
  exists,
  call,
  copy: (documents) =>
    sendDocuments(
      call,
      documents.map(({ fields, text }) => ({ fields, text, size: text.length, origin: "migration" })),
    ),
  recall: (request) => recallText(call, request),
});

/** Uses the daemon that runs on the store, or starts one at the first call. */
export const storeDestination = (store: string): Effect.Effect<Destination, never, Scope.Scope> =>
  Effect.map(connectCalls({ store }), (call) => destinationOver(call, () => storeExists(store)));

/** Uses whichever daemon listens there, and never starts one. */
export const socketDestination = (socket: string): Effect.Effect<Destination, never, Scope.Scope> =>
  Effect.map(daemonClient({ store: socket, socket, start: false, idleMs: 0 }), (call) =>
    destinationOver(call, () => true),
  );
