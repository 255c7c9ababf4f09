/** How one document that was read back differs from its row. */
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { ReadBack } from "../../schemas/archive/results.js";
import type { ProjectId } from "../../schemas/document.js";
import type { DifferenceType } from "./allowlist.js";
import type { Converted } from "./convert.js";
import type { Tally } from "./tally.js";

export const sha256 = (text: string | Buffer): string => createHash("sha256").update(text).digest("hex");

/** Fields that a migration never sets are among them, so that an expiry would show. */
const FIELDS = [
  "project",
  "session",
  "kind",
  "createdAt",
  "role",
  "author",
  "supersedes",
  "expiresAt",
  "parentSession",
] as const;

/** `project` is where a new write with the row's project would go. */
export const compareDocument = (
  tally: Tally,
  { fields, text }: Converted,
  project: ProjectId,
  stored: ReadBack,
): void => {
  const { provenance, annotations, status } = stored;
  const differs = (type: DifferenceType, detail: string): void =>
    tally.differs({ type, documentId: fields.id, detail });
  const [expected, textHash] = [{ ...fields, project }, sha256(text)];
  const { documentId, session, kind, createdAt, metadata, sources, legacy } = provenance;
  // Without the resolved project and the locator, the hash is the same for every store and machine.
  tally.compared(
    JSON.stringify([
      textHash,
      stored.sha256,
      documentId,
      session,
      kind,
      createdAt,
      metadata,
      sources,
      legacy,
      annotations,
    ]),
  );

  if (status !== "resolved") differs("recall", `recall says that it is ${status}`);
  else if (stored.sha256 !== textHash) {
    differs(
      "text",
      `the source has ${text.length} bytes with SHA-256 ${textHash}, the store ${provenance.bytes} with ${stored.sha256}`,
    );
  }
  const unequal = FIELDS.filter((field) => expected[field] !== provenance[field]);
  if (unequal.length > 0) differs("fields", `it differs in ${unequal.join(", ")}`);
  // As JSON, since the order of keys is part of the raw metadata.
  if (JSON.stringify(metadata) !== JSON.stringify(fields.metadata) || !isDeepStrictEqual(legacy, fields.legacy)) {
    differs("metadata", "its metadata, or what is kept of its row, differs");
  }
  const keys = fields.sources ?? [];
  if (!isDeepStrictEqual(sources, keys)) {
    const at = keys.findIndex((key, place) => key !== sources[place]);
    differs("sources", `its source keys differ from key ${(at < 0 ? keys.length : at) + 1} on`);
  }
  if (!isDeepStrictEqual(annotations, fields.annotations ?? [])) differs("messages", "its structural messages differ");
};
