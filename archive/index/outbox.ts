/** Feeds records to the index worker, in the order of their admission and in batches of bounded size. */
import { Chunk, Effect, Fiber, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { DocumentFields } from "../../schemas/document.js";
import { messagesOf, possibleRelations } from "../../text/messages.js";
import { cutAfter, cutBefore } from "../../text/windows.js";
import type { Sequence } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { readRecord, type StoredRecord } from "../store/record.js";
import { type Excerpt, Records } from "../store/records.js";
import { Writer } from "../store/writer.js";
import { type Batch, type Piece, packBatch } from "./batch.js";
import { IndexWorker } from "./index-worker.js";
import { agentOf, fileIdsOf } from "./metadata.js";
import { ASKS, AUTHORED, RELATION_BITS } from "./segment.js";
import type { Sealed } from "./segment-builder.js";
import { authorIds, type TermId, termId } from "./term-ids.js";

const PAGE_RECORDS = 500;
const BATCH_BYTES = 512 * 1024;
/** So much may wait for the worker, which would otherwise stand still whenever this thread is busy with a write. */
const BYTES_AT_ONCE = 8 * BATCH_BYTES;
/** Parts of a very long text overlap by this much, so that words at their seam are whole in one of them. */
const SEAM_BYTES = 1024;

/** With its text, if that is at hand. */
interface Part extends Excerpt {
  readonly text?: Buffer | undefined;
}

const partsOf = (record: StoredRecord): Array<Part> =>
  Array.from({ length: Math.max(1, Math.ceil(record.body.bytes / LIMITS.textBytes)) }, (_, part) => ({
    record,
    start: Math.max(0, part * LIMITS.textBytes - SEAM_BYTES),
    end: Math.min(record.body.bytes, (part + 1) * LIMITS.textBytes),
  }));

/** The parts of some of the next records, and the sequence up to which they are all. */
const nextPage: (
  after: Sequence,
  through: Sequence,
) => Effect.Effect<readonly [ReadonlyArray<Part>, Sequence], StoreError, Records | Writer> = Effect.fnUntraced(
  function* (after, through) {
    const { recent } = yield* Writer;
    const last = Math.min(through, after + PAGE_RECORDS);
    const parts = recent.take(after, last).map(({ sequence, value, text }): Part => {
      const record = readRecord(sequence, value);
      return { record, start: 0, end: record.body.bytes, text: text ?? record.body.payload };
    });
    if (parts.length > 0) return [parts, after + parts.length];
    const lastStored = Math.min(last, recent.first - 1);
    const stored = yield* Stream.runCollect((yield* Records).between(after, lastStored));
    return [Chunk.toReadonlyArray(stored).flatMap(partsOf), lastStored];
  },
);

const inBatches = (parts: ReadonlyArray<Part>): Array<Array<Part>> => {
  const batches: Array<Array<Part>> = [];
  let size = BATCH_BYTES;
  for (const part of parts) {
    if (size >= BATCH_BYTES) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1)?.push(part);
    size += part.record.detailsApart ? BATCH_BYTES : part.end - part.start;
  }
  return batches;
};

const flagsOf = (fields: DocumentFields, text: Buffer, end: number): number => {
  let flags = /[?？]\s*$/.test(text.toString("utf8", Math.max(0, text.length - 8))) ? ASKS : 0;
  for (const message of messagesOf(fields, end))
    for (const relation of possibleRelations(message)) flags |= RELATION_BITS[relation];
  return fields.author === undefined ? flags : flags | AUTHORED;
};

const labelId = (label: string | undefined): TermId => (label === undefined ? 0 : termId("label", label));

const pieceOf = ({ record, start, end }: Part, fields: DocumentFields, whole: Buffer): Piece => {
  const from = start > 0 ? cutAfter(whole, 1) : 0;
  const to = end < record.body.bytes ? cutBefore(whole, whole.length - 1) : whole.length;
  const text = to - from < whole.length ? whole.subarray(from, to) : whole;
  const { project, session, parentSession, kind, role, author } = fields;
  return {
    sequence: record.sequence,
    offset: start + from,
    text,
    time: fields.createdAt,
    flags: flagsOf(fields, text, start + to),
    isMessage: !kind.startsWith("tool-"),
    labels: [project, session, parentSession, kind, role, agentOf(fields)].map(labelId),
    author: author === undefined ? [] : authorIds(author),
    files: start === 0 ? fileIdsOf(fields, whole) : [],
  };
};

const readBatch: (parts: ReadonlyArray<Part>) => Effect.Effect<Batch, StoreError, Records> = Effect.fnUntraced(
  function* (parts) {
    const records = yield* Records;
    const texts = parts.every(({ text }) => text) ? parts.map(({ text }) => text) : yield* records.texts(parts);
    const pieces: Array<Piece> = [];
    for (const [at, part] of parts.entries()) {
      const text = texts[at];
      const fields = part.record.detailsApart ? yield* records.fields(part.record) : part.record.fields;
      if (text && fields) pieces.push(pieceOf(part, fields, text));
    }
    return packBatch(pieces);
  },
);

export interface Feeding {
  readonly after: Sequence;
  readonly through: Sequence;
  /** Gets, in order, what the worker seals because it is full. The rest stays with the worker. */
  readonly onSealed: (sealed: Sealed) => Effect.Effect<void, StoreError>;
  /** Whether to stop early, now that the worker has the records up to this one. */
  readonly isEnough?: (fed: Sequence) => boolean;
}

/** The batches that the worker has been given and not finished, the oldest first. */
type UnderWay = Array<{ readonly bytes: number; readonly fiber: Fiber.Fiber<void, StoreError> }>;

type Feed = Effect.Effect<Sequence, StoreError, Records | Liveness | Writer | IndexWorker>;

const untilRoomFor: (bytes: number, underWay: UnderWay) => Effect.Effect<void, StoreError> = Effect.fnUntraced(
  function* (bytes, underWay) {
    while (underWay[0] && underWay.reduce((sum, batch) => sum + batch.bytes, bytes) > BYTES_AT_ONCE) {
      yield* Fiber.join(underWay[0].fiber);
      underWay.shift();
    }
  },
);

const sendAll: (feeding: Feeding, underWay: UnderWay) => Feed = Effect.fnUntraced(function* (
  { after, through, onSealed, isEnough = () => false },
  underWay,
) {
  const [states, worker] = [yield* Liveness, yield* IndexWorker];
  let fed = after;
  while (fed < through && !isEnough(fed)) {
    const [page, last] = yield* nextPage(fed, through);
    for (const parts of inBatches(page.filter(({ record }) => !states.isRetired(record.sequence)))) {
      // Even a batch without text counts, which bounds their number.
      const bytes = parts.reduce((sum, { start, end }) => sum + end - start, BATCH_BYTES / 4);
      yield* untilRoomFor(bytes, underWay);
      const earlier = underWay.at(-1)?.fiber ?? Fiber.void;
      const adding = Effect.zipLeft(worker.call("add", yield* readBatch(parts)), Fiber.join(earlier));
      const fiber = yield* Effect.fork(Effect.flatMap(adding, Effect.forEach(onSealed, { discard: true })));
      underWay.push({ bytes, fiber });
      const { record, end } = parts.at(-1) ?? {};
      if (record && end === record.body.bytes && isEnough(record.sequence)) return record.sequence;
    }
    fed = last;
  }
  return fed;
});

/** Feeds the current versions after `after`, up to and with `through`, and gives the sequence at which it stopped. */
export const feedOutbox = (feeding: Feeding): Feed =>
  Effect.suspend(() => {
    const underWay: UnderWay = [];
    return Effect.zipLeft(sendAll(feeding, underWay), untilRoomFor(Number.POSITIVE_INFINITY, underWay)).pipe(
      Effect.onError(() => Fiber.interruptAll(underWay.map(({ fiber }) => fiber))),
    );
  });
