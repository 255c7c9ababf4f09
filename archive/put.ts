/** Admission: check, hash and compress, then commit. */
import { isUtf8 } from "node:buffer";
import { Effect, Schema } from "effect";
import { admissionProblem } from "../schemas/archive/admission.js";
import { AdmissionError, type ArchiveError } from "../schemas/archive/errors.js";
import { LIMITS } from "../schemas/archive/limits.js";
import type { Once, RequestOf } from "../schemas/archive/protocol.js";
import type { Receipt } from "../schemas/archive/results.js";
import { DocumentFields } from "../schemas/document.js";
import { inputDecoder } from "../schemas/input-error.js";
import type { Parts } from "./parts.js";
import { Compactor } from "./retention/compactor.js";
import { toLocator } from "./search/locator.js";
import { type Body, chunkKeysOf, textFrom, toBody } from "./store/body.js";
import { prepare } from "./store/commit-plan.js";
import type { Change } from "./store/entries.js";
import { Identity } from "./store/identity.js";
import { Projects } from "./store/projects.js";
import { Rocks } from "./store/rocks.js";
import { Uploads } from "./store/uploads.js";
import { type WriteOptions, Writer } from "./store/writer.js";
import { withLineage } from "./transcripts/lineage.js";

interface Admitted {
  readonly fields: DocumentFields;
  readonly body: Body;
  readonly changes: ReadonlyArray<Change>;
  readonly once: Once | undefined;
}

const commit = (
  documents: ReadonlyArray<Admitted>,
  options: WriteOptions,
): Effect.Effect<ReadonlyArray<Receipt>, ArchiveError, Parts> =>
  Effect.gen(function* () {
    const projects = yield* (yield* Projects).resolveToWrite(
      documents.map(({ fields }) => fields.project),
      options,
    );
    const placed = yield* withLineage(
      documents.map(({ fields, ...rest }) => ({
        ...rest,
        fields: { ...fields, project: projects.get(fields.project) ?? fields.project },
      })),
    );
    const outcomes = yield* (yield* Writer).put(
      placed.map(({ fields, body, changes, once }) => ({ ...prepare(fields, body, changes), once })),
      options,
    );
    const { secret } = yield* Identity;
    return outcomes.map((outcome, at): Receipt => {
      if (outcome.status === "forgotten") return outcome;
      const locator = toLocator(secret, { sequence: outcome.sequence, start: 0, end: documents[at]?.body.bytes ?? 0 });
      return { status: outcome.status, version: outcome.version, locator };
    });
  });

/** Stores all the documents or none, and succeeds after they are synced. */
export const put = (
  documents: RequestOf<"put">,
  texts: Buffer,
): Effect.Effect<ReadonlyArray<Receipt>, ArchiveError, Parts> =>
  Effect.gen(function* () {
    const admitted: Array<Admitted> = [];
    let at = 0;
    for (const { fields, size, once } of documents) {
      const text = texts.subarray(at, at + size);
      at += size;
      const problem = admissionProblem(fields, size);
      if (problem) return yield* problem;
      if (text.length !== size || !isUtf8(text)) {
        return yield* new AdmissionError({
          reason: "malformed",
          field: "text",
          detail: `is not ${size} bytes of UTF-8`,
        });
      }
      admitted.push({ fields, once, ...toBody(text) });
    }
    return yield* commit(admitted, {
      automatic: documents.some(({ automatic }) => automatic),
      origin: documents.find(({ origin }) => origin)?.origin,
    });
  });

export const putParts = ({
  upload,
  fields,
  size,
  once,
  ...options
}: RequestOf<"putParts">): Effect.Effect<Receipt, ArchiveError, Parts> =>
  Effect.gen(function* () {
    const [receipt = { status: "forgotten" }] = yield* (yield* Uploads).finish(upload, size, (body) =>
      Effect.suspend(
        () =>
          admissionProblem(fields, size, LIMITS.joinedTextBytes) ??
          commit([{ fields, body, changes: [], once }], options),
      ),
    );
    // The parts reached the disk before it was known that their text has been forgotten.
    if (receipt.status === "forgotten") yield* (yield* Compactor).compact;
    return receipt;
  });

const decodePacked = inputDecoder(Schema.parseJson(DocumentFields), { strict: true });

/** The parts are only the way in: no record names their chunks, so the next compaction frees them. */
export const putPacked = ({
  upload,
  fieldsBytes,
  size,
  ...options
}: RequestOf<"putPacked">): Effect.Effect<Receipt, ArchiveError, Parts> =>
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const packed = yield* (yield* Uploads).finish(upload, size, (body) =>
      Effect.map(rocks.records.get(chunkKeysOf(body)), (chunks) =>
        textFrom(
          body,
          0,
          size,
          chunks.filter((chunk) => chunk !== null),
        ),
      ),
    );
    const fields = yield* decodePacked(packed.toString("utf8", 0, fieldsBytes));
    const documents = [{ fields, size: Math.max(0, size - fieldsBytes), ...options }];
    const [receipt = { status: "forgotten" }] = yield* put(documents, packed.subarray(fieldsBytes));
    if (receipt.status === "forgotten") yield* (yield* Compactor).compact;
    return receipt;
  });
