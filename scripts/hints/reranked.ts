/** Fits the weights that add the reranker's opinion to the plain decision. */
import { Effect } from "effect";
import { judged, opinionsOn, rejudged, withOpinions } from "../../archive/hints/judgement.js";
import type { HintModel } from "../../archive/hints/model.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { ModelError } from "../../schemas/archive/models.js";
import { fitDecisions, type Weighed } from "./models.js";
import { withModelsOn } from "./stores.js";

const WAIT_MS = 120_000;

export const fitWithModels = (
  folder: string,
  trials: ReadonlyArray<Weighed>,
  plainWithout: (fold: number) => HintModel,
): Effect.Effect<ReturnType<typeof fitDecisions>, ArchiveError | ModelError> =>
  // The reranker reads only the texts that it is given, so an empty store will do.
  withModelsOn(
    folder,
    { name: "reranker", documents: [], trials: [] },
    Effect.gen(function* () {
      const reranked: Array<Weighed> = [];
      for (const one of trials) {
        const { trial, findings, evidence } = one;
        const plain = plainWithout(trial.fold);
        const judgement = judged(findings, evidence, plain);
        const opinions = yield* opinionsOn(trial.message, judgement, WAIT_MS);
        if (opinions) reranked.push({ ...one, evidence: withOpinions(findings, judgement, opinions, plain) });
      }
      return fitDecisions(reranked, rejudged);
    }),
  );
