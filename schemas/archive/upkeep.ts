/** What verifying, repairing, backing up and restoring a store give. */
import { Schema } from "effect";
import { DocumentId, ProjectId, SessionId } from "../document.js";
import { StoreError } from "./errors.js";

export const DamageFinding = Schema.Struct({
  /** Its path within the store. */
  file: Schema.String,
  /** Reads on from the file's name: "is missing". */
  cause: Schema.String,
  /** The file holds only the index, which can be built again. */
  derived: Schema.Boolean,
});
export type DamageFinding = typeof DamageFinding.Type;

const NAMED_FILES = 3;

/** The error that names the damage to the records, if there is any. */
export const damageError = (store: string, findings: ReadonlyArray<DamageFinding>): StoreError | undefined => {
  const causes = findings.filter(({ derived }) => !derived).map(({ file, cause }) => `${file} ${cause}`);
  if (causes.length === 0) return undefined;
  const more = causes.length > NAMED_FILES ? [`recallgate verify lists ${causes.length - NAMED_FILES} more`] : [];
  return new StoreError({ store, reason: "corrupt", detail: [...causes.slice(0, NAMED_FILES), ...more].join("; ") });
};

export const Verification = Schema.Struct({
  sound: Schema.Boolean,
  findings: Schema.Array(DamageFinding),
  /** How many document versions were read whole. Absent where damage keeps the store from opening. */
  documents: Schema.optional(Schema.Number),
});
export type Verification = typeof Verification.Type;

export const LostDocument = Schema.Struct({
  /** Its place in the order of writing, from 1. */
  sequence: Schema.Number,
  /** Known only if its record is left. */
  documentId: Schema.optional(DocumentId),
  project: Schema.optional(ProjectId),
  cause: Schema.String,
  /** The last document before it that was saved, which tells when and where to look for it. */
  after: Schema.optional(Schema.Struct({ documentId: DocumentId, session: SessionId, createdAt: Schema.Number })),
});
export type LostDocument = typeof LostDocument.Type;

export const Repaired = Schema.Struct({
  /** How many document versions were saved. */
  documents: Schema.Number,
  lost: Schema.Array(LostDocument),
  /** The damage in the old store's files. */
  findings: Schema.Array(DamageFinding),
});
export type Repaired = typeof Repaired.Type;

/** The document versions in the copy, and the size of its files. */
export const BackedUp = Schema.Struct({ documents: Schema.Number, bytes: Schema.Number });
export type BackedUp = typeof BackedUp.Type;

/** `replaced` is the folder that now holds what the store held before, if it held anything. */
export const Restored = Schema.Struct({ ...BackedUp.fields, replaced: Schema.NullOr(Schema.String) });
export type Restored = typeof Restored.Type;
