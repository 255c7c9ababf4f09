/** Which windows a search may see. The top-k loops ask before they score, so a narrow scope loses no hits. */
import { type Columns, KIND, LABELS, labelOf, PROJECT } from "../index/columns.js";
import { lastAtMost } from "../index/dictionary.js";
import { END } from "../index/postings.js";
import { termId } from "../index/term-ids.js";
import type { IndexView } from "../index/view.js";
import type { VersionStates } from "../store/liveness.js";

export interface Visibility {
  /** Undefined: all of them. */
  readonly projects: ReadonlyArray<string> | undefined;
  readonly kinds: ReadonlyArray<string> | undefined;
  readonly before: number | undefined;
  readonly now: number;
}

/** Ascending stretches of windows, outside which none is in scope. */
interface Ranges {
  readonly starts: ReadonlyArray<number>;
  readonly ends: ReadonlyArray<number>;
}

const IN_SCOPE = 1;
const OUT_OF_SCOPE = 2;

export class SegmentFilter {
  /** By group; 0 until it is asked about. */
  private readonly verdicts: Uint8Array;

  constructor(
    readonly columns: Columns,
    private readonly ranges: Ranges,
    private readonly isInScope: (window: number) => boolean,
    private readonly before: number,
    private readonly states: VersionStates,
    private readonly now: number,
  ) {
    this.verdicts = new Uint8Array(columns.labels.length / LABELS);
  }

  allows(window: number): boolean {
    const { columns, verdicts } = this;
    const group = columns.group[window] ?? 0;
    verdicts[group] ||= this.isInScope(window) ? IN_SCOPE : OUT_OF_SCOPE;
    return (
      verdicts[group] === IN_SCOPE &&
      (columns.time[window] ?? 0) < this.before &&
      this.states.isLive(columns.sequence[window] ?? 0, this.now)
    );
  }

  /** The first allowed window at or after `from`. */
  next(from: number): number {
    const { starts, ends } = this.ranges;
    for (let range = Math.max(0, lastAtMost(starts, from)); range < starts.length; range++) {
      for (let window = Math.max(from, starts[range] ?? 0), end = ends[range] ?? 0; window < end; window++)
        if (this.allows(window)) return window;
    }
    return END;
  }

  /** Where the next long stretch without an allowed window begins, after one that is allowed. */
  endOfRange(window: number): number {
    return this.ranges.ends[lastAtMost(this.ranges.starts, window)] ?? END;
  }
}

/** Each run of windows of one project: where it starts, and the project. */
interface Runs {
  readonly firsts: Uint32Array;
  readonly projects: Float64Array;
}

const knownRuns = new WeakMap<Columns, Runs>();

const runsOf = (columns: Columns): Runs => {
  const known = knownRuns.get(columns);
  if (known) return known;
  const firsts = [0];
  for (let window = 1; window < columns.group.length; window++)
    if (labelOf(columns, window, PROJECT) !== labelOf(columns, window - 1, PROJECT)) firsts.push(window);
  const projects = Float64Array.from(firsts, (first) => labelOf(columns, first, PROJECT));
  knownRuns.set(columns, { firsts: Uint32Array.from(firsts), projects });
  return runsOf(columns);
};

/** Skipping fewer windows than this costs more than scoring them. */
const SHORTEST_GAP = 64;

const rangesOf = (columns: Columns, projects: ReadonlyArray<number> | undefined): Ranges => {
  if (projects === undefined) return { starts: [0], ends: [columns.group.length] };
  const runs = runsOf(columns);
  const starts: Array<number> = [];
  const ends: Array<number> = [];
  for (let run = 0; run < runs.firsts.length; run++) {
    if (!projects.includes(runs.projects[run] ?? 0)) continue;
    const start = runs.firsts[run] ?? 0;
    if (start - (ends.at(-1) ?? -SHORTEST_GAP) >= SHORTEST_GAP) starts.push(start);
    ends[starts.length - 1] = runs.firsts[run + 1] ?? columns.group.length;
  }
  return { starts, ends };
};

const labelIds = (names: ReadonlyArray<string> | undefined): ReadonlyArray<number> | undefined =>
  names?.map((name) => termId("label", name));

/** A filter for each segment of the view. */
export const filtersFor = (
  view: IndexView,
  states: VersionStates,
  visible: Visibility,
): ReadonlyArray<SegmentFilter> => {
  const projects = labelIds(visible.projects);
  const kinds = labelIds(visible.kinds);
  const before = visible.before ?? Number.POSITIVE_INFINITY;
  return view.segments.map(({ columns }) => {
    const isInScope = (window: number): boolean =>
      (projects?.includes(labelOf(columns, window, PROJECT)) ?? true) &&
      (kinds?.includes(labelOf(columns, window, KIND)) ?? true);
    return new SegmentFilter(columns, rangesOf(columns, projects), isInScope, before, states, visible.now);
  });
};
