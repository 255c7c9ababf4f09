/** The headline figures of a run's benchmarks as rows of text, with a column for each scale. */
import { type Measurement, Scale } from "../schemas/evaluation/measurement.js";
import type { Report } from "../schemas/evaluation/report.js";
import type { TextTable } from "./tables.js";

type Headline = readonly [label: string, suite: string, metric: string];

const compared = (label: string, suite: string, metric: string): ReadonlyArray<Headline> => [
  [label, suite, metric],
  ["  through the socket", suite, `socket-${metric}`],
];

const HEADLINES: ReadonlyArray<Headline> = [
  ...compared("append p95 / SQLite, 1 client", "append-1", "p95-ratio"),
  ...compared("append p95 / SQLite, 8 clients", "append-8", "p95-ratio"),
  ...compared("throughput / SQLite, 1 MiB", "ingest-1mib", "throughput-ratio"),
  ["  until searchable", "ingest-1mib", "searchable-throughput-ratio"],
  ...compared("throughput / SQLite, 10 KiB", "ingest-10kib", "throughput-ratio"),
  ["  until searchable", "ingest-10kib", "searchable-throughput-ratio"],
  ["bulk load time / FTS5", "bulk-load", "time-ratio"],
  ["load per window, microseconds", "bulk-load", "us-per-window"],
  ["  / the scale before", "bulk-load", "growth-ratio"],
  ["BM25 p95, ms", "bm25-search", "p95-ms"],
  ...compared("BM25, times as fast as FTS5", "bm25-search", "speed-up"),
  ["exact p95, ms", "exact-search", "p95-ms"],
  ["three-window recall p95, ms", "recall", "p95-ms"],
  ["steady RSS, MiB", "steady-state", "rss-mib"],
  ["worst-plan RSS, MiB", "worst-plans", "rss-mib"],
  ["disk / source bytes", "disk", "source-ratio"],
  ["disk / SQLite", "disk", "sqlite-ratio"],
  ["disk freed by forgetting half", "reclaim", "freed-share"],
];

const rounded = (value: number): string => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));

const cell = (figure: Measurement | undefined): string => {
  if (figure === undefined) return "-";
  const { value, interval, errors } = figure;
  const spread = interval ? ` (${interval.map(rounded).join(" to ")})` : "";
  return `${rounded(value)}${spread}${errors > 0 ? `, ${errors} wrong` : ""}`;
};

export const figureTable = ({ figures }: Report): TextTable => {
  const scales = Scale.literals.filter((scale) => figures.some((figure) => figure.scale === scale));
  return {
    header: ["figure (95% interval)", ...scales],
    rows: HEADLINES.flatMap(([label, suite, metric]) => {
      const own = figures.filter((one) => one.suite === suite && one.metric === metric && one.backend === "archive");
      const cells = scales.map((scale) => cell(own.find((figure) => figure.scale === scale)));
      return own.length > 0 ? [[label, ...cells]] : [];
    }),
  };
};
