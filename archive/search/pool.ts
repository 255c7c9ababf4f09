/**
 * The windows that the sources proposed, with how each matches each term. A search measures hundreds of them, so what is
 * known by term and what the features measure lie in typed arrays, which cost no object for each number.
 */
import type { Explanation } from "../../schemas/archive/results.js";
import type { Address } from "../index/catalog.js";
import { PostingsCursor } from "../index/postings.js";
import { sessionOf } from "../index/segment.js";
import { type Exchange, exchangesOf, NO_EXCHANGE } from "./exchanges.js";
import type { Clause } from "./plan.js";
import { placeOf } from "./scope.js";
import type { CandidatePool, Candidates, CandidateWindow, RankingContext } from "./steps.js";
import { saturation, WEIGHTS } from "./weights.js";

/** Every explanation has these, even where they are 0. */
const NO_PARTS: Explanation = {
  text: 0,
  author: 0,
  date: 0,
  neighbours: 0,
  session: 0,
  question: 0,
  proximity: 0,
  exact: 0,
};

type Matches = Pick<CandidatePool, "frequencies" | "termScores"> & { readonly windows: Candidates };

/** `windows` ascend. */
const matchClause = (
  { windows, frequencies, termScores }: Matches,
  { lists, field, weight }: Clause,
  term: number,
  averageLength: number,
): void => {
  let cursor: PostingsCursor | undefined;
  let segment = -1;
  for (const candidate of windows) {
    if (candidate.segment !== segment) {
      segment = candidate.segment;
      const list = lists[segment];
      cursor = list && new PostingsCursor(list);
    }
    const { columns, window, row } = candidate;
    if (cursor?.seek(window) !== window) continue;
    const isText = field === "text";
    const relativeLength = (columns.length[window] ?? 0) / averageLength;
    // Having written a text is worth no less than being mentioned in it.
    const score = weight * (isText ? saturation(cursor.frequency, relativeLength) : WEIGHTS.nameInText);
    frequencies[row + term] = isText ? cursor.frequency : 0;
    termScores[row + term] = score;
    candidate.bm25 += score;
    candidate.isByNamed ||= !isText;
  }
};

/** Matches each window against every clause, and leaves out any that is not in scope. */
export const matchesAt = ({ view, filters, plan }: RankingContext, addresses: ReadonlyArray<Address>): Matches => {
  const { clauses } = plan;
  const windows: Array<CandidateWindow> = [];
  let previous = -1;
  for (const address of new Int32Array(addresses).sort()) {
    if (address === previous) continue;
    previous = address;
    const { segment, columns, window, sequence } = placeOf(view, address);
    if (!filters[segment]?.allows(window)) continue;
    windows.push({
      address,
      segment,
      columns,
      window,
      sequence,
      row: windows.length * clauses.length,
      bm25: 0,
      isByNamed: false,
      parts: NO_PARTS,
      score: 0,
      grade: 0,
      match: undefined,
    });
  }
  const cells = windows.length * clauses.length;
  const matches = { windows, frequencies: new Uint16Array(cells), termScores: new Float64Array(cells) };
  for (const [term, clause] of clauses.entries()) matchClause(matches, clause, term, view.averageLength);
  return matches;
};

export class Pool implements CandidatePool {
  readonly candidates: Candidates;
  readonly frequencies: Uint16Array;
  readonly termScores: Float64Array;
  readonly terms: number;
  readonly unit: number;
  readonly sessions: Int32Array;
  readonly sessionKeys: ReadonlyArray<number>;
  private readonly byAddress = new Map<Address, CandidateWindow>();
  private readonly exchanges: ReadonlyMap<Address, Exchange>;

  /** Features lift a window, but do not make a hit of one that matches nothing itself, unless it is among `hits`. */
  constructor(context: RankingContext, proposed: ReadonlyArray<Address>, hits: ReadonlySet<Address>) {
    const { windows, frequencies, termScores } = matchesAt(context, proposed);
    const candidates: Array<CandidateWindow> = [];
    const sessions = new Int32Array(windows.length);
    const numbers = new Map<number, number>();
    let best = 0;
    for (const candidate of windows) {
      this.byAddress.set(candidate.address, candidate);
      if (candidate.bm25 === 0 && !hits.has(candidate.address)) continue;
      const key = sessionOf(candidate.columns, candidate.window);
      sessions[candidates.length] = numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
      candidates.push(candidate);
      best = Math.max(best, candidate.bm25);
    }
    this.candidates = candidates;
    this.frequencies = frequencies;
    this.termScores = termScores;
    this.terms = context.plan.clauses.length;
    this.unit = best || 1;
    this.sessions = sessions;
    this.sessionKeys = [...numbers.keys()];
    this.exchanges = exchangesOf(context, candidates);
  }

  at(address: Address | undefined): CandidateWindow | undefined {
    return address === undefined ? undefined : this.byAddress.get(address);
  }

  exchangeOf({ address }: CandidateWindow): Exchange {
    return this.exchanges.get(address) ?? NO_EXCHANGE;
  }

  measures<Name extends string>(...names: ReadonlyArray<Name>): Record<Name, Float64Array> {
    const { length } = this.candidates;
    const all = new Float64Array(names.length * length);
    const entries = names.map((name, at) => [name, all.subarray(at * length, (at + 1) * length)]);
    return Object.fromEntries(entries);
  }
}
