/**
 * Fits every weight of hints, and reports how well they do on what they were not fitted on:
 *
 *   npm run fit:hints -- [--stores FOLDER] [--suites] [--models]
 *
 * It needs a build, and the data sets `coding-history` and `locomo`. Run it again whenever the ranking changes. With
 * `--stores` the loaded stores are kept for the next run. `--suites` also puts each generated suite to the weights that
 * left it out. `--models` also fits the weights that apply with the optional models, and
 * keeps the reranker's outputs in the file that RECALLGATE_MODEL_OUTPUTS names, if it is set.
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Array as Arrays, Effect } from "effect";
import { hint } from "../../archive/hints/hint.js";
import { type IntentModel, intentOf } from "../../archive/hints/intent.js";
import { judged } from "../../archive/hints/judgement.js";
import { HINT_MODEL, type HintModel } from "../../archive/hints/model.js";
import { findingsFor, inquiryInto } from "../../archive/hints/retrieval.js";
import { type Searching, withSearcher } from "../../archive/search/search.js";
import { packagePath } from "../../schemas/package.js";
import { readHint } from "../../stages/hints/facts.js";
import { holdsAnswer } from "../../text/answers.js";
import { GATE_SET, type Trial } from "./histories.js";
import { fitIntent } from "./intents.js";
import { LEFT_OUT_HEADING, leftOutLine } from "./left-out.js";
import {
  type Disclosures,
  fitDecisions,
  fitExcerpt,
  fitMarker,
  fitPerFold,
  foldOfTrial,
  markerFor,
  type Searched,
  weighed,
} from "./models.js";
import { type Outcome, plotOf, tablesOf } from "./report.js";
import { fitWithModels } from "./reranked.js";
import { requestOf, withModelsOn, withStore } from "./stores.js";
import { trainingData } from "./training.js";

const { values: flags } = parseArgs({
  options: { stores: { type: "string" }, suites: { type: "boolean" }, models: { type: "boolean" } },
});

const storesFolder = Effect.acquireRelease(
  Effect.sync(() => resolve(flags.stores ?? mkdtempSync(join(tmpdir(), "recallgate-")))),
  (folder) => Effect.sync(() => flags.stores ?? rmSync(folder, { recursive: true })),
);

/** Nothing, if the wording alone refuses it. */
const searchFor = (trial: Trial, model: IntentModel): Searching<ReadonlyArray<Searched>> => {
  const [asked, intent] = [requestOf(trial), intentOf(trial.message, model)];
  if (!intent.mayAsk && !intent.mayBeWork) return Effect.succeed([]);
  const found = withSearcher(asked, (searcher) =>
    Effect.flatMap(inquiryInto(searcher, asked, intent), (inquiry) => findingsFor(searcher, asked, inquiry)),
  );
  return Effect.map(found, (findings) => [{ trial, findings }]);
};

/** By the whole preflight, and read from the bytes that the model would get, as the gates do. */
const liveOutcome = (trial: Trial, model: HintModel): Searching<Outcome> =>
  Effect.gen(function* () {
    const { hint: eager, confidence } = yield* hint(requestOf(trial, 0), model);
    const wary = trial.answers ? null : (yield* hint(requestOf(trial, 1), model)).hint;
    const body = eager?.kind === "disclosure" ? readHint(eager.text).body : undefined;
    const isRight = holdsAnswer(body ?? "", trial.answers ?? []);
    return { trial, confidence: body === undefined ? 0 : confidence, isRight, marker: wary?.text };
  });

const writeWeights = (files: Readonly<Record<string, unknown>>): void => {
  for (const [path, weights] of Object.entries(files))
    writeFileSync(packagePath(path), JSON.stringify(weights, null, 2));
  execFileSync("npx", ["biome", "format", "--write", ...Object.keys(files)], { cwd: packagePath() });
};

const isOfGates = ({ set }: Trial): boolean => set.startsWith(GATE_SET);

/** The reranker is slow and its weights are few, so of the plentiful sets it reads only every so many trials. */
const THINNING = 16;

const fit = Effect.gen(function* () {
  const folder = yield* storesFolder;
  mkdirSync(folder, { recursive: true });
  const { histories, suites, wordings } = yield* trainingData;
  const intent = fitPerFold(wordings, ({ fold }) => fold, fitIntent);
  const searched: Array<Searched> = [];
  for (const history of histories) {
    console.error(`searching ${history.name}`);
    const searching = Effect.forEach(history.trials, (trial) => searchFor(trial, intent.without(trial.fold)));
    searched.push(...(yield* withStore(folder, history, () => searching)).flat());
  }

  const excerpt = fitPerFold(searched, foldOfTrial, fitExcerpt);
  const trials = searched.map((one) => weighed(one, excerpt.without(foldOfTrial(one))));
  const decisions = fitDecisions(trials, judged);
  const marker = fitPerFold(searched, foldOfTrial, fitMarker);
  const modelWithout = (fold: number): HintModel => ({
    ...HINT_MODEL,
    ...decisions.without(fold),
    intent: intent.without(fold),
    excerpt: excerpt.without(fold),
    marker: marker.without(fold),
  });
  const weights = { ...decisions.all, marker: marker.all, withModels: HINT_MODEL.withModels };
  writeWeights({
    "archive/hints/intent-weights.json": intent.all,
    "archive/search/excerpt-weights.json": excerpt.all,
    "archive/hints/weights.json": weights,
  });

  // What the preflight would do, but for the exact cut of the excerpt and the look for restatements.
  const markers = new Map(searched.map((one) => [one.trial, markerFor(one, marker.without(foldOfTrial(one)))]));
  const outcomeBy =
    (disclosures: Disclosures) =>
    (trial: Trial): Outcome => ({
      trial,
      confidence: 0,
      isRight: false,
      ...disclosures.get(trial),
      marker: markers.get(trial),
    });
  const asked = histories.flatMap((history) => history.trials);
  const coding = Arrays.headNonEmpty(histories);
  const liveOutcomes = (modelOf: (fold: number) => HintModel): Searching<ReadonlyArray<Outcome>> =>
    Effect.forEach(coding.trials.filter(isOfGates), (trial) => liveOutcome(trial, modelOf(trial.fold)));
  const live = yield* withStore(folder, coding, () => liveOutcomes(modelWithout));
  const others = asked.filter((trial) => !isOfGates(trial)).map(outcomeBy(decisions.disclosures));
  console.log(tablesOf([...live, ...others]));
  writeFileSync(packagePath("docs", "history", "hint-sweep.svg"), plotOf(live));

  if (flags.suites) {
    console.log(`\n${LEFT_OUT_HEADING}`);
    for (const suite of suites)
      console.log(yield* withStore(folder, suite, () => leftOutLine(suite, modelWithout(suite.fold))));
  }
  if (!flags.models) return;

  const thinned = new Set(asked.filter(({ origin }, at) => origin === "coding" || (at >> 1) % THINNING === 0));
  const reranked = trials.filter(({ trial }) => thinned.has(trial));
  const withModels = yield* fitWithModels(folder, reranked, modelWithout);
  writeWeights({ "archive/hints/weights.json": { ...weights, withModels: withModels.all } });
  const liveWithModels = yield* withModelsOn(
    folder,
    coding,
    liveOutcomes((fold) => ({ ...modelWithout(fold), withModels: withModels.without(fold) })),
  );
  const othersWithModels = [...thinned]
    .filter((trial) => !isOfGates(trial))
    .map(outcomeBy(new Map([...decisions.disclosures, ...withModels.disclosures])));
  console.log(`\nWith models\n\n${tablesOf([...liveWithModels, ...othersWithModels])}`);
});

await Effect.runPromise(Effect.scoped(fit));
