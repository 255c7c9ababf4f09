/**
 * What one search sees: a view of the index, a filter for each of its segments, and the canonical text of the windows
 * that it has read. The top-k loops ask the filter before they keep a window, so a narrow scope loses no hits.
 */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { ByteRange } from "../../text/windows.js";
import type { Address, IndexView } from "../index/catalog.js";
import { lastAtMost } from "../index/dictionary.js";
import { END } from "../index/postings.js";
import { KIND, LABELS, labelOf, PROJECT, type WindowColumns } from "../index/segment.js";
import { termId } from "../index/term-ids.js";
import type { Sequence } from "../store/keys.js";
import type { VersionStates } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { type Excerpt, Records } from "../store/records.js";

export interface ScopedView {
  readonly view: IndexView;
  /** By the segment's position in the view. */
  readonly filters: ReadonlyArray<SegmentFilter>;
  readonly texts: WindowTexts;
  /** The same view and texts, with only documents of these kinds that are live at `now`. */
  readonly narrowed: (kinds: ReadonlyArray<string>, now: number) => ScopedView;
}

interface Visibility {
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
  /** Whether each group of labels is in scope; 0 until it is asked about. */
  private readonly verdicts: Uint8Array;

  constructor(
    readonly columns: WindowColumns,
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

  /** The end of the range that an allowed window lies in. */
  endOfRange(window: number): number {
    return this.ranges.ends[lastAtMost(this.ranges.starts, window)] ?? END;
  }
}

/** Each run of windows of one project: where it starts, and the project. */
interface Runs {
  readonly firsts: Uint32Array;
  readonly projects: Float64Array;
}

const knownRuns = new WeakMap<WindowColumns, Runs>();

const runsOf = (columns: WindowColumns): Runs => {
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

const rangesOf = (columns: WindowColumns, projects: ReadonlyArray<number> | undefined): Ranges => {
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

export const scopeView = (view: IndexView, states: VersionStates, visible: Visibility): ScopedView => {
  const [projects, kinds] = [visible.projects, visible.kinds].map((all) => all?.map((name) => termId("label", name)));
  const before = visible.before ?? Number.POSITIVE_INFINITY;
  const filters = view.segments.map(({ columns }) => {
    const isInScope = (window: number): boolean =>
      (projects?.includes(labelOf(columns, window, PROJECT)) ?? true) &&
      (kinds?.includes(labelOf(columns, window, KIND)) ?? true);
    return new SegmentFilter(columns, rangesOf(columns, projects), isInScope, before, states, visible.now);
  });
  const texts = new WindowTexts();
  return {
    view,
    filters,
    texts,
    narrowed: (kinds, now) => ({ ...scopeView(view, states, { ...visible, kinds, now }), texts }),
  };
};

/** Where the index keeps what it knows of a window. */
export interface WindowPlace {
  readonly address: Address;
  readonly columns: WindowColumns;
  /** Within its segment. */
  readonly window: number;
  readonly sequence: number;
}

export const placeOf = (view: IndexView, address: Address): WindowPlace => {
  const at = view.segmentAt(address);
  const columns = view.segments[at]?.columns;
  if (columns === undefined) throw new RangeError(`no window has the address ${address}`);
  const window = address - (view.bases[at] ?? 0);
  return { address, columns, window, sequence: columns.sequence[window] ?? 0 };
};

export const rangeOf = ({ columns, window }: WindowPlace): ByteRange => {
  const start = columns.start[window] ?? 0;
  return { start, end: start + (columns.size[window] ?? 0) };
};

/** The first window of a document, if it is in scope. */
export const firstWindowOf = ({ view, filters }: ScopedView, sequence: Sequence): ReadonlyArray<Address> =>
  filters.flatMap((filter, at) => {
    const window = lastAtMost(filter.columns.sequence, sequence - 1) + 1;
    const isThere = filter.columns.sequence[window] === sequence && filter.allows(window);
    return isThere ? [(view.bases[at] ?? 0) + window] : [];
  });

export interface WindowText extends Excerpt {
  readonly text: string;
}

/** The canonical text of windows, each read at most once. */
class WindowTexts {
  private readonly known = new Map<Address, WindowText>();
  private readonly records = new Map<Sequence, StoredRecord | undefined>();

  /** Undefined if it has not been read, or if its document was forgotten during the search. */
  get(address: Address): WindowText | undefined {
    return this.known.get(address);
  }

  read(places: ReadonlyArray<WindowPlace>): Effect.Effect<void, StoreError, Records> {
    return Effect.gen(this, function* () {
      const unread = places.filter(({ address }) => !this.known.has(address));
      if (unread.length === 0) return;
      const records = yield* Records;
      const sequences = [...new Set(unread.map(({ sequence }) => sequence))].filter((one) => !this.records.has(one));
      const found = yield* records.get(sequences);
      for (const [at, sequence] of sequences.entries()) this.records.set(sequence, found[at]);
      const excerpts = unread.flatMap((place) => {
        const record = this.records.get(place.sequence);
        const { start, end } = rangeOf(place);
        return record ? [{ address: place.address, record, start, end }] : [];
      });
      const texts = yield* records.texts(excerpts);
      for (const [at, { address, record, start, end }] of excerpts.entries()) {
        const text = texts[at]?.toString();
        if (text !== undefined) this.known.set(address, { record, start, end, text });
      }
    });
  }
}
