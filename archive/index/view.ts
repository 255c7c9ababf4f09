/** The index at one moment: its segments in order, as one run of windows, and the statistics that ranking needs. */
import { sessionOf } from "./columns.js";
import { lastAtMost } from "./dictionary.js";
import { AUTHORED } from "./flags.js";
import { type Segment, windowCount } from "./segment.js";

/** A window's position among all the windows of a view. It means nothing in another view. */
export type Address = number;

/** Lengths in words. Like the counts of postings, they include retired documents until a merge drops those. */
export class Lengths {
  total = 0;
  segmentsWithAuthors = 0;
  readonly bySession = new Map<number, number>();

  /** Counts a segment in (1) or out (-1). */
  count({ columns }: Segment, sign: 1 | -1): void {
    if (columns.flags.some((flags) => flags & AUTHORED)) this.segmentsWithAuthors += sign;
    for (let window = 0; window < columns.length.length; ) {
      const session = sessionOf(columns, window);
      let length = 0;
      for (const group = columns.group[window]; columns.group[window] === group; window++)
        length += columns.length[window] ?? 0;
      const sum = (this.bySession.get(session) ?? 0) + sign * length;
      if (sum === 0) this.bySession.delete(session);
      else this.bySession.set(session, sum);
      this.total += sign * length;
    }
  }
}

export class IndexView {
  /** The address of each segment's first window. */
  readonly bases: ReadonlyArray<Address>;
  readonly windows: number;
  readonly averageLength: number;
  readonly averageSessionLength: number;
  readonly hasAuthors: boolean;

  constructor(
    readonly segments: ReadonlyArray<Segment>,
    /** Every record up to this sequence has been taken in. */
    readonly through: number,
    /** Shared with later views, so a search may see a session a little longer than it was. */
    private readonly lengths: Lengths,
  ) {
    let windows = 0;
    this.bases = segments.map((segment) => {
      windows += windowCount(segment);
      return windows - windowCount(segment);
    });
    this.windows = windows;
    this.hasAuthors = lengths.segmentsWithAuthors > 0;
    this.averageLength = lengths.total / windows || 1;
    this.averageSessionLength = lengths.total / lengths.bySession.size || 1;
  }

  sessionLength(session: number): number {
    return this.lengths.bySession.get(session) ?? 0;
  }

  /** The position of the segment that holds an address. */
  segmentAt(address: Address): number {
    return lastAtMost(this.bases, address);
  }
}
