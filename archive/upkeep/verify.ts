/** Reads all of a store and checks it: first every byte of its files, and then every document that they should hold. */
import { Effect, Layer, type Scope, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { LostDocument, Verification } from "../../schemas/archive/upkeep.js";
import { InputError } from "../../schemas/input-error.js";
import type { Snapshot } from "../store/files/snapshot.js";
import { storeExists } from "../store/folder.js";
import { readHead } from "../store/head.js";
import * as Identity from "../store/identity.js";
import { type Inspection, inspect } from "../store/inspect.js";
import { decoding } from "../store/json-value.js";
import { headKey } from "../store/keys.js";
import * as Liveness from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import * as Rocks from "../store/rocks.js";
import { DATABASE } from "../store/witness.js";
import { auditThrough } from "./audit.js";

const LISTED_DOCUMENTS = 100;

/** A snapshot of a store that must exist. */
export const existingSnapshot = (store: string): Effect.Effect<Snapshot, StoreError | InputError, Scope.Scope> =>
  Effect.suspend(
    (): Effect.Effect<Snapshot, StoreError | InputError, Scope.Scope> =>
      storeExists(store) ? Rocks.snapshotOf(store) : new InputError({ path: store, reason: "holds no store" }),
  );

export const inspectAll = (store: string, snapshot: Snapshot): Effect.Effect<Inspection, StoreError> =>
  Effect.tryPromise({ try: () => inspect(snapshot), catch: (error) => Rocks.storeError(store, error) });

/** Without its head, a document would be stored a second time, and a later version would not replace it. */
const headless = (
  records: ReadonlyArray<StoredRecord>,
): Effect.Effect<ReadonlyArray<LostDocument>, StoreError, Rocks.Rocks> =>
  Effect.gen(function* () {
    const rocks = yield* Rocks.Rocks;
    const heads = yield* rocks.records.get(records.map(({ fields }) => headKey(fields.project, fields.id)));
    const latest = yield* decoding(rocks, "the head of a document", () =>
      heads.map((head) => (head ? readHead(head).s : 0)),
    );
    return records
      .filter(({ sequence }, at) => (latest[at] ?? 0) < sequence)
      .map(({ sequence, fields }) => ({ sequence, documentId: fields.id, cause: "its id does not lead to it" }));
  });

interface Audit {
  readonly documents?: number;
  readonly causes: ReadonlyArray<string>;
}

const auditDocuments = (acknowledged: number): Effect.Effect<Audit, StoreError, Rocks.Rocks | Liveness.Liveness> =>
  Effect.gen(function* () {
    const { last } = yield* Liveness.Liveness;
    const causes: Array<string> = [];
    let [documents, faults] = [0, 0];
    yield* Stream.runForEach(auditThrough(Math.max(last, acknowledged)), ({ whole, broken }) =>
      Effect.map(headless(whole), (more) => {
        documents += whole.length;
        for (const { sequence, documentId, cause } of [...broken, ...more])
          if (faults++ < LISTED_DOCUMENTS)
            causes.push(`has a broken document, ${documentId ?? `number ${sequence}`}: ${cause}`);
      }),
    );
    if (faults > causes.length) causes.push(`has ${faults - causes.length} more broken documents`);
    return { documents, causes };
  });

/** `store` is the name for messages. The snapshot may be of a copy. */
export const verifySnapshot = (store: string, snapshot: Snapshot): Effect.Effect<Verification, StoreError> =>
  Effect.gen(function* () {
    const inFiles = (yield* inspectAll(store, snapshot)).damage;
    if (inFiles.some(({ derived }) => !derived)) return { sound: false, findings: inFiles };
    const opened = Liveness.layer.pipe(
      Layer.provide(Identity.layer),
      Layer.provideMerge(Rocks.layerReadOnly(store, snapshot)),
    );
    const { documents, causes } = yield* auditDocuments(snapshot.testimony?.sequence ?? 0).pipe(
      Effect.provide(opened),
      Effect.catchIf(
        ({ reason }) => reason === "corrupt",
        ({ detail }) => Effect.succeed<Audit>({ causes: [`cannot be read: ${detail}`] }),
      ),
    );
    const findings = [...inFiles, ...causes.map((cause) => ({ file: DATABASE, cause, derived: false }))];
    return { sound: findings.length === 0, findings, documents };
  });

export const verify = (store: string): Effect.Effect<Verification, StoreError | InputError> =>
  Effect.scoped(Effect.flatMap(existingSnapshot(store), (snapshot) => verifySnapshot(store, snapshot)));
