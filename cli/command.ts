/** A command: its parameters, its `--help` at one line a parameter, and what it does with their values. */
import { Data, Effect, Either, type Scope } from "effect";
import { InputError } from "../schemas/input-error.js";
import { print } from "./output.js";
import {
  type CliParameter,
  type CliParameters,
  HELP,
  listOf,
  parseCommandLine,
  usageOf,
  type ValuesOf,
} from "./parameters.js";
import { table } from "./table.js";

/** The command did its work, and the answer is no: a gate failed, a store is unsound, a text is gone. It exits 1. */
export class NegativeResult extends Data.TaggedError("NegativeResult")<{ readonly message: string }> {}

/** Any tagged error. An `InputError` exits 2, and the others print their message and exit 1. */
export interface ReportedError {
  readonly _tag: string;
  readonly message: string;
}

export interface CliCommand {
  /** One line, also shown in the list of commands. */
  readonly summary: string;
  /** Whole command lines. */
  readonly examples: ReadonlyArray<string>;
  /** The commands of a group, by their names. Empty for any other command. */
  readonly members: Readonly<Record<string, CliCommand>>;
  /** What `--help` prints. `invocation` is the executable and the command, as messages name them. */
  readonly help: (invocation: string) => string;
  readonly run: (invocation: string, args: ReadonlyArray<string>) => Effect.Effect<void, ReportedError>;
}

export interface CommandDefinition<Given extends CliParameters> {
  readonly summary: string;
  readonly examples: readonly [string, ...ReadonlyArray<string>];
  readonly config: Given;
  readonly handler: (values: ValuesOf<Given>) => Effect.Effect<void, ReportedError, Scope.Scope>;
}

const exampleLines = (examples: ReadonlyArray<string>): string =>
  `Example:\n${examples.map((example) => `  ${example}`).join("\n")}`;

const helpText = <Given extends CliParameters>(
  invocation: string,
  { summary, examples, config }: CommandDefinition<Given>,
): string => {
  const parameters = listOf(config);
  const dots = ({ repeats }: CliParameter<unknown>): string => (repeats ? "..." : "");
  const synopsis = parameters
    .filter(({ flag, required }) => flag === undefined || required)
    .map((parameter) => (parameter.required ? usageOf(parameter) : `[${usageOf(parameter)}]`) + dots(parameter));
  const rows = parameters.map((parameter) => [`  ${usageOf(parameter)}${dots(parameter)}`, parameter.description]);
  return [
    summary,
    `Usage: ${[invocation, ...synopsis, "[FLAGS]"].join(" ")}`,
    table([], rows),
    exampleLines(examples),
  ].join("\n\n");
};

export const defineCommand = <const Given extends CliParameters>(definition: CommandDefinition<Given>): CliCommand => ({
  summary: definition.summary,
  examples: definition.examples,
  members: {},
  help: (invocation) => helpText(invocation, definition),
  run: (invocation, args) =>
    Effect.gen(function* () {
      const values = yield* Either.mapLeft(
        parseCommandLine(definition.config, args),
        (problem) => new InputError({ reason: `${problem}\nSee ${invocation} --help` }),
      );
      yield* values === HELP ? print(helpText(invocation, definition)) : Effect.scoped(definition.handler(values));
    }),
});

/**
 * A command whose first argument chooses among several. `word` stands for the choice in the usage line, and `question`
 * finishes "say first…".
 */
export const commandGroup = (
  summary: string,
  word: string,
  question: string,
  members: Readonly<Record<string, CliCommand>>,
): CliCommand => {
  const examples = Object.values(members).flatMap((member) => member.examples.slice(0, 1));
  const rows = Object.entries(members).map(([name, member]) => [`  ${name}`, member.summary]);
  const help = (invocation: string): string =>
    [
      summary,
      `Usage: ${invocation} ${word} [FLAGS]`,
      table([], rows),
      exampleLines(examples),
      `More: ${invocation} ${word} --help`,
    ].join("\n\n");
  return {
    summary,
    examples,
    members,
    help,
    run: (invocation, [name = "", ...rest]) =>
      Effect.suspend(() => {
        const member = Object.hasOwn(members, name) ? members[name] : undefined;
        if (member) return member.run(`${invocation} ${name}`, rest);
        if (name !== "--help" && name !== "-h") {
          return new InputError({
            reason: `say first ${question}: ${Object.keys(members).join(" or ")}\nSee ${invocation} --help`,
          });
        }
        return print(help(invocation));
      }),
  };
};
