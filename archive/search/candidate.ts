/** A window under consideration, with the parts of its score so far. */
import type { Explanation } from "../../schemas/archive/results.js";
import type { Columns } from "../index/columns.js";
import { PostingsCursor } from "../index/postings.js";
import type { Address, IndexView } from "../index/view.js";
import { type Clause, saturation } from "./bm25.js";
import type { SegmentFilter } from "./filter.js";

/** What every step of one search works on. */
export interface Searched {
  readonly view: IndexView;
  readonly filters: ReadonlyArray<SegmentFilter>;
}

export interface Place {
  readonly address: Address;
  readonly columns: Columns;
  /** Within its segment. */
  readonly window: number;
  readonly sequence: number;
}

export interface Candidate extends Place {
  /** By clause; 0 for those that are not of the text. */
  readonly frequencies: ReadonlyArray<number>;
  readonly termScores: ReadonlyArray<number>;
  readonly parts: { -readonly [Part in keyof Explanation]: number };
}

export const placeOf = (view: IndexView, address: Address): Place => {
  const at = view.segmentAt(address);
  const columns = view.segments[at]?.columns;
  if (columns === undefined) throw new RangeError(`no window has the address ${address}`);
  const window = address - (view.bases[at] ?? 0);
  return { address, columns, window, sequence: columns.sequence[window] ?? 0 };
};

export const scoreOf = ({ parts }: Candidate): number =>
  parts.text +
  parts.author +
  parts.date +
  parts.neighbours +
  parts.session +
  parts.question +
  parts.proximity +
  parts.exact;

/** The best first and, of equals, the newest. Within a document, the earlier window. */
export const ranked = (candidates: Iterable<Candidate>): Array<Candidate> =>
  [...candidates].sort(
    (one, other) =>
      Math.fround(scoreOf(other)) - Math.fround(scoreOf(one)) ||
      (other.columns.time[other.window] ?? 0) - (one.columns.time[one.window] ?? 0) ||
      other.sequence - one.sequence ||
      one.address - other.address,
  );

/** Scores each window by every clause. */
export const candidatesAt = (
  view: IndexView,
  clauses: ReadonlyArray<Clause>,
  addresses: Iterable<Address>,
): Map<Address, Candidate> => {
  const candidates = new Map<Address, Candidate>();
  let cursors: ReadonlyArray<PostingsCursor | undefined> = [];
  const zeros = clauses.map(() => 0);
  let segment = -1;
  for (const address of Float64Array.from(new Set(addresses)).sort()) {
    const at = view.segmentAt(address);
    if (at !== segment) cursors = clauses.map(({ lists }) => lists[at] && new PostingsCursor(lists[at]));
    segment = at;
    const { columns, window, sequence } = placeOf(view, address);
    const frequencies = zeros.slice();
    const termScores = zeros.slice();
    const parts = { text: 0, author: 0, date: 0, neighbours: 0, session: 0, question: 0, proximity: 0, exact: 0 };
    for (let index = 0; index < clauses.length; index++) {
      const cursor = cursors[index];
      const clause = clauses[index];
      if (clause === undefined || cursor?.seek(window) !== window) continue;
      const { field, weight } = clause;
      if (field === "text") {
        frequencies[index] = cursor.frequency;
        termScores[index] = weight * saturation(cursor.frequency, (columns.length[window] ?? 0) / view.averageLength);
      }
      parts[field] += termScores[index] || weight;
    }
    candidates.set(address, { address, columns, window, sequence, frequencies, termScores, parts });
  }
  return candidates;
};
