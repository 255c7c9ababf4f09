/** Draws cost against scale from a run's report. Usage: npm run bench:chart -- REPORT.json CHART.svg */
import { Effect } from "effect";
import { FULL_SCALES, Scale } from "../schemas/evaluation/artifact.js";
import { Report } from "../schemas/evaluation/report.js";
import { InputError } from "../schemas/input-error.js";
import { readJson, writeWhole } from "../text/files.js";

const PANELS = [
  { title: "Load until searchable, µs a window", suite: "bulk-load", metric: "us-per-window" },
  { title: "BM25 p95, ms", suite: "bm25-search", metric: "p95-ms" },
  { title: "Disk ÷ source bytes", suite: "disk", metric: "source-ratio" },
] as const;

const LINES = [
  { backend: "archive", name: "archive", colour: "#0b62b0" },
  { backend: "sqlite", name: "SQLite FTS5", colour: "#b35400" },
] as const;

const [WIDTH, HEIGHT, MARGIN, TOP, BOTTOM] = [260, 230, 45, 55, 160];

const text = (x: number, y: number, words: string, colour = "#333"): string =>
  `<text x="${x}" y="${y.toFixed(1)}" fill="${colour}">${words}</text>`;

const rounded = (value: number): string => (value >= 100 ? value.toFixed(0) : value.toPrecision(2));

/** Both axes are logarithmic, and every point carries its value. */
const panel = ({ figures }: Report, { title, suite, metric }: (typeof PANELS)[number], left: number): Array<string> => {
  const own = figures.filter((figure) => figure.suite === suite && figure.metric === metric && figure.value > 0);
  const drawn = own.filter((figure) => LINES.some(({ backend }) => backend === figure.backend));
  const logs = drawn.map(({ value }) => Math.log10(value));
  const [low, high] = [Math.min(...logs), Math.max(...logs)];
  const y = (value: number): number =>
    (TOP + BOTTOM) / 2 - ((Math.log10(value) - (low + high) / 2) / Math.max(high - low, 1)) * (BOTTOM - TOP);
  const x = (scale: Scale): number => left + MARGIN + (Scale.literals.indexOf(scale) - 1) * (WIDTH / 2 - MARGIN);
  const lines = LINES.flatMap(({ backend, colour }) => {
    const points = drawn.flatMap(({ scale, value, ...figure }) =>
      scale && figure.backend === backend ? [{ scale, value }] : [],
    );
    const path = points.map(({ scale, value }) => `${x(scale)},${y(value).toFixed(1)}`).join(" ");
    return [
      `<polyline points="${path}" fill="none" stroke="${colour}" stroke-width="2"/>`,
      ...points.flatMap(({ scale, value }) => {
        const isLower = drawn.some((other) => other.scale === scale && other.value > value);
        return [
          `<circle cx="${x(scale)}" cy="${y(value).toFixed(1)}" r="3" fill="${colour}"/>`,
          text(x(scale), y(value) + (isLower ? 16 : -8), rounded(value), colour),
        ];
      }),
    ];
  });
  return [text(left + WIDTH / 2, 22, title), ...FULL_SCALES.map((scale) => text(x(scale), 196, scale)), ...lines];
};

const chart = (report: Report): string =>
  [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${PANELS.length * WIDTH}" height="${HEIGHT}" font-family="sans-serif" font-size="12" text-anchor="middle">`,
    "<title>Cost against the number of windows, for the archive and for SQLite FTS5</title>",
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...PANELS.flatMap((one, at) => panel(report, one, at * WIDTH)),
    ...LINES.map(({ name, colour }, at) => text(60 + 90 * at, HEIGHT - 10, `● ${name}`, colour)),
    text(1.5 * WIDTH, HEIGHT - 10, "windows in the store (logarithmic axes)"),
    "</svg>\n",
  ].join("\n");

const main = Effect.gen(function* () {
  const [source, target] = process.argv.slice(2);
  if (source === undefined || target === undefined)
    return yield* new InputError({ reason: "usage: npm run bench:chart -- REPORT.json CHART.svg" });
  const report = yield* readJson(source, Report);
  if (report.figures.length === 0)
    return yield* new InputError({ path: source, reason: "has no figures; use the report of bench or nightly" });
  yield* writeWhole(target, chart(report));
});

await Effect.runPromise(
  Effect.catchAll(main, ({ message }) =>
    Effect.sync(() => {
      console.error(message);
      process.exitCode = 2;
    }),
  ),
);
