/** An outside backend: how it is started, and what it said that it can do. */
import { Schema } from "effect";
import { RESULTS } from "./protocol.js";

export const DEFAULT_SECONDS = 30;

/** No case may take longer, on any backend. */
export const LONGEST_CASE_SECONDS = 60;

/** A command line may hold secrets, so this is stored only in a run's work folder. */
export const BackendCommand = Schema.Struct({
  name: Schema.String,
  command: Schema.String,
  /** Where the command runs. */
  cwd: Schema.String,
  timeoutSeconds: Schema.optional(Schema.Number),
  startSeconds: Schema.optional(Schema.Number),
  loadSeconds: Schema.optional(Schema.Number),
});
export type BackendCommand = typeof BackendCommand.Type;

/** What plans and reports know of it. */
export const OutsideBackend = Schema.Struct({ name: Schema.String, ...RESULTS.capabilities.fields });
export type OutsideBackend = typeof OutsideBackend.Type;

export const ProbedCommand = Schema.Struct({ ...BackendCommand.fields, ...OutsideBackend.fields });
export type ProbedCommand = typeof ProbedCommand.Type;
