/**
 * Fits the ranking on the real data sets, writes its weights, and prints its scores: with all sets in the fit, and with
 * each set left out in turn. `--worth` also leaves out each step in turn, which takes some minutes more.
 * `--models` fits the weights for searches with the models. Its first run embeds all sets, which takes about an hour.
 * Arguments: FOLDER [--worth] [--models]. The data sets' stores are kept in the folder for the next run.
 */
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Effect } from "effect";
import { HYBRID_STEPS, STEPS } from "../archive/search/ranking.js";
import type { RankingWeights } from "../archive/search/weights.js";
import { packagePath } from "../schemas/package.js";
import { makeFolder } from "../text/files.js";
import { DATASETS, evaluate, type StoredDataset, storedDataset } from "./ranking/datasets.js";
import { RankingFit } from "./ranking/model.js";

const { values: flags, positionals } = parseArgs({
  options: { worth: { type: "boolean" }, models: { type: "boolean", default: false } },
  allowPositionals: true,
});
const [folder] = positionals;
if (folder === undefined)
  throw new Error("name a folder for the stores: npm run fit:ranking -- FOLDER [--worth] [--models]");
const [steps, file] = flags.models ? [HYBRID_STEPS, "hybrid-weights.json"] : [STEPS, "ranking-weights.json"];

const printRow = (cells: ReadonlyArray<string>): void => console.log(`| ${cells.join(" | ")} |`);

const main = Effect.gen(function* () {
  yield* makeFolder(folder);
  const datasets = yield* Effect.forEach(DATASETS, (dataset) => storedDataset(dataset, folder, flags.models));
  const fit = new RankingFit(steps);
  // The pools do not depend on any weights. The shortlists do.
  const pools = yield* Effect.forEach(datasets, (dataset) => fit.record(dataset));
  const ofFeatures = fit.weights(pools, { withRerankers: false });
  const recordings = yield* Effect.forEach(datasets, (dataset) => fit.record(dataset, ofFeatures));
  const weights = fit.weights(recordings);
  writeFileSync(packagePath("archive", "search", file), `${JSON.stringify(weights, null, 2)}\n`);

  const printScores = (
    title: string,
    weightsFor: (dataset: StoredDataset) => RankingWeights,
  ): Effect.Effect<void, unknown> =>
    Effect.forEach(datasets, (dataset) => {
      const chosen = weightsFor(dataset);
      return evaluate(dataset, { ...steps, weights: () => chosen });
    }).pipe(Effect.map((scores) => printRow([title, ...scores.flat().map((score) => score.toFixed(3))])));
  const leavingOut =
    (without: ReadonlyArray<string>) =>
    (dataset: StoredDataset): RankingWeights =>
      fit.weights(
        recordings.filter((recording) => recording.dataset !== dataset),
        { without },
      );

  const header = ["", ...datasets.flatMap(({ name, metrics }) => metrics.map((metric) => `${name} ${metric}`))];
  printRow(header);
  printRow(header.map(() => "---"));
  yield* printScores("Fitted on all", () => weights);
  yield* printScores("Left out of the fit", leavingOut([]));
  for (const name of flags.worth ? Object.keys(weights).filter((step) => step !== "text") : [])
    yield* printScores(`Left out, and without \`${name}\``, leavingOut([name]));
});

await Effect.runPromise(Effect.scoped(main));
