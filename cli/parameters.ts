/**
 * The flags and arguments of a command as typed values. Node's parser splits the line, and each parameter turns its
 * words into a value. The same definitions give `--help`.
 */
import { parseArgs } from "node:util";
import { Either, ParseResult, Schema } from "effect";

/** A kind of value. A `Left` says what is wrong with the word. */
export interface ValueType<A> {
  /** How the help writes it, such as `DIR`. */
  readonly label: string;
  readonly parse: (word: string) => Either.Either<A, string>;
}

export const text = (label: string): ValueType<string> => ({ label, parse: Either.right });

const numeric = (label: string, kind: string, isOfKind: (value: number) => boolean): ValueType<number> => ({
  label,
  parse: (word) =>
    word.trim() !== "" && isOfKind(Number(word)) ? Either.right(Number(word)) : Either.left(`'${word}' is not ${kind}`),
});

export const integer = (label: string): ValueType<number> => numeric(label, "an integer", Number.isSafeInteger);

export const decimal = (label: string): ValueType<number> =>
  numeric(label, "a number", (value) => !Number.isNaN(value));

export const choice = <const A extends string>(
  choices: ReadonlyArray<A>,
  label: string = choices.join("|"),
): ValueType<A> => ({
  label,
  parse: (word) =>
    Either.fromNullable(
      choices.find((one) => one === word),
      () => `Expected one of the following cases: ${choices.join(", ")}`,
    ),
});

/** Refuses with `message`, or else with the schema's own. */
export const decoded = <A, I>(type: ValueType<I>, schema: Schema.Schema<A, I>, message?: string): ValueType<A> => ({
  label: type.label,
  parse: (word) =>
    Either.flatMap(type.parse(word), (value) =>
      Either.mapLeft(
        Schema.decodeEither(schema)(value),
        (error) => message ?? ParseResult.ArrayFormatter.formatErrorSync(error)[0]?.message ?? error.message,
      ),
    ),
});

export interface CliParameter<A> {
  /** With its dashes. Undefined for an argument. */
  readonly flag: string | undefined;
  /** Of its value. Undefined for a switch. */
  readonly label: string | undefined;
  readonly description: string;
  readonly required: boolean;
  readonly repeats: boolean;
  /** From the words that were given for it. */
  readonly read: (words: ReadonlyArray<string>) => Either.Either<A, string>;
}

const required = <A>(
  flag: string | undefined,
  { label, parse }: ValueType<A>,
  description: string,
): CliParameter<A> => ({
  flag,
  label,
  description,
  required: true,
  repeats: false,
  read: ([word = ""]) => parse(word),
});

const optional = <A, B>(
  flag: string | undefined,
  type: ValueType<A>,
  description: string,
  fallback: B,
): CliParameter<A | B> => ({
  ...required(flag, type, description),
  required: false,
  read: ([word]) => (word === undefined ? Either.right(fallback) : type.parse(word)),
});

const repeated = <A>(flag: string | undefined, type: ValueType<A>, description: string): CliParameter<Array<A>> => ({
  ...required(flag, type, description),
  required: false,
  repeats: true,
  read: (words) => Either.all(words.map((word) => type.parse(word))),
});

export const Flag = {
  required: <A>(name: string, type: ValueType<A>, description: string): CliParameter<A> =>
    required(`--${name}`, type, description),
  optional: <A>(name: string, type: ValueType<A>, description: string): CliParameter<A | undefined> =>
    optional(`--${name}`, type, description, undefined),
  withDefault: <A>(name: string, type: ValueType<A>, description: string, fallback: NoInfer<A>): CliParameter<A> =>
    optional(`--${name}`, type, description, fallback),
  repeated: <A>(name: string, type: ValueType<A>, description: string): CliParameter<Array<A>> =>
    repeated(`--${name}`, type, description),
  switch: (name: string, description: string): CliParameter<boolean> => ({
    flag: `--${name}`,
    label: undefined,
    description,
    required: false,
    repeats: false,
    read: (words) => Either.right(words.length > 0),
  }),
};

export const Argument = {
  required: <A>(type: ValueType<A>, description: string): CliParameter<A> => required(undefined, type, description),
  optional: <A>(type: ValueType<A>, description: string): CliParameter<A | undefined> =>
    optional(undefined, type, description, undefined),
  withDefault: <A>(type: ValueType<A>, description: string, fallback: NoInfer<A>): CliParameter<A> =>
    optional(undefined, type, description, fallback),
  repeated: <A>(type: ValueType<A>, description: string): CliParameter<Array<A>> =>
    repeated(undefined, type, description),
  atLeastOne: <A>(type: ValueType<A>, description: string): CliParameter<Array<A>> => ({
    ...repeated(undefined, type, description),
    required: true,
  }),
};

export const mapParameter = <A, B>(parameter: CliParameter<A>, change: (value: A) => B): CliParameter<B> => ({
  ...parameter,
  read: (words) => Either.map(parameter.read(words), change),
});

/** Parameters by the names of their values, in the order of the help. They may be grouped. */
export interface CliParameters {
  readonly [name: string]: CliParameter<unknown> | CliParameters;
}

export type ValuesOf<Given extends CliParameters> = {
  readonly [Name in keyof Given]: Given[Name] extends CliParameter<infer A>
    ? A
    : Given[Name] extends CliParameters
      ? ValuesOf<Given[Name]>
      : never;
};

const isParameter = (entry: CliParameters[string]): entry is CliParameter<unknown> => typeof entry.read === "function";

export const listOf = (parameters: CliParameters): ReadonlyArray<CliParameter<unknown>> =>
  Object.values(parameters).flatMap((entry) => (isParameter(entry) ? [entry] : listOf(entry)));

export const usageOf = ({ flag, label }: CliParameter<unknown>): string => [flag, label].filter(Boolean).join(" ");

export const HELP = "help";

type Words = ReadonlyMap<CliParameter<unknown>, ReadonlyArray<string>>;

const assignWords = (
  parameters: ReadonlyArray<CliParameter<unknown>>,
  args: ReadonlyArray<string>,
): Either.Either<Words | typeof HELP, string> => {
  const flags = new Map(parameters.flatMap((one) => (one.flag ? [[one.flag, one] as const] : [])));
  const options = Object.fromEntries(
    [...flags].map(([name, { label }]) => [name.slice(2), { type: label ? "string" : "boolean" }] as const),
  );
  const { tokens, positionals } = parseArgs({ args: [...args], options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === "option");
  if (given.some(({ rawName }) => rawName === "--help" || rawName === "-h")) return Either.right(HELP);

  const words = new Map(parameters.map((one): [CliParameter<unknown>, Array<string>] => [one, []]));
  for (const { rawName, value, inlineValue, index } of given) {
    const flag = flags.get(rawName);
    if (flag === undefined)
      return Either.left(`unknown flag ${args[index]?.split("=")[0]} (put -- before an argument that starts with -)`);
    const forgotten = !value || value === "--" || flags.has(value) || (!inlineValue && value.startsWith("--"));
    if (flag.label && forgotten) return Either.left(`${rawName} needs a value`);
    if (!flag.label && value !== undefined) return Either.left(`${rawName} takes no value`);
    if (words.get(flag)?.push(value ?? "") !== 1 && flag.label && !flag.repeats)
      return Either.left(`${rawName} is given more than once`);
  }
  for (const one of parameters)
    if (!one.flag) words.set(one, positionals.splice(0, one.repeats ? positionals.length : 1));
  const missing = parameters.find((one) => one.required && words.get(one)?.length === 0);
  if (missing) return Either.left(`${usageOf(missing)} is missing`);
  return positionals.length > 0 ? Either.left(`unexpected argument "${positionals[0]}"`) : Either.right(words);
};

function readValues<Given extends CliParameters>(
  parameters: Given,
  words: Words,
): Either.Either<ValuesOf<Given>, string>;
function readValues(parameters: CliParameters, words: Words): Either.Either<object, string> {
  const entries = Object.entries(parameters).map(
    ([name, entry]) =>
      [name, isParameter(entry) ? entry.read(words.get(entry) ?? []) : readValues(entry, words)] as const,
  );
  return Either.all(Object.fromEntries(entries));
}

/** A `Left` says what is wrong with the line. */
export const parseCommandLine = <Given extends CliParameters>(
  parameters: Given,
  args: ReadonlyArray<string>,
): Either.Either<ValuesOf<Given> | typeof HELP, string> =>
  Either.flatMap(
    assignWords(listOf(parameters), args),
    (words): Either.Either<ValuesOf<Given> | typeof HELP, string> =>
      words === HELP ? Either.right(HELP) : readValues(parameters, words),
  );
