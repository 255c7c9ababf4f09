/** Sends documents to the archive: checked first, then packed into as few frames as hold them. */
import { randomUUID } from "node:crypto";
import { Effect, Either } from "effect";
import type { Call } from "../archive/call.js";
import { admissionProblem, textProblem } from "../schemas/archive/admission.js";
import { AdmissionError, type ArchiveError } from "../schemas/archive/errors.js";
import { LIMITS } from "../schemas/archive/limits.js";
import type { Once } from "../schemas/archive/protocol.js";
import type { Receipt } from "../schemas/archive/results.js";
import { Document, type DocumentFields } from "../schemas/document.js";
import { inputDecoder } from "../schemas/input-error.js";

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

export const checkDocument = (
  input: unknown,
  { inParts = false, automatic = false }: PutOptions = {},
): Either.Either<Checked, AdmissionError> => {
  const decoded = decodeDocument(input);
  if (Either.isLeft(decoded)) {
    const { field = "document", reason } = decoded.left;
    return Either.left(new AdmissionError({ reason: "malformed", field, detail: reason }));
  }
  const { text, ...fields } = decoded.right;
  const size = Buffer.byteLength(text);
  const problem =
    admissionProblem(fields, size, inParts ? LIMITS.joinedTextBytes : LIMITS.textBytes) ?? textProblem(text);
  return problem ? Either.left(problem) : Either.right({ fields, text, size, ...(automatic && { automatic }) });
};

/** Documents share a frame, and so a commit, up to about this many bytes. A larger one goes alone. */
const FRAME_TARGET = 4 * 1024 * 1024;

const inFrames = (documents: ReadonlyArray<Checked>): ReadonlyArray<ReadonlyArray<Checked>> => {
  if (documents.length === 1) return [documents];
  const frames: Array<Array<Checked>> = [];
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

const sendInParts = (
  call: Call,
  { fields, text, size, automatic, once }: Checked,
): Effect.Effect<Receipt, ArchiveError> =>
  Effect.gen(function* () {
    const upload = randomUUID();
    const bytes = Buffer.from(text);
    for (let offset = 0; offset < size; offset += FRAME_TARGET) {
      yield* call("stagePart", { upload, offset, automatic }, bytes.subarray(offset, offset + FRAME_TARGET));
    }
    return (yield* call("putParts", { upload, fields, size, automatic, once })).result;
  }).pipe(
    Effect.retry({ times: 1, while: (error) => error._tag === "DaemonError" && error.reason === "disconnected" }),
  );

const sendFrame = (
  call: Call,
  documents: ReadonlyArray<Checked>,
): Effect.Effect<ReadonlyArray<Receipt>, ArchiveError> => {
  const [first] = documents;
  if (first && first.size > LIMITS.textBytes) return Effect.map(sendInParts(call, first), (receipt) => [receipt]);
  const texts = Buffer.allocUnsafe(documents.reduce((sum, { size }) => sum + size, 0));
  documents.reduce((at, { text }) => at + texts.write(text, at), 0);
  return Effect.map(
    call(
      "put",
      documents.map(({ fields, size, automatic, once }) => ({ fields, size, automatic, once })),
      texts,
    ),
    ({ result }) => result,
  );
};

export const sendDocuments = (
  call: Call,
  documents: ReadonlyArray<Checked>,
): Effect.Effect<ReadonlyArray<Receipt>, ArchiveError> =>
  Effect.map(
    Effect.forEach(inFrames(documents), (frame) => sendFrame(call, frame)),
    (receipts) => receipts.flat(),
  );
