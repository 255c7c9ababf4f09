/**
 * What a results page says beside the gates, so that a row of passes does not flatter: how the tuned SQLite did, what
 * the write gates leave out, the generated cases that score badly, and how little language the generated suites hold.
 */
import { Schema } from "effect";
import { ARCHIVE, TUNED } from "../backends/registry.js";
import { RESERVES } from "../corpus-gen/reserves.js";
import { countWordings } from "../corpus-gen/wording-counts.js";
import { figureTable, HEADLINE_FIGURES } from "../report/text.js";
import { Measurement, Scale } from "../schemas/evaluation/artifact.js";
import { Exposure, partName } from "../schemas/evaluation/case-set.js";
import type { Report } from "../schemas/evaluation/report.js";
import { GATES } from "../stages/evaluations.js";
import { count, figure, table } from "./markdown.js";

/** Metrics of generated suites that no gate holds, or on which the tuned SQLite is a fair opponent. */
const SHOWN = [
  ["exact-anchors", "recall@3"],
  ["lexical-history", "recall@3"],
  ["lexical-history", "mrr"],
  ["structural-paraphrase", "hit@1"],
  ["hints", "negativeFalsePositiveRate:near-miss"],
].flatMap(([suite = "", metric = ""]) =>
  [suite, ...Exposure.literals.map((exposure) => partName(suite, exposure))].map((name) => ({ suite: name, metric })),
);

const COMPARED = [...GATES.filter(({ rival }) => rival === TUNED), ...SHOWN];

const oneOf = (words: ReadonlyArray<string>): Schema.Schema<string> =>
  Schema.String.pipe(Schema.filter((word) => words.includes(word)));

export const ResultContext = Schema.Struct({
  compared: Schema.Array(
    Schema.Struct({
      suite: oneOf(COMPARED.map(({ suite }) => suite)),
      metric: oneOf(COMPARED.map(({ metric }) => metric)),
      scale: Schema.NullOr(Scale),
      archive: Schema.NullOr(Schema.Finite),
      tuned: Schema.NullOr(Schema.Finite),
    }),
  ),
  figures: Schema.Array(
    Schema.Struct({
      ...Measurement.fields,
      suite: oneOf(HEADLINE_FIGURES.map(([, suite]) => suite)),
      metric: oneOf(HEADLINE_FIGURES.map(([, , metric]) => metric)),
      backend: oneOf([ARCHIVE]),
    }),
  ),
});
export type ResultContext = typeof ResultContext.Type;

export const contextOf = ({ results, figures }: Report): ResultContext => ({
  compared: COMPARED.flatMap(({ suite, metric }) =>
    [...new Set(results.filter((one) => one.suite === suite).map(({ scale }) => scale))].flatMap((scale) => {
      const [archive = null, tuned = null] = [ARCHIVE, TUNED].map(
        (backend) =>
          results.find((one) => one.suite === suite && one.scale === scale && one.backend === backend)?.metrics[metric],
      );
      return archive === null && tuned === null ? [] : [{ suite, metric, scale, archive, tuned }];
    }),
  ),
  figures: figures.filter(
    (one) =>
      one.backend === ARCHIVE &&
      HEADLINE_FIGURES.some(([, suite, metric]) => suite === one.suite && metric === one.metric),
  ),
});

export const tunedValue = ({ compared }: ResultContext, id: string): number | null => {
  const gate = GATES.find((one) => one.id === id);
  return compared.find(({ suite, metric }) => suite === gate?.suite && metric === gate.metric)?.tuned ?? null;
};

export const figureSection = (context: ResultContext): ReadonlyArray<string> => {
  const { header, rows } = figureTable(context);
  if (rows.length === 0) return [];
  return [
    "The write gates are decided in process and before indexing. Agents write through the socket, and want to search what they wrote, so those figures stand beside them.",
    table(
      header,
      rows.map(([label = "", ...cells]) => [label.replace(/^ +/, "… ").replaceAll("/", "÷"), ...cells]),
    ),
  ];
};

export const regressionSections = ({ compared }: ResultContext): ReadonlyArray<string> => {
  const rows = compared.filter((row) => SHOWN.some(({ suite }) => suite === row.suite));
  if (rows.length === 0) return [];
  const mended = RESERVES.filter(({ failedUnseen, isFitted }) => failedUnseen && isFitted).length;
  return [
    "These cases are generated, and the archive was developed against them. They show that nothing broke, and not how good it is. Each suite repeats a few wordings:",
    table(
      ["Suite", "Distinct wordings"],
      countWordings().map(([suite, wordings]) => [suite, count(wordings)]),
    ),
    `Of the ${RESERVES.length} packaged sets of held-out wordings, ${mended} failed a gate when they were first run, and the archive was then changed to pass them. No gate holds the paraphrases or the near misses, of which fewer hints are better, or compares these suites with \`${TUNED}\`:`,
    table(
      ["Suite", "Metric", "Scale", ARCHIVE, TUNED],
      rows.map(({ suite, metric, scale, archive, tuned }) => [
        suite,
        metric,
        scale ?? "-",
        figure(archive),
        figure(tuned),
      ]),
    ),
  ];
};
