/**
 * What a window gains from its surroundings. In a conversation, the words of a question are spread over several
 * turns: the turn that answers often repeats none of those in the turn that asked.
 */
import { sessionOf } from "../index/columns.js";
import { ASKS } from "../index/flags.js";
import type { Address } from "../index/view.js";
import { type Clause, saturation } from "./bm25.js";
import { type Candidate, placeOf, type Searched, scoreOf } from "./candidate.js";
import { WEIGHTS } from "./weights.js";

/** How many windows of other sessions may lie between two turns that still count as neighbours. */
const REACH = 64;

/** The nearest visible window of each of the two documents before (-1) or after (1) a window in its session. */
const turnsBeside = ({ view, filters }: Searched, address: Address, step: -1 | 1): Array<Address> => {
  const place = placeOf(view, address);
  const session = sessionOf(place.columns, place.window);
  const found: Array<Address> = [];
  let { sequence } = place;
  for (let at = view.segmentAt(address), next = address + step; found.length < 2; at += step) {
    const filter = filters[at];
    if (filter === undefined) break;
    const { columns } = filter;
    const base = view.bases[at] ?? 0;
    let otherGroup = -1;
    for (; next >= base && next < base + columns.group.length && found.length < 2; next += step) {
      if (Math.abs(next - address) > REACH) return found;
      const window = next - base;
      if (columns.sequence[window] === sequence || columns.group[window] === otherGroup) continue;
      if (sessionOf(columns, window) !== session) otherGroup = columns.group[window] ?? -1;
      else if (filter.allows(window)) {
        sequence = columns.sequence[window] ?? 0;
        found.push(next);
      }
    }
  }
  return found;
};

export const neighboursOf = (searched: Searched, address: Address): Array<Address> => [
  ...turnsBeside(searched, address, -1),
  ...turnsBeside(searched, address, 1),
];

const asks = (candidate: Candidate | undefined): boolean =>
  ((candidate?.columns.flags[candidate.window] ?? 0) & ASKS) !== 0;

/** For each term, the most that a neighbour lends. Repeating a neighbour's words gains little; completing them, much. */
const lentScore = (searched: Searched, pool: ReadonlyMap<Address, Candidate>, candidate: Candidate): number => {
  const [previous, secondPrevious] = turnsBeside(searched, candidate.address, -1).map((address) => pool.get(address));
  const [next, secondNext] = turnsBeside(searched, candidate.address, 1).map((address) => pool.get(address));
  const fromPrevious = asks(previous) ? WEIGHTS.lentToAnswer : WEIGHTS.lentToNext;
  return candidate.termScores.reduce((sum, own, term) => {
    const lent = Math.max(
      fromPrevious * (previous?.termScores[term] ?? 0),
      WEIGHTS.lentToPrevious * (next?.termScores[term] ?? 0),
      WEIGHTS.lentTwoAway * Math.max(secondPrevious?.termScores[term] ?? 0, secondNext?.termScores[term] ?? 0),
    );
    return sum + Math.max(0, lent - WEIGHTS.ownOffset * own);
  }, 0);
};

/** BM25 of each session as one text. Its frequencies are counted in the pool, which holds its best matches. */
const sessionScores = (
  { view }: Searched,
  clauses: ReadonlyArray<Clause>,
  pool: Iterable<Candidate>,
): Map<number, number> => {
  const frequencies = new Map<number, ReadonlyArray<number>>();
  for (const candidate of pool) {
    const session = sessionOf(candidate.columns, candidate.window);
    const sum = frequencies.get(session);
    frequencies.set(
      session,
      sum?.map((count, term) => count + (candidate.frequencies[term] ?? 0)) ?? candidate.frequencies,
    );
  }
  return new Map(
    [...frequencies].map(([session, counts]) => {
      const relativeLength = view.sessionLength(session) / view.averageSessionLength;
      return [
        session,
        clauses.reduce((sum, { weight }, term) => sum + weight * saturation(counts[term] ?? 0, relativeLength), 0),
      ];
    }),
  );
};

export const addContext = (
  searched: Searched,
  clauses: ReadonlyArray<Clause>,
  pool: ReadonlyMap<Address, Candidate>,
): void => {
  const sessions = sessionScores(searched, clauses, pool.values());
  for (const candidate of pool.values()) {
    candidate.parts.neighbours = lentScore(searched, pool, candidate);
    candidate.parts.session = WEIGHTS.session * (sessions.get(sessionOf(candidate.columns, candidate.window)) ?? 0);
    if (asks(candidate)) candidate.parts.question = -WEIGHTS.question * scoreOf(candidate);
  }
};
