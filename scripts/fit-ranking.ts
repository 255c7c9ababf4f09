/**
 * Fits the ranking on the real data sets, writes its weights, and prints its scores: with all sets in the fit, and with
 * each set left out in turn. `--worth` also leaves out each step in turn, and scores those fits on the recorded pools.
 * `--models` fits the weights for searches with the models. Its first run embeds all sets, which takes about half an hour of one core.
 * Arguments: FOLDER [--worth] [--models]. The data sets' stores are kept in the folder for the next run.
 */
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Effect } from "effect";
import { HYBRID_STEPS, STEPS } from "../archive/search/ranking.js";
import { workFeature } from "../archive/search/turns.js";
import type { RankingWeights } from "../archive/search/weights.js";
import { packagePath } from "../schemas/package.js";
import { makeFolder } from "../text/files.js";
import { DATASETS, evaluate, minedPrompts, type StoredDataset, storedDataset } from "./ranking/datasets.js";
import { RankingFit } from "./ranking/model.js";
import { replay, replayedMetrics } from "./ranking/replay.js";

const { values: flags, positionals } = parseArgs({
  options: { worth: { type: "boolean" }, models: { type: "boolean", default: false } },
  allowPositionals: true,
});
const [folder] = positionals;
if (folder === undefined)
  throw new Error("name a folder for the stores: npm run fit:ranking -- FOLDER [--worth] [--models]");
const [steps, file] = flags.models ? [HYBRID_STEPS, "hybrid-weights.json"] : [STEPS, "ranking-weights.json"];

const WORK = workFeature.name;

const printRow = (cells: ReadonlyArray<string>): void => console.log(`| ${cells.join(" | ")} |`);

const printHeader = (
  datasets: ReadonlyArray<StoredDataset>,
  metricsOf: (dataset: StoredDataset) => ReadonlyArray<string>,
): void => {
  const header = [
    "",
    ...datasets.flatMap((dataset) => metricsOf(dataset).map((metric) => `${dataset.name} ${metric}`)),
  ];
  console.log();
  printRow(header);
  printRow(header.map(() => "---"));
};

const printScores = (title: string, scores: ReadonlyArray<ReadonlyArray<number>>): void =>
  printRow([title, ...scores.flat().map((score) => score.toFixed(3))]);

const main = Effect.gen(function* () {
  yield* makeFolder(folder);
  const datasets = yield* Effect.forEach(DATASETS, (dataset) => storedDataset(dataset, folder, flags.models));
  const fit = new RankingFit(steps, flags.worth);
  // The pools do not depend on any weights. The shortlists do.
  const pools = yield* Effect.forEach(datasets, (dataset) => fit.record(dataset));
  const ofFeatures = fit.weights(pools, { withRerankers: false, without: [WORK] });
  const recordings = yield* Effect.forEach(datasets, (dataset) => fit.record(dataset, ofFeatures));
  const [history] = datasets;
  const prompts = history && (yield* fit.record(yield* minedPrompts(history, folder)));
  // Mined gold is too noisy to teach the other weights, and leaves the fit together with the history that it is from.
  const fitted = (
    start: RankingWeights,
    leftOut?: StoredDataset,
    without: ReadonlyArray<string> = [],
  ): RankingWeights => {
    const kept = recordings.filter(({ dataset }) => dataset !== leftOut);
    const others = fit.weights(kept, { without: [...without, WORK], start });
    if (without.includes(WORK)) return others;
    return fit.withFeature(others, WORK, prompts && leftOut !== history ? [...kept, prompts] : kept);
  };
  const weights = fitted(ofFeatures);
  writeFileSync(packagePath("archive", "search", file), `${JSON.stringify(weights, null, 2)}\n`);

  const folds = recordings.map((recording) => ({ recording, own: fitted(weights, recording.dataset) }));
  const searched = (dataset: StoredDataset, chosen: RankingWeights): Effect.Effect<ReadonlyArray<number>, unknown> =>
    evaluate(dataset, { ...steps, weights: () => chosen });
  printHeader(datasets, ({ metrics }) => metrics);
  printScores("Fitted on all", yield* Effect.forEach(datasets, (dataset) => searched(dataset, weights)));
  printScores(
    "Left out of the fit",
    yield* Effect.forEach(folds, ({ recording, own }) => searched(recording.dataset, own)),
  );
  if (!flags.worth) return;

  printHeader(datasets, replayedMetrics);
  printScores(
    "Left out, with all steps",
    folds.map(({ recording, own }) => replay(fit, recording, own)),
  );
  for (const name of Object.keys(weights).filter((step) => step !== "text"))
    printScores(
      `Without \`${name}\``,
      folds.map(({ recording, own }) => replay(fit, recording, fitted(own, recording.dataset, [name]))),
    );
});

await Effect.runPromise(Effect.scoped(main));
