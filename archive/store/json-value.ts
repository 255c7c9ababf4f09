/** Stored values that are JSON. They are decoded through their schema, so damage shows as an error that names them. */
import { Effect, Schema } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { decoderOrThrow } from "../../schemas/fast-decoder.js";
import type { Change } from "./keys.js";
import type { KeyValueMap, Rocks } from "./rocks.js";

export const jsonBytes = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));

/** The result throws on damage; call it inside `decoding`. */
export const jsonReader = <A, I>(schema: Schema.Schema<A, I>): ((bytes: Buffer) => A) => {
  const validate = decoderOrThrow(Schema.typeSchema(schema));
  return (bytes) => validate(JSON.parse(bytes.toString()));
};

export const decoding = <A>(rocks: Rocks["Type"], what: string, decode: () => A): Effect.Effect<A, StoreError> =>
  Effect.try({
    try: decode,
    catch: (error) => (error instanceof StoreError ? error : rocks.corrupt(`${what} cannot be decoded`)),
  });

export interface JsonValue<A> {
  readonly read: Effect.Effect<A | undefined, StoreError>;
  readonly change: (value: A) => Change;
}

/** One value under one fixed key. */
export const jsonValue = <A, I>(
  rocks: Rocks["Type"],
  family: KeyValueMap,
  key: Buffer,
  schema: Schema.Schema<A, I>,
): JsonValue<A> => ({
  read: Effect.flatMap(family.get([key]), ([bytes]) =>
    decoding(rocks, `the value of key ${key}`, () => (bytes ? jsonReader(schema)(bytes) : undefined)),
  ),
  change: (value) => [key, jsonBytes(value)],
});
