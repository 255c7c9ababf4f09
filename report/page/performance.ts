/**
 * The sections on speed and size: a histogram of the times of each operation, and what the store costs at each scale.
 */
import { Array as Arrays } from "effect";
import type { Distribution } from "../../analysis/digest.js";
import { FULL_SCALES, type Measurement } from "../../schemas/evaluation/artifact.js";
import type { Report } from "../../schemas/evaluation/report.js";
import { type ChartLine, histogram, lineChart, MOST_LINES, short, swatch, toneOf } from "../charts.js";
import { type Markup, markup } from "../markup.js";
import { amount } from "../text.js";
import { type PageSection, panel, panels } from "./parts.js";

const MOST_PANELS = 18;

const latencyChart = (series: ReadonlyArray<Distribution>, backends: ReadonlyArray<string>): Markup => {
  const rows = series.map(
    ({ backend, quantiles }) =>
      markup`<tr><td>${swatch(toneOf(backend, backends), backend)}</td>${quantiles.map((ms) => markup`<td class="n">${short(ms)}</td>`)}</tr>`,
  );
  return markup`${histogram(series, backends)}<table class="key-table"><thead><tr><th>ms</th><th class="n">p50</th><th class="n">p95</th><th class="n">p99</th></tr></thead><tbody>${rows}</tbody></table>`;
};

export const latencySection = (distributions: ReadonlyArray<Distribution>): PageSection | undefined => {
  if (!Arrays.isNonEmptyReadonlyArray(distributions)) return undefined;
  const backends = Arrays.dedupe(distributions.map(({ backend }) => backend));
  const all = Arrays.groupWith(distributions, (a, b) => a.name === b.name).map((series) => {
    const [{ name, scale, samples }] = series;
    const aside = [`n = ${amount(samples)}`, scale].filter(Boolean).join(", ");
    return panel(name, aside, latencyChart(series.slice(0, MOST_LINES), backends));
  });
  const lead = "Every timed call at the largest scale, on a logarithmic axis. A dashed line marks the 95th percentile.";
  return { id: "latency", title: "Latency", lead, body: panels(all, MOST_PANELS) };
};

type Point = Pick<Measurement, "backend" | "scale" | "value">;

const COSTS = [
  { title: "Load until searchable", unit: "µs a window", suite: "bulk-load", metric: "us-per-window" },
  { title: "BM25 search", unit: "p95, ms", suite: "bm25-search", metric: "p95-ms" },
  { title: "Exact search", unit: "p95, ms", suite: "exact-search", metric: "p95-ms" },
  { title: "Recall of three windows", unit: "p95, ms", suite: "recall", metric: "p95-ms" },
  { title: "Memory in use", unit: "MiB", suite: "steady-state", metric: "rss-mib" },
  { title: "Disk", unit: "÷ source bytes", suite: "disk", metric: "source-ratio" },
];

/** A line for each backend, over the scales. */
export const costLines = (all: ReadonlyArray<Point>): ReadonlyArray<ChartLine> => {
  const points = all.filter(({ value, scale }) => value > 0 && scale !== null);
  const backends = Arrays.dedupe(points.map(({ backend }) => backend)).sort();
  return backends.map((name) => ({
    name,
    tone: toneOf(name, backends),
    values: FULL_SCALES.map((size) => points.find(({ backend, scale }) => backend === name && scale === size)?.value),
  }));
};

const costPanel = (title: string, unit: string, points: ReadonlyArray<Point>): ReadonlyArray<Markup> => {
  const lines = costLines(points);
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

export const scaleSection = (report: Report): PageSection | undefined => {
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
