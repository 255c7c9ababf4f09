/** Draws cost against scale from a run's report. Usage: npm run bench:chart -- REPORT.json CHART.svg */
import { Effect } from "effect";
import { lineDrawing, picture, toneOf } from "../report/charts.js";
import { costLines } from "../report/page/performance.js";
import { FULL_SCALES } from "../schemas/evaluation/artifact.js";
import { Report } from "../schemas/evaluation/report.js";
import { InputError } from "../schemas/input-error.js";
import { readJson, writeWhole } from "../text/files.js";

const PANELS = [
  { title: "Load until searchable, µs a window", suite: "bulk-load", metric: "us-per-window" },
  { title: "BM25 p95, ms", suite: "bm25-search", metric: "p95-ms" },
  { title: "Disk ÷ source bytes", suite: "disk", metric: "source-ratio" },
] as const;

const NAMES: Readonly<Record<string, string>> = { archive: "archive", sqlite: "SQLite FTS5" };

const chart = ({ figures }: Report): string =>
  picture({
    title: "Cost against the number of windows, for the archive and for SQLite FTS5",
    panels: PANELS.flatMap(({ title, suite, metric }) => {
      const lines = costLines(
        figures.filter((one) => one.suite === suite && one.metric === metric && one.backend in NAMES),
      );
      return lines.length > 0 ? [{ title, drawing: lineDrawing(FULL_SCALES, lines, "labelled") }] : [];
    }),
    caption: "windows in the store (logarithmic axes)",
    legend: Object.entries(NAMES).map(([backend, name]) => ({ name, tone: toneOf(backend, []) })),
  });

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
