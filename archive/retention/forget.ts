/**
 * Forgetting: the records go at once, and leave only a trace by which a later import knows them. Their chunks and
 * postings go at the next compaction, which the same commit marks as due.
 */
import { Chunk, Clock, Effect, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { ForgetRequest } from "../../schemas/archive/requests.js";
import type { Forgotten } from "../../schemas/archive/results.js";
import type { DocumentFields } from "../../schemas/document.js";
import type { Change } from "../store/entries.js";
import { type Head, readHead, tracesOf } from "../store/head.js";
import { decoding, jsonBytes } from "../store/json-value.js";
import { detailsKey, headKey, recordKey, retryKey } from "../store/keys.js";
import { Liveness, stateChange } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import { contentDigest, type StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import { Rocks } from "../store/rocks.js";
import { Writer } from "../store/writer.js";
import { MARK_COMPACTION_DUE } from "./compactor.js";

type Needs = Rocks | Records | Liveness | Projects | Writer;

export const selector = ({
  project,
  documents,
  session,
  kinds,
  before,
  expired,
}: ForgetRequest): Effect.Effect<(fields: DocumentFields) => boolean, never, Projects> =>
  Effect.map(Effect.all([Projects, Clock.currentTimeMillis]), ([projects, now]) => {
    const names = project && projects.namesOf(project);
    const ids = documents && new Set(documents);
    return (fields) =>
      (names?.includes(fields.project) ?? true) &&
      (ids?.has(fields.id) ?? true) &&
      (kinds?.includes(fields.kind) ?? true) &&
      (session === undefined || fields.session === session) &&
      (before === undefined || fields.createdAt < before) &&
      (expired === undefined || (fields.expiresAt !== undefined && fields.expiresAt <= now));
  });

const erase = (selected: ReadonlyArray<StoredRecord>): Effect.Effect<void, StoreError, Needs> =>
  Effect.gen(function* () {
    const [rocks, records, writer] = yield* Effect.all([Rocks, Records, Writer]);
    yield* writer.exclusively((commit) =>
      Effect.gen(function* () {
        const keys = selected.map(({ fields }) => headKey(fields.project, fields.id));
        const values = yield* rocks.records.get(keys);
        const stored = yield* decoding(rocks, "the head of a document", () =>
          values.map((value) => value && readHead(value)),
        );
        const heads = new Map<string, Head>();
        const changes: Array<Change> = [MARK_COMPACTION_DUE];
        for (const [at, record] of selected.entries()) {
          const { sequence, version, body } = record;
          const [fields, key] = [yield* records.fields(record), keys[at]];
          if (fields === undefined || key === undefined) continue;
          const head = heads.get(key.toString("hex")) ?? stored[at] ?? { v: version, s: sequence };
          heads.set(key.toString("hex"), {
            ...head,
            d: head.s === sequence ? undefined : head.d,
            forgotten: [...new Set([...(head.forgotten ?? []), ...tracesOf(fields, body)])],
          });
          changes.push(
            [recordKey(sequence), null],
            [retryKey(contentDigest(fields, body)), null],
            stateChange(sequence, { is: "forgotten" }),
          );
          if (record.detailsApart) changes.push([detailsKey(sequence), null]);
        }
        yield* commit([
          ...changes,
          ...[...heads].map(([key, head]): Change => [Buffer.from(key, "hex"), jsonBytes(head)]),
        ]);
      }),
    );
  });

/** Forgets what any of the requests selects, a page of records to a commit. If it is cut short, asking again ends it. */
export const forget = (
  requests: ReadonlyArray<ForgetRequest>,
  dryRun: boolean,
): Effect.Effect<Forgotten, StoreError, Needs> =>
  Effect.gen(function* () {
    const [records, states] = yield* Effect.all([Records, Liveness]);
    const selectors = yield* Effect.forEach(requests, selector);
    const total = { forgotten: 0, bytes: 0 };
    yield* Stream.runForEachChunk(records.between(0, states.last), (page) => {
      const selected = Chunk.toReadonlyArray(page).filter(({ fields }) => selectors.some((selects) => selects(fields)));
      total.forgotten += selected.length;
      total.bytes += selected.reduce((sum, { body }) => sum + body.bytes, 0);
      return dryRun || selected.length === 0 ? Effect.void : erase(selected);
    });
    return total;
  });
