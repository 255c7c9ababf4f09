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
  frameBytes: 16 * MIB,
  queryBytes: MIB,
  hits: 1000,
} as const;
