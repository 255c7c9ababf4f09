/**
 * An evaluation is one family of gates, with all that decides them. Each lives in a folder beside this one, whose
 * `gates.ts` has its suites, metrics and gates, and whose `evaluation.ts` joins those to its cases and faults. Both
 * files are cheap to load: cases and faults are imported only when they run, so a command that needs only the gates'
 * ids starts fast.
 */
import { Effect } from "effect";
import type { Gate } from "../../scoring/gates.js";
import type { Benchmark } from "./benchmark.js";
import type { CheckStage } from "./cases.js";
import type { FaultGroup } from "./faults.js";

export interface Evaluation<GateId extends string = string> {
  readonly gates: ReadonlyArray<Gate<GateId>>;
  /** Each runs once, if a gate of the run reads one of its suites. */
  readonly checks?: ReadonlyArray<CheckStage>;
  /** These run in order at each scale, on the stores of that scale. */
  readonly benchmarks?: ReadonlyArray<Benchmark>;
  /** What `selftest` plants, to show that each gate can fail. */
  readonly faults: () => Promise<ReadonlyArray<FaultGroup<GateId>>>;
}

/** The function that `load` gives, loaded when it is called. */
export const lazily =
  <Args extends ReadonlyArray<unknown>, A, E, R>(load: () => Promise<(...args: Args) => Effect.Effect<A, E, R>>) =>
  (...args: Args): Effect.Effect<A, E, R> =>
    Effect.flatMap(Effect.promise(load), (loaded) => loaded(...args));
