/** The ways in which the compiler fails, besides bad input. */
import { Schema } from "effect";
import type { InputError } from "../input-error.js";

export class GitError extends Schema.TaggedError<GitError>()("GitError", { detail: Schema.String }) {
  override get message(): string {
    return `git failed: ${this.detail}`;
  }
}

export type CompilerError = GitError | InputError;
