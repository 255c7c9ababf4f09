/** Fits the weights that add the reranker's opinion to the plain decision. */
import { Effect } from "effect";
import type { Evidence } from "../../archive/hints/evidence.js";
import { judged, opinionsOn, rejudged, withOpinions } from "../../archive/hints/judgement.js";
import type { DecisionWeights, HintModel } from "../../archive/hints/model.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { ModelError } from "../../schemas/archive/models.js";
import { fitPerFold, fitSourceAndConfidence, outcomeOf, type Weighed } from "./models.js";
import type { Outcome } from "./report.js";
import { withStore } from "./stores.js";

/** The reranker is slow and these weights are few, so of the plentiful sets only every so many trials are taken. */
const THINNING = 8;
const WAIT_MS = 120_000;

export const fitWithModels = (
  folder: string,
  all: ReadonlyArray<Weighed>,
  plainWithout: (fold: number) => HintModel,
): Effect.Effect<{ withModels: DecisionWeights; outcomes: ReadonlyArray<Outcome> }, ArchiveError | ModelError> =>
  // The reranker reads only the texts that it is given, so an empty store will do.
  withStore(folder, { name: "reranker", documents: [], trials: [] }, (archive) =>
    Effect.gen(function* () {
      yield* archive.enableModels({ outputCache: process.env.RECALLGATE_MODEL_OUTPUTS });
      const trials = all.filter(({ trial }, at) => trial.origin === "coding" || (at >> 1) % THINNING === 0);
      const reranked = new Map<Weighed, ReadonlyArray<Evidence>>();
      for (const one of trials) {
        const { trial, findings, intent, evidence } = one;
        const plain = plainWithout(trial.fold);
        const judgement = judged(findings, intent, evidence, plain);
        const opinions = yield* opinionsOn(trial.message, judgement, WAIT_MS);
        if (opinions) reranked.set(one, withOpinions(findings, intent, judgement, opinions, plain));
      }
      const fitted = fitPerFold(
        [...reranked].map(([one, evidence]) => ({ ...one, evidence })),
        ({ trial }) => trial.fold,
        (some) => fitSourceAndConfidence(some, ({ evidence }, weights) => rejudged(evidence, weights)),
      );
      const outcomes = trials.map((one) => {
        const [{ fold }, evidence] = [one.trial, reranked.get(one)];
        return outcomeOf(one, plainWithout(fold), evidence && rejudged(evidence, fitted.without(fold)));
      });
      return { withModels: fitted.all, outcomes };
    }),
  );
