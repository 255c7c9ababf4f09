/** A fault is a row of data: the gate that it must turn red, and a wrapper round the real backend. */
import type { Measurement } from "../../schemas/evaluation/artifact.js";

export interface FaultRow {
  readonly gate: string;
  /** What the faulty backend does. */
  readonly does: string;
  /** Where the gate's metric joins several facts: the one that must differ from what a case expected. */
  readonly fact?: string;
  /** It must fail the checks of a benchmark's answers. Any other fault must leave those intact. */
  readonly spoilsAnswers?: true;
}

/** What a fault may size itself by, so that it crosses the threshold on any machine. */
export interface Aim {
  readonly threshold: number;
  readonly control: ReadonlyArray<Measurement>;
}

/** Gives the operations that take the place of the real ones. */
export type Plant<Real> = (real: Real, aim: Aim) => Partial<Real>;

export interface Fault<Real> extends FaultRow {
  readonly plant: Plant<Real>;
}

/** True at every nth call. */
export const everyNth = (nth: number): (() => boolean) => {
  let calls = 0;
  return () => ++calls % nth === 0;
};
