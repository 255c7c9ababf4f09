/**
 * A text too long for one write arrives as ordered parts. Each part's chunks are stored at once, so memory stays flat,
 * but nothing shows until one commit names them all. Compaction removes the chunks of an upload that never ended.
 */
import { Clock, Context, Effect, Layer } from "effect";
import { AdmissionError, DaemonError, type StoreError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { type Body, CHUNK_BYTES, toChunks } from "./record.js";
import { type WriteOptions, Writer } from "./writer.js";

export class Uploads extends Context.Tag("Uploads")<
  Uploads,
  {
    readonly stage: (
      upload: string,
      offset: number,
      part: Buffer,
      options?: WriteOptions,
    ) => Effect.Effect<void, AdmissionError | DaemonError | StoreError>;
    /** Hands the joined text to `store`. Its chunks are safe from compaction until that has ended. */
    readonly finish: <A, E, R>(
      upload: string,
      size: number,
      store: (body: Body) => Effect.Effect<A, E, R>,
    ) => Effect.Effect<A, E | DaemonError, R>;
    /** Waits for the uploads under way, and gives up those that have gone quiet, so that compaction frees their parts. */
    readonly settle: Effect.Effect<void>;
    /** The texts on their way in. */
    readonly pending: Effect.Effect<ReadonlyArray<Body>>;
  }
>() {}

const ABANDONED_AFTER_MS = 10 * 60 * 1000;
/** A sender that is alive needs milliseconds between two parts. One that only paused starts its text again. */
const QUIET_AFTER_MS = 2000;
/** The time of an upload that the store itself is working on. */
const BUSY = Number.POSITIVE_INFINITY;
const EMPTY: Body = { bytes: 0, payload: Buffer.alloc(0) };

const partsLost = (): DaemonError =>
  new DaemonError({ reason: "disconnected", detail: "earlier parts of the text are gone" });

export const layer: Layer.Layer<Uploads, never, Writer> = Layer.effect(
  Uploads,
  Effect.map(Writer, (writer) => {
    const uploads = new Map<string, { readonly body: Body; readonly touched: number }>();
    const dropUntouchedFor = (milliseconds: number): Effect.Effect<void> =>
      Effect.map(Clock.currentTimeMillis, (now) => {
        for (const [upload, { touched }] of uploads) if (now - touched > milliseconds) uploads.delete(upload);
      });
    const touch = (upload: string): Effect.Effect<void> =>
      Effect.map(Clock.currentTimeMillis, (touched) => {
        const body = uploads.get(upload)?.body;
        if (body) uploads.set(upload, { body, touched });
      });
    return {
      stage: (upload, offset, part, options) =>
        Effect.gen(function* () {
          const soFar = uploads.get(upload)?.body ?? EMPTY;
          const limit = options?.origin === "migration" ? LIMITS.migratedBytes : LIMITS.joinedTextBytes;
          if (offset + part.length > limit) {
            return yield* new AdmissionError({
              reason: "text-too-large",
              field: "text",
              detail: `is over the limit of ${limit} bytes`,
            });
          }
          if (offset % CHUNK_BYTES !== 0 || offset + part.length < CHUNK_BYTES) {
            return yield* new AdmissionError({
              reason: "malformed",
              field: "text",
              detail: `a part but the last must be a multiple of ${CHUNK_BYTES} bytes`,
            });
          }
          if (offset !== soFar.bytes) return yield* partsLost();
          const { digests, changes } = toChunks(part);
          const body = { bytes: offset + part.length, payload: Buffer.concat([soFar.payload, digests]) };
          uploads.set(upload, { body, touched: BUSY });
          yield* writer
            .exclusively((commit) => commit(changes), { ...options, preparatory: true })
            .pipe(Effect.ensuring(touch(upload)));
        }),
      finish: (upload, size, store) =>
        Effect.gen(function* () {
          const body = uploads.get(upload)?.body;
          if (body?.bytes !== size) return yield* partsLost();
          uploads.set(upload, { body, touched: BUSY });
          return yield* store(body);
        }).pipe(Effect.ensuring(Effect.sync(() => uploads.delete(upload)))),
      settle: Effect.gen(function* () {
        const begun = [...uploads.keys()];
        while (begun.some((upload) => uploads.has(upload))) {
          yield* Effect.sleep("20 millis");
          yield* dropUntouchedFor(QUIET_AFTER_MS);
        }
      }),
      pending: Effect.map(dropUntouchedFor(ABANDONED_AFTER_MS), () => [...uploads.values()].map(({ body }) => body)),
    };
  }),
);
