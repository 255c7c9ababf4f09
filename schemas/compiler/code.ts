/** Places in a repository's code, what became of them, and the ways in which reading a repository fails. */
import { Schema } from "effect";
import type { InputError } from "../input-error.js";

export const SymbolKind = Schema.Literal("function", "method", "class", "type", "module", "variable");
export type SymbolKind = typeof SymbolKind.Type;

/** The first line and the last, counted from 1. */
export const Lines = Schema.Tuple(Schema.Int, Schema.Int);
export type Lines = typeof Lines.Type;

export const CodeSymbol = Schema.Struct({
  path: Schema.String,
  name: Schema.String,
  /** With the names of what encloses it: `Cart.total`. */
  qualifiedName: Schema.String,
  kind: SymbolKind,
  lines: Lines,
});
export type CodeSymbol = typeof CodeSymbol.Type;

/** What it takes to know a symbol again after an edit. It holds none of the code. */
export const Fingerprint = Schema.Struct({
  ...CodeSymbol.fields,
  /** Of its text. */
  hash: Schema.String,
  /** Of its tokens, with its own name blanked. */
  shape: Schema.String,
  /** The smallest hashes of its runs of three tokens, from which likeness is estimated. */
  sketch: Schema.Array(Schema.Int),
});
export type Fingerprint = typeof Fingerprint.Type;

export const ChangeKind = Schema.Literal("unchanged", "modified", "moved", "renamed", "deleted", "added");
export type ChangeKind = typeof ChangeKind.Type;

export const SymbolChange = Schema.Struct({
  /** The identity that `before` had, which `after` carries on. An added symbol has a new one. */
  id: Schema.String,
  change: ChangeKind,
  before: Schema.NullOr(CodeSymbol),
  after: Schema.NullOr(CodeSymbol),
  /** Whether its code differs in more than its name and its layout. */
  edited: Schema.Boolean,
  /** For a deleted symbol: the new ones that it may have become, none of which is the only match. */
  candidates: Schema.Array(CodeSymbol),
});
export type SymbolChange = typeof SymbolChange.Type;

export const LeftOutReason = Schema.Literal(
  "binary",
  "minified",
  "huge",
  "secret",
  "symlink",
  "submodule",
  "unreadable",
  "absent",
);
export type LeftOutReason = typeof LeftOutReason.Type;

export class GitError extends Schema.TaggedError<GitError>()("GitError", { detail: Schema.String }) {
  override get message(): string {
    return `git failed: ${this.detail}`;
  }
}

export type CompilerError = GitError | InputError;
