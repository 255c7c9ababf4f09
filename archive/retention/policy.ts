/** Retention rules. There are none until the user sets some, so by default nothing is ever removed. */
import { Clock, Effect, Schema } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { RetentionRule } from "../../schemas/archive/requests.js";
import { DAY_MS } from "../../schemas/time.js";
import type { Parts } from "../parts.js";
import { type JsonValue, jsonValue } from "../store/json-value.js";
import { settingKey } from "../store/keys.js";
import { Rocks } from "../store/rocks.js";
import { Writer } from "../store/writer.js";
import { Compactor } from "./compactor.js";
import { forgetByRules } from "./forget.js";

const storedRules = Effect.map(
  Rocks,
  (rocks): JsonValue<ReadonlyArray<RetentionRule>> =>
    jsonValue(rocks, rocks.records, settingKey("retention"), Schema.Array(RetentionRule)),
);

export const retentionRules: Effect.Effect<ReadonlyArray<RetentionRule>, StoreError, Rocks> = storedRules.pipe(
  Effect.flatMap(({ read }) => read),
  Effect.map((rules) => rules ?? []),
);

/** Forgets what the rules say, and runs any compaction that is due, for this or an earlier reason. */
export const enforceRetention: Effect.Effect<void, StoreError, Parts> = Effect.gen(function* () {
  const now = yield* Clock.currentTimeMillis;
  const requests = (yield* retentionRules).map(({ days, project, kind }) => ({
    before: now - days * DAY_MS,
    ...(project && { project }),
    ...(kind && { kinds: [kind] }),
  }));
  if (requests.length > 0) yield* forgetByRules(requests);
  yield* (yield* Compactor).compactIfDue;
});

export const setRetentionRules = (rules: ReadonlyArray<RetentionRule>): Effect.Effect<void, StoreError, Parts> =>
  Effect.gen(function* () {
    const stored = yield* storedRules;
    yield* (yield* Writer).exclusively((commit) => commit([stored.change(rules)]));
    yield* enforceRetention;
  });
