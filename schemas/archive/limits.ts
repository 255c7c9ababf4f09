/** What the archive admits. Sizes are UTF-8 bytes. */

const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  /** The text of one write. */
  textBytes: 8 * MIB,
  /** A text that arrives as ordered parts. */
  joinedTextBytes: 256 * MIB,
  /** Each of `metadata`, `sources`, `annotations` and `supersedes`, as JSON. */
  metadataBytes: MIB,
  jsonDepth: 64,
  /** Each of `sources` and `supersedes`. */
  references: 4096,
  annotations: 4096,
  /** Each id, project, session, kind, role and author. */
  keyBytes: KIB,
  /** The text and the fields of a migrated document together. SQLite's driver reads no longer value. */
  migratedBytes: 512 * MIB,
  frameBytes: 16 * MIB,
  /** A reply that holds the fields of a migrated document may be larger than a call. */
  replyBytes: 1024 * MIB,
  queryBytes: MIB,
  hits: 1000,
} as const;
