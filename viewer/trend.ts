/** A gate's course over the stored runs, the runs in which it moved, and the list of cases behind each step. */
import { wholeName } from "../schemas/evaluation/case-set.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { PastRun } from "../schemas/evaluation/report.js";
import { agree } from "../scoring/gates.js";
import { OWN_FAMILY } from "../scoring/own-gates.js";
import { GATES_WITH_PARTS } from "../stages/evaluations.js";
import type { ListQuery } from "./case-list.js";

export type GateKey = Pick<GateResult, "id" | "backend" | "scale">;

export interface TrendPoint {
  readonly run: PastRun;
  readonly row: GateResult;
  /** The last earlier run that gave the gate a value. */
  readonly previous: Pick<TrendPoint, "run" | "row"> | undefined;
  /** Of the value, since `previous`. */
  readonly step: number;
  /** Whether the step was in the gate's bad direction. */
  readonly isWorse: boolean;
  /** Whether the gate passed there and fails here, or the reverse. */
  readonly hasTurned: boolean;
}

/** `runs` is newest first, and the trend oldest first. */
export const trendOf = (runs: ReadonlyArray<PastRun>, { id, backend, scale }: GateKey): ReadonlyArray<TrendPoint> => {
  let last: TrendPoint["previous"];
  return runs.toReversed().flatMap((run) => {
    const row = run.gates.find((gate) => gate.id === id && gate.backend === backend && gate.scale === scale);
    if (row === undefined) return [];
    const [previous, was] = [last, last?.row.value ?? null];
    if (row.value !== null) last = { run, row };
    const step = row.value === null || was === null || agree(was, row.value) ? 0 : row.value - was;
    const statuses = [previous?.row.status, row.status];
    const hasTurned = statuses.includes("pass") && statuses.includes("fail");
    return [{ run, row, previous, step, isWorse: step * (row.comparison === ">=" ? 1 : -1) < 0, hasTurned }];
  });
};

export interface Move {
  readonly title: string;
  readonly point: TrendPoint;
}

/** A time moves in every run, so only the last turn and the largest step are singled out. */
export const movesOf = (trend: ReadonlyArray<TrendPoint>): ReadonlyArray<Move> => {
  const turn = trend.findLast(({ hasTurned }) => hasTurned);
  const largest = trend.findLast(
    ({ step }) => step !== 0 && trend.every((other) => Math.abs(other.step) <= Math.abs(step)),
  );
  return [
    ...(turn ? [{ title: turn.row.status === "fail" ? "Began to fail" : "Passed again", point: turn }] : []),
    ...(largest && largest !== turn ? [{ title: "Moved most", point: largest }] : []),
  ];
};

/** An own gate of format 1 says what it reads only in its id. */
const suiteOf = ({ id, reads }: GateResult): string | undefined => {
  if (reads) return reads.suite;
  if (id.startsWith(OWN_FAMILY)) return `${id.split(".")[1]}${id.slice(wholeName(id).length)}`;
  return GATES_WITH_PARTS.find((gate) => gate.id === id)?.suite;
};

/** The cases that a gate read in one run, beside those of `before`. Undefined for a gate that reads no cases. */
export const casesOf = (run: PastRun, row: GateResult, before: string | undefined): ListQuery | undefined => {
  const [suite, { backend, scale }] = [suiteOf(row), row];
  const result = run.results.find((one) => one.suite === suite && one.backend === backend && one.scale === scale);
  if (result === undefined) return undefined;
  const isTime = row.reads?.metric.startsWith("latency") ?? false;
  return {
    before,
    after: run.runId,
    suite,
    backend: result.backend,
    scale: scale ?? undefined,
    tag: row.reads?.tag,
    ...(isTime && { sort: "time", order: "down" }),
    ...(row.reads?.metric === "error-rate" && result.errors > 0 && { error: "any" }),
  };
};
