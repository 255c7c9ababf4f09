/** Joins what the archive sends in pages: a long recalled text, and an export. */
import { Chunk, Effect, Option, Stream } from "effect";
import type { Call } from "../archive/call.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { ExportCursor } from "../schemas/archive/protocol.js";
import type { ExportRequest, RecallRequest } from "../schemas/archive/requests.js";
import type { Recalled } from "../schemas/archive/results.js";
import type { Document } from "../schemas/document.js";

const NO_BYTES = Buffer.alloc(0);

export const recallText = (call: Call, request: typeof RecallRequest.Encoded): Effect.Effect<Recalled, ArchiveError> =>
  Effect.gen(function* () {
    const pages: Array<Buffer> = [];
    for (let skip = 0; ; ) {
      const {
        result: { status, provenance },
        bytes = NO_BYTES,
      } = yield* call("recall", { ...request, skip });
      if (status !== "resolved" || provenance === null) return { status, text: null, provenance };
      pages.push(bytes);
      skip += bytes.length;
      if (skip >= provenance.end - provenance.start)
        return { status, text: Buffer.concat(pages).toString(), provenance };
    }
  });

export const exportDocuments = (
  call: Call,
  request: typeof ExportRequest.Encoded,
): Stream.Stream<Document, ArchiveError> =>
  Stream.suspend(() => {
    let pieces: Array<Buffer> = [];
    const first: ExportCursor = { sequence: 1, offset: 0 };
    return Stream.paginateChunkEffect(first, (from) =>
      Effect.map(call("exportPage", { ...request, from }), ({ result, bytes: texts = NO_BYTES }) => {
        const whole: Array<Document> = [];
        let at = 0;
        for (const { fields, size, offset, bytes } of result.documents) {
          if (offset === 0) pieces = [];
          pieces.push(texts.subarray(at, at + size));
          at += size;
          if (offset + size === bytes) whole.push({ ...fields, text: Buffer.concat(pieces).toString() });
        }
        return [Chunk.unsafeFromArray(whole), Option.fromNullable(result.next)];
      }),
    );
  });
