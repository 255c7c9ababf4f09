/** The source of windows by BM25, and the scores of any windows, term by term. */
import { Effect } from "effect";
import type { Address } from "../index/catalog.js";
import { PostingsCursor } from "../index/postings.js";
import { placeOf } from "./scope.js";
import type { CandidateWindow, RankingContext, RankingSource } from "./steps.js";
import { topWindows } from "./top-k.js";
import { saturation, WEIGHTS } from "./weights.js";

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

/** Matches each window against every clause, and leaves out any that is not in scope. */
export const candidatesAt = (context: RankingContext, addresses: Iterable<Address>): Map<Address, CandidateWindow> => {
  const { view, filters } = context;
  const { clauses } = context.plan;
  const candidates = new Map<Address, CandidateWindow>();
  let cursors: ReadonlyArray<PostingsCursor | undefined> = [];
  const zeros = clauses.map(() => 0);
  let segment = -1;
  for (const address of Float64Array.from(new Set(addresses)).sort()) {
    const at = view.segmentAt(address);
    if (at !== segment) cursors = clauses.map(({ lists }) => lists[at] && new PostingsCursor(lists[at]));
    segment = at;
    const { columns, window, sequence } = placeOf(view, address);
    if (!filters[at]?.allows(window)) continue;
    const frequencies = zeros.slice();
    const termScores = zeros.slice();
    let bm25 = 0;
    let isByNamed = false;
    for (let index = 0; index < clauses.length; index++) {
      const cursor = cursors[index];
      const clause = clauses[index];
      if (clause === undefined || cursor?.seek(window) !== window) continue;
      isByNamed ||= clause.field === "author";
      const relativeLength = (columns.length[window] ?? 0) / view.averageLength;
      // Having written a text is worth no less than being mentioned in it.
      const score =
        clause.weight * (clause.field === "text" ? saturation(cursor.frequency, relativeLength) : WEIGHTS.nameInText);
      frequencies[index] = clause.field === "text" ? cursor.frequency : 0;
      termScores[index] = score;
      bm25 += score;
    }
    candidates.set(address, {
      address,
      columns,
      window,
      sequence,
      frequencies,
      termScores,
      bm25,
      isByNamed,
      parts: { text: 0, author: 0, date: 0, neighbours: 0, session: 0, question: 0, proximity: 0, exact: 0 },
      score: 0,
      grade: 0,
    });
  }
  return candidates;
};
