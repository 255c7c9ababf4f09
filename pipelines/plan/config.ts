/**
 * Finds and reads `recallgate.config.json`. Beyond what its schema checks, each name in it must stand for something: a
 * backend, a data set, a metric or a gate. A fault names its line and its field.
 */
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { parse, type ValueNode } from "@humanwhocodes/momoa";
import { Effect, Either, JSONSchema, ParseResult, Predicate, Schema } from "effect";
import { COMMAND_PREFIX } from "../../backends/command/command-line.js";
import { BUILT_IN_NAMES, isBuiltIn } from "../../backends/registry.js";
import { fieldFault } from "../../datasets/json-records.js";
import { CONFIG_FILE, Config, type ConfiguredGate } from "../../schemas/evaluation/config.js";
import {
  directionOf,
  isSearchMetric,
  METRIC_NAMES,
  metricSuggestion,
  SERVICE_METRICS,
} from "../../schemas/evaluation/metric-names.js";
import { InputError, suggestion } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { needsReference, ownGatesOf } from "../../scoring/own-gates.js";
import { PACKET_RULES } from "../../stages/compiler/gates.js";
import { GATES, RESERVED_SUITES, startsNoGate } from "../../stages/evaluations.js";
import { RECALL_RULES } from "../../stages/retrieval/gates.js";
import { decodeText, fileError } from "../../text/lines.js";

interface ConfigFault {
  readonly field: ReadonlyArray<PropertyKey>;
  readonly reason: string;
}

type Faults = ReadonlyArray<ConfigFault>;

const SEARCH_METRICS: ReadonlyArray<string> = [...METRIC_NAMES, ...RECALL_RULES.map(({ metric }) => metric)];
const TASK_METRICS: ReadonlyArray<string> = [...PACKET_RULES.map(({ metric }) => metric), ...SERVICE_METRICS];

/** Why a data set of this kind has no such metric, as the end of a sentence. Undefined if it has. */
export const lacksMetric = (metric: string, holdsTasks: boolean): string | undefined => {
  if (holdsTasks) return TASK_METRICS.includes(metric) ? undefined : suggestion(metric, TASK_METRICS);
  return isSearchMetric(metric) || SEARCH_METRICS.includes(metric) ? undefined : metricSuggestion(metric);
};

const isAmount = (metric: string): boolean => /-(tokens(@\d+)?|ms)$/.test(metric);

/** Nothing is known of the range of a backend's or a scorer's figure, nor of which way is better. */
const isFigure = (metric: string): boolean => metric.includes(":");

const when = (isWrong: boolean, field: ConfigFault["field"], reason: string): Faults =>
  isWrong ? [{ field, reason }] : [];

const unknown = (field: ConfigFault["field"], what: string, name: string, known: ReadonlyArray<string>): Faults =>
  known.includes(name) ? [] : [{ field, reason: `"${name}" is no ${what}; ${suggestion(name, known)}` }];

const backendFaults = ({ backends = {} }: Config): Faults =>
  Object.entries(backends).flatMap(([name, settings]) => {
    const field = ["backends", name];
    const { command } = settings;
    if (isBuiltIn(name))
      return when(Object.keys(settings).length > 0, field, "is built in and takes {}; give yours another name");
    if (command === undefined)
      return [
        { field, reason: `needs a "command", or the name of a built-in backend; ${suggestion(name, BUILT_IN_NAMES)}` },
      ];
    return when(command.startsWith(COMMAND_PREFIX), [...field, "command"], `is written without "${COMMAND_PREFIX}"`);
  });

const boundFaults = (gate: ConfiguredGate, field: ConfigFault["field"]): Faults => {
  const { metric, min, max, maxDrop, maxRise } = gate;
  if (isFigure(metric)) return [];
  const isCost = isAmount(metric) || directionOf(metric) < 0;
  return [
    ...when(
      isCost && maxDrop !== undefined,
      [...field, "maxDrop"],
      `less ${metric} is better; bound it with "max" or "maxRise"`,
    ),
    ...when(
      !isCost && maxRise !== undefined,
      [...field, "maxRise"],
      `more ${metric} is better; bound it with "min" or "maxDrop"`,
    ),
    ...Object.entries({ min, max, maxDrop, maxRise }).flatMap(([key, bound = 0]) =>
      when(!isAmount(metric) && bound > 1, [...field, key], `${metric} is a share, at most 1: write 60% as 0.6`),
    ),
  ];
};

const gateFaults = ({ backends = {}, datasets = {} }: Config, gate: ConfiguredGate, at: number): Faults => {
  const { metric, significant = false } = gate;
  const field = (...keys: ReadonlyArray<string>): ConfigFault["field"] => ["gates", at, ...keys];
  const [ofSearch, ofTasks] = [lacksMetric(metric, false), lacksMetric(metric, true)];
  const remedy = [ofSearch, ofTasks].find((text) => text !== undefined && !text.startsWith("choose")) ?? ofSearch;
  return [
    ...unknown(field("dataset"), 'key of "datasets"', gate.dataset, Object.keys(datasets)),
    ...unknown(field("backend"), "backend", gate.backend, [...new Set([...Object.keys(backends), ...BUILT_IN_NAMES])]),
    ...when(ofSearch !== undefined && ofTasks !== undefined, field("metric"), `"${metric}" is no metric; ${remedy}`),
    ...when(ownGatesOf(gate).length === 0, field(), 'needs "min", "max" or "maxDrop", or for a cost "maxRise"'),
    ...when(
      significant && !ownGatesOf(gate).some(needsReference),
      field("significant"),
      'needs "maxDrop" or "maxRise"',
    ),
    ...boundFaults(gate, field()),
  ];
};

const repeatedGates = ({ gates = [] }: Config): Faults => {
  const seen = new Set<string>();
  return gates.flatMap((gate, at) =>
    ownGatesOf(gate).flatMap(({ id }) =>
      when(seen.size === seen.add(id).size, ["gates", at], `repeats the gate ${id}`),
    ),
  );
};

/** Stops at the first gate with a fault, since a suggestion takes time. */
const first = <A>(items: ReadonlyArray<A>, faultsOfOne: (item: A, at: number) => Faults): Faults =>
  items.reduce((found: Faults, item, at) => (found.length > 0 ? found : faultsOfOne(item, at)), []);

const faultsOf = (config: Config): Faults => {
  const { datasets = {}, required = [], thresholds = {}, gates = [] } = config;
  const ids = GATES.map(({ id }) => id);
  return [
    ...backendFaults(config),
    ...RESERVED_SUITES.flatMap((suite) =>
      when(Object.hasOwn(datasets, suite), ["datasets", suite], "is the name of a built-in suite; choose another"),
    ),
    ...first(required, (prefix, at) => {
      const reason = startsNoGate(prefix);
      return reason === undefined ? [] : [{ field: ["required", at], reason }];
    }),
    ...first(Object.keys(thresholds), (id) => unknown(["thresholds", id], "built-in gate", id, ids)),
    ...first(gates, (gate, at) => gateFaults(config, gate, at)),
    ...repeatedGates(config),
  ];
};

export interface Configuration extends Config {
  /** What its paths are relative to, and where its commands run. */
  readonly folder: string;
  readonly errorAt: (fault: ConfigFault) => InputError;
}

const MOST_BYTES = 2 ** 20;
const LONGEST_REASON = 200;

/** `JSON.parse` keeps the last of two equal keys, so a second "gates" would silently undo the first. */
const repeatedKeys = (node: ValueNode, field: ConfigFault["field"]): ReadonlyArray<ConfigFault> => {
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
const schemaFault = (error: ParseResult.ParseError): ConfigFault => {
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
    const errorAt = ({ field, reason }: ConfigFault): InputError =>
      fieldFault({ path, line: 1, index: undefined, bytes }, field, reason);
    const { repeated, value } = yield* Either.try({
      try: (): { repeated: ReadonlyArray<ConfigFault>; value: unknown } => ({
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

const COMPLETIONS: ReadonlyMap<string, object> = new Map<string, object>([
  [
    "metric",
    {
      anyOf: [{ enum: [...new Set([...SEARCH_METRICS, ...TASK_METRICS])] }, { pattern: "@\\d+$|^(reported|scored):" }],
    },
  ],
  ["thresholds", { propertyNames: { enum: GATES.map(({ id }) => id) } }],
]);

/** The published JSON Schema, with the names of metrics and gates for editors to complete. */
export const configJsonSchema = (): string =>
  JSON.stringify(
    JSONSchema.make(Config),
    (key, value: unknown) => (Predicate.isRecord(value) ? { ...value, ...COMPLETIONS.get(key) } : value),
    2,
  );
