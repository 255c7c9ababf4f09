/** Reads canonical records and their text. A record that was forgotten, even a moment ago, reads as undefined. */
import { Chunk, Context, Effect, Layer, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { DocumentFields } from "../../schemas/document.js";
import type { ByteRange } from "../../text/windows.js";
import { decoding } from "./json-value.js";
import { detailsKey, numberIn, recordKey, type Sequence } from "./keys.js";
import { Liveness } from "./liveness.js";
import { chunkKeysOf, readDetails, readRecord, type StoredRecord, textFrom } from "./record.js";
import { Rocks } from "./rocks.js";

export interface Excerpt extends ByteRange {
  readonly record: StoredRecord;
}

export class Records extends Context.Tag("Records")<
  Records,
  {
    readonly get: (
      sequences: ReadonlyArray<Sequence>,
    ) => Effect.Effect<ReadonlyArray<StoredRecord | undefined>, StoreError>;
    /** In the order of admission: those after `after`, up to and with `through`. */
    readonly between: (after: Sequence, through: Sequence) => Stream.Stream<StoredRecord, StoreError>;
    /** Every field, the bulky ones included. */
    readonly fields: (record: StoredRecord) => Effect.Effect<DocumentFields | undefined, StoreError>;
    readonly texts: (excerpts: ReadonlyArray<Excerpt>) => Effect.Effect<ReadonlyArray<Buffer | undefined>, StoreError>;
  }
>() {}

export const layer: Layer.Layer<Records, never, Rocks | Liveness> = Layer.effect(
  Records,
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const liveness = yield* Liveness;

    /** Only `forget` may take a part of a record away. */
    const absent = ({ sequence, fields }: StoredRecord): undefined => {
      if (!liveness.isForgotten(sequence)) throw rocks.corrupt(`a part of document ${fields.id} is missing`);
    };

    return {
      get: (sequences) =>
        Effect.flatMap(rocks.records.get(sequences.map(recordKey)), (values) =>
          decoding(rocks, "a record", () =>
            sequences.map((sequence, at) => (values[at] ? readRecord(sequence, values[at]) : undefined)),
          ),
        ),
      between: (after, through) =>
        rocks.records
          .scan({ gt: recordKey(after), lt: recordKey(through + 1) })
          .pipe(
            Stream.mapChunksEffect((entries) =>
              decoding(rocks, "a record", () =>
                Chunk.map(entries, ({ key, value }) => readRecord(numberIn(key), value)),
              ),
            ),
          ),
      fields: (record) =>
        record.detailsApart
          ? Effect.flatMap(rocks.records.get([detailsKey(record.sequence)]), ([value]) =>
              decoding(rocks, "a record", () => (value ? { ...record.fields, ...readDetails(value) } : absent(record))),
            )
          : Effect.succeed(record.fields),
      texts: Effect.fnUntraced(function* (excerpts) {
        const keys = excerpts.map(({ record, start, end }) => chunkKeysOf(record.body, start, end));
        const values = yield* rocks.records.get(keys.flat());
        let taken = 0;
        return yield* decoding(rocks, "a chunk of text", () =>
          excerpts.map(({ record, start, end }, at) => {
            const stored = values.slice(taken, taken + (keys[at]?.length ?? 0));
            taken += stored.length;
            return stored.every((value) => value !== null) ? textFrom(record.body, start, end, stored) : absent(record);
          }),
        );
      }),
    };
  }),
);
