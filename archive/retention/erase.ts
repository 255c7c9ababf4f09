/**
 * The commit that forgets: the records go at once, and leave only the traces and tombstones by which a later import
 * knows them. Their chunks and postings go at the next compaction, which the same commit marks as due.
 */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Change } from "../store/entries.js";
import { type Head, headsOf, isClosed, tracesOf } from "../store/head.js";
import { jsonBytes } from "../store/json-value.js";
import { detailsKey, headKey, recordKey, retryKey, tombstoneKey } from "../store/keys.js";
import { Liveness, stateChange } from "../store/liveness.js";
import { contentDigest, type StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import { Rocks } from "../store/rocks.js";
import { replayName } from "../store/tombstones.js";
import { Writer } from "../store/writer.js";
import { MARK_COMPACTION_DUE } from "./compactor.js";
import type { Verdict } from "./ownership.js";

export interface Erasure {
  readonly record: StoredRecord;
  /** For a message of a transcript. Its record stays if its session does, and only the head changes. */
  readonly verdict?: Verdict;
}

export const goes = ({ record, verdict }: Erasure): boolean => verdict?.leaving.has(record.fields.session) ?? true;

const tombstoneChanges = ({ record: { fields, body }, verdict }: Erasure): ReadonlyArray<Change> =>
  [fields.id, replayName(fields, body)].flatMap((name) =>
    verdict && name ? [[tombstoneKey(name), jsonBytes(verdict.tombstone)] as const] : [],
  );

/** `bySession`: the project is not closed to these messages, so that their tombstones alone decide who may bring them. */
export const erase = (
  erasures: ReadonlyArray<Erasure>,
  bySession: boolean,
): Effect.Effect<void, StoreError, Rocks | Records | Liveness | Writer> =>
  Effect.gen(function* () {
    const [rocks, records, states, writer] = yield* Effect.all([Rocks, Records, Liveness, Writer]);
    yield* writer.exclusively((commit) =>
      Effect.gen(function* () {
        const stored = yield* headsOf(
          rocks,
          erasures.map(({ record }) => record.fields),
        );
        const heads = new Map<string, Head>();
        const changes: Array<Change> = [MARK_COMPACTION_DUE];
        for (const [at, erasure] of erasures.entries()) {
          const { record, verdict } = erasure;
          const { sequence, version, body } = record;
          const fields = yield* records.fields(record);
          if (fields === undefined || states.isForgotten(sequence)) continue;
          const key = headKey(fields.project, fields.id).toString("hex");
          const head = heads.get(key) ?? stored[at] ?? { v: version, s: sequence };
          const others = head.also?.filter(({ session }) => verdict && !verdict.leaving.has(session));
          const also = others?.length ? others : undefined;
          changes.push(...tombstoneChanges(erasure));
          if (!goes(erasure)) {
            heads.set(key, { ...head, also });
            continue;
          }
          heads.set(key, {
            ...head,
            also,
            d: head.s === sequence ? undefined : head.d,
            forgotten: [...new Set([...(head.forgotten ?? []), ...tracesOf(fields, body)])],
            open: (verdict !== undefined && bySession && !isClosed(head)) || undefined,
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
