/**
 * Reads all of a store and checks it: first every byte of its files, and then every record with all its parts. `repair`
 * goes by the same audit of the records.
 */
import { Chunk, Effect, Either, Layer, type Scope, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { LostDocument, Verification } from "../../schemas/archive/upkeep.js";
import { InputError } from "../../schemas/input-error.js";
import type { DatabaseSnapshot } from "../store/files/snapshot.js";
import { storeExists } from "../store/folder.js";
import { readHead } from "../store/head.js";
import * as Identity from "../store/identity.js";
import { type Inspection, inspect } from "../store/inspect.js";
import { decoding } from "../store/json-value.js";
import { detailsKey, headKey, numberIn, recordKey, type Sequence } from "../store/keys.js";
import { Liveness, layer as livenessLayer } from "../store/liveness.js";
import { chunkKeysOf, isSoundChunk, readDetails, readRecord, type StoredRecord } from "../store/record.js";
import { layerReadOnly, Rocks, snapshotOf, storeError } from "../store/rocks.js";
import { DATABASE } from "../store/witness.js";

export interface AuditedPage {
  readonly whole: ReadonlyArray<StoredRecord>;
  readonly broken: ReadonlyArray<LostDocument>;
  /** Records that are there though their state says that they are gone. */
  readonly strays: ReadonlyArray<Sequence>;
}

const PAGE_RECORDS = 500;
const CHUNKS_AT_ONCE = 32;

/** The records whose text or bulky fields cannot be read. */
const lackingParts = (
  records: ReadonlyArray<StoredRecord>,
): Effect.Effect<ReadonlyMap<StoredRecord, string>, StoreError, Rocks> =>
  Effect.gen(function* () {
    const { get } = (yield* Rocks).records;
    const causes = new Map<StoredRecord, string>();
    const chunks = records.flatMap((record) => chunkKeysOf(record.body).map((key) => ({ record, key })));
    for (let from = 0; from < chunks.length; from += CHUNKS_AT_ONCE) {
      const wanted = chunks.slice(from, from + CHUNKS_AT_ONCE);
      const values = yield* get(wanted.map(({ key }) => key));
      for (const [at, { record, key }] of wanted.entries())
        if (!isSoundChunk(key, values[at])) causes.set(record, "a part of its text is missing or altered");
    }
    for (const record of records.filter(({ detailsApart }) => detailsApart)) {
      const [value] = yield* get([detailsKey(record.sequence)]);
      if (!value || Either.isLeft(Either.try(() => readDetails(value))))
        causes.set(record, "its metadata is missing or altered");
    }
    return causes;
  });

const auditPage = (after: Sequence, through: Sequence): Effect.Effect<AuditedPage, StoreError, Rocks | Liveness> =>
  Effect.gen(function* () {
    const [rocks, states] = yield* Effect.all([Rocks, Liveness]);
    const entries = yield* Stream.runCollect(rocks.records.scan({ gt: recordKey(after), lt: recordKey(through + 1) }));
    const values = new Map(Chunk.map(entries, ({ key, value }) => [numberIn(key), value] as const));
    const records: Array<StoredRecord> = [];
    const broken: Array<LostDocument> = [];
    for (let sequence = after + 1; sequence <= through; sequence++) {
      if (states.isGone(sequence)) continue;
      const value = values.get(sequence);
      const record = value && Either.getOrUndefined(Either.try(() => readRecord(sequence, value)));
      if (record) records.push(record);
      else broken.push({ sequence, cause: `its record is ${value ? "altered" : "missing"}` });
    }
    const causes = yield* lackingParts(records);
    for (const [{ sequence, fields }, cause] of causes)
      broken.push({ sequence, documentId: fields.id, project: fields.project, cause });
    return {
      whole: records.filter((record) => !causes.has(record)),
      broken: broken.sort((one, other) => one.sequence - other.sequence),
      strays: [...values.keys()].filter((sequence) => states.isGone(sequence)),
    };
  });

/** Every sequence up to `last` must have a record, or a state that says why not. A page is read when it is asked for. */
export const auditThrough = (last: Sequence): Stream.Stream<AuditedPage, StoreError, Rocks | Liveness> =>
  Stream.iterate(0, (after) => after + PAGE_RECORDS).pipe(
    Stream.takeWhile((after) => after < last),
    Stream.mapEffect((after) => auditPage(after, Math.min(last, after + PAGE_RECORDS))),
  );

const LISTED_DOCUMENTS = 100;

/** A snapshot of a store that must exist. */
export const existingSnapshot = (
  store: string,
): Effect.Effect<DatabaseSnapshot, StoreError | InputError, Scope.Scope> =>
  Effect.suspend(
    (): Effect.Effect<DatabaseSnapshot, StoreError | InputError, Scope.Scope> =>
      storeExists(store) ? snapshotOf(store) : new InputError({ path: store, reason: "holds no store" }),
  );

export const inspectAll = (store: string, snapshot: DatabaseSnapshot): Effect.Effect<Inspection, StoreError> =>
  Effect.tryPromise({ try: () => inspect(snapshot), catch: (error) => storeError(store, error) });

/** Without its head, a document would be stored a second time, and a later version would not replace it. */
const headless = (
  records: ReadonlyArray<StoredRecord>,
): Effect.Effect<ReadonlyArray<LostDocument>, StoreError, Rocks> =>
  Effect.gen(function* () {
    const rocks = yield* Rocks;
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

const auditDocuments = (acknowledged: number): Effect.Effect<Audit, StoreError, Rocks | Liveness> =>
  Effect.gen(function* () {
    const { last } = yield* Liveness;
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
export const verifySnapshot = (store: string, snapshot: DatabaseSnapshot): Effect.Effect<Verification, StoreError> =>
  Effect.gen(function* () {
    const inFiles = (yield* inspectAll(store, snapshot)).damage;
    if (inFiles.some(({ derived }) => !derived)) return { sound: false, findings: inFiles };
    const opened = livenessLayer.pipe(
      Layer.provide(Identity.layer),
      Layer.provideMerge(layerReadOnly(store, snapshot)),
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
