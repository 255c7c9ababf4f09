/** A histogram of the times of each suite and operation, with a lane for each backend. */
import { Array as Arrays } from "effect";
import { BINS_A_DECADE, type Distribution } from "../../analysis/findings.js";
import { type Markup, markup } from "../markup.js";
import { amount } from "../tables.js";
import { axisLabel, chart, FRAME, MOST_LINES, mapping, short, swatch, toneOf } from "./charts.js";
import { panel, panels, type Section } from "./parts.js";

const MOST_PANELS = 18;
const MOST_LABELS = 6;

const timeAt = (decade: number): string => {
  if (decade >= 3) return `${amount(10 ** (decade - 3))} s`;
  return decade >= -1 ? `${amount(10 ** decade)} ms` : `${amount(10 ** (decade + 3))} µs`;
};

const histogram = (series: ReadonlyArray<Distribution>, backends: ReadonlyArray<string>): Markup => {
  const keys = series.flatMap(({ bins }) => bins.map(({ key }) => key));
  const first = Math.floor(Math.min(...keys) / BINS_A_DECADE);
  const last = Math.ceil((Math.max(...keys) + 1) / BINS_A_DECADE);
  const x = mapping([first * BINS_A_DECADE, last * BINS_A_DECADE], [20, FRAME.width - 20]);
  const lane = (FRAME.bottom - FRAME.top) / series.length;
  const every = Math.ceil((last - first + 1) / MOST_LABELS);
  const grid = Arrays.range(first, last).map((decade, at) => {
    const left = x(decade * BINS_A_DECADE);
    return [
      markup`<path class="grid" d="M${left} ${FRAME.top}V${FRAME.bottom + 4}"/>`,
      at % every === 0 && axisLabel(left, timeAt(decade)),
    ];
  });
  const areas = series.map(({ backend, bins, quantiles: [, p95 = 1] }, at) => {
    const floor = FRAME.top + lane * (at + 1);
    // A lone slow sample is what a reader looks for, so no bar is too low to see.
    const y = mapping([0, Math.max(...bins.map(({ value }) => value))], [floor - 1.5, floor - lane + 6]);
    const bars = bins.map(
      ({ key, value }) => markup`M${x(key) + 0.4} ${floor}V${y(value)}H${x(key + 1) - 0.4}V${floor}z`,
    );
    const mark = markup`<path class="p95" d="M${x(Math.log10(p95) * BINS_A_DECADE)} ${floor}v${4 - lane}"/>`;
    return markup`<g class="${toneOf(backend, backends)}"><path class="grid" d="M20 ${floor}H${FRAME.width - 20}"/><path class="area" d="${bars}"/>${mark}</g>`;
  });
  const rows = series.map(
    ({ backend, quantiles }) =>
      markup`<tr><td>${swatch(toneOf(backend, backends), backend)}</td>${quantiles.map((ms) => markup`<td class="n">${short(ms)}</td>`)}</tr>`,
  );
  return markup`${chart("Share of the samples by their time", [grid, areas])}<table class="key-table"><thead><tr><th>ms</th><th class="n">p50</th><th class="n">p95</th><th class="n">p99</th></tr></thead><tbody>${rows}</tbody></table>`;
};

export const latencySection = (distributions: ReadonlyArray<Distribution>): Section | undefined => {
  if (!Arrays.isNonEmptyReadonlyArray(distributions)) return undefined;
  const backends = Arrays.dedupe(distributions.map(({ backend }) => backend));
  const all = Arrays.groupWith(distributions, (a, b) => a.name === b.name).map((series) => {
    const [{ name, scale, samples }] = series;
    const aside = [`n = ${amount(samples)}`, scale].filter(Boolean).join(", ");
    return panel(name, aside, histogram(series.slice(0, MOST_LINES), backends));
  });
  const lead = "Every timed call at the largest scale, on a logarithmic axis. A dashed line marks the 95th percentile.";
  return { id: "latency", title: "Latency", lead, body: panels(all, MOST_PANELS) };
};
