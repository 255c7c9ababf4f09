/** A task in a repository at one commit, with the code that its solution changed. The fields are named as in SWE-bench. */
import { Schema } from "effect";
import { optional } from "../document.js";

export const RepositoryTask = Schema.Struct({
  instance_id: Schema.NonEmptyString,
  repo: Schema.String.pipe(
    Schema.filter((repo) => repo.split(/[/\\]/).every((part) => !/^\.{0,2}$/.test(part)) || "expected owner/name"),
  ),
  base_commit: Schema.NonEmptyString,
  problem_statement: Schema.String.pipe(Schema.filter((text) => text.trim() !== "" || "is empty")),
  gold_files: Schema.NonEmptyArray(Schema.NonEmptyString),
  /** By file, the first and the last line of each range that the solution touched, at the base commit. */
  gold_lines: optional(
    Schema.Record({
      key: Schema.String,
      value: Schema.Array(Schema.Tuple(Schema.NonNegativeInt, Schema.NonNegativeInt)),
    }),
  ),
});
export type RepositoryTask = typeof RepositoryTask.Type;
