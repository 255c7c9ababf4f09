/** The benchmarks of one scale. They share its two stores, so what changes a store comes after what only reads it. */
import type { Benchmark } from "../stages/harness/benchmark.js";
import { load, reclaim } from "../stages/perf/disk.js";
import { burst, worstPlans } from "../stages/perf/indexing.js";
import { reads } from "../stages/perf/reads.js";
import { writes } from "../stages/perf/writes.js";

export const BENCHMARKS: ReadonlyArray<Benchmark> = [load, reclaim(), reads(), writes(), burst(), worstPlans()];
