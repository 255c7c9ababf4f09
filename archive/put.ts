/** Admission: check, hash and compress, then commit. */
import { Effect } from "effect";
import { admissionProblem } from "../schemas/archive/admission.js";
import type { AdmissionError, StoreError } from "../schemas/archive/errors.js";
import type { Receipt } from "../schemas/archive/results.js";
import type { DocumentFields } from "../schemas/document.js";
import type { Parts } from "./parts.js";
import { toLocator } from "./search/locator.js";
import { toBody } from "./store/body.js";
import { prepare } from "./store/commit-plan.js";
import { Identity } from "./store/identity.js";
import { Writer } from "./store/writer.js";

export interface Incoming {
  readonly fields: DocumentFields;
  /** UTF-8. */
  readonly text: Buffer;
}

/** Stores all the documents or none, and succeeds after they are synced. */
export const put = (
  documents: ReadonlyArray<Incoming>,
): Effect.Effect<ReadonlyArray<Receipt>, AdmissionError | StoreError, Parts> =>
  Effect.gen(function* () {
    for (const { fields, text } of documents) {
      const problem = admissionProblem(fields, text.length);
      if (problem) return yield* problem;
    }
    const prepared = documents.map(({ fields, text }) => {
      const { body, changes } = toBody(text);
      return prepare(fields, body, changes);
    });
    const { secret } = yield* Identity;
    const outcomes = yield* (yield* Writer).put(prepared);
    return outcomes.map((outcome, at): Receipt => {
      if (outcome.status === "forgotten") return outcome;
      const locator = toLocator(secret, { sequence: outcome.sequence, start: 0, end: prepared[at]?.body.bytes ?? 0 });
      return { status: outcome.status, version: outcome.version, locator };
    });
  });
