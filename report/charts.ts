/** Small SVG charts. Their colours come from the page's style, so that they follow light and dark. */
import { type Content, type Markup, markup } from "./markup.js";
import { amount } from "./text.js";

interface Line {
  readonly name: string;
  /** A class of the style. */
  readonly tone: string;
  /** One for each step. A gap breaks the line. */
  readonly values: ReadonlyArray<number | undefined>;
}

type Range = readonly [from: number, to: number];

export const FRAME = { width: 320, height: 136, left: 42, right: 306, top: 10, bottom: 114 };
export const MOST_LINES = 5;

const KNOWN_TONES = ["archive", "sqlite", "compiler"];

/** The packaged backends keep their colours from chart to chart and from run to run. */
export const toneOf = (backend: string, all: ReadonlyArray<string>): string =>
  KNOWN_TONES.includes(backend)
    ? `c${KNOWN_TONES.indexOf(backend)}`
    : `c${3 + (all.filter((name) => !KNOWN_TONES.includes(name)).indexOf(backend) % 3)}`;

export const mapping =
  ([from, to]: Range, [start, end]: Range) =>
  (value: number): number =>
    to === from ? (start + end) / 2 : start + ((value - from) / (to - from)) * (end - start);

export const short = (value: number): string => amount(Number(value.toPrecision(3)));

/** Round numbers that span the values. Values that do not differ get some room around them. */
const evenTicks = (values: ReadonlyArray<number>): ReadonlyArray<number> => {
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

/** A point without neighbours is a segment of no length, which a round cap draws as a dot. */
const pathOf = (values: Line["values"], x: (at: number) => number, y: (value: number) => number): Content =>
  values.map(
    (value, at) => value !== undefined && markup`${values[at - 1] === undefined ? "M" : "L"}${x(at)} ${y(value)}h0`,
  );

const known = (values: Line["values"]): ReadonlyArray<number> => values.filter((value) => value !== undefined);

export const chart = (label: string, drawing: Content): Markup =>
  markup`<svg class="chart" viewBox="0 0 ${FRAME.width} ${FRAME.height}" role="img" aria-label="${label}">${drawing}</svg>`;

export const axisLabel = (x: number, text: string, anchor = "middle"): Markup =>
  markup`<text x="${x}" y="${FRAME.bottom + 17}" text-anchor="${anchor}">${text}</text>`;

export const swatch = (tone: string, name: string): Markup => markup`<i class="key ${tone}"></i>${name}`;

/** Up to three steps are each named. Of more, the first and the last are, and the legend gives the last value. */
export const lineChart = (steps: ReadonlyArray<string>, all: ReadonlyArray<Line>, isLogarithmic = false): Markup => {
  const lines = all.filter(({ values }) => known(values).length > 0).slice(0, MOST_LINES);
  const ticks = (isLogarithmic ? decadeTicks : evenTicks)(lines.flatMap(({ values }) => known(values)));
  const bend = (value: number): number => (isLogarithmic ? Math.log10(value) : value);
  const height = mapping([bend(Math.min(...ticks)), bend(Math.max(...ticks))], [FRAME.bottom, FRAME.top]);
  const y = (value: number): number => height(bend(value));
  const x = mapping([0, steps.length - 1], [FRAME.left + 12, FRAME.right - 4]);
  const grid = ticks.map(
    (tick) =>
      markup`<path class="grid" d="M${FRAME.left} ${y(tick)}H${FRAME.right + 6}"/><text x="${FRAME.left - 6}" y="${y(tick) + 3.5}" text-anchor="end">${tick >= 100_000 ? `${amount(tick / 1000)}k` : amount(tick)}</text>`,
  );
  const last = steps.length - 1;
  const labels = isLogarithmic
    ? steps.map((step, at) => axisLabel(x(at), step))
    : [axisLabel(FRAME.left, steps[0] ?? "", "start"), axisLabel(FRAME.right + 6, steps[last] ?? "", "end")];
  const drawn = lines.map(({ tone, values }) => {
    const dots = (tone === "limit" ? [] : values).map(
      (value, at) =>
        value !== undefined &&
        markup`<circle cx="${x(at)}" cy="${y(value)}" r="${at === last || last < 3 ? 3.5 : last < 20 ? 2.2 : 1.4}"><title>${steps[at]}: ${amount(value)}</title></circle>`,
    );
    return markup`<g class="${tone}"><path class="line" d="${pathOf(values, x, y)}"/>${dots}</g>`;
  });
  const legend = lines.map(({ name, tone, values }) => {
    const shown = known(values).slice(isLogarithmic ? 0 : -1);
    return markup`<li>${swatch(tone, name)} <b>${shown.map(isLogarithmic ? short : amount).join(" → ")}</b></li>`;
  });
  const label = lines.map(({ name }) => name).join(", ");
  return markup`${chart(label, [grid, labels, drawn.toReversed()])}<ul class="legend">${legend}</ul>`;
};

export const sparkline = (values: Line["values"]): Content => {
  const seen = known(values);
  const y = mapping([Math.min(...seen), Math.max(...seen)], [17, 3]);
  const x = mapping([0, values.length - 1], [3, 81]);
  const now = values.at(-1);
  const dot = now !== undefined && markup`<circle cx="81" cy="${y(now)}" r="2.2"/>`;
  const title = `${short(Math.min(...seen))} to ${short(Math.max(...seen))} in ${seen.length} runs`;
  return (
    seen.length > 1 &&
    markup`<svg class="spark" viewBox="0 0 84 20" role="img"><title>${title}</title><path class="line" d="${pathOf(values, x, y)}"/>${dot}</svg>`
  );
};

/** Bars from a middle line, for shares from -1 to 1. */
export const divergingBar = (tone: string, from: number, to: number, point?: number): Markup => {
  const x = mapping([-1, 1], [4, 116]);
  const dot = point !== undefined && markup`<circle cx="${x(point)}" cy="8" r="4"/>`;
  const [y, height] = point === undefined ? [5, 6] : [7, 2];
  return markup`<svg class="bar ${tone}" viewBox="0 0 120 16" aria-hidden="true"><rect class="track" x="4" y="5" width="112" height="6" rx="3"/><rect x="${x(Math.min(from, to))}" y="${y}" width="${Math.abs(x(to) - x(from))}" height="${height}" rx="1"/><path class="tick" d="M60 1v14"/>${dot}</svg>`;
};
