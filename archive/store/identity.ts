/** What a store says of itself: its format version, its secret, and the keys that sign its locators. */
import { randomBytes } from "node:crypto";
import { Chunk, Context, Effect, Layer, Schema, Stream } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { jsonValue } from "./json-value.js";
import { type Change, type Range, type Sequence, settingKey } from "./keys.js";
import { Rocks } from "./rocks.js";

/** A store of format 1 becomes one of format 2 as it is. The number keeps older releases away from what is added. */
export const STORE_FORMAT = 2;

const Stored = Schema.Struct({ format: Schema.Int, secret: Schema.optional(Schema.String) });

/**
 * An epoch is the records that were added between one opening of the store and the next, and each has a random key. A
 * copy that is brought back gives the same sequences to other documents, but never under the same key. Records from
 * before the first epoch are signed with the secret.
 */
export type SigningKeys = (sequence: Sequence) => Buffer;

const EPOCH = "epoch ";
const KEY_BYTES = 16;

const EPOCHS: Range = { gt: settingKey(EPOCH), lt: settingKey(`${EPOCH}~`) };

const epochKey = (first: Sequence): Buffer => settingKey(`${EPOCH}${String(first).padStart(10, "0")}`);

/** 0 if the key is not an epoch's. */
export const firstOfEpoch = (key: Buffer): Sequence =>
  key.subarray(0, EPOCHS.gt.length).equals(EPOCHS.gt) ? Number(key.toString("latin1", EPOCHS.gt.length)) : 0;

export class Identity extends Context.Tag("Identity")<
  Identity,
  {
    readonly format: number;
    readonly secret: Buffer;
    readonly signingKeys: SigningKeys;
    /** Belongs in the first commit that adds a record. */
    readonly newEpoch: Change;
  }
>() {}

export const layer: Layer.Layer<Identity, StoreError, Rocks> = Layer.effect(
  Identity,
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const value = jsonValue(rocks, rocks.records, settingKey("identity"), Stored);
    const found = yield* value.read;
    const { format, secret } = found ?? { format: 0, secret: randomBytes(32).toString("base64") };
    if (format > STORE_FORMAT) {
      const detail = `its format is ${format}, and this version reads up to ${STORE_FORMAT}`;
      return yield* new StoreError({ store: rocks.store, reason: "newer-format", detail });
    }
    if (secret === undefined) return yield* rocks.corrupt("it has no secret for its locators");
    if (format < STORE_FORMAT) yield* rocks.records.write([value.change({ format: STORE_FORMAT, secret })]);

    const oldest = { first: 0, key: Buffer.from(secret, "base64") };
    const newest = { first: rocks.lastSequence + 1, key: randomBytes(KEY_BYTES) };
    const stored = Chunk.toReadonlyArray(yield* Stream.runCollect(rocks.records.scan(EPOCHS)));
    const epochs = [...stored.map((entry) => ({ first: firstOfEpoch(entry.key), key: entry.value })), newest];
    return {
      format: STORE_FORMAT,
      secret: oldest.key,
      signingKeys: (sequence) => (epochs.findLast(({ first }) => first <= sequence) ?? oldest).key,
      newEpoch: [epochKey(newest.first), newest.key],
    };
  }),
);
