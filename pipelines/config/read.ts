/** Finds and reads the configuration. A fault names its line and its field. */
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { parse, type ValueNode } from "@humanwhocodes/momoa";
import { Effect, Either, ParseResult, Schema } from "effect";
import { fieldFault } from "../../datasets/json-faults.js";
import { CONFIG_FILE, Config } from "../../schemas/evaluation/config.js";
import { InputError, suggestion } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { decodeText, fileError } from "../../text/lines.js";
import { type Fault, faultsOf } from "./names.js";

export interface Configuration extends Config {
  /** What its paths are relative to, and where its commands run. */
  readonly folder: string;
  readonly errorAt: (fault: Fault) => InputError;
}

const MOST_BYTES = 2 ** 20;
const LONGEST_REASON = 200;

/** `JSON.parse` keeps the last of two equal keys, so a second "gates" would silently undo the first. */
const repeatedKeys = (node: ValueNode, field: Fault["field"]): ReadonlyArray<Fault> => {
  if (node.type === "Array") return node.elements.flatMap(({ value }, at) => repeatedKeys(value, [...field, at]));
  if (node.type !== "Object") return [];
  const seen = new Set<string>();
  return node.members.flatMap(({ name, value }) => {
    const key = name.type === "String" ? name.value : name.name;
    if (seen.has(key)) return [{ field: [...field, key], reason: "is given twice" }];
    seen.add(key);
    return repeatedKeys(value, [...field, key]);
  });
};

/** A misspelt key is also a missing one, and the misspelling is the cause. No value is quoted: it may be a command. */
const schemaFault = (error: ParseResult.ParseError): Fault => {
  const issues = ParseResult.ArrayFormatter.formatErrorSync(error);
  const unknown = issues.find(({ _tag }) => _tag === "Unexpected");
  const { path: field = [], message = "" } = unknown ?? issues[0] ?? {};
  const keys = Array.from(message.matchAll(/"([^"]+)"/g), ([, key = ""]) => key);
  if (unknown && keys.length > 0)
    return { field, reason: `is no known key; ${suggestion(String(field.at(-1)), keys)}` };
  const wanted = issues
    .filter(({ path, message }) => path.join() === field.join() && !message.startsWith("Expected undefined"))
    .map(({ message }) => /^Expected (.*?), actual /s.exec(message)?.[1]);
  if (wanted[0] === undefined) return { field, reason: message.slice(0, LONGEST_REASON) };
  const kinds = wanted.map((kind = "") => (/^(readonly \[|ReadonlyArray)/.test(kind) ? "a list" : kind));
  const keyed = (kind: string): string => {
    const [, first] = /^\{ readonly (\w+)/.exec(kind) ?? [];
    return first ? `an object, as in {"${first}": …}` : "an object";
  };
  const worded = kinds.map((kind) => (kind.startsWith("{") || kind === CONFIG_FILE ? keyed(kind) : kind));
  return { field, reason: `expected ${worded.join(" or ")}` };
};

const decode = Schema.decodeUnknownEither(Config, { onExcessProperty: "error", errors: "all" });

export const readConfig = (path: string): Effect.Effect<Configuration, InputError> =>
  Effect.gen(function* () {
    const fromDisk = <A>(work: () => Promise<A>): Effect.Effect<A, InputError> =>
      Effect.tryPromise({ try: work, catch: (cause) => fileError(path, cause) });
    const entry = yield* fromDisk(() => stat(path));
    if (entry.size > MOST_BYTES || entry.isCharacterDevice())
      return yield* new InputError({ path, reason: "is no configuration: that is a file of at most 1 MiB" });
    const bytes = yield* fromDisk(() => readFile(path));
    const text = yield* decodeText(bytes, { path });
    const errorAt = ({ field, reason }: Fault): InputError =>
      fieldFault({ path, line: 1, index: undefined, bytes }, field, reason);
    const { repeated, value } = yield* Either.try({
      try: (): { repeated: ReadonlyArray<Fault>; value: unknown } => ({
        repeated: repeatedKeys(parse(text).body, []),
        value: JSON.parse(text),
      }),
      catch: (cause) => {
        const [, line, column] = /\((\d+):(\d+)\)$/.exec(messageOf(cause)) ?? [];
        const rule = "JSON has double quotes, no comments and no comma before a closing bracket";
        const reason = `is not valid JSON${column ? ` at column ${column}` : ""}; ${rule}`;
        return new InputError({ path, line: line ? Number(line) : undefined, reason });
      },
    });
    if (repeated[0]) return yield* errorAt(repeated[0]);
    const config = yield* Either.mapLeft(decode(value), (error) => errorAt(schemaFault(error)));
    const [fault] = faultsOf(config);
    return fault ? yield* errorAt(fault) : { ...config, folder: dirname(resolve(path)), errorAt };
  });

export const emptyConfig = (): Configuration => ({
  folder: process.cwd(),
  errorAt: ({ reason }) => new InputError({ reason }),
});

/** The file that is named, else that of the current folder, else an empty configuration. */
export const findConfig = (path: string | undefined): Effect.Effect<Configuration, InputError> =>
  Effect.suspend(() =>
    path !== undefined || existsSync(CONFIG_FILE) ? readConfig(path ?? CONFIG_FILE) : Effect.sync(emptyConfig),
  );
