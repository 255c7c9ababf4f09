/** Which windows a search may see. The top-k loops ask before they score, so a narrow scope loses no hits. */
import { type Columns, KIND, LABELS, PROJECT } from "../index/columns.js";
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

export class SegmentFilter {
  constructor(
    readonly columns: Columns,
    /** 1 for each group in scope; undefined if all are. */
    private readonly groups: Uint8Array | undefined,
    private readonly before: number,
    private readonly states: VersionStates,
    private readonly now: number,
  ) {}

  allows(window: number): boolean {
    const { columns, groups } = this;
    return (
      (groups === undefined || groups[columns.group[window] ?? 0] === 1) &&
      (columns.time[window] ?? 0) < this.before &&
      this.states.isLive(columns.sequence[window] ?? 0, this.now)
    );
  }

  /** The first allowed window at or after `from`. */
  next(from: number): number {
    const { group } = this.columns;
    const { groups } = this;
    for (let window = from; window < group.length; window++) {
      if (groups !== undefined) while (window < group.length && groups[group[window] ?? 0] === 0) window++;
      if (window < group.length && this.allows(window)) return window;
    }
    return END;
  }
}

const labelIds = (names: ReadonlyArray<string> | undefined): ReadonlySet<number> | undefined =>
  names && new Set(names.map((name) => termId("label", name)));

/** A filter for each segment of the view. */
export const filtersFor = (
  view: IndexView,
  states: VersionStates,
  visible: Visibility,
): ReadonlyArray<SegmentFilter> => {
  const projects = labelIds(visible.projects);
  const kinds = labelIds(visible.kinds);
  const groupsInScope = ({ labels }: Columns): Uint8Array => {
    const groups = new Uint8Array(labels.length / LABELS);
    for (let group = 0; group < groups.length; group++) {
      const inProject = projects?.has(labels[group * LABELS + PROJECT] ?? 0) ?? true;
      groups[group] = Number(inProject && (kinds?.has(labels[group * LABELS + KIND] ?? 0) ?? true));
    }
    return groups;
  };
  const before = visible.before ?? Number.POSITIVE_INFINITY;
  return view.segments.map(
    ({ columns }) =>
      new SegmentFilter(columns, projects || kinds ? groupsInScope(columns) : undefined, before, states, visible.now),
  );
};
