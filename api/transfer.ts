/**
 * Documents on their way to and from the archive. Those that are sent are checked first, and then packed into as few
 * frames as hold them. A long recalled text and an export come in pages, which are joined.
 */

import { randomUUID } from "node:crypto";
import { Chunk, Effect, Either, Option, Stream } from "effect";
import { admissionProblem, textProblem } from "../schemas/archive/admission.js";
import { AdmissionError, type ArchiveError } from "../schemas/archive/errors.js";
import { LIMITS } from "../schemas/archive/limits.js";
import type { Call, ExportCursor, Once } from "../schemas/archive/protocol.js";
import type { ExportRequest, RecallRequest } from "../schemas/archive/requests.js";
import type { Recalled, Receipt } from "../schemas/archive/results.js";
import type { Conversation, ShowRequest } from "../schemas/archive/sessions.js";
import { Document, type DocumentFields } from "../schemas/document.js";
import { inputDecoder } from "../schemas/input-error.js";
import { isUsualDocument } from "../schemas/usual-document.js";

export interface PutOptions {
  /** Take a text over the limit of one write, as ordered parts under its one id. */
  readonly inParts?: boolean;
  /**
   * Nobody asked for this write, as with a background import. From the start of a migration until the first deliberate
   * write after it, it fails with a `StoreError` whose reason is `migrating`.
   */
  readonly automatic?: boolean;
}

/** A document that is known to be within the limits. */
export interface Checked {
  readonly fields: DocumentFields;
  readonly text: string;
  /** Of the text. */
  readonly size: number;
  readonly automatic?: true;
  readonly once?: Once;
}

const decodeDocument = inputDecoder(Document, { strict: true });

/** For a document that this program made, whose types need no decoding. */
export const checkLimits = (
  { text, ...fields }: Document,
  { inParts = false, automatic = false }: PutOptions = {},
): Either.Either<Checked, AdmissionError> => {
  const size = Buffer.byteLength(text);
  const problem =
    admissionProblem(fields, size, inParts ? LIMITS.joinedTextBytes : LIMITS.textBytes) ?? textProblem(text);
  return problem ? Either.left(problem) : Either.right({ fields, text, size, ...(automatic && { automatic }) });
};

export const checkDocument = (input: unknown, options?: PutOptions): Either.Either<Checked, AdmissionError> => {
  const decoded = isUsualDocument(input) ? Either.right(input) : decodeDocument(input);
  if (Either.isRight(decoded)) return checkLimits(decoded.right, options);
  const { field = "document", reason } = decoded.left;
  return Either.left(new AdmissionError({ reason: "malformed", field, detail: reason }));
};

/** A migration sends its texts as the bytes that it read. */
type Outgoing = Omit<Checked, "text"> & { readonly text: string | Buffer; readonly origin?: "migration" };

/** Documents share a frame, and so a commit, up to about this many bytes. A larger one goes alone. */
const FRAME_TARGET = 4 * 1024 * 1024;

const inFrames = (documents: ReadonlyArray<Outgoing>): ReadonlyArray<ReadonlyArray<Outgoing>> => {
  const frames: Array<Array<Outgoing>> = [];
  let room = 0;
  for (const document of documents) {
    const size = document.size + Buffer.byteLength(JSON.stringify(document.fields));
    if (size > room) {
      frames.push([]);
      room = FRAME_TARGET;
    }
    frames.at(-1)?.push(document);
    room -= size;
  }
  return frames;
};

/** Only a migrated document's fields can be too large to share a frame with its text. */
const packedFields = ({ fields }: Outgoing): Buffer | undefined => {
  const json = fields.legacy && JSON.stringify(fields);
  return json && Buffer.byteLength(json) > FRAME_TARGET ? Buffer.from(json) : undefined;
};

/** An upload starts again if the daemon has ended, or if a `forget` took it for abandoned while it paused. */
const UPLOAD_RETRIES = 3;

const sendInParts = (
  call: Call,
  { fields, text, size, automatic, origin, once }: Outgoing,
  packed: Buffer | undefined,
): Effect.Effect<Receipt, ArchiveError> =>
  Effect.gen(function* () {
    // The parts of a forgotten text would stay on disk if this were cut short.
    if (!packed && (yield* call("isForgotten", { fields, once })).result) return { status: "forgotten" } as const;
    const shared = { upload: randomUUID(), automatic, origin };
    const own = typeof text === "string" ? Buffer.from(text) : text;
    const bytes = packed ? Buffer.concat([packed, own]) : own;
    for (let offset = 0; offset < bytes.length; offset += FRAME_TARGET) {
      yield* call("stagePart", { ...shared, offset }, bytes.subarray(offset, offset + FRAME_TARGET));
    }
    if (packed) return (yield* call("putPacked", { ...shared, fieldsBytes: packed.length, size: bytes.length })).result;
    return (yield* call("putParts", { ...shared, fields, size, once })).result;
  }).pipe(
    Effect.retry({
      times: UPLOAD_RETRIES,
      while: (error) => error._tag === "DaemonError" && error.reason === "disconnected",
    }),
  );

const sendFrame = (
  call: Call,
  documents: ReadonlyArray<Outgoing>,
): Effect.Effect<ReadonlyArray<Receipt>, ArchiveError> => {
  const [first] = documents;
  const packed = first && packedFields(first);
  if (first && (packed || first.size > LIMITS.textBytes))
    return Effect.map(sendInParts(call, first, packed), (receipt) => [receipt]);
  const texts = Buffer.allocUnsafe(documents.reduce((sum, { size }) => sum + size, 0));
  documents.reduce((at, { text }) => at + (typeof text === "string" ? texts.write(text, at) : text.copy(texts, at)), 0);
  return Effect.map(
    call(
      "put",
      documents.map(({ fields, size, automatic, origin, once }) =>
        automatic || origin || once ? { fields, size, automatic, origin, once } : { fields, size },
      ),
      texts,
    ),
    ({ result }) => result,
  );
};

export const sendDocuments = (
  call: Call,
  documents: ReadonlyArray<Outgoing>,
): Effect.Effect<ReadonlyArray<Receipt>, ArchiveError> =>
  documents.length === 1
    ? Effect.suspend(() => sendFrame(call, documents))
    : Effect.map(
        Effect.forEach(inFrames(documents), (frame) => sendFrame(call, frame)),
        (receipts) => receipts.flat(),
      );

const NO_BYTES = Buffer.alloc(0);

export const recallText: (call: Call, request: typeof RecallRequest.Encoded) => Effect.Effect<Recalled, ArchiveError> =
  Effect.fnUntraced(function* (call, request) {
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

export const showTurns: (call: Call, request: typeof ShowRequest.Encoded) => Effect.Effect<Conversation, ArchiveError> =
  Effect.fnUntraced(function* (call, request) {
    const pages: Array<Conversation["turns"]> = [];
    for (let skip = 0; ; ) {
      const { next, ...page } = (yield* call("show", { ...request, skip })).result;
      pages.push(page.turns);
      if (next === null) return { ...page, turns: pages.flat() };
      skip = next;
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
