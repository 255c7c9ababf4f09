/**
 * What keeps a forgotten message of a transcript out. Its id stands for its place in a conversation and its content, so
 * its tombstone lies under the id alone and holds in every project. Sessions are named by digests.
 */
import { Effect, Schema } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { DocumentFields } from "../../schemas/document.js";
import { agentInId } from "../transcripts/format.js";
import type { Sighting } from "./head.js";
import { decoding, jsonReader } from "./json-value.js";
import { digestOf, tombstoneKey } from "./keys.js";
import type { Body } from "./record.js";
import type { Rocks } from "./rocks.js";

const Sessions = Schema.Array(Schema.String);

const Tombstone = Schema.Struct({
  /** The sessions that may never bring the message again. */
  barred: Sessions,
  /** The sessions that said it, as far as was known. */
  owners: Sessions,
  /**
   * Which other sessions may bring it. `any`: only a replay was forgotten. `originals`: it was forgotten as the words of
   * a session that was never imported, and that may have replayed it too. Else it was forgotten as the words of a session
   * that had it `at` that time, perhaps as an unmarked replay, and a session that proves to have had it first may.
   */
  admits: Schema.Union(
    Schema.Literal("any", "originals", "none"),
    Schema.Struct({ parents: Sessions, at: Schema.Number }),
  ),
  /** Only retention rules have removed it, and they leave frozen hints alone. */
  byRule: Schema.optional(Schema.Literal(true)),
});
export type Tombstone = typeof Tombstone.Type;

export const readTombstone = jsonReader(Tombstone);

export const sessionDigest = (session: string): string => digestOf(session).toString("base64", 0, 9);

/**
 * A fork of Claude Code may give its records new ids, and names only those that they had in its parent. In a fork of
 * that fork the message thus has another id, but its time and text are the same. Its tombstone lies under them too.
 */
export const replayName = ({ id, kind, createdAt }: DocumentFields, { payload }: Body): string | undefined =>
  agentInId(id) === "claude-code" ? digestOf(`${kind} ${createdAt} `, payload).toString("base64") : undefined;

export const bars = ({ barred, admits }: Tombstone, { session, at, copy, firsthand }: Sighting): boolean => {
  const digest = sessionDigest(session);
  if (barred.includes(digest) || admits === "none") return true;
  if (admits === "any") return false;
  if (copy) return true;
  if (admits === "originals") return false;
  if (admits.parents.length === 0) return !(firsthand && at <= admits.at);
  return !(admits.parents.includes(digest) || at < admits.at);
};

/** Each name is an id or a `replayName`. */
export const tombstonesOf = (
  rocks: Rocks["Type"],
  names: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<Tombstone | undefined>, StoreError> =>
  Effect.flatMap(rocks.records.get(names.map(tombstoneKey)), (values) =>
    decoding(rocks, "a tombstone", () => values.map((value) => (value ? readTombstone(value) : undefined))),
  );
