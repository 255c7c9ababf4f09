/** Every gate, in the order of a report, and the choice among them that `--only` makes. */

import { Either } from "effect";
import { Exposure, partName, setSuiteOf } from "../schemas/evaluation/case-set.js";
import { InputError, suggestion } from "../schemas/input-error.js";
import type { Gate } from "../scoring/gates.js";
import { familyOf } from "../scoring/gates.js";
import { ARCHIVE_GATES } from "./archive/gates.js";
import { COMPILER_GATES } from "./compiler/gates.js";
import { HINTS_GATES } from "./hints/gates.js";
import { PERF_GATES } from "./perf/gates.js";

export const GATES: ReadonlyArray<Gate> = [...ARCHIVE_GATES, ...HINTS_GATES, ...PERF_GATES, ...COMPILER_GATES];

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

export const gatesWithIds = (ids: ReadonlyArray<string>): ReadonlyArray<Gate> =>
  GATES_WITH_PARTS.filter(({ id }) => ids.includes(id));
