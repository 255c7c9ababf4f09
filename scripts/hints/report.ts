/** What the hints do on trials that their weights were not fitted on: tables for the terminal, and the docs' plot. */
import { Array as Arrays } from "effect";
import { CURVE_HEIGHT, curveDrawing, picture } from "../../report/charts.js";
import { HINT_DEFAULTS } from "../../schemas/archive/hint-settings.js";
import { GATE_SET, type Trial } from "./histories.js";

export interface Outcome {
  readonly trial: Trial;
  /** Of its disclosure, which any threshold up to this gives. 0 if there is none. */
  readonly confidence: number;
  readonly isRight: boolean;
  /** The marker that a higher threshold gives instead. */
  readonly marker: string | undefined;
}

const THRESHOLDS = [...new Set([0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, HINT_DEFAULTS.threshold])].sort();

interface Rates {
  /** A disclosure with the answer, or a marker with the name. */
  readonly right: number;
  /** The share of the disclosures that hold the answer. */
  readonly precision: number;
  readonly anyHint: number;
}

const ratesAt = (outcomes: ReadonlyArray<Outcome>, threshold: number): Rates => {
  const [silent, disclosed] = Arrays.partition(outcomes, ({ confidence }) => confidence >= threshold);
  const answered = disclosed.filter(({ isRight }) => isRight).length;
  const marked = silent.filter(({ marker }) => marker !== undefined);
  const wellMarked = marked.filter(({ trial, marker }) => trial.marked && marker?.includes(trial.marked)).length;
  return {
    right: (answered + wellMarked) / outcomes.length,
    precision: answered / (disclosed.length || 1),
    anyHint: (disclosed.length + marked.length) / outcomes.length,
  };
};

export const line = (name: string, cells: ReadonlyArray<number | string>): string =>
  name.padEnd(40) + cells.map((cell) => (typeof cell === "number" ? cell.toFixed(3) : cell).padStart(11)).join("");

const bySet = (outcomes: ReadonlyArray<Outcome>): ReadonlyArray<string> => [
  line(`at the threshold ${HINT_DEFAULTS.threshold}`, ["asked", "right", "precision", "any hint"]),
  ...Object.entries(Arrays.groupBy(outcomes, ({ trial }) => trial.set)).map(([set, own]) => {
    const { right, precision, anyHint } = ratesAt(own, HINT_DEFAULTS.threshold);
    return line(set, [`${own.length}`, right || "", precision || "", anyHint]);
  }),
];

const ofGates = (outcomes: ReadonlyArray<Outcome>, ...sets: ReadonlyArray<string>): ReadonlyArray<Outcome> =>
  outcomes.filter(({ trial }) => sets.some((set) => trial.set === `${GATE_SET} ${set}`));

const byThreshold = (outcomes: ReadonlyArray<Outcome>): ReadonlyArray<string> => [
  line("the gates' questions, by threshold", ["answered", "precision", "general", "near miss"]),
  ...THRESHOLDS.map((threshold) => {
    const at = (set: string): Rates => ratesAt(ofGates(outcomes, set), threshold);
    const { right, precision } = at("questions");
    return line(`${threshold}`, [right, precision, at("general and current").anyHint, at("near misses").anyHint]);
  }),
];

const BANDS = 5;

const calibration = (outcomes: ReadonlyArray<Outcome>): ReadonlyArray<string> => [
  line("coding questions and negatives", ["asked", "confidence", "right"]),
  ...Arrays.makeBy(BANDS, (band) => {
    const own = outcomes.filter(
      ({ trial, confidence }) => trial.origin === "coding" && Math.ceil(confidence * BANDS) === band + 1,
    );
    const mean = own.reduce((sum, { confidence }) => sum + confidence, 0) / own.length;
    return line(`${band / BANDS} to ${(band + 1) / BANDS}`, [`${own.length}`, mean, ratesAt(own, 0).precision]);
  }),
];

export const tablesOf = (outcomes: ReadonlyArray<Outcome>): string =>
  [bySet, byThreshold, calibration].map((table) => table(outcomes).join("\n")).join("\n\n");

export const plotOf = (outcomes: ReadonlyArray<Outcome>): string => {
  const points = THRESHOLDS.map((threshold) => ({
    x: ratesAt(ofGates(outcomes, "general and current", "near misses"), threshold).anyHint,
    y: ratesAt(ofGates(outcomes, "questions"), threshold).right,
    label: `${threshold}${threshold === HINT_DEFAULTS.threshold ? " (default)" : ""}`,
    isChosen: threshold === HINT_DEFAULTS.threshold,
  }));
  return picture({
    title: "Questions answered against false alarms, by threshold",
    panels: [{ title: "Questions whose hint holds the answer", drawing: curveDrawing(points) }],
    panelHeight: CURVE_HEIGHT,
    caption: "Negatives that get a hint",
  });
};
