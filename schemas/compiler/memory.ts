/** What people and agents have learnt about a repository, with the code that each statement rests on. */
import { Schema } from "effect";
import { Timestamp } from "../time.js";
import { ChangeKind, CodeSymbol, Fingerprint } from "./code.js";

/** A field of a request. Absent, undefined and null all ask for its default. */
export const optional = <S extends Schema.Schema.Any>(schema: S): Schema.optionalWith<S, { readonly nullable: true }> =>
  Schema.optionalWith(schema, { nullable: true });

export const MemoryKind = Schema.Literal("decision", "warning", "task", "fact");
export type MemoryKind = typeof MemoryKind.Type;

/** Who vouches for it: a person, an agent, or nobody, as with text from a web page. */
export const Trust = Schema.Literal("trusted", "agent", "untrusted");
export type Trust = typeof Trust.Type;

export const Withheld = Schema.Literal("expired", "untrusted", "injection");
export type Withheld = typeof Withheld.Type;

const LONGEST_TEXT = 4000;
const MOST_LINKS = 32;

const Statement = Schema.String.pipe(
  Schema.filter((text) =>
    text.trim() === "" ? "is empty" : text.length <= LONGEST_TEXT || `is longer than ${LONGEST_TEXT} characters`,
  ),
);

export const Link = Schema.Struct({
  /** The identity of the symbol. */
  id: Schema.String,
  /** What was checked out when the link was made. */
  commit: Schema.NullOr(Schema.String),
  /** With an empty name, it stands for the whole file. */
  symbol: Fingerprint,
});
export type Link = typeof Link.Type;

export const Contradiction = Schema.Struct({
  reason: Schema.String,
  at: Schema.Number,
  /** The id of the one link that it concerns, or null for the whole memory. */
  evidence: Schema.NullOr(Schema.String),
});

/** Stored as a document's metadata. */
export const MemoryDetails = Schema.Struct({
  format: Schema.Literal(1),
  kind: MemoryKind,
  trust: Trust,
  links: Schema.Array(Link),
  contradictions: Schema.Array(Contradiction),
});

const stated = {
  id: Schema.String,
  text: Schema.String,
  createdAt: Schema.Number,
  expiresAt: Schema.NullOr(Schema.Number),
};

export const StoredMemory = Schema.Struct({ ...stated, ...MemoryDetails.omit("format").fields });
export type StoredMemory = typeof StoredMemory.Type;

export const Standing = Schema.Literal("current", "stale", "contradicted");
export type Standing = typeof Standing.Type;

export const Evidence = Schema.Struct({
  id: Schema.String,
  status: Standing,
  change: ChangeKind,
  /** What happened to the code, in words. Null if nothing did. */
  reason: Schema.NullOr(Schema.String),
  cited: CodeSymbol,
  /** Where it is now. */
  present: Schema.NullOr(CodeSymbol),
});
export type Evidence = typeof Evidence.Type;

export const Memory = Schema.Struct({
  ...StoredMemory.omit("links").fields,
  status: Standing,
  /** Why packets leave it out by default. */
  withheld: Schema.NullOr(Withheld),
  evidence: Schema.Array(Evidence),
});
export type Memory = typeof Memory.Type;

/** A folder of the repository. Default: the working folder. */
export const inRepository = { repo: optional(Schema.NonEmptyString) };

export const AddMemoryRequest = Schema.Struct({
  ...inRepository,
  text: Statement,
  kind: optional(MemoryKind),
  trust: optional(Trust),
  expiresAt: optional(Timestamp),
  /** Each is `path#symbol`, `path:line` or `path`. */
  evidence: optional(Schema.Array(Schema.NonEmptyString).pipe(Schema.maxItems(MOST_LINKS))),
});

export const ListMemoriesRequest = Schema.Struct({ ...inRepository, kind: optional(MemoryKind) });

export const ContradictRequest = Schema.Struct({
  ...inRepository,
  id: Schema.NonEmptyString,
  reason: Statement,
  /** One link, as `path#symbol` or by its id. Absent: the whole memory. */
  evidence: optional(Schema.NonEmptyString),
});
