/** Reads records for the index, in the order of their admission and in batches of bounded size. */
import { Chunk, Effect, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { cutAfter, cutBefore } from "../../text/windows.js";
import type { Sequence } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { type Excerpt, Records } from "../store/records.js";
import { agentOf, fileIdsOf } from "./metadata.js";
import type { Piece } from "./segment-builder.js";

interface OutboxBatch {
  readonly pieces: ReadonlyArray<Piece>;
  /** The sequence that this batch completes; undefined if it ends inside a document. */
  readonly through: Sequence | undefined;
}

const BATCH_BYTES = 512 * 1024;
const BYTES_AT_ONCE = 8 * BATCH_BYTES;
/** Parts of a very long text overlap by this much, so that words at their seam are whole in one of them. */
const SEAM_BYTES = 1024;

const excerptsOf = (record: StoredRecord): Array<Excerpt> =>
  Array.from({ length: Math.max(1, Math.ceil(record.body.bytes / LIMITS.textBytes)) }, (_, part) => ({
    record,
    start: Math.max(0, part * LIMITS.textBytes - SEAM_BYTES),
    end: Math.min(record.body.bytes, (part + 1) * LIMITS.textBytes),
  }));

const inBatches = (excerpts: ReadonlyArray<Excerpt>): Array<Array<Excerpt>> => {
  const batches: Array<Array<Excerpt>> = [];
  let size = BATCH_BYTES;
  for (const excerpt of excerpts) {
    if (size >= BATCH_BYTES) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1)?.push(excerpt);
    size += excerpt.record.detailsApart ? BATCH_BYTES : excerpt.end - excerpt.start;
  }
  return batches;
};

const readBatch = (excerpts: ReadonlyArray<Excerpt>): Effect.Effect<OutboxBatch, StoreError, Records> =>
  Effect.gen(function* () {
    const records = yield* Records;
    const texts = yield* records.texts(excerpts);
    const pieces: Array<Piece> = [];
    for (const [at, { record, start, end }] of excerpts.entries()) {
      const text = texts[at];
      const fields = record.detailsApart ? yield* records.fields(record) : record.fields;
      if (text === undefined || fields === undefined) continue;
      const from = start > 0 ? cutAfter(text, 1) : 0;
      const to = end < record.body.bytes ? cutBefore(text, text.length - 1) : text.length;
      const { project, session, parentSession, kind, createdAt, role, author, annotations } = fields;
      const indexed = { project, session, parentSession, kind, createdAt, role, author, annotations };
      const origin = { agent: agentOf(fields), files: start === 0 ? fileIdsOf(fields, text) : [] };
      pieces.push({
        ...indexed,
        ...origin,
        sequence: record.sequence,
        offset: start + from,
        text: text.subarray(from, to),
      });
    }
    const last = excerpts.at(-1);
    return { pieces, through: last?.end === last?.record.body.bytes ? last?.record.sequence : undefined };
  });

/**
 * Hands `consume` the current versions after `after`, up to and with `through`, in batches of bounded size. The next
 * batch is read meanwhile, unless either holds a long text.
 */
export const consumeOutbox = (
  after: Sequence,
  through: Sequence,
  consume: (batch: OutboxBatch) => Effect.Effect<void, StoreError>,
): Effect.Effect<void, StoreError, Records | Liveness> =>
  Effect.gen(function* () {
    const [records, states, room] = yield* Effect.all([Records, Liveness, Effect.makeSemaphore(BYTES_AT_ONCE)]);
    yield* records.between(after, through).pipe(
      Stream.filter((record) => !states.isRetired(record.sequence)),
      Stream.mapChunks((page) => Chunk.unsafeFromArray(inBatches(Chunk.toReadonlyArray(page).flatMap(excerptsOf)))),
      Stream.rechunk(1),
      Stream.mapEffect((excerpts) => {
        const bytes = excerpts.reduce((sum, { start, end }) => sum + end - start, 0);
        return Effect.zip(room.take(Math.min(bytes, BYTES_AT_ONCE)), readBatch(excerpts));
      }),
      Stream.buffer({ capacity: 1 }),
      Stream.runForEach(([taken, batch]) => Effect.zipRight(consume(batch), room.release(taken))),
    );
  });
