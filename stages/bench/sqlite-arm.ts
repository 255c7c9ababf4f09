/** The baseline as a side of a comparison. Each client is a thread with a connection of its own. */
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Array as Arrays, Effect, Schema, type Scope } from "effect";
import { openBackend } from "../../backends/registry.js";
import type { Document } from "../../schemas/document.js";
import { packagePath } from "../../schemas/package.js";
import { onDisk } from "../../text/files.js";
import { type Arm, CLIENTS } from "./arm.js";
import { SQLITE } from "./sampling.js";
import { makeTurnstile } from "./turnstile.js";

type Client = (share: ReadonlyArray<Document>) => Effect.Effect<ReadonlyArray<number>, Error>;

const decodeTimes = Schema.decodeUnknownSync(Schema.Array(Schema.Number));

const startClient = (folder: string, turnstile: SharedArrayBuffer): Effect.Effect<Client, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const worker = new Worker(packagePath("dist", "sqlite-client.js"), { workerData: { folder, turnstile } });
    // A failure is reported by the write that meets it.
    worker.on("error", () => undefined);
    const ended = new Promise((resolve) => worker.once("exit", resolve));
    yield* Effect.addFinalizer(() =>
      Effect.promise(() => {
        worker.postMessage(null);
        return ended;
      }),
    );
    const client: Client = (share) =>
      onDisk(async () => {
        worker.postMessage(share);
        return decodeTimes((await once(worker, "message"))[0]);
      });
    yield* client([]);
    return client;
  });

export const sqliteArm = (folder: string): Effect.Effect<Arm, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const reader = yield* openBackend(SQLITE, folder);
    const clients = yield* Effect.replicateEffect(startClient(folder, makeTurnstile()), CLIENTS);
    return {
      name: SQLITE,
      write: (shares) =>
        Effect.all(
          Arrays.zipWith(clients, shares, (client, share) => client(share)),
          { concurrency: "unbounded" },
        ).pipe(Effect.map((all) => all.flat())),
      // A commit has indexed its document, and has done any merge or checkpoint that was due.
      settle: Effect.void,
      finds: ({ id, project }) =>
        Effect.map(reader.search({ query: id, project, limit: 1 }), ([hit]) => hit?.documentId === id),
    };
  });
