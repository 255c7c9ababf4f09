/** What the archive answers. */
import { Schema } from "effect";
import { Annotation, Document, DocumentId, Source } from "../document.js";
import { Phase } from "./migration.js";

/** Names a range of one version of one document. */
export const Locator = Schema.String.pipe(Schema.brand("Locator"));
export type Locator = typeof Locator.Type;

/** Whether a word is meant for a locator, though it may have lost a few characters in copying. */
export const isLocator = (word: string): boolean => /^rg0[0-9a-v]{11,40}$|^rg[0-9a-v]{32}$/.test(word.trim());

export const Receipt = Schema.Union(
  Schema.Struct({
    /** `duplicate`: the store held this very document already, and nothing was written. */
    status: Schema.Literal("stored", "duplicate"),
    version: Schema.Number,
    locator: Locator,
  }),
  /** The document was forgotten earlier and stays out. */
  Schema.Struct({ status: Schema.Literal("forgotten") }),
);
export type Receipt = typeof Receipt.Type;

/** The parts of a score, which add up to it. These are always present, and a further step of ranking adds its own. */
export const Explanation = Schema.Struct(
  {
    text: Schema.Number,
    author: Schema.Number,
    date: Schema.Number,
    neighbours: Schema.Number,
    session: Schema.Number,
    question: Schema.Number,
    proximity: Schema.Number,
    exact: Schema.Number,
  },
  Schema.Record({ key: Schema.String, value: Schema.Number }),
);
export type Explanation = typeof Explanation.Type;

/** UTF-8 byte offsets in the document; `end` is exclusive. */
const range = { start: Schema.Number, end: Schema.Number };

export const Hit = Schema.Struct({
  locator: Locator,
  documentId: DocumentId,
  score: Schema.Number,
  snippet: Schema.String,
  ...Document.pick("project", "session", "kind", "createdAt", "role", "author").fields,
  /** The coding agent from whose transcript it came. */
  agent: Schema.optional(Schema.String),
  ...range,
  explain: Schema.optional(Explanation),
});
export type Hit = typeof Hit.Type;

/** A word of the query that looks misspelt, and the one that was searched in its place. */
export const Correction = Schema.Struct({
  typed: Schema.String,
  searched: Schema.String,
  /** The typed word is in the history too, so both were searched. */
  isKept: Schema.optional(Schema.Literal(true)),
});
export type Correction = typeof Correction.Type;

export const SearchResult = Schema.Struct({
  hits: Schema.Array(Hit),
  corrections: Schema.optional(Schema.Array(Correction)),
  /** How each date in the query was read, in Unix milliseconds. An open end is ±8.64e15. */
  periods: Schema.optional(
    Schema.Array(Schema.Struct({ text: Schema.String, after: Schema.Number, before: Schema.Number })),
  ),
  /** How many earlier writes the index had not taken in yet. 0: the search saw them all. */
  behind: Schema.Number,
  /** Where models are on: whether they took part. If not, `warning` says why. */
  usedModels: Schema.optional(Schema.Boolean),
  /**
   * Present while this many windows are still indexed as an earlier release did. They are searched, but not by role,
   * agent or file, nor by stems of other languages or by corrected spellings.
   */
  rebuilding: Schema.optional(Schema.Number),
  /** Present when the disk is all but full, or the models failed or have not embedded everything yet. */
  warning: Schema.optional(Schema.String),
});
export type SearchResult = typeof SearchResult.Type;

export const Provenance = Schema.Struct({
  documentId: DocumentId,
  version: Schema.Number,
  ...Document.omit("id", "text", "annotations", "sources").fields,
  /** In the order in which they were given. */
  sources: Schema.Array(Source),
  ...range,
  /** The length of the whole document. */
  bytes: Schema.Number,
  /** For a superseded version: what replaced it, unless that was forgotten. */
  supersededBy: Schema.optional(Schema.Struct({ documentId: DocumentId, locator: Locator })),
});
export type Provenance = typeof Provenance.Type;

export const Recalled = Schema.Struct({
  status: Schema.Literal("resolved", "superseded", "expired", "missing", "invalid"),
  /** Null unless resolved. */
  text: Schema.NullOr(Schema.String),
  /** Null when missing or invalid. */
  provenance: Schema.NullOr(Provenance),
});
export type Recalled = typeof Recalled.Type;

export const ReadBack = Schema.Struct({
  status: Recalled.fields.status,
  provenance: Provenance,
  annotations: Schema.Array(Annotation),
  locator: Locator,
  /** Of the recalled text, in hexadecimal. */
  sha256: Schema.String,
});
export type ReadBack = typeof ReadBack.Type;

export const Forgotten = Schema.Struct({
  /** How many document versions. */
  forgotten: Schema.Number,
  /** The bytes of their text. */
  bytes: Schema.Number,
  /** How many of the selected messages were replays, which other sessions keep. Absent if none. */
  shared: Schema.optional(Schema.Number),
});
export type Forgotten = typeof Forgotten.Type;

export const Compacted = Schema.Struct({ diskBytesBefore: Schema.Number, diskBytesAfter: Schema.Number });
export type Compacted = typeof Compacted.Type;

export const Status = Schema.Struct({
  pid: Schema.Number,
  store: Schema.String,
  /** Current versions: not superseded, expired or forgotten. */
  documents: Schema.Number,
  superseded: Schema.Number,
  expired: Schema.Number,
  forgotten: Schema.Number,
  /** The searchable windows of current versions. */
  windows: Schema.Number,
  /** Acknowledged writes that are not searchable yet. */
  backlog: Schema.Number,
  /** Present while this many windows are still indexed as an earlier release did. */
  rebuilding: Schema.optional(Schema.Number),
  segments: Schema.Number,
  /** Documents whose indexing stopped early, or was not tried. */
  partial: Schema.Number,
  skipped: Schema.Number,
  /** The first hundred of those. Their locators recall them whole. */
  shortfalls: Schema.Array(
    Schema.Struct({
      documentId: DocumentId,
      project: Document.fields.project,
      locator: Locator,
      outcome: Schema.Literal("partial", "skipped"),
      indexedBytes: Schema.Number,
    }),
  ),
  /** What the store is busy with besides taking in writes. */
  activity: Schema.Array(Schema.Literal("merging", "compacting")),
  rssBytes: Schema.Number,
  diskBytes: Schema.Number,
  /** Present when the disk is all but full. */
  warning: Schema.optional(Schema.String),
  /** Where a migration from the legacy archive stands. */
  phase: Phase,
  versions: Schema.Struct({
    recallgate: Schema.String,
    protocol: Schema.Number,
    storeFormat: Schema.Number,
    rocksdb: Schema.String,
  }),
});
export type Status = typeof Status.Type;
