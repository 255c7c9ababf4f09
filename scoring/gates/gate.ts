/** A gate is a row of data that names a measurement. Its threshold lives in fixtures/thresholds.json. */

import type { Scale } from "../../schemas/evaluation/artifact.js";
import type { Comparison } from "../../schemas/evaluation/gate.js";

export interface Conditions {
  /** The one built-in backend that it applies to. Absent: each backend under test. */
  readonly backend?: string;
  /** The one scale that it applies to. Absent: each scale that was measured. */
  readonly scale?: Scale;
  /** The threshold is added to the baseline's value in the same run, at the same scale. */
  readonly overBaseline?: boolean;
  /** With fewer cases it is not measured. */
  readonly minCases?: number;
  /** A ratio from fewer interleaved rounds is not measured. */
  readonly minRounds?: number;
  /** One wrong answer fails it, since a figure of work that was not done means nothing. */
  readonly flawless?: boolean;
  /** An absolute time, which is required only on the benchmark host and for a release. */
  readonly hostBound?: boolean;
}

export interface Gate extends Conditions {
  /** Stable, since the history of runs is joined on it. */
  readonly id: string;
  readonly holds: string;
  readonly suite: string;
  readonly metric: string;
  readonly comparison: Comparison;
}

type Row = (
  id: string,
  holds: string,
  reads: readonly [suite: string, metric: string],
  conditions?: Conditions,
) => Gate;

const row =
  (comparison: Comparison): Row =>
  (id, holds, [suite, metric], conditions) => ({ id, holds, suite, metric, comparison, ...conditions });

export const atLeast: Row = row(">=");
export const atMost: Row = row("<=");
