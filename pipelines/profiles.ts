/** What sets the pipelines apart. */
import type { Scale } from "../schemas/evaluation/measurement.js";
import type { GatePolicy, PipelineName } from "../schemas/evaluation/plan.js";

export interface Profile extends Pick<GatePolicy, "optionalFamilies" | "requireHostBound"> {
  readonly scales: ReadonlyArray<Scale>;
  readonly decidesGates: boolean;
}

const FULL: Profile = {
  scales: ["10k", "100k", "1m"],
  decidesGates: true,
  optionalFamilies: [],
  requireHostBound: false,
};

export const PROFILES: Readonly<Record<PipelineName, Profile>> = {
  // Timings stay out of it, so that its exit code is deterministic.
  quick: { ...FULL, scales: ["10k"], optionalFamilies: ["perf"] },
  nightly: FULL,
  release: { ...FULL, requireHostBound: true },
  eval: { ...FULL, scales: [], decidesGates: false },
};
