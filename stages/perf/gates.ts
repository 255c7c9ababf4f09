/**
 * The gates on speed, memory and disk, and the figures that they read. A benchmark only takes raw samples; a figure
 * says how those become one number, so that DuckDB and the validator of release evidence can compute it again. A ratio
 * is the archive's figure divided by SQLite's, unless it names tantivy.
 */

import { ARCHIVE, BASELINE, TUNED } from "../../backends/registry.js";
import type { Figure } from "../../scoring/figures.js";
import { gatesOn, type MetricsOf } from "../../scoring/gates.js";
import { sumOf } from "../../scoring/rules.js";
import type { ScaleStores } from "../harness/benchmark.js";

/** The arms beside the daemon's: the archive opened in this process, the baseline, and the fastest peer. */
export const IN_PROCESS = "archive-in-process";
export const SQLITE: string = BASELINE;
export const TANTIVY = "tantivy";

export const MIB = 1024 * 1024;

type Statistic = Figure["statistic"];

/** A statistic of the operation that has the suite's name. */
export const figureOf = <Suite extends string, Metric extends string>(
  suite: Suite,
  backend: string,
  metric: Metric,
  statistic: Statistic,
  factor = 1,
): Figure<Suite, Metric> => ({ suite, backend, metric, statistic, of: [suite, backend], factor });

/** The archive's figure divided by SQLite's: in process, which is what a gate reads, and through the socket. */
const ratiosOf = <Suite extends string, Metric extends string>(
  suite: Suite,
  metric: Metric,
  statistic: Statistic,
  operation: string = suite,
): ReadonlyArray<Figure<Suite, Metric | `socket-${Metric}`>> => {
  const shared = { suite, backend: ARCHIVE, statistic, over: [operation, SQLITE] } as const;
  return [
    { ...shared, metric, of: [operation, IN_PROCESS] },
    { ...shared, metric: `socket-${metric}`, of: [operation, ARCHIVE] },
  ];
};

export const loadFigures = ({ archive, smaller }: ScaleStores): ReadonlyArray<Figure> => {
  const load = { ...figureOf("bulk-load", ARCHIVE, "time-ratio", "total-ms"), summed: true };
  const growth = { metric: "growth-ratio", factor: (smaller?.windows ?? 0) / archive.windows };
  return [
    ...[ARCHIVE, SQLITE, TUNED].flatMap(
      (backend): ReadonlyArray<Figure> => [
        figureOf("bulk-load", backend, "us-per-window", "total-ms", 1000 / archive.windows),
        figureOf("disk", backend, "mib", "most-bytes", 1 / MIB),
        { ...figureOf("disk", backend, "source-ratio", "most-bytes"), over: ["source-text", ARCHIVE] },
      ],
    ),
    { ...load, over: ["bulk-load", SQLITE] },
    { ...load, ...growth, over: ["smaller-load", ARCHIVE] },
    { ...figureOf("disk", ARCHIVE, "sqlite-ratio", "most-bytes"), over: ["disk", TUNED] },
  ];
};

const share = <Metric extends string>(metric: Metric, part: string, whole: string): Figure<"reclaim", Metric> => ({
  ...figureOf("reclaim", ARCHIVE, metric, "most-bytes"),
  of: [part, ARCHIVE],
  over: [whole, ARCHIVE],
});

export const RECLAIM_FIGURES = [
  share("freed-share", "disk-freed", "disk-before"),
  share("forgotten-share", "text-forgotten", "text-before"),
];

/** Exact anchors, a few keywords, and a user's whole message. */
export const SEARCH_SUITES = ["exact-search", "bm25-search", "message-search"] as const;
export type SearchSuite = (typeof SEARCH_SUITES)[number];

export const READ_SUITES = [...SEARCH_SUITES, "recall", "hint-preflight", "steady-state"] as const;

/** Within the query's project, or across all. */
const SCOPES = ["scoped", "unscoped"] as const;
type QueryScope = (typeof SCOPES)[number];

/** The name of an operation or a metric for one half of the queries. */
export const withScope = <Name extends string>(scope: QueryScope, name: Name): `${QueryScope}-${Name}` =>
  `${scope}-${name}`;

/** A figure of all the queries, and one of each half. `within` gives the name of a suite's operation for that part. */
const byScope = <Suite extends string, Metric extends string>(
  metric: Metric,
  make: (within: (suite: SearchSuite) => string) => Figure<Suite>,
): ReadonlyArray<Figure<Suite, Metric | `${QueryScope}-${Metric}`>> => [
  { ...make((suite) => suite), metric },
  ...SCOPES.map((scope) => ({ ...make((suite) => withScope(scope, suite)), metric: withScope(scope, metric) })),
];

const p95Of = <Suite extends string>(
  suite: Suite,
  arm: string,
  operation: string = suite,
): Figure<Suite, "p95-ms"> => ({
  ...figureOf(suite, arm, "p95-ms", "p95-ms"),
  of: [operation, arm],
  pooled: true,
});

const overTantivy = <Suite extends string>(suite: Suite, operation: string, peers: string): Figure<Suite> => ({
  ...p95Of(suite, ARCHIVE, operation),
  over: [peers, TANTIVY],
});

/** Through the socket. A hint is always of one project, and is held against tantivy's search for the whole message. */
export const SEARCH_FIGURES = [
  ...SEARCH_SUITES.flatMap((suite) => [
    ...[ARCHIVE, TANTIVY].flatMap((arm) => byScope("p95-ms", (within) => p95Of(suite, arm, within(suite)))),
    ...byScope("tantivy-ratio", (within) => overTantivy(suite, within(suite), within(suite))),
  ]),
  ...byScope("tantivy-keyword-ratio", (within) =>
    overTantivy("exact-search", within("exact-search"), within("bm25-search")),
  ),
  p95Of("hint-preflight", ARCHIVE),
  ...byScope("tantivy-ratio", (within) => overTantivy("hint-preflight", "hint-preflight", within("message-search"))),
];

/** The stage that takes these figures on the coding history. */
export const HISTORY_STAGE = "bench-history";

/** The operation of the BM25 queries that both the archive and FTS5 are asked. */
export const COMPARED = "bm25-compared";

const speedUp = <Metric extends string>(metric: Metric, arm: string): Figure<"bm25-search", Metric> => ({
  suite: "bm25-search",
  backend: ARCHIVE,
  metric,
  statistic: "p95-ms",
  of: [COMPARED, SQLITE],
  over: [COMPARED, arm],
});

export const READ_FIGURES = [
  ...SEARCH_FIGURES,
  p95Of("recall", ARCHIVE),
  ...(["exact-search", "bm25-search", "recall"] as const).map((suite) => p95Of(suite, IN_PROCESS)),
  { ...figureOf("bm25-search", SQLITE, "p95-ms", "p95-ms"), of: [COMPARED, SQLITE] as const },
  speedUp("speed-up", IN_PROCESS),
  speedUp("socket-speed-up", ARCHIVE),
  figureOf("steady-state", ARCHIVE, "rss-mib", "most-bytes", 1 / MIB),
];

const APPEND_SUITES = ["append-1", "append-8"] as const;
const INGEST_SUITES = ["ingest-10kib", "ingest-1mib"] as const;
export const WRITE_SUITES = [...APPEND_SUITES, ...INGEST_SUITES] as const;

/** The operation of a whole round of writes, up to the moment when all of them are searchable. */
export const searchable = (suite: string): string => `${suite}-searchable`;

const ARMS = [IN_PROCESS, ARCHIVE, SQLITE];

export const WRITE_FIGURES = [
  ...APPEND_SUITES.flatMap((suite) => [
    ...ratiosOf(suite, "p95-ratio", "p95-ms"),
    ...ARMS.map((arm) => figureOf(suite, arm, "p95-ms", "p95-ms")),
  ]),
  ...INGEST_SUITES.flatMap((suite) => [
    ...ratiosOf(suite, "throughput-ratio", "bytes-per-ms"),
    ...ratiosOf(suite, "searchable-throughput-ratio", "bytes-per-ms", searchable(suite)),
    ...ARMS.map((arm) => figureOf(suite, arm, "mib-per-s", "bytes-per-ms", 1000 / MIB)),
  ]),
];

export const BURST_FIGURES = [
  figureOf("burst", ARCHIVE, "pass-rate", "pass-rate"),
  figureOf("burst", ARCHIVE, "drain-p95-ms", "p95-ms"),
];

/** The kinds of document that cost the indexer most. */
export const WORST_PLANS = [
  "distinct-identifiers",
  "dense-identifiers",
  "thousands-of-windows",
  "missing-annotations",
  "most-annotations",
] as const;
export type WorstPlan = (typeof WORST_PLANS)[number];

export const REPLAY = "restart-replay";

const peakOf = <Metric extends string>(metric: Metric, operation: string): Figure<"worst-plans", Metric> => ({
  ...figureOf("worst-plans", ARCHIVE, metric, "most-bytes", 1 / MIB),
  of: [operation, ARCHIVE],
});

export const WORST_PLAN_FIGURES = [
  peakOf("rss-mib", "worst-plans"),
  ...([...WORST_PLANS, REPLAY] as const).map((plan) => peakOf(`${plan}-rss-mib`, plan)),
];

/** What the daemon may be doing when the soak kills it. */
export const ACTIVITIES = ["writing", "publishing", "merging", "compacting"] as const;
export type Activity = (typeof ACTIVITIES)[number];

const SOAK_RULES = [
  sumOf("faulty-recoveries", { measure: "unequal" }),
  sumOf("lost-writes", { measure: "extra", fact: "lost" }),
  sumOf("doubled-writes", { measure: "extra", fact: "doubled" }),
  sumOf("revived-documents", { measure: "extra", fact: "revived" }),
  sumOf("index-mismatches", { measure: "unequal", fact: "indexAsRebuilt" }),
  sumOf("acknowledged-writes", { measure: "value", fact: "acknowledged", ifFailed: 0 }),
  ...ACTIVITIES.map((fact) => sumOf(`kills-while-${fact}`, { measure: "value", fact, ifFailed: 0 })),
];

export const SOAK_SUITES = { "kill-recovery": SOAK_RULES };

type Figures =
  | typeof RECLAIM_FIGURES
  | typeof READ_FIGURES
  | typeof WRITE_FIGURES
  | typeof BURST_FIGURES
  | typeof WORST_PLAN_FIGURES;

const CHECKED = { flawless: true };
const RATIO = { ...CHECKED, minRounds: 5 };
const ABSOLUTE = { ...CHECKED, hostBound: true };

const { atLeast, atMost } = gatesOn<Figures[number] | MetricsOf<typeof SOAK_SUITES>>();

export const PERF_GATES = [
  atMost("perf.append-1", "In process, one client's appends are as fast as SQLite's", ["append-1", "p95-ratio"], {
    ...RATIO,
    minCases: 1000,
  }),
  atMost("perf.append-8", "In process, eight clients' appends are as fast as SQLite's", ["append-8", "p95-ratio"], {
    ...RATIO,
    minCases: 1000,
  }),
  atLeast(
    "perf.ingest-1mib",
    "In process, and before indexing, results of 1 MiB are stored well ahead of SQLite's pace",
    ["ingest-1mib", "throughput-ratio"],
    { ...RATIO, minCases: 30 },
  ),
  atLeast(
    "perf.ingest-10kib",
    "In process, and before indexing, results of 10 KiB are stored at about SQLite's pace",
    ["ingest-10kib", "throughput-ratio"],
    { ...RATIO, minCases: 30 },
  ),
  atMost("perf.exact-p95", "A warm exact search is fast", ["exact-search", "p95-ms"], { ...ABSOLUTE, scale: "1m" }),
  atMost("perf.bm25-p95", "A warm BM25 search is fast", ["bm25-search", "p95-ms"], { ...ABSOLUTE, scale: "1m" }),
  atMost("perf.hint-p95", "The whole preflight of a user's message is fast", ["hint-preflight", "p95-ms"], {
    ...ABSOLUTE,
    scale: "1m",
  }),
  atMost("perf.recall-p95", "Recalling three windows is fast", ["recall", "p95-ms"], ABSOLUTE),
  atMost("perf.steady-rss", "The daemon stays small in ordinary use", ["steady-state", "rss-mib"], CHECKED),
  atMost(
    "perf.worst-plan-rss",
    "The daemon stays small on the hardest documents and when replaying after a restart",
    ["worst-plans", "rss-mib"],
    CHECKED,
  ),
  atLeast("perf.backlog-drains", "Indexing catches up after a burst, and no write waits for it", [
    "burst",
    "pass-rate",
  ]),
  atMost(
    "perf.kill-recovery",
    "`kill -9` loses, doubles and revives nothing, and leaves the index right",
    ["kill-recovery", "faulty-recoveries"],
    { minCases: 200 },
  ),
  atLeast(
    "perf.reclaim",
    "Deleting half the bytes frees disk, and the rest stays readable",
    ["reclaim", "freed-share"],
    CHECKED,
  ),
];

export type PerfGateId = (typeof PERF_GATES)[number]["id"];
