/**
 * Defines a command from @effect/cli's options and arguments. That library types and validates the values, but it
 * takes an unknown flag for an argument, lets a switch swallow a following "no" or "1", and misses some flags after an
 * argument. So Node's parser splits the line first, and the library gets it in one plain order.
 */
import { parseArgs } from "node:util";
import * as CliConfig from "@effect/cli/CliConfig";
import * as Command from "@effect/cli/Command";
import * as CommandDescriptor from "@effect/cli/CommandDescriptor";
import type { NodeContext } from "@effect/platform-node/NodeContext";
import { Effect, Either, type Scope, type Types } from "effect";
import { InputError } from "../schemas/input-error.js";
import { type About, helpText, type Parameter, parametersOf, plainText } from "./help.js";
import { print } from "./output.js";

export interface CliCommand {
  readonly summary: string;
  readonly examples: ReadonlyArray<string>;
  /** `invocation` is the executable and the command, as messages name them. */
  readonly run: (invocation: string, args: ReadonlyArray<string>) => Effect.Effect<void, Error, NodeContext>;
}

export interface CommandDefinition<Config extends Command.Command.Config> extends About {
  /** `Options` and `Args`. Give each a description, and each option with a value a pseudo name such as `DIR`. */
  readonly config: Config;
  /** An `InputError` exits 2. Any other error prints its message and exits 1. */
  readonly handler: (
    values: Types.Simplify<Command.Command.ParseConfig<Config>>,
  ) => Effect.Effect<void, Error, NodeContext | Scope.Scope>;
}

const HELP = "help";
const NAME = "command";
const config = CliConfig.make({ isCaseSensitive: true, autoCorrectLimit: 0, showBuiltIns: false });

/** The flags, each with a value, then `--` and the arguments. */
const plainOrder = (
  parameters: ReadonlyArray<Parameter>,
  args: ReadonlyArray<string>,
): Either.Either<ReadonlyArray<string> | typeof HELP, string> => {
  const flags = new Map(parameters.flatMap((flag) => flag.names.map((name) => [name, flag] as const)));
  const options = Object.fromEntries(
    [...flags].map(
      ([name, { takesValue }]) => [name.replace(/^-+/, ""), { type: takesValue ? "string" : "boolean" }] as const,
    ),
  );
  const { tokens, positionals } = parseArgs({ args: [...args], options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === "option");
  if (given.some(({ rawName }) => rawName === "--help" || rawName === "-h")) return Either.right(HELP);

  const seen = new Set<Parameter>();
  const ordered: Array<string> = [];
  for (const { rawName, value, inlineValue, index } of given) {
    const flag = flags.get(rawName);
    if (flag === undefined) {
      return Either.left(`unknown flag ${args[index]?.split("=")[0]} (put -- before an argument that starts with -)`);
    }
    const forgotten = !value || value === "--" || flags.has(value) || (!inlineValue && value.startsWith("--"));
    if (flag.takesValue && forgotten) return Either.left(`${rawName} needs a value`);
    if (!flag.takesValue && value !== undefined) return Either.left(`${rawName} takes no value`);
    if (seen.has(flag) && flag.takesValue && !flag.repeats) return Either.left(`${rawName} is given more than once`);
    if (flag.takesValue || !seen.has(flag)) ordered.push(flag.names.at(-1) ?? rawName, value ?? "true");
    seen.add(flag);
  }
  const missing = parameters.find((flag) => flag.names.length > 0 && flag.required && !seen.has(flag));
  return missing ? Either.left(`${missing.label} is missing`) : Either.right([...ordered, "--", ...positionals]);
};

export const defineCommand = <const Config extends Command.Command.Config>(
  definition: CommandDefinition<Config>,
): CliCommand => ({
  summary: definition.summary,
  examples: definition.examples,
  run: (invocation, args) =>
    Effect.gen(function* () {
      const misuse = (problem: string): InputError =>
        new InputError({ reason: `${problem}\nSee ${invocation} --help` });
      const command = Command.make(NAME, definition.config);
      const parameters = parametersOf(definition.config);
      const ordered = yield* Either.mapLeft(plainOrder(parameters, args), misuse);
      if (ordered === HELP) return yield* print(helpText(invocation, definition, parameters));

      const directive = yield* CommandDescriptor.parse(command.descriptor, [NAME, ...ordered], config).pipe(
        Effect.mapError(({ error }) => misuse(plainText(error).join(" "))),
      );
      if (directive._tag === "BuiltIn") return yield* misuse(`unexpected arguments: ${args.join(" ")}`);
      if (directive.leftover.length > 0) return yield* misuse(`unexpected argument "${directive.leftover[0]}"`);
      yield* Effect.scoped(definition.handler(directive.value));
    }),
});
