/** What `leaderboard` gathers from finished runs, draws as a page, and prints with `--json`. */
import type { Environment, SuiteSummary } from "./artifact.js";
import type { MetricChange } from "./report.js";

/** One backend on one data set. */
export interface Standing {
  readonly backend: string;
  readonly version: string | null;
  readonly runId: string;
  readonly cases: number;
  readonly errors: number;
  readonly metrics: Readonly<Record<string, number>>;
  /** From the first document until all are searchable, with `loadSavedMs`. Null for repository tasks. */
  readonly loadMs: number | null;
  /** The work that the backend says a cache spared its load. */
  readonly loadSavedMs: number;
  /** Of the closed store. Null if the backend keeps nothing in its folder. */
  readonly diskBytes: number | null;
  /** By metric, ours less this one, over the paired cases. Empty for ours. */
  readonly lead: Readonly<Record<string, Pick<MetricChange, "difference" | "interval" | "p">>>;
}

/** The backends that were asked the same cases about the same documents. */
export interface League {
  readonly dataset: SuiteSummary;
  /** The backend that the others are compared with. */
  readonly ours: string;
  /** The metrics of quality that are shown. The first orders the standings. */
  readonly metrics: ReadonlyArray<string>;
  readonly standings: ReadonlyArray<Standing>;
  /** The labels of its runs, as `key=value`. */
  readonly labels: ReadonlyArray<string>;
  /** Why a comparison is missing. */
  readonly notes: ReadonlyArray<string>;
}

export interface Leaderboard {
  readonly leagues: ReadonlyArray<League>;
  readonly machines: ReadonlyArray<Omit<Environment, "versions">>;
}
