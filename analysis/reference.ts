/** Which earlier runs a gate on a drop or a rise is held to. */
import { Array as Arrays } from "effect";
import type { GateResult, OwnGate } from "../schemas/evaluation/gate.js";
import type { PastRun } from "../schemas/evaluation/report.js";
import { isWithinBound } from "../scoring/own-gates.js";
import { type Measured, type ResultKey, resultOf } from "./history.js";

type Subject = Pick<OwnGate, "id" | "dataset" | "backend" | "bound">;

export const keyOf = ({ dataset, backend }: Pick<OwnGate, "dataset" | "backend">): ResultKey => ({
  suite: dataset,
  backend,
  scale: null,
});

const answered = (run: Measured, key: ResultKey): number => {
  const { cases = 0, errors = 0 } = resultOf(run, key) ?? {};
  return cases - errors;
};

/** A gate that is not required, or that waits for significance, lets a run pass in spite of a drop. */
const isHeld = (row: GateResult): boolean => row.status === "pass" && isWithinBound(row);

/**
 * The newest run that did not fail and in which the gate held. If that run lacks answers, through errors or as a
 * sample, also the newest with the most of them, which comes first: otherwise a drop in the missing cases would go
 * unseen. If it compared nothing, also the run before it, since it may have hidden a drop. `earlier` is newest first.
 */
export const referenceRuns = (gate: Subject, earlier: ReadonlyArray<PastRun>, now: Measured): Array<PastRun> => {
  const key = keyOf(gate);
  const rowIn = ({ gates }: PastRun): GateResult | undefined => gates.find(({ id }) => id === gate.id);
  const sound = earlier.filter((past) => past.status !== null && past.status !== "fail" && answered(past, key) > 0);
  const held = sound.filter((past) => past.gates.some((row) => row.id === gate.id && isHeld(row)));
  // A run that left this gate out may have passed in spite of a drop, so it serves only a gate that is new.
  const eligible = held.length > 0 ? held : sound.filter((past) => past.status === "pass" && !rowIn(past));
  // Pinning a run or easing the bound accepts a drop, and nothing before that counts any more.
  const accepted = eligible.findIndex(
    (past) => rowIn(past)?.reference?.pinned || (past.thresholds[gate.id] ?? 0) > gate.bound,
  );
  const candidates = accepted < 0 ? eligible : eligible.slice(0, accepted + 1);
  const asked = resultOf(now, key)?.cases ?? 0;
  const covered = candidates.map((past) => Math.min(answered(past, key), asked));
  const fullest = candidates[covered.indexOf(Math.max(...covered))];
  const comparedNothing = (past: PastRun): boolean => rowIn(past)?.threshold === null;
  const tested = candidates.find((past) => !comparedNothing(past)) ?? candidates.at(-1);
  return Arrays.dedupeWith(
    [fullest, candidates[0], tested].filter((past) => past !== undefined),
    (a, b) => a.runId === b.runId,
  );
};
