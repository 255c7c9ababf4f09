/** A red gate is not enough: it must be red because of the fault, and for what the fault does. */
import type { GateResult } from "../../schemas/evaluation/gate.js";
import type { FaultResult } from "../../schemas/evaluation/report.js";
import type { FaultRow } from "./fault.js";

/** One trial, as one gate sees it. */
export interface Reading {
  readonly row: GateResult;
  /** Cases that crashed or timed out, or samples with a wrong answer. */
  readonly errors: number;
  /** The facts that some case of the gate's suite did not observe as expected. */
  readonly differing: ReadonlyArray<string>;
}

type Verdict = Pick<FaultResult, "outcome" | "reason">;

const described = ({ status, value, comparison, threshold, reason }: GateResult): string =>
  `${status}: ${reason ?? `${value} against ${comparison} ${threshold}`}`;

const isWorse = ({ value, comparison }: GateResult, { value: other }: GateResult): boolean =>
  value !== null && other !== null && (comparison === ">=" ? value < other : value > other);

/** A busy machine can fail a measured control, so it is enough there that the fault does worse still. */
const isSound = (fault: FaultRow, control: Reading, planted: Reading, measured: boolean): boolean =>
  control.errors === 0 &&
  (control.row.status === "pass" ||
    (measured && control.row.status === "fail" && (fault.spoilsAnswers ?? isWorse(planted.row, control.row))));

export const verdictOf = (fault: FaultRow, control: Reading, planted: Reading, measured: boolean): Verdict => {
  const wrong = (reason: string): Verdict => ({ outcome: "wrong-reason", reason });
  if (planted.row.status !== "fail") {
    return { outcome: "missed", reason: `with the fault, the gate gave ${described(planted.row)}` };
  }
  if (!isSound(fault, control, planted, measured)) {
    const failed = control.errors > 0 ? `, and ${control.errors} of its cases failed` : "";
    return { outcome: "bad-control", reason: `without the fault, the gate gave ${described(control.row)}${failed}` };
  }
  if (fault.spoilsAnswers && planted.errors === 0) return wrong("no answer was found wrong");
  if (!fault.spoilsAnswers && planted.errors > 0) return wrong(`${planted.errors} of its cases failed outright`);
  if (fault.fact !== undefined && !planted.differing.includes(fault.fact)) {
    return wrong(`the fact "${fault.fact}" was as expected in every case`);
  }
  return { outcome: "caught", reason: null };
};
