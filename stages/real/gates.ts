/**
 * The gates on real data. Each reads a data set of the catalogue, and holds if its metric reaches its floor and, for
 * search, is not below that of `sqlite-tuned`.
 */

import { ARCHIVE, COMPILER, TUNED } from "../../backends/registry.js";
import type { Measurement } from "../../schemas/evaluation/artifact.js";
import { type Gate, gatesOn, type MetricsOf } from "../../scoring/gates.js";
import { meanOf, sumOf } from "../../scoring/rules.js";
import { quotient, sum } from "../../scoring/statistics.js";
import crossValidated from "./cross-validated-f1.json" with { type: "json" };

export const CODING_HISTORY = "coding-history";
export const TASKS = "swe-bench";

export const HINT_SUITE = "real-hints";
export const RELATION_SUITE = "real-relations";

export const GATED_RELATIONS = ["request", "decision", "correction"] as const;

export const HISTORY_SUITES = {
  [HINT_SUITE]: [
    meanOf("answered", { measure: "equal", fact: "holdsAnswer" }),
    meanOf("precision", { measure: "equal", fact: "holdsAnswer", tag: "disclosed" }),
    meanOf("silence", { measure: "equal", fact: "hinted" }),
    ...(["general", "current", "near-miss"] as const).map((tag) =>
      meanOf(`fired:${tag}`, { measure: "unequal", fact: "hinted", tag }),
    ),
  ],
  [RELATION_SUITE]: GATED_RELATIONS.flatMap((fact) => [
    sumOf(`${fact}s-found`, { measure: "equal", fact, tag: fact }),
    sumOf(`${fact}s-missed-or-false`, { measure: "unequal", fact }),
  ]),
};

/** The mean of the relations' F1, each from its two counts. A relation that no message has scores zero. */
const macroF1 = (counts: ReadonlyArray<Measurement>): ReturnType<NonNullable<Gate["derive"]>> => {
  const count = (name: string): number => counts.find(({ metric }) => metric === name)?.value ?? 0;
  const scores = GATED_RELATIONS.map((relation) => {
    const found = 2 * count(`${relation}s-found`);
    return { relation, f1: quotient(found, found + count(`${relation}s-missed-or-false`)) ?? 0 };
  });
  const measured = scores.map(({ relation, f1 }) => `${relation} ${f1.toFixed(3)}`).join(", ");
  const unseen = GATED_RELATIONS.map((relation) => crossValidated[relation].toFixed(3)).join(", ");
  return {
    value: sum(scores.map(({ f1 }) => f1)) / scores.length,
    parts: `F1 of ${measured}; the archive was fitted on the packaged labels, and cross-validated on them it has ${unseen}`,
  };
};

/** A data set's cases are recorded under its name. */
const onDataset = <Id extends string>(
  id: Id,
  holds: string,
  [dataset, metric]: readonly [string, string],
  who: Pick<Gate, "backend" | "rival">,
): Gate<Id> => ({ id, holds, suite: dataset, metric, comparison: ">=", dataset, ...who });

const SEARCH = { rival: TUNED };
const PACKETS = { backend: COMPILER };

const { atLeast } = gatesOn<MetricsOf<typeof HISTORY_SUITES> | { suite: typeof RELATION_SUITE; metric: "macro-f1" }>({
  dataset: CODING_HISTORY,
  backend: ARCHIVE,
});

export const REAL_GATES = [
  onDataset(
    "real.coding-search",
    "The first three hits hold the answer to a question about real coding sessions",
    [CODING_HISTORY, "answer-hit@3"],
    SEARCH,
  ),
  onDataset(
    "real.related-session",
    "An issue finds the session that solved a related one",
    ["swe-contextbench", "session-hit@5"],
    SEARCH,
  ),
  onDataset(
    "real.longmemeval",
    "A question finds its turns in a long chat history",
    ["longmemeval", "recall@10"],
    SEARCH,
  ),
  onDataset("real.locomo", "A question finds its turns in two people's conversation", ["locomo", "recall@10"], SEARCH),
  onDataset("real.scifact", "A scientific claim finds its abstracts", ["scifact", "ndcg@10"], SEARCH),
  atLeast("real.hint-answered", "A question about real sessions gets a hint that holds its answer", [
    HINT_SUITE,
    "answered",
  ]),
  atLeast("real.hint-precision", "A disclosure holds the answer", [HINT_SUITE, "precision"]),
  atLeast("real.hint-silence", "A prompt that history cannot answer gets no hint", [HINT_SUITE, "silence"]),
  atLeast(
    "real.relations",
    "Users' real requests, decisions and corrections are found, by weights fitted on these labels",
    [RELATION_SUITE, "macro-f1"],
    { derive: macroF1 },
  ),
  onDataset("real.repo-files", "The files that a real fix changed are ranked first", [TASKS, "file-recall@5"], PACKETS),
  onDataset("real.repo-lines", "The lines that a real fix changed are in the packet", [TASKS, "line-recall"], PACKETS),
];

export type RealGateId = (typeof REAL_GATES)[number]["id"];
