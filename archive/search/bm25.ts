/** The source of windows by BM25. */
import { Effect } from "effect";
import type { RankingSource } from "./steps.js";
import { topWindows } from "./top-k.js";

/** How many documents are proposed, at least. */
const POOL = 200;

export const bm25Source: RankingSource = {
  name: "text",
  propose: (context) => {
    const { plan, limit, answers } = context;
    const wanted = answers() > 0 ? limit : Math.max(POOL, limit);
    const top = answers() >= limit ? [] : topWindows(context, plan.clauses, wanted);
    return Effect.succeed({ addresses: top.map(({ address }) => address) });
  },
};
