/**
 * Saves what can be read of a store into a new one. Sequences and signing keys stay as they were, so locators still
 * resolve. Heads and states follow from the records, and are worked out again where they are missing or out of date.
 */
import { Effect, Either, Layer, Stream } from "effect";
import { supersededIds } from "../../schemas/archive/admission.js";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { LostDocument, Repaired } from "../../schemas/archive/upkeep.js";
import type { DocumentFields } from "../../schemas/document.js";
import type { InputError } from "../../schemas/input-error.js";
import { MARK_COMPACTION_DUE } from "../retention/compactor.js";
import { type Head, readHead } from "../store/head.js";
import * as Identity from "../store/identity.js";
import { decoding, jsonBytes } from "../store/json-value.js";
import {
  type Change,
  detailsKey,
  headKey,
  PREFIX,
  prefixOf,
  recordKey,
  retryKey,
  type Sequence,
} from "../store/keys.js";
import * as Liveness from "../store/liveness.js";
import { contentDigest, type StoredRecord } from "../store/record.js";
import * as Records from "../store/records.js";
import * as Rocks from "../store/rocks.js";
import { buildStore } from "./new-store.js";
import { salvage } from "./salvage.js";
import { type AuditedPage, auditThrough, existingSnapshot, inspectAll } from "./verify.js";

const BATCH_BYTES = 2 * 1024 * 1024;

/** The sequence to which a head or an epoch points. It has been given out, though its record may be lost. */
const sequenceNamedBy = ([key, value]: Change): Sequence => {
  if (prefixOf(key) !== PREFIX.head || value === null) return Identity.firstOfEpoch(Buffer.from(key));
  return Either.getOrElse(
    Either.try(() => readHead(Buffer.from(value)).s),
    () => 0,
  );
};

/** Gives the highest sequence that the changes name. */
const writeAll = (store: string, changes: Iterator<Change>): Effect.Effect<Sequence, StoreError, Rocks.Rocks> =>
  Effect.gen(function* () {
    const { records } = yield* Rocks.Rocks;
    const nextBatch = (): ReadonlyArray<Change> => {
      const batch: Array<Change> = [];
      for (let bytes = 0; bytes < BATCH_BYTES; ) {
        const step = changes.next();
        if (step.done) break;
        batch.push(step.value);
        bytes += step.value[0].length + (step.value[1]?.length ?? 0);
      }
      return batch;
    };
    for (let named = 0; ; ) {
      const batch = yield* Effect.try({ try: nextBatch, catch: (error) => Rocks.storeError(store, error) });
      if (batch.length === 0) return named;
      named = batch.reduce((highest, change) => Math.max(highest, sequenceNamedBy(change)), named);
      yield* records.write(batch);
    }
  });

/** What the commits of a page of records would have left, as changes to what is there. */
class Mending {
  readonly changes: Array<Change> = [];
  private readonly heads = new Map<string, Head>();

  constructor(private readonly states: Liveness.VersionStates) {}

  load(rocks: Rocks.Rocks["Type"], keys: ReadonlyArray<Buffer>): Effect.Effect<void, StoreError> {
    const unknown = keys.filter((key) => !this.heads.has(key.toString("hex")));
    return Effect.flatMap(rocks.records.get(unknown), (values) =>
      decoding(rocks, "the head of a document", () => {
        for (const [at, key] of unknown.entries())
          this.heads.set(key.toString("hex"), values[at] ? readHead(values[at]) : { v: 0, s: 0 });
      }),
    );
  }

  /** Records must come in order, and their heads and those of the ids that they supersede must be loaded. */
  add({ sequence, version, body }: StoredRecord, fields: DocumentFields): void {
    const [key, digest] = [headKey(fields.project, fields.id), contentDigest(fields, body)];
    const head = this.head(key);
    if (head.s < sequence) {
      if (head.d !== undefined) this.changes.push([retryKey(head.d), jsonBytes({ v: head.v, s: head.s })]);
      if (head.v > 0) this.supersede(head.s, sequence);
      this.setHead(key, { ...head, v: version, s: sequence, d: digest, copy: undefined });
    } else if (head.s > sequence) {
      this.changes.push([retryKey(digest), jsonBytes({ v: version, s: sequence })]);
      this.supersede(sequence, head.s);
    }
    const replacement = head.namedBy?.find(
      ([by, time]) => by < sequence && time >= fields.createdAt && !this.states.isForgotten(by),
    );
    if (replacement) this.supersede(sequence, replacement[0]);
    if (fields.expiresAt !== undefined && !this.states.isRetired(sequence))
      this.setState(sequence, { is: "expiring", at: fields.expiresAt });
    for (const otherKey of supersededKeys(fields)) {
      const other = this.head(otherKey);
      if (!other.namedBy?.some(([by]) => by === sequence))
        this.setHead(otherKey, { ...other, namedBy: [...(other.namedBy ?? []), [sequence, fields.createdAt]] });
      if (other.v > 0 && other.s < sequence) this.supersede(other.s, sequence);
    }
  }

  remove(sequence: Sequence): void {
    this.changes.push([recordKey(sequence), null], [detailsKey(sequence), null]);
    if (!this.states.isGone(sequence)) this.setState(sequence, { is: "lost" });
  }

  private head(key: Buffer): Head {
    return this.heads.get(key.toString("hex")) ?? { v: 0, s: 0 };
  }

  private setHead(key: Buffer, head: Head): void {
    this.heads.set(key.toString("hex"), head);
    this.changes.push([key, jsonBytes(head)]);
  }

  private supersede(sequence: Sequence, by: Sequence): void {
    if (!this.states.isRetired(sequence)) this.setState(sequence, { is: "superseded", by });
  }

  private setState(sequence: Sequence, state: Liveness.State): void {
    const change = Liveness.stateChange(sequence, state);
    this.states.apply(change);
    this.changes.push(change);
  }
}

const supersededKeys = (fields: DocumentFields): ReadonlyArray<Buffer> =>
  supersededIds(fields).flatMap((id) => (id === fields.id ? [] : [headKey(fields.project, id)]));

type Opened = Rocks.Rocks | Liveness.Liveness | Records.Records;

const mendPage = ({ whole, broken, strays }: AuditedPage): Effect.Effect<void, StoreError, Opened> =>
  Effect.gen(function* () {
    const [rocks, states, records] = yield* Effect.all([Rocks.Rocks, Liveness.Liveness, Records.Records]);
    const mending = new Mending(states);
    yield* mending.load(
      rocks,
      whole.map(({ fields }) => headKey(fields.project, fields.id)),
    );
    for (const record of whole) {
      const fields = (yield* records.fields(record)) ?? record.fields;
      yield* mending.load(rocks, supersededKeys(fields));
      mending.add(record, fields);
    }
    for (const sequence of [...strays, ...broken.map((one) => one.sequence)]) mending.remove(sequence);
    if (mending.changes.length > 0) yield* rocks.records.write(mending.changes);
  });

const mend = (named: Sequence): Effect.Effect<Omit<Repaired, "findings">, StoreError, Opened> =>
  Effect.gen(function* () {
    const [rocks, { last }] = yield* Effect.all([Rocks.Rocks, Liveness.Liveness]);
    const lost: Array<LostDocument> = [];
    let documents = 0;
    let saved: StoredRecord | undefined;
    yield* Stream.runForEach(auditThrough(Math.max(last, named)), (page) => {
      documents += page.whole.length;
      for (const one of page.broken) {
        const before = (page.whole.findLast(({ sequence }) => sequence < one.sequence) ?? saved)?.fields;
        lost.push({
          ...one,
          after: before && { documentId: before.id, session: before.session, createdAt: before.createdAt },
        });
      }
      saved = page.whole.at(-1) ?? saved;
      return mendPage(page);
    });
    // Chunks that no record names may have come along, those of forgotten texts among them.
    yield* rocks.records.write([MARK_COMPACTION_DUE]);
    return { documents, lost };
  });

/** The old store is only read. The new one builds its index when it is first opened. */
export const repair = (store: string, to: string): Effect.Effect<Repaired, StoreError | InputError> =>
  Effect.gen(function* () {
    const snapshot = yield* existingSnapshot(store);
    return yield* buildStore(store, to, (draft) =>
      Effect.gen(function* () {
        const inspection = yield* inspectAll(store, snapshot);
        const named = yield* Effect.provide(writeAll(store, salvage(snapshot, inspection)), Rocks.layer(draft));
        const reopened = Records.layer.pipe(
          Layer.provideMerge(Liveness.layer),
          Layer.provide(Identity.layer),
          Layer.provideMerge(Rocks.layer(draft)),
        );
        const saved = yield* Effect.provide(mend(Math.max(named, snapshot.testimony?.sequence ?? 0)), reopened);
        return { ...saved, findings: inspection.damage };
      }),
    );
  }).pipe(Effect.scoped);
