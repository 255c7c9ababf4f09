/** The benchmarks of one scale. They share its two stores, so what changes a store comes after what only reads it. */
import type { Benchmark } from "../stages/bench/benchmark.js";
import { burst } from "../stages/bench/burst.js";
import { load } from "../stages/bench/load.js";
import { reads } from "../stages/bench/reads.js";
import { reclaim } from "../stages/bench/reclaim.js";
import { worstPlans } from "../stages/bench/worst-plans.js";
import { writes } from "../stages/bench/writes.js";

export const BENCHMARKS: ReadonlyArray<Benchmark> = [load, reclaim(), reads(), writes(), burst(), worstPlans()];
