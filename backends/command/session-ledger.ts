/** The session of each document that was put, so that a backend need only give ids and cannot misstate a session. */
import { join } from "node:path";
import { Effect, Schema, Stream } from "effect";
import { SessionId } from "../../schemas/document.js";
import type { BackendCommand } from "../../schemas/evaluation/outside.js";
import type { Backend } from "../backend.js";
import { appendBatch, batchesIn } from "./journal.js";

const Entry = Schema.Tuple(Schema.String, SessionId);

const keyOf = (project: string, id: string): string => JSON.stringify([project, id]);

interface SessionLedger {
  readonly record: Backend["put"];
  readonly withSessions: NonNullable<Backend["withSessions"]>;
}

/** It is read when a case first needs it. */
export const sessionLedger = (spec: BackendCommand, store: string): Effect.Effect<SessionLedger> => {
  const path = join(store, "sessions.jsonl");
  const read = Stream.runFold(
    Stream.flattenIterables(batchesIn(spec, path, Entry)),
    new Map<string, SessionId>(),
    (known, [key, session]) => known.set(key, session),
  );
  return Effect.map(Effect.cached(read), (sessions) => ({
    record: (documents) =>
      appendBatch(
        spec,
        path,
        documents.map(({ project, id, session }) => [keyOf(project, id), session]),
      ),
    withSessions: (project, hits) =>
      hits.length === 0
        ? Effect.succeed(hits)
        : Effect.map(sessions, (known) =>
            hits.map((hit) => ({ ...hit, session: known.get(keyOf(project, hit.documentId)) })),
          ),
  }));
};
