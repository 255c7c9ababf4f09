/** What sets the pipelines apart. */
import type { Scale } from "../schemas/evaluation/measurement.js";
import type { GatePolicy, PipelineName } from "../schemas/evaluation/plan.js";

export interface Profile extends Pick<GatePolicy, "optionalFamilies" | "requireHostBound"> {
  readonly scales: ReadonlyArray<Scale>;
  readonly decidesGates: boolean;
  /** Whether it also proves that each of its gates can fail. */
  readonly selftest: boolean;
  /** The prefixes of its gates, unless `--only` gives others. None: every gate. */
  readonly prefixes: ReadonlyArray<string>;
}

const FULL: Profile = {
  scales: ["10k", "100k", "1m"],
  decidesGates: true,
  selftest: false,
  prefixes: [],
  optionalFamilies: [],
  requireHostBound: false,
};

export const PROFILES: Readonly<Record<PipelineName, Profile>> = {
  // Timings stay out of it, so that its exit code is deterministic.
  quick: { ...FULL, scales: ["10k"], optionalFamilies: ["perf"] },
  nightly: { ...FULL, selftest: true },
  release: { ...FULL, selftest: true, requireHostBound: true },
  // Speed counts only with the answers intact, so the suites that are planted in the corpus are gated too.
  bench: {
    ...FULL,
    scales: ["10k"],
    prefixes: ["perf.", "retrieval.exact", "retrieval.structural", "retrieval.lexical", "retrieval.chunk"],
  },
  eval: { ...FULL, scales: [], decidesGates: false },
};
