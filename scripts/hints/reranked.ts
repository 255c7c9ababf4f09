/** Fits the weights that add the reranker's opinion to the plain decision. */
import { Effect } from "effect";
import { judged, opinionsOn, rejudged, withOpinions } from "../../archive/hints/judgement.js";
import type { DecisionWeights, HintModel } from "../../archive/hints/model.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { ModelError } from "../../schemas/archive/models.js";
import { type Disclosures, fitDecisions, type Weighed } from "./models.js";
import { withStore } from "./stores.js";

const WAIT_MS = 120_000;

export const fitWithModels = (
  folder: string,
  trials: ReadonlyArray<Weighed>,
  plainWithout: (fold: number) => HintModel,
): Effect.Effect<{ withModels: DecisionWeights; disclosures: Disclosures }, ArchiveError | ModelError> =>
  // The reranker reads only the texts that it is given, so an empty store will do.
  withStore(folder, { name: "reranker", documents: [], trials: [] }, (archive) =>
    Effect.gen(function* () {
      yield* archive.enableModels({ outputCache: process.env.RECALLGATE_MODEL_OUTPUTS });
      const reranked: Array<Weighed> = [];
      for (const one of trials) {
        const { trial, findings, evidence } = one;
        const plain = plainWithout(trial.fold);
        const judgement = judged(findings, evidence, plain);
        const opinions = yield* opinionsOn(trial.message, judgement, WAIT_MS);
        if (opinions) reranked.push({ ...one, evidence: withOpinions(findings, judgement, opinions, plain) });
      }
      const { all, disclosures } = fitDecisions(reranked, rejudged);
      return { withModels: all, disclosures };
    }),
  );
