/**
 * Redacts what is stored already. A record is rewritten in its place, and a mask has its secret's length in bytes, so
 * locators, annotations, versions and the order of a session all stay true. The old bytes go with the compaction that
 * follows. If it is cut short, asking again ends it.
 */
import { Chunk, Effect, Schema, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Redacted, RedactRequest } from "../../schemas/archive/redact.js";
import { DocumentFields } from "../../schemas/document.js";
import { forgetExcerpts } from "../hints/frozen.js";
import { Indexer } from "../index/indexer.js";
import type { Parts } from "../parts.js";
import { Redactor } from "../redaction.js";
import { headsOf } from "../store/head.js";
import { jsonBytes } from "../store/json-value.js";
import { type Change, detailsKey, headKey, retryKey, settingKey } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import { contentDigest, recordChanges, type StoredRecord, toBody } from "../store/record.js";
import { Records } from "../store/records.js";
import { Rocks } from "../store/rocks.js";
import { Uploads } from "../store/uploads.js";
import { Writer } from "../store/writer.js";
import { Compactor, MARK_COMPACTION_DUE } from "./compactor.js";

/** Present while the index may hold the words of a secret that has been masked. */
const STALE_INDEX = settingKey("redacted-since-indexing");
const UPKEEP = { origin: "upkeep" } as const;

interface Rewrite {
  readonly record: StoredRecord;
  /** As they are stored. */
  readonly before: DocumentFields;
  readonly fields: DocumentFields;
  readonly text: string;
}

const asFields = Schema.validateSync(DocumentFields);

/** Undefined if the version holds no secret. Its names are left alone, since keys are made of them. */
const rewriteOf = (record: StoredRecord, redactor: Redactor): Effect.Effect<Rewrite | undefined, StoreError, Records> =>
  Effect.gen(function* () {
    const records = yield* Records;
    const before = yield* records.fields(record);
    const [bytes] = yield* records.texts([{ record, start: 0, end: record.body.bytes }]);
    if (before === undefined || bytes === undefined) return undefined;
    const { count } = redactor;
    const text = redactor.masked(bytes.toString());
    const { metadata, sources, annotations, legacy } = before;
    const present = Object.entries({ metadata, sources, annotations, legacy }).filter(([, value]) => value);
    const details = redactor.fields(Object.fromEntries(present));
    return redactor.count === count ? undefined : { record, before, fields: asFields({ ...before, ...details }), text };
  });

const rewrite = (rewrites: ReadonlyArray<Rewrite>): Effect.Effect<void, StoreError, Parts> =>
  Effect.gen(function* () {
    const [rocks, states, writer] = yield* Effect.all([Rocks, Liveness, Writer]);
    yield* writer.exclusively((commit) =>
      Effect.gen(function* () {
        const heads = yield* headsOf(
          rocks,
          rewrites.map(({ fields }) => fields),
        );
        const changes = rewrites.flatMap(({ record, before, fields, text }, at): ReadonlyArray<Change> => {
          const { sequence, version } = record;
          if (states.isGone(sequence)) return [];
          const { body, changes: chunks } = toBody(Buffer.from(text));
          const [head, digest, retry] = [
            heads[at],
            contentDigest(fields, body),
            jsonBytes({ v: version, s: sequence }),
          ];
          return [
            ...chunks,
            // The details may fit in the record now.
            [detailsKey(sequence), null],
            ...recordChanges(sequence, version, fields, body),
            // The document as it was still counts as stored, so that importing it again does not bring the secret back.
            [retryKey(contentDigest(before, record.body)), retry],
            head?.s === sequence
              ? [headKey(fields.project, fields.id), jsonBytes({ ...head, d: digest })]
              : [retryKey(digest), retry],
          ];
        });
        yield* commit([MARK_COMPACTION_DUE, [STALE_INDEX, jsonBytes(true)], ...changes]);
      }),
    );
  });

export const redact = ({ project, dryRun = false }: RedactRequest): Effect.Effect<Redacted, StoreError, Parts> =>
  Effect.gen(function* () {
    const [rocks, records, states, writer] = yield* Effect.all([Rocks, Records, Liveness, Writer]);
    const names = project && (yield* Projects).namesOf(project);
    const redactor = new Redactor();
    let documents = 0;
    yield* Stream.runForEachChunk(records.between(0, states.last), (page) =>
      Effect.gen(function* () {
        const inScope = Chunk.toReadonlyArray(page).filter(({ fields }) => names?.includes(fields.project) ?? true);
        const found = yield* Effect.forEach(inScope, (record) => rewriteOf(record, redactor));
        const rewrites = found.filter((one) => one !== undefined);
        documents += rewrites.length;
        if (dryRun || rewrites.length === 0) return;
        // Before, in case this is cut short, and after, in case a hint was frozen meanwhile.
        const dropHints = forgetExcerpts({
          ...(project && { project }),
          documents: rewrites.map(({ fields }) => fields.id),
        });
        yield* Effect.all([dropHints, rewrite(rewrites), dropHints]);
      }),
    );
    const [isStale] = yield* rocks.records.get([STALE_INDEX]);
    if (isStale && !dryRun) {
      yield* (yield* Indexer).rebuild;
      yield* (yield* Uploads).settle;
      yield* (yield* Compactor).compact;
      yield* writer.exclusively((commit) => commit([[STALE_INDEX, null]]), UPKEEP);
    }
    return { redacted: redactor.count, documents };
  });
