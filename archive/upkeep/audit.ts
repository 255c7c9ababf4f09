/** Reads every record with all its parts, and says which are not whole. It is what `verify` and `repair` agree on. */
import { Chunk, Effect, Either, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { LostDocument } from "../../schemas/archive/upkeep.js";
import { chunkKeysOf, isSoundChunk } from "../store/body.js";
import { detailsKey, numberIn, recordKey, type Sequence } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { readDetails, readRecord, type StoredRecord } from "../store/record.js";
import { Rocks } from "../store/rocks.js";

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
