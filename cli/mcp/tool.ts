/** One tool of the MCP server: a schema for its arguments, and an effect that gives a JSON object. */
import { Effect, JSONSchema, Predicate, Schema } from "effect";
import type { Archive } from "../../api/archive.js";
import type { Compiler } from "../../api/compiler.js";
import type { Watcher } from "../../api/import/import.js";
import { InputError, inputDecoder } from "../../schemas/input-error.js";
import type { ReportedError } from "../command.js";

export interface ToolContext {
  readonly archive: Archive;
  readonly compiler: Compiler;
  readonly store: string;
  /** The project of a call that names none: the server's `--project`, else its working folder. */
  readonly project: string;
  /** The session of what this server writes. */
  readonly session: string;
  /** Removes secrets from text that is about to be stored, unless the server has `--no-redact`. */
  readonly redact: (text: string) => string;
  /** Undefined with `--no-import`. */
  readonly transcripts: Watcher | undefined;
}

export type ToolResult = Readonly<Record<string, unknown>>;

interface About {
  readonly name: string;
  readonly description: string;
  /** What it does to the archive. Clients ask the user before they let a tool replace something. */
  readonly effect: "reads" | "adds" | "replaces";
  /** For a result whose tokens are counted: the plain text that stands for it, since JSON escapes would add to them. */
  readonly asText?: (result: ToolResult) => string;
}

export interface Tool extends About {
  readonly inputSchema: object;
  /** An error's message goes to the agent. */
  readonly call: (
    input: Readonly<Record<string, unknown>>,
    context: ToolContext,
  ) => Effect.Effect<ToolResult, ReportedError>;
}

export interface ToolDefinition<A, I> extends About {
  /** A struct. Give each field a description. */
  readonly input: Schema.Schema<A, I>;
  /** Stored text in the result goes through `delimit`. */
  readonly run: (input: A, context: ToolContext) => Effect.Effect<ToolResult, ReportedError>;
}

/** More than any tool takes, and far less than overflows the stack of whatever walks a value or quotes it. */
const DEEPEST = 64;

const isDeeperThan = (levels: number, value: unknown): boolean =>
  Predicate.isObject(value) && (levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner)));

export const defineTool = <A, I>({ input, run, ...about }: ToolDefinition<A, I>): Tool => {
  const decode = inputDecoder(input, { strict: true });
  const { $schema: _, ...inputSchema } = JSONSchema.make(input);
  return {
    ...about,
    // A struct without fields is described as "an object or an array", which no client takes.
    inputSchema: "properties" in inputSchema ? inputSchema : { properties: {} },
    call: (given, context) => {
      const field = Object.keys(given).find((name) => isDeeperThan(DEEPEST, given[name]));
      if (field !== undefined) return new InputError({ field, reason: `is nested more than ${DEEPEST} levels deep` });
      // Models often spell an absent argument as null.
      const present = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
      return Effect.flatMap(decode(present), (decoded) => run(decoded, context));
    },
  };
};

export const textField = (description: string): Schema.Schema<string> => Schema.String.annotations({ description });

export const flagField = (description: string): Schema.Schema<boolean> => Schema.Boolean.annotations({ description });

export const wholeField = (least: number, most: number, description: string): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter(
      (value) =>
        (Number.isInteger(value) && value >= least && value <= most) ||
        `expected a whole number from ${least} to ${most}`,
      // A schema with a type replaces the generated one, so it must bring its own description.
      { description, jsonSchema: { type: "integer", description, minimum: least, maximum: most } },
    ),
  );
