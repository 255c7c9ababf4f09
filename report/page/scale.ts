/** What the store costs at each size. */
import { Array as Arrays } from "effect";
import { FULL_SCALES, type Measurement } from "../../schemas/evaluation/measurement.js";
import type { Report } from "../../schemas/evaluation/report.js";
import type { Markup } from "../markup.js";
import { lineChart, toneOf } from "./charts.js";
import { panel, panels, type Section } from "./parts.js";

type Point = Pick<Measurement, "backend" | "scale" | "value">;

const COSTS = [
  { title: "Load until searchable", unit: "µs a window", suite: "bulk-load", metric: "us-per-window" },
  { title: "BM25 search", unit: "p95, ms", suite: "bm25-search", metric: "p95-ms" },
  { title: "Exact search", unit: "p95, ms", suite: "exact-search", metric: "p95-ms" },
  { title: "Recall of three windows", unit: "p95, ms", suite: "recall", metric: "p95-ms" },
  { title: "Memory in use", unit: "MiB", suite: "steady-state", metric: "rss-mib" },
  { title: "Disk", unit: "÷ source bytes", suite: "disk", metric: "source-ratio" },
];

const costPanel = (title: string, unit: string, all: ReadonlyArray<Point>): ReadonlyArray<Markup> => {
  const points = all.filter(({ value, scale }) => value > 0 && scale !== null);
  const backends = Arrays.dedupe(points.map(({ backend }) => backend)).sort();
  const lines = backends.map((name) => ({
    name,
    tone: toneOf(name, backends),
    values: FULL_SCALES.map((size) => points.find(({ backend, scale }) => backend === name && scale === size)?.value),
  }));
  return lines.length > 0 ? [panel(title, unit, lineChart(FULL_SCALES, lines, true))] : [];
};

/** A run without benchmarks still knows how long each store took to fill. */
const ingestTimes = ({ stages, corpora }: Report): ReadonlyArray<Point> =>
  stages.flatMap(({ stage, backend, scale, milliseconds }) => {
    const corpus = corpora.find((each) => each.scale === scale);
    return stage === "ingest" && backend && corpus
      ? [{ backend, scale, value: (1000 * milliseconds) / corpus.windows }]
      : [];
  });

export const scaleSection = (report: Report): Section | undefined => {
  const measured = COSTS.flatMap(({ title, unit, suite, metric }) =>
    costPanel(
      title,
      unit,
      report.figures.filter((figure) => figure.suite === suite && figure.metric === metric),
    ),
  );
  const all = measured.length > 0 ? measured : costPanel("Ingest stage", "µs a window", ingestTimes(report));
  const single = report.corpora.length === 1 ? " This run had one scale; more --scale flags draw the lines." : "";
  const lead = `By the number of windows in the store, on logarithmic axes.${single}`;
  return all.length > 0 ? { id: "scale", title: "Cost by scale", lead, body: panels(all, COSTS.length) } : undefined;
};
