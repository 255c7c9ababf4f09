/**
 * Fits every weight of hints, and reports how well they do on what they were not fitted on:
 *
 *   npm run fit:hints -- [--stores FOLDER] [--models]
 *
 * It needs a build, and the data sets `coding-history` and `locomo`. Run it again whenever the ranking changes. With
 * `--stores` the loaded stores are kept for the next run. `--models` also fits the weights that apply with the optional
 * models, and keeps the reranker's outputs in the file that RECALLGATE_MODEL_OUTPUTS names, if it is set.
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Array as Arrays, Effect } from "effect";
import { hint } from "../../archive/hints/hint.js";
import { type IntentModel, intentOf } from "../../archive/hints/intent.js";
import { HINT_MODEL, type HintModel } from "../../archive/hints/model.js";
import { findingsFor } from "../../archive/hints/retrieval.js";
import { type Searching, withSearcher } from "../../archive/search/search.js";
import { packagePath } from "../../schemas/package.js";
import { readHint } from "../../stages/hints/facts.js";
import { holdsAnswer } from "../../text/answers.js";
import { GATE_SET, type Trial, trainingData } from "./histories.js";
import { fitDecisions, fitExcerpt, fitIntent, fitPerFold, outcomeOf, type Searched, weighed } from "./models.js";
import { type Outcome, plotOf, tablesOf } from "./report.js";
import { fitWithModels } from "./reranked.js";
import { requestOf, withStore } from "./stores.js";

const { values: flags } = parseArgs({ options: { stores: { type: "string" }, models: { type: "boolean" } } });

const storesFolder = Effect.acquireRelease(
  Effect.sync(() => resolve(flags.stores ?? mkdtempSync(join(tmpdir(), "recallgate-")))),
  (folder) => Effect.sync(() => flags.stores ?? rmSync(folder, { recursive: true })),
);

const searchFor = (trial: Trial, model: IntentModel): Searching<Searched> => {
  const asked = requestOf(trial);
  const found = withSearcher(asked, (searcher) => findingsFor(searcher, asked, model));
  return Effect.map(found, (findings) => ({ trial, findings, intent: intentOf(trial.message, model) }));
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

const fit = Effect.gen(function* () {
  const folder = yield* storesFolder;
  mkdirSync(folder, { recursive: true });
  const { histories, wordings } = yield* trainingData;
  const intent = fitPerFold(wordings, ({ fold }) => fold, fitIntent);
  const searched: Array<Searched> = [];
  for (const history of histories) {
    console.error(`searching ${history.name}`);
    const searching = Effect.forEach(history.trials, (trial) => searchFor(trial, intent.without(trial.fold)));
    searched.push(...(yield* withStore(folder, history, () => searching)));
  }

  const foldOf = ({ trial }: Searched): number => trial.fold;
  const excerpt = fitPerFold(searched, foldOf, fitExcerpt);
  const trials = searched.map((one) => weighed(one, excerpt.without(foldOf(one))));
  const decisions = fitPerFold(trials, foldOf, fitDecisions);
  const modelWithout = (fold: number): HintModel => ({
    ...HINT_MODEL,
    ...decisions.without(fold),
    intent: intent.without(fold),
    excerpt: excerpt.without(fold),
  });
  const weights = { ...decisions.all, withModels: HINT_MODEL.withModels };
  writeWeights({
    "archive/hints/intent-weights.json": intent.all,
    "archive/search/excerpt-weights.json": excerpt.all,
    "archive/hints/weights.json": weights,
  });

  const coding = Arrays.headNonEmpty(histories);
  const live = yield* withStore(folder, coding, () =>
    Effect.forEach(coding.trials.filter(isOfGates), (trial) => liveOutcome(trial, modelWithout(trial.fold))),
  );
  const others = trials
    .filter(({ trial }) => !isOfGates(trial))
    .map((one) => outcomeOf(one, modelWithout(foldOf(one))));
  console.log(tablesOf([...live, ...others]));
  writeFileSync(packagePath("docs", "history", "hint-sweep.svg"), plotOf(live));
  if (!flags.models) return;

  const { withModels, outcomes } = yield* fitWithModels(folder, trials, modelWithout);
  writeWeights({ "archive/hints/weights.json": { ...weights, withModels } });
  console.log(`\nWith models\n\n${tablesOf(outcomes)}`);
});

await Effect.runPromise(Effect.scoped(fit));
