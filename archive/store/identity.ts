/** What a store says of itself: its format version, and the secret that signs its locators. */
import { randomBytes } from "node:crypto";
import { Context, Effect, Layer, Schema } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { jsonValue } from "./json-value.js";
import { settingKey } from "./keys.js";
import { Rocks } from "./rocks.js";

export const STORE_FORMAT = 1;

const Stored = Schema.Struct({ format: Schema.Int, secret: Schema.optional(Schema.String) });

export class Identity extends Context.Tag("Identity")<
  Identity,
  { readonly format: number; readonly secret: Buffer }
>() {}

export const layer: Layer.Layer<Identity, StoreError, Rocks> = Layer.effect(
  Identity,
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const value = jsonValue(rocks, rocks.records, settingKey("identity"), Stored);
    const found = yield* value.read;
    const { format, secret } = found ?? { format: STORE_FORMAT, secret: randomBytes(32).toString("base64") };
    if (format > STORE_FORMAT) {
      const detail = `its format is ${format}, and this version reads up to ${STORE_FORMAT}`;
      return yield* new StoreError({ store: rocks.store, reason: "newer-format", detail });
    }
    if (secret === undefined) return yield* rocks.corrupt("it has no secret for its locators");
    if (found === undefined) yield* rocks.records.write([value.change({ format, secret })]);
    return { format, secret: Buffer.from(secret, "base64") };
  }),
);
