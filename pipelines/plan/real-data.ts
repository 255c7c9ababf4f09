/**
 * Which of the cache's data sets a run asks for its `real.*` gates. `quick` must stay quick and keep its exit code, so
 * it takes only those that it is given, or whose gates are asked for by name. The others take all that are at hand.
 */
import { Effect, Record } from "effect";
import { findCached } from "../../datasets/catalogue/cache.js";
import { readCodingLabels } from "../../datasets/coding-history.js";
import type { SuiteFile } from "../../schemas/evaluation/artifact.js";
import type { DatasetCopy, GatePolicy, PipelineName, Run } from "../../schemas/evaluation/plan.js";
import type { InputError } from "../../schemas/input-error.js";
import { gatesWithIds } from "../../stages/evaluations.js";
import { CODING_HISTORY } from "../../stages/real/gates.js";
import { HistoryLabels, labelsPath } from "../../stages/real/history.js";
import { type FileError, writeJson } from "../../text/files.js";
import { type Choices, cachedSource, type DatasetSource } from "./choices.js";

export interface RealData {
  /** The sets that the run asks although it was not given them. */
  readonly added: ReadonlyArray<DatasetSource>;
  /** All that it asks for these gates. */
  readonly asked: ReadonlyArray<DatasetSource>;
  readonly copies: Readonly<Record<string, DatasetCopy>>;
}

export const chooseRealData = (
  pipeline: PipelineName,
  { gates, only, sources }: Pick<Choices, "gates" | "only" | "sources">,
): Effect.Effect<RealData, InputError> =>
  Effect.gen(function* () {
    const chosen = gatesWithIds(gates);
    const isWanted = (name: string): boolean =>
      pipeline !== "quick" ||
      chosen.some(({ id, dataset }) => dataset === name && only.some((start) => id.startsWith(start)));
    const found = yield* Effect.forEach(new Set(chosen.flatMap(({ dataset }) => dataset ?? [])), findCached);
    const atHand = found.filter((cached) => cached !== undefined);
    const added = atHand
      .filter(({ name }) => isWanted(name) && !sources.some((source) => source.name === name))
      .map(cachedSource);
    const asked = [...sources, ...added].filter(({ name, cached }) =>
      atHand.some((one) => one.name === name && one.name === cached?.name),
    );
    const copies = atHand.map(({ name, fingerprint }): [string, DatasetCopy] => [
      name,
      { fingerprint, asked: asked.some((source) => source.name === name) ? "whole" : "none" },
    ]);
    return { added, asked, copies: Object.fromEntries(copies) };
  });

/** Once the sets have been read: notes those of which the run has only a part, and copies the history's labels into it. */
export const settleRealData = (
  policy: GatePolicy,
  asked: RealData["asked"],
  suites: ReadonlyArray<SuiteFile>,
  run: Run,
): Effect.Effect<GatePolicy, InputError | FileError> =>
  Effect.gen(function* () {
    const history = asked.find(({ name }) => name === CODING_HISTORY);
    if (history) yield* writeJson(labelsPath(run), HistoryLabels, yield* readCodingLabels(history.path));
    const isPart = (name: string): boolean =>
      asked.some(
        ({ cached }) => cached?.name === name && cached.cases !== suites.find((one) => one.name === name)?.cases,
      );
    const copies = Record.map(
      policy.copies ?? {},
      (copy, name): DatasetCopy => (isPart(name) ? { ...copy, asked: "part" } : copy),
    );
    return { ...policy, copies };
  });
