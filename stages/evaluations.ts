/**
 * The registry of evaluations, and what follows from it: every gate in the order of a report, the choice among them
 * that `--only` makes, and every stage of checks, benchmark and planted fault.
 */

import { Either } from "effect";
import { Exposure, partName, setSuiteOf } from "../schemas/evaluation/case-set.js";
import { InputError, suggestion } from "../schemas/input-error.js";
import { familyOf, type Gate } from "../scoring/gates.js";
import { archive } from "./archive/evaluation.js";
import { compiler } from "./compiler/evaluation.js";
import type { Benchmark } from "./harness/benchmark.js";
import type { CheckStage } from "./harness/cases.js";
import type { Evaluation } from "./harness/evaluation.js";
import type { FaultGroup } from "./harness/faults.js";
import { hints } from "./hints/evaluation.js";
import { migration } from "./migration/evaluation.js";
import { perf } from "./perf/evaluation.js";
import { real } from "./real/evaluation.js";
import { retrieval } from "./retrieval/evaluation.js";

/** In the order in which their checks run. */
const EVALUATIONS: ReadonlyArray<Evaluation> = [archive, retrieval, perf, migration, hints, compiler, real];

/** Reports list gates by how their ids begin, whichever evaluation measures them. Any other beginning comes last. */
const REPORT_ORDER = ["real", "archive", "retrieval", "migration", "hints", "perf", "compiler", "adversarial"];

const placeInReport = ({ id }: Gate): number =>
  REPORT_ORDER.includes(familyOf(id)) ? REPORT_ORDER.indexOf(familyOf(id)) : REPORT_ORDER.length;

export const GATES: ReadonlyArray<Gate> = EVALUATIONS.flatMap(({ gates }) => gates).sort(
  (a, b) => placeInReport(a) - placeInReport(b),
);

export const CHECKS: ReadonlyArray<CheckStage> = EVALUATIONS.flatMap(({ checks = [] }) => checks);

export const BENCHMARKS: ReadonlyArray<Benchmark> = EVALUATIONS.flatMap(({ benchmarks = [] }) => benchmarks);

export const loadFaults = async (): Promise<ReadonlyArray<FaultGroup>> =>
  (await Promise.all(EVALUATIONS.map(({ faults }) => faults()))).flat();

/** Why a prefix chooses neither a built-in gate nor one of `own`. Undefined if it chooses one. */
export const startsNoGate = (prefix: string, own: ReadonlyArray<string> = []): string | undefined => {
  const ids = [...GATES.map(({ id }) => id), ...own];
  if (ids.some((id) => id.startsWith(prefix))) return undefined;
  const families = [...new Set(ids.map((id) => `${familyOf(id)}.`))];
  return `no gate id starts with "${prefix}"; ${suggestion(prefix, /\.\w|-/.test(prefix) ? ids : families)}`;
};

/** No prefix selects every gate. A prefix that matches none is refused, so that a slip cannot pass for success. */
export const selectGates = (
  prefixes: ReadonlyArray<string>,
  own: ReadonlyArray<string> = [],
): Either.Either<ReadonlyArray<Gate>, InputError> => {
  const [reason] = prefixes.flatMap((prefix) => startsNoGate(prefix, own) ?? []);
  if (reason !== undefined) return Either.left(new InputError({ reason }));
  return Either.right(
    GATES.filter(({ id }) => prefixes.length === 0 || prefixes.some((start) => id.startsWith(start))),
  );
};

/** Each gate, followed by its twins that read the ledger's sets of each exposure, such as `hints.max-one:held-out`. */
export const GATES_WITH_PARTS: ReadonlyArray<Gate> = GATES.flatMap((gate) => [
  gate,
  ...(setSuiteOf(gate.suite) ? Exposure.literals : []).map((exposure) => ({
    ...gate,
    id: partName(gate.id, exposure),
    suite: partName(gate.suite, exposure),
  })),
]);

/** The suites that gates read and that are no data sets. A data set never takes one of these names. */
export const RESERVED_SUITES: ReadonlyArray<string> = GATES_WITH_PARTS.flatMap(({ suite, dataset }) =>
  suite === dataset ? [] : [suite],
);

export const gatesWithIds = (ids: ReadonlyArray<string>): ReadonlyArray<Gate> =>
  GATES_WITH_PARTS.filter(({ id }) => ids.includes(id));
