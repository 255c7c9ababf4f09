/** What a schema cannot check of a configuration: that each name in it stands for something. */
import { COMMAND_PREFIX } from "../../backends/command/command-line.js";
import { BUILT_IN_NAMES, isBuiltIn } from "../../backends/registry.js";
import type { Config, ConfiguredGate } from "../../schemas/evaluation/config.js";
import { suggestion } from "../../schemas/input-error.js";
import { GATES, startsNoGate } from "../../scoring/gates/catalogue.js";
import { ownGatesOf } from "../../scoring/gates/own.js";
import { METRIC_NAMES } from "../../scoring/metrics.js";
import { PACKET_RULES } from "../../stages/compiler/facts.js";
import { RECALL_RULES } from "../../stages/recall-case.js";

export interface Fault {
  readonly field: ReadonlyArray<PropertyKey>;
  readonly reason: string;
}

type Faults = ReadonlyArray<Fault>;

export const SEARCH_METRICS: ReadonlyArray<string> = [...METRIC_NAMES, ...RECALL_RULES.map(({ metric }) => metric)];
export const TASK_METRICS: ReadonlyArray<string> = PACKET_RULES.map(({ metric }) => metric);

/** Less is better of these. Every other metric is a share. */
const isCost = (metric: string): boolean => /-(tokens|ms)$/.test(metric);

const when = (isWrong: boolean, field: Fault["field"], reason: string): Faults => (isWrong ? [{ field, reason }] : []);

const unknown = (field: Fault["field"], what: string, name: string, known: ReadonlyArray<string>): Faults =>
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

const gateFaults = ({ backends = {}, datasets = {} }: Config, gate: ConfiguredGate, at: number): Faults => {
  const { metric, min, max, maxDrop } = gate;
  const field = (...keys: ReadonlyArray<string>): Fault["field"] => ["gates", at, ...keys];
  return [
    ...unknown(field("dataset"), 'key of "datasets"', gate.dataset, Object.keys(datasets)),
    ...unknown(field("backend"), "backend", gate.backend, [...new Set([...Object.keys(backends), ...BUILT_IN_NAMES])]),
    ...unknown(field("metric"), "metric", metric, [...SEARCH_METRICS, ...TASK_METRICS]),
    ...when(ownGatesOf(gate).length === 0, field(), 'needs "min", "max" or "maxDrop"'),
    ...when(isCost(metric) && maxDrop !== undefined, field("maxDrop"), `less ${metric} is better; bound it with "max"`),
    ...Object.entries({ min, max, maxDrop }).flatMap(([key, bound = 0]) =>
      when(!isCost(metric) && bound > 1, field(key), `${metric} is a share, at most 1: write 60% as 0.6`),
    ),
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

export const faultsOf = (config: Config): Faults => {
  const { datasets = {}, required = [], thresholds = {}, gates = [] } = config;
  const ids = GATES.map(({ id }) => id);
  return [
    ...backendFaults(config),
    ...GATES.flatMap(({ suite }) =>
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
