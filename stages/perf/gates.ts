/** The gates on speed, memory and disk. A ratio is the archive's figure divided by SQLite's. */
import { atLeast, atMost, type Gate } from "../../scoring/gates.js";

const CHECKED = { flawless: true };
const RATIO = { ...CHECKED, minRounds: 5 };
const ABSOLUTE = { ...CHECKED, hostBound: true };

export const PERF_GATES: ReadonlyArray<Gate> = [
  atMost("perf.append-1", "One client's appends are as fast as SQLite's", ["append-1", "p95-ratio"], {
    ...RATIO,
    minCases: 1000,
  }),
  atMost("perf.append-8", "Eight clients' appends are as fast as SQLite's", ["append-8", "p95-ratio"], {
    ...RATIO,
    minCases: 1000,
  }),
  atLeast(
    "perf.ingest-1mib",
    "Results of 1 MiB are stored well ahead of SQLite's pace",
    ["ingest-1mib", "throughput-ratio"],
    { ...RATIO, minCases: 30 },
  ),
  atLeast(
    "perf.ingest-10kib",
    "Results of 10 KiB are stored at about SQLite's pace",
    ["ingest-10kib", "throughput-ratio"],
    { ...RATIO, minCases: 30 },
  ),
  atMost("perf.exact-p95", "A warm exact search is fast", ["exact-search", "p95-ms"], { ...ABSOLUTE, scale: "1m" }),
  atMost("perf.bm25-p95", "A warm BM25 search is fast", ["bm25-search", "p95-ms"], { ...ABSOLUTE, scale: "1m" }),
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
