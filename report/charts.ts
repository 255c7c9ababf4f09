/**
 * Every chart, as SVG without scripts: those of the report's page, and the pictures in the docs. Marks carry classes
 * and no colours, so that on the page they follow light and dark. All text goes through `markup`, which escapes it.
 */
import { Array as Arrays } from "effect";
import { BINS_A_DECADE, type Distribution } from "../analysis/digest.js";
import { type Content, type Markup, markup } from "./markup.js";
import { amount } from "./text.js";

export interface ChartLine {
  readonly name: string;
  /** A class of the style. */
  readonly tone: string;
  /** One for each step. A gap breaks the line. */
  readonly values: ReadonlyArray<number | undefined>;
}

type Range = readonly [from: number, to: number];

const FRAME = { width: 320, height: 136, left: 42, right: 306, top: 10, bottom: 114 };
export const MOST_LINES = 5;

/** The colours of the tones `c0` to `c5`, on a light ground. */
export const LIGHT_TONES: Markup = markup`--c0: #2563eb; --c1: #dd7a0c; --c2: #8250df; --c3: #0d9488; --c4: #c9388c; --c5: #6b7a16;`;

/** The rules that every chart needs. Whatever includes them sets the colours. */
export const CHART_STYLE: Markup = markup`
.c0 { --tone: var(--c0); } .c1 { --tone: var(--c1); } .c2 { --tone: var(--c2); }
.c3 { --tone: var(--c3); } .c4 { --tone: var(--c4); } .c5 { --tone: var(--c5); }
.chart text { fill: var(--soft); font-size: 10px; } .chart circle, .chart .mark { fill: var(--tone); } .grid { stroke: var(--rule); }
.line { fill: none; stroke: var(--tone); stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round; }
.limit .line, .p95 { stroke: var(--tone); stroke-width: 1.1; stroke-dasharray: 3 4; }
.area { fill: var(--tone); opacity: .8; }
.p95 { stroke: var(--ink); stroke-dasharray: 2 3; }`;

const KNOWN_TONES = ["archive", "sqlite", "compiler"];

/** The packaged backends keep their colours from chart to chart and from run to run. */
export const toneOf = (backend: string, all: ReadonlyArray<string>): string =>
  KNOWN_TONES.includes(backend)
    ? `c${KNOWN_TONES.indexOf(backend)}`
    : `c${3 + (all.filter((name) => !KNOWN_TONES.includes(name)).indexOf(backend) % 3)}`;

export const linearScale =
  ([from, to]: Range, [start, end]: Range) =>
  (value: number): number =>
    to === from ? (start + end) / 2 : start + ((value - from) / (to - from)) * (end - start);

export const short = (value: number): string => amount(Number(value.toPrecision(3)));

/** Round numbers that span the values. Values that do not differ get some room around them. */
export const evenTicks = (values: ReadonlyArray<number>): ReadonlyArray<number> => {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = Math.max(high - low, Math.abs(high) / 20) || 1;
  const power = 10 ** Math.floor(Math.log10(span / 3));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= span / 3) ?? 10);
  const last = Math.ceil(high / step - 1e-9);
  const first = Math.min(Math.floor(low / step + 1e-9), last - 2);
  const start = low >= 0 ? Math.max(first, 0) : first;
  return Array.from({ length: last - first + 1 }, (_, at) => (start + at) * step);
};

const decadeTicks = (values: ReadonlyArray<number>): ReadonlyArray<number> => {
  const first = Math.floor(Math.log10(Math.min(...values)));
  const last = Math.max(Math.ceil(Math.log10(Math.max(...values))), first + 1);
  return Array.from({ length: last - first + 1 }, (_, at) => 10 ** (first + at));
};

interface Dot {
  readonly x: number;
  readonly y: number;
  readonly radius: number;
  /** Shown when the pointer rests on it. */
  readonly title: string;
  /** Written beside it. */
  readonly label?: Content;
}

/** A point without neighbours is a segment of no length, which a round cap draws as a dot. */
export const lineThrough = (points: ReadonlyArray<Pick<Dot, "x" | "y"> | undefined>): Markup =>
  markup`<path class="line" d="${points.map((point, at) => point && markup`${points[at - 1] ? "L" : "M"}${point.x} ${point.y}h0`)}"/>`;

/** A threshold's line has no dots. */
const series = (tone: string, dots: ReadonlyArray<Dot | undefined>): Markup => {
  const circles = (tone === "limit" ? [] : dots).map(
    (dot) =>
      dot &&
      markup`<circle cx="${dot.x}" cy="${dot.y}" r="${dot.radius}"><title>${dot.title}</title></circle>${dot.label}`,
  );
  return markup`<g class="${tone}">${lineThrough(dots)}${circles}</g>`;
};

const mark = (x: number, y: number, text: string, anchor = "middle"): Markup =>
  markup`<text class="mark" x="${x}" y="${y}" text-anchor="${anchor}">${text}</text>`;

const yGrid = (y: number, text: string): Markup =>
  markup`<path class="grid" d="M${FRAME.left} ${y}H${FRAME.right + 6}"/><text x="${FRAME.left - 6}" y="${y + 3.5}" text-anchor="end">${text}</text>`;

const xGrid = (x: number, bottom = FRAME.bottom): Markup =>
  markup`<path class="grid" d="M${x} ${FRAME.top}V${bottom + 4}"/>`;

const known = (values: ChartLine["values"]): ReadonlyArray<number> => values.filter((value) => value !== undefined);

const chart = (label: string, drawing: Content): Markup =>
  markup`<svg class="chart" viewBox="0 0 ${FRAME.width} ${FRAME.height}" role="img" aria-label="${label}">${drawing}</svg>`;

const axisLabel = (x: number, text: string, anchor = "middle", bottom = FRAME.bottom): Markup =>
  markup`<text x="${x}" y="${bottom + 17}" text-anchor="${anchor}">${text}</text>`;

export const swatch = (tone: string, name: string): Markup => markup`<i class="key ${tone}"></i>${name}`;

/** `logarithmic` names every step, and `labelled` also writes each value by its dot. `linear` names the first and the last. */
type LineStyle = "linear" | "logarithmic" | "labelled";

export const lineDrawing = (
  steps: ReadonlyArray<string>,
  lines: ReadonlyArray<ChartLine>,
  style: LineStyle,
): Content => {
  const isLinear = style === "linear";
  const ticks = (isLinear ? evenTicks : decadeTicks)(lines.flatMap(({ values }) => known(values)));
  const transform = (value: number): number => (isLinear ? value : Math.log10(value));
  const height = linearScale([transform(Math.min(...ticks)), transform(Math.max(...ticks))], [FRAME.bottom, FRAME.top]);
  const y = (value: number): number => height(transform(value));
  const last = steps.length - 1;
  const x = linearScale([0, last], [FRAME.left + 12, FRAME.right - 4]);
  const dot = (value: number, at: number): Dot => {
    const isLower = lines.some(({ values }) => (values[at] ?? value) > value);
    return {
      x: x(at),
      y: y(value),
      radius: at === last || last < 3 ? 3.5 : last < 20 ? 2.2 : 1.4,
      title: `${steps[at]}: ${amount(value)}`,
      label: style === "labelled" && mark(x(at), y(value) + (isLower ? 14 : -7), short(value)),
    };
  };
  return [
    ticks.map((tick) => yGrid(y(tick), tick >= 100_000 ? `${amount(tick / 1000)}k` : amount(tick))),
    isLinear
      ? [axisLabel(FRAME.left, steps[0] ?? "", "start"), axisLabel(FRAME.right + 6, steps[last] ?? "", "end")]
      : steps.map((step, at) => axisLabel(x(at), step)),
    lines.toReversed().map(({ tone, values }) =>
      series(
        tone,
        values.map((value, at) => (value === undefined ? undefined : dot(value, at))),
      ),
    ),
  ];
};

/** With a legend, which gives each line's last value or, on a logarithmic axis, all of them. */
export const lineChart = (
  steps: ReadonlyArray<string>,
  all: ReadonlyArray<ChartLine>,
  isLogarithmic = false,
): Markup => {
  const lines = all.filter(({ values }) => known(values).length > 0).slice(0, MOST_LINES);
  const legend = lines.map(({ name, tone, values }) => {
    const shown = known(values).slice(isLogarithmic ? 0 : -1);
    return markup`<li>${swatch(tone, name)} <b>${shown.map(isLogarithmic ? short : amount).join(" → ")}</b></li>`;
  });
  const drawing = lineDrawing(steps, lines, isLogarithmic ? "logarithmic" : "linear");
  return markup`${chart(lines.map(({ name }) => name).join(", "), drawing)}<ul class="legend">${legend}</ul>`;
};

/** One setting of a parameter, and two shares from 0 to 1 that it gives. */
interface CurvePoint {
  readonly x: number;
  readonly y: number;
  readonly label: string;
  readonly isChosen: boolean;
}

/** A curve needs more height than a line over steps. */
export const CURVE_HEIGHT = 2 * FRAME.height;

/** How two shares trade against each other as a parameter moves, like a ROC curve. */
export const curveDrawing = (points: ReadonlyArray<CurvePoint>): Content => {
  const bottom = FRAME.bottom + CURVE_HEIGHT - FRAME.height;
  const percent = (share: number): string => `${amount(100 * share)}%`;
  const [xTicks, yTicks] = [evenTicks([0, ...points.map(({ x }) => x)]), evenTicks([0, ...points.map(({ y }) => y)])];
  const x = linearScale([0, Math.max(...xTicks)], [FRAME.left, FRAME.right]);
  const y = linearScale([0, Math.max(...yTicks)], [bottom, FRAME.top]);
  const dot = ({ label, isChosen, ...point }: CurvePoint): Dot => ({
    x: x(point.x),
    y: y(point.y),
    radius: isChosen ? 4 : 2.2,
    title: `${label}: ${percent(point.x)}, ${percent(point.y)}`,
    label: mark(x(point.x) + 6, y(point.y) + 9, label, "start"),
  });
  return [
    yTicks.map((tick) => yGrid(y(tick), percent(tick))),
    xTicks.map((tick) => [xGrid(x(tick), bottom), axisLabel(x(tick), percent(tick), "middle", bottom)]),
    series("c0", points.map(dot)),
    series("c1", points.filter(({ isChosen }) => isChosen).map(dot)),
  ];
};

const MOST_LABELS = 6;

const timeAt = (decade: number): string => {
  if (decade >= 3) return `${amount(10 ** (decade - 3))} s`;
  return decade >= -1 ? `${amount(10 ** decade)} ms` : `${amount(10 ** (decade + 3))} µs`;
};

/** The times of one operation on a logarithmic axis, with a lane for each backend. */
export const histogram = (lanes: ReadonlyArray<Distribution>, backends: ReadonlyArray<string>): Markup => {
  const keys = lanes.flatMap(({ bins }) => bins.map(({ key }) => key));
  const first = Math.floor(Math.min(...keys) / BINS_A_DECADE);
  const last = Math.ceil((Math.max(...keys) + 1) / BINS_A_DECADE);
  const x = linearScale([first * BINS_A_DECADE, last * BINS_A_DECADE], [20, FRAME.width - 20]);
  const lane = (FRAME.bottom - FRAME.top) / lanes.length;
  const every = Math.ceil((last - first + 1) / MOST_LABELS);
  const grid = Arrays.range(first, last).map((decade, at) => {
    const left = x(decade * BINS_A_DECADE);
    return [xGrid(left), at % every === 0 && axisLabel(left, timeAt(decade))];
  });
  const areas = lanes.map(({ backend, bins, quantiles: [, p95 = 1] }, at) => {
    const floor = FRAME.top + lane * (at + 1);
    // A lone slow sample is what a reader looks for, so no bar is too low to see.
    const y = linearScale([0, Math.max(...bins.map(({ value }) => value))], [floor - 1.5, floor - lane + 6]);
    const bars = bins.map(
      ({ key, value }) => markup`M${x(key) + 0.4} ${floor}V${y(value)}H${x(key + 1) - 0.4}V${floor}z`,
    );
    const percentile = markup`<path class="p95" d="M${x(Math.log10(p95) * BINS_A_DECADE)} ${floor}v${4 - lane}"/>`;
    return markup`<g class="${toneOf(backend, backends)}"><path class="grid" d="M20 ${floor}H${FRAME.width - 20}"/><path class="area" d="${bars}"/>${percentile}</g>`;
  });
  return chart("Share of the samples by their time", [grid, areas]);
};

export const sparkline = (values: ChartLine["values"]): Content => {
  const seen = known(values);
  const y = linearScale([Math.min(...seen), Math.max(...seen)], [17, 3]);
  const x = linearScale([0, values.length - 1], [3, 81]);
  const line = lineThrough(values.map((value, at) => (value === undefined ? undefined : { x: x(at), y: y(value) })));
  const now = values.at(-1);
  const dot = now !== undefined && markup`<circle cx="81" cy="${y(now)}" r="2.2"/>`;
  const title = `${short(Math.min(...seen))} to ${short(Math.max(...seen))} in ${seen.length} runs`;
  return (
    seen.length > 1 &&
    markup`<svg class="spark" viewBox="0 0 84 20" role="img"><title>${title}</title>${line}${dot}</svg>`
  );
};

/** Bars from a middle line, for shares from -1 to 1. */
export const divergingBar = (tone: string, from: number, to: number, point?: number): Markup => {
  const x = linearScale([-1, 1], [4, 116]);
  const dot = point !== undefined && markup`<circle cx="${x(point)}" cy="8" r="4"/>`;
  const [y, height] = point === undefined ? [5, 6] : [7, 2];
  return markup`<svg class="bar ${tone}" viewBox="0 0 120 16" aria-hidden="true"><rect class="track" x="4" y="5" width="112" height="6" rx="3"/><rect x="${x(Math.min(from, to))}" y="${y}" width="${Math.abs(x(to) - x(from))}" height="${height}" rx="1"/><path class="tick" d="M60 1v14"/>${dot}</svg>`;
};

interface Picture {
  /** For those who cannot see it. */
  readonly title: string;
  /** Side by side. */
  readonly panels: ReadonlyArray<{ readonly title: string; readonly drawing: Content }>;
  readonly panelHeight?: number;
  /** What the horizontal axis shows. */
  readonly caption: string;
  readonly legend?: ReadonlyArray<Pick<ChartLine, "name" | "tone">>;
}

/** Drawings as an SVG file of their own, for the docs. */
export const picture = ({ title, panels, panelHeight = FRAME.height, caption, legend = [] }: Picture): string => {
  const [width, height] = [panels.length * (FRAME.width + 16), panelHeight + 56];
  const drawn = panels.map(
    (panel, at) =>
      markup`<g transform="translate(${at * (FRAME.width + 16)} 28)"><text x="${FRAME.left}" y="-10" font-weight="bold">${panel.title}</text>${panel.drawing}</g>\n`,
  );
  const keys = legend.map(
    ({ name, tone }, at) =>
      markup`<g class="${tone}">${mark(FRAME.left + 70 * at, height - 10, `● ${name}`, "start")}</g>`,
  );
  return markup`<svg xmlns="http://www.w3.org/2000/svg" class="chart" viewBox="0 0 ${width} ${height}" width="${1.5 * width}" font-family="sans-serif">
<title>${title}</title>
<style>svg { --ink: #171b22; --soft: #5c6675; --rule: #e3e6eb; ${LIGHT_TONES} }${CHART_STYLE}</style>
<rect width="100%" height="100%" fill="#fff"/>
${drawn}${keys}<text x="${width / 2}" y="${height - 10}" text-anchor="middle">${caption}</text>
</svg>
`.source;
};
