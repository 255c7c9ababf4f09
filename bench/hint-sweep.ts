/**
 * Sweeps the hint threshold over a data set of several projects, such as LoCoMo. Each question is asked of its own
 * project, where a disclosure should come from a gold document, and of another, where any hint is false.
 * Arguments: DATASET [PLOT.svg]
 */
import { writeFileSync } from "node:fs";
import { Effect, Stream } from "effect";
import { openDataset } from "../datasets/dataset.js";
import { CURVE_HEIGHT, curveDrawing, picture } from "../report/charts.js";
import { HINT_DEFAULTS } from "../schemas/archive/hint-settings.js";
import { InputError } from "../schemas/input-error.js";
import { scratchArchive } from "./scratch-archive.js";

const [path, plotPath] = process.argv.slice(2);
if (path === undefined) throw new Error("name a data set: npm run bench:hint-sweep -- DATASET [PLOT.svg]");

const THRESHOLDS = [
  ...new Set([...Array.from({ length: 15 }, (_, step) => (step + 2) / 20), HINT_DEFAULTS.threshold]),
].sort();

interface Point {
  readonly threshold: number;
  /** The share of questions that got a disclosure from a gold document of their own project. */
  readonly gold: number;
  /** The share that got any hint from another project. */
  readonly stray: number;
  readonly precision: number;
}

/** Thresholds that give more false hints are of no use, and would squeeze the others into a corner of the plot. */
const MOST_STRAY = 0.3;

const plotOf = (points: ReadonlyArray<Point>): string => {
  const curve = points
    .filter(({ stray }) => stray <= MOST_STRAY)
    .map(({ threshold, stray, gold }) => {
      const isChosen = threshold === HINT_DEFAULTS.threshold;
      return { x: stray, y: gold, label: `${threshold}${isChosen ? " (default)" : ""}`, isChosen };
    });
  return picture({
    title: "Useful hints against false ones, by threshold",
    panels: [{ title: "Disclosure from a gold turn", drawing: curveDrawing(curve) }],
    panelHeight: CURVE_HEIGHT,
    caption: "Any hint from another conversation",
  });
};

const sweep = Effect.gen(function* () {
  const { archive } = yield* scratchArchive;
  const lines = [...(yield* Stream.runCollect((yield* openDataset(path)).lines))];
  const documents = lines.flatMap((line) => (line.type === "document" ? [line] : []));
  yield* archive.put(documents.map(({ type: _, ...document }) => document));
  yield* archive.settle();
  const projects = [...new Set(documents.map(({ project }) => project))];
  if (projects.length < 2) return yield* new InputError({ path, reason: "has only one project" });

  // At threshold 0 the reply is the disclosure that any lower threshold than its confidence gives; at 1, what replaces it.
  const ask = (message: string, session: string, project: string, threshold: number): ReturnType<typeof archive.hint> =>
    archive.hint({ message, session, project, settings: { threshold, toolDays: "off", conversationDays: "off" } });
  const cases = lines.flatMap((line) => (line.type === "case" ? [line] : []));
  const outcomes = yield* Effect.forEach(cases, ({ id, query, project = "", gold }, at) =>
    Effect.gen(function* () {
      const others = projects.filter((one) => one !== project);
      const other = others[at % others.length] ?? "";
      const own = yield* ask(query, id, project, 0);
      const [eager, wary] = [yield* ask(query, id, other, 0), yield* ask(query, `${id} again`, other, 1)];
      return { own, isGold: gold.some(({ documentId }) => documentId === own.hint?.documentId), eager, wary };
    }),
  );

  const points = THRESHOLDS.map((threshold): Point => {
    const given = outcomes.filter(({ own }) => own.hint?.kind === "disclosure" && own.confidence >= threshold);
    const gold = given.filter(({ isGold }) => isGold).length;
    const stray = outcomes.filter(({ eager, wary }) => (eager.confidence >= threshold ? eager : wary).hint).length;
    return { threshold, gold: gold / cases.length, stray: stray / cases.length, precision: gold / (given.length || 1) };
  });
  console.log(`${cases.length} questions, ${projects.length} projects\nthreshold  gold  other project  precision`);
  for (const { threshold, gold, stray, precision } of points) {
    const chosen = threshold === HINT_DEFAULTS.threshold ? "  default" : "";
    console.log(
      `${threshold.toFixed(2)}      ${gold.toFixed(3)}  ${stray.toFixed(3)}          ${precision.toFixed(3)}${chosen}`,
    );
  }
  if (plotPath !== undefined) writeFileSync(plotPath, plotOf(points));
});

await Effect.runPromise(Effect.scoped(sweep));
