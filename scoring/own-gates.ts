/**
 * The gates of a user's configuration. A case that erred says nothing about ranking, so it counts only towards the
 * error rate, which always has a gate. A drop or a rise is taken over the cases that two runs have in common.
 */
import { Array as Arrays, Either } from "effect";
import type { SuiteResult } from "../schemas/evaluation/artifact.js";
import type { ConfiguredGate } from "../schemas/evaluation/config.js";
import { type GateResult, OwnGate } from "../schemas/evaluation/gate.js";
import { suggestion } from "../schemas/input-error.js";
import { ROUNDING } from "./gates.js";
import { type Difference, pairedTest, SIGNIFICANCE } from "./paired.js";

export const OWN_FAMILY = "own.";
const ERROR_RATE = "error-rate";
const UNKNOWN_IDS = "unknown-ids";

/** What the gates read that fail on a broken backend, and not on a bad ranking. */
export const ERROR_METRICS: ReadonlyArray<string> = [ERROR_RATE, UNKNOWN_IDS];

/** A gate for each bound that the entry sets. */
export const ownGatesOf = (entry: ConfiguredGate): ReadonlyArray<OwnGate> =>
  OwnGate.fields.kind.literals.flatMap((kind) => {
    const { dataset, backend, metric, tag, significant, required = true, [kind]: bound } = entry;
    if (bound === undefined) return [];
    const id = `${OWN_FAMILY}${dataset}.${backend}.${metric}${tag === undefined ? "" : `:${tag}`}.${kind}`;
    const tested = significant && needsReference({ kind }) && { significant };
    return [{ id, dataset, backend, metric, ...(tag !== undefined && { tag }), kind, bound, ...tested, required }];
  });

export const needsReference = ({ kind }: Pick<OwnGate, "kind">): boolean => kind === "maxDrop" || kind === "maxRise";

export const sameSubject = (a: OwnGate, b: OwnGate): boolean => a.dataset === b.dataset && a.backend === b.backend;

export const isErrorGate = ({ metric, tag, kind }: OwnGate): boolean =>
  metric === ERROR_RATE && tag === undefined && kind === "max";

/** Adds a gate that allows no error, for each data set and backend whose error rate has no maximum. */
export const withErrorGates = (gates: ReadonlyArray<OwnGate>): ReadonlyArray<OwnGate> => [
  ...gates,
  ...Arrays.dedupeWith(gates, sameSubject).flatMap((first) => {
    const beside = gates.filter((gate) => sameSubject(gate, first));
    const required = beside.some((gate) => gate.required);
    const { dataset, backend } = first;
    return beside.some(isErrorGate) ? [] : ownGatesOf({ dataset, backend, metric: ERROR_RATE, max: 0, required });
  }),
];

/** What a run's records give for a gate. */
export interface GateValue {
  /** The cases of its data set and tag, and how many of them erred. */
  readonly selected: number;
  readonly erred: number;
  /** The cases that the value is over. */
  readonly cases: number;
  readonly value: number | null;
  /** Some tags of the data set, where the gate's own selects nothing. */
  readonly otherTags: ReadonlyArray<string>;
}

/** A gate's metric over the cases that a run has in common with its reference. */
export interface PairedValue {
  readonly runId: string;
  readonly pinned: boolean;
  readonly cases: number;
  readonly before: number;
  readonly after: number;
  readonly differences: ReadonlyArray<Difference>;
  /** What else the reader must know of this comparison. */
  readonly caveats: ReadonlyArray<string>;
}

const undecided = ({ id, dataset, backend, metric, tag, kind, bound, required }: OwnGate): GateResult => ({
  id,
  status: "not-measured",
  required,
  scale: null,
  backend,
  value: null,
  comparison: kind === "min" || kind === "maxDrop" ? ">=" : "<=",
  threshold: needsReference({ kind }) ? null : bound,
  cases: 0,
  reason: null,
  reads: { suite: dataset, metric, ...(tag !== undefined && { tag }) },
});

/** Whether the value is on the good side of the threshold, or there is none. */
export const isWithinBound = ({ value, threshold, comparison }: GateResult): boolean =>
  value === null || threshold === null || (value - threshold) * (comparison === ">=" ? 1 : -1) >= -ROUNDING;

const whyUnmeasured = ({ dataset, metric, tag }: OwnGate, { selected, erred, otherTags }: GateValue): string => {
  if (selected === 0 && tag !== undefined)
    return `no case of ${dataset} has the tag "${tag}"; ${suggestion(tag, otherTags)}`;
  if (selected === 0) return `this backend was asked no case of ${dataset}`;
  return erred === selected ? `all ${selected} of its cases erred` : `no case has ${metric}`;
};

const sentence = (parts: ReadonlyArray<string | false>): string | null => parts.filter(Boolean).join("; ") || null;

const errorNote = ({ metric }: OwnGate, { selected, erred }: GateValue): string | false =>
  erred > 0 && `${erred} of ${selected} cases erred${metric === ERROR_RATE ? "" : " and are left out"}`;

/** Seeds the test of significance, so that the same records always give the same decision. */
const SEED = 1;

const decideChange = (gate: OwnGate, now: GateValue, paired: PairedValue): GateResult => {
  const { runId, pinned, cases, before, after } = paired;
  const p = gate.significant ? pairedTest(paired.differences, SEED).p : undefined;
  const row: GateResult = {
    ...undecided(gate),
    value: after,
    threshold: gate.kind === "maxDrop" ? before - gate.bound : before + gate.bound,
    cases,
    reference: { runId, pinned, value: before, ...(p !== undefined && { p }) },
  };
  const mayBeChance = p !== undefined && p >= SIGNIFICANCE;
  const isOver = !isWithinBound(row);
  const reason = sentence([
    `it was ${before.toFixed(4)} in ${pinned ? "the pinned " : ""}run ${runId}`,
    cases < now.cases && `${cases} of its ${now.cases} cases could be paired with that run`,
    errorNote(gate, now),
    ...paired.caveats,
    isOver && p !== undefined && `the change is ${mayBeChance ? "not " : ""}significant (p = ${p.toPrecision(2)})`,
    isOver && mayBeChance && "it passes, but this run does not become the reference",
  ]);
  return { ...row, status: isOver && !mayBeChance ? "fail" : "pass", reason };
};

/** Why a gate has nothing to compare with. */
export interface NoReference {
  readonly why: string;
  /** The user asked for one comparison, so its absence is no pass. */
  readonly pinned: boolean;
}

/** `references` matter only to a drop or a rise, which must hold against each of them. */
export const decideOwnGate = (
  gate: OwnGate,
  now: GateValue,
  references: Either.Either<Arrays.NonEmptyReadonlyArray<PairedValue>, NoReference>,
): GateResult => {
  if (now.value === null) return { ...undecided(gate), reason: whyUnmeasured(gate, now) };
  const row = { ...undecided(gate), value: now.value, cases: now.cases };
  if (!needsReference(gate))
    return { ...row, status: isWithinBound(row) ? "pass" : "fail", reason: sentence([errorNote(gate, now)]) };
  if (Either.isLeft(references)) {
    const { why, pinned } = references.left;
    const reason = sentence([`there is nothing to compare with: ${why}`, errorNote(gate, now)]);
    return { ...row, status: pinned ? "not-measured" : "pass", reason };
  }
  const rows = Arrays.map(references.right, (paired) => decideChange(gate, now, paired));
  return rows.find(({ status }) => status === "fail") ?? rows.find((one) => !isWithinBound(one)) ?? rows[0];
};

/** Hits of documents that were never put mean that the scores measure nothing, so they fail a gated data set. */
export const unknownIdRows = (
  gates: ReadonlyArray<OwnGate>,
  results: ReadonlyArray<SuiteResult>,
): ReadonlyArray<GateResult> =>
  results.flatMap(({ suite, backend, cases, unknownIds }): ReadonlyArray<GateResult> => {
    const own = gates.filter((gate) => gate.dataset === suite && gate.backend === backend);
    if (unknownIds === undefined || own.length === 0) return [];
    return [
      {
        id: `${OWN_FAMILY}${suite}.${backend}.${UNKNOWN_IDS}`,
        status: "fail",
        required: own.some(({ required }) => required),
        scale: null,
        backend,
        value: unknownIds.cases,
        comparison: "<=",
        threshold: 0,
        cases,
        reason: `${unknownIds.cases} of ${cases} cases got a hit whose id was never put`,
        reads: { suite, metric: UNKNOWN_IDS },
      },
    ];
  });
