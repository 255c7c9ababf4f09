/**
 * Format 1 kept the traces of a forgotten version in its head alone, whose key depends on the project. The traces do
 * not, so each becomes a tombstone of its own, once, before the first transcript is imported.
 */
import { Chunk, Effect, Schema, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { isClosed, readHead } from "../store/head.js";
import { decoding, jsonBytes, jsonValue } from "../store/json-value.js";
import { type Change, PREFIX, settingKey, traceKey, under } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { Rocks } from "../store/rocks.js";
import type { Tombstone } from "../store/tombstones.js";
import { Writer } from "../store/writer.js";

const ADOPTED_KEY = settingKey("old-tombstones");

const tombstonesIn = (value: Buffer): ReadonlyArray<Change> => {
  const head = readHead(value);
  if (!isClosed(head)) return [];
  const tombstone: Tombstone = { barred: [], owners: [], admits: head.copy ? "originals" : "none" };
  return (head.forgotten ?? []).map((trace) => [traceKey(trace), jsonBytes(tombstone)]);
};

/** Gives whether the store has any such tombstones. */
export const adoptOldTombstones: Effect.Effect<boolean, StoreError, Rocks | Liveness | Writer> = Effect.gen(
  function* () {
    const [rocks, states, writer] = yield* Effect.all([Rocks, Liveness, Writer]);
    const adopted = jsonValue(rocks, rocks.records, ADOPTED_KEY, Schema.Boolean);
    const known = yield* adopted.read;
    if (known !== undefined) return known;

    const write = (changes: ReadonlyArray<Change>): Effect.Effect<void, StoreError> =>
      writer.exclusively((commit) => commit(changes), { origin: "upkeep" });
    const heads = states.count(0).forgotten === 0 ? Stream.empty : rocks.records.scan(under(PREFIX.head));
    let found = false;
    yield* Stream.runForEachChunk(heads, (page) =>
      Effect.gen(function* () {
        const changes = yield* decoding(rocks, "the head of a document", () =>
          Chunk.toReadonlyArray(page).flatMap(({ value }) => tombstonesIn(value)),
        );
        found ||= changes.length > 0;
        yield* write(changes);
      }),
    );
    yield* write([adopted.change(found)]);
    return found;
  },
);
