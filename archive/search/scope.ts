/**
 * What one search sees: a view of the index, a filter for each of its segments, and the canonical text of the windows
 * that it has read. The top-k loops ask the filter before they keep a window, so a narrow scope loses no hits.
 */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { ByteRange } from "../../text/windows.js";
import type { Address, IndexView } from "../index/catalog.js";
import { lastAtMost } from "../index/dictionary.js";
import { findTerms, loadPostings, type TermPostings } from "../index/lookup.js";
import { END } from "../index/postings.js";
import {
  AGENT,
  groupAt,
  KIND,
  LABELS,
  labelOf,
  PROJECT,
  ROLE,
  SESSION,
  sequenceAt,
  sessionOf,
  sizeAt,
  startAt,
  timeAt,
  type WindowColumns,
} from "../index/segment.js";
import { type TermId, termId } from "../index/term-ids.js";
import type { Sequence } from "../store/keys.js";
import type { VersionStates } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { type Excerpt, Records } from "../store/records.js";
import type { Rocks } from "../store/rocks.js";
import { type Ranges, rangesBetween, rangesOfRuns, wholeRange } from "./ranges.js";

export interface ScopedView {
  readonly view: IndexView;
  /** By the segment's position in the view. */
  readonly filters: ReadonlyArray<SegmentFilter>;
  readonly texts: WindowTexts;
  readonly visible: Visibility;
  /** The same view and texts, with some conditions replaced. */
  readonly within: (conditions: Partial<Visibility>) => ScopedView;
  /** The same view and texts, with only documents of these kinds that are live at `now`. */
  readonly narrowed: (kinds: ReadonlyArray<string>, now: number) => ScopedView;
}

/** A condition that is undefined lets everything through. */
export interface Visibility {
  readonly projects?: ReadonlyArray<string> | undefined;
  readonly kinds?: ReadonlyArray<string> | undefined;
  readonly roles?: ReadonlyArray<string> | undefined;
  readonly agents?: ReadonlyArray<string> | undefined;
  /** As `sessionOf` gives them. */
  readonly sessions?: ReadonlySet<number> | undefined;
  readonly exceptSessions?: ReadonlySet<number> | undefined;
  /** Inclusive. */
  readonly after?: number | undefined;
  readonly before?: number | undefined;
  readonly now: number;
}

const IN_SCOPE = 1;
const OUT_OF_SCOPE = 2;
const NO_VERDICTS = new Uint8Array(0);

export class SegmentFilter {
  /** Whether each group of labels is in scope; 0 until it is asked about. */
  private verdicts = NO_VERDICTS;

  constructor(
    readonly columns: WindowColumns,
    readonly ranges: Ranges,
    private readonly isInScope: (window: number) => boolean,
    private readonly after: number,
    private readonly before: number,
    private readonly states: VersionStates,
    private readonly now: number,
  ) {}

  allows(window: number): boolean {
    if (this.verdicts === NO_VERDICTS) this.verdicts = new Uint8Array(this.columns.labels.length / LABELS);
    const { columns, verdicts } = this;
    const group = groupAt(columns, window);
    verdicts[group] ||= this.isInScope(window) ? IN_SCOPE : OUT_OF_SCOPE;
    if (verdicts[group] !== IN_SCOPE || !this.states.isLive(sequenceAt(columns, window), this.now)) return false;
    if (this.after === Number.NEGATIVE_INFINITY && this.before === Number.POSITIVE_INFINITY) return true;
    const time = timeAt(columns, window);
    return time >= this.after && time < this.before;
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

  /** Whether its ranges alone rule out the whole segment. */
  get isEmpty(): boolean {
    return this.ranges.starts.length === 0;
  }
}

export const scopeView = (
  view: IndexView,
  states: VersionStates,
  visible: Visibility,
  texts: WindowTexts = new WindowTexts(),
): ScopedView => {
  const [projects, kinds, roles, agents] = [visible.projects, visible.kinds, visible.roles, visible.agents].map((all) =>
    all?.map((name) => termId("label", name)),
  );
  const { sessions, after = Number.NEGATIVE_INFINITY, before = Number.POSITIVE_INFINITY, now } = visible;
  const filters = view.segments.map(({ columns }) => {
    const has = (wanted: ReadonlyArray<number> | undefined, label: number, window: number): boolean =>
      wanted?.includes(labelOf(columns, window, label)) ?? true;
    const isInScope = (window: number): boolean =>
      has(projects, PROJECT, window) &&
      has(kinds, KIND, window) &&
      has(roles, ROLE, window) &&
      has(agents, AGENT, window) &&
      (sessions?.has(sessionOf(columns, window)) ?? true) &&
      !visible.exceptSessions?.has(sessionOf(columns, window));
    // These labels come in long runs, and the narrowest of them skips the most.
    const runs = (): Ranges => {
      if (sessions) return rangesOfRuns(columns, SESSION, sessions);
      if (projects) return rangesOfRuns(columns, PROJECT, projects);
      return agents ? rangesOfRuns(columns, AGENT, agents) : wholeRange(columns);
    };
    const ranges = rangesBetween(columns, runs(), after, before);
    return new SegmentFilter(columns, ranges, isInScope, after, before, states, now);
  });
  const within: ScopedView["within"] = (conditions) => scopeView(view, states, { ...visible, ...conditions }, texts);
  return { view, filters, texts, visible, within, narrowed: (kinds, now) => within({ kinds, now }) };
};

/** The terms' counts in the whole store, and their lists in the segments that the scope reaches. */
export const postingsInScope = (
  { view, filters }: ScopedView,
  ids: ReadonlyArray<TermId>,
): Effect.Effect<ReadonlyArray<TermPostings>, StoreError, Rocks> =>
  Effect.flatMap(findTerms(view, ids), (entries) => loadPostings(view, entries, (at) => !filters[at]?.isEmpty));

/** Where the index keeps what it knows of a window. */
export interface WindowPlace {
  readonly address: Address;
  /** Its position in the view. */
  readonly segment: number;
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
  return { address, segment: at, columns, window, sequence: sequenceAt(columns, window) };
};

/** Every window in scope, in the order of admission. */
export function* windowsIn({ view, filters }: ScopedView): Generator<WindowPlace> {
  for (const [at, filter] of filters.entries()) {
    for (let window = filter.next(0); window < END; window = filter.next(window + 1))
      yield placeOf(view, (view.bases[at] ?? 0) + window);
  }
}

export const rangeOf = ({ columns, window }: WindowPlace): ByteRange => {
  const start = startAt(columns, window);
  return { start, end: start + sizeAt(columns, window) };
};

/** Windows are in the order of their sequences. */
const firstWindowFrom = (columns: WindowColumns, sequence: Sequence): number => {
  let low = 0;
  for (let high = columns.count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sequenceAt(columns, middle) < sequence) low = middle + 1;
    else high = middle;
  }
  return low;
};

/** The first window of a document, if it is in scope. */
export const firstWindowOf = ({ view, filters }: ScopedView, sequence: Sequence): ReadonlyArray<Address> =>
  filters.flatMap((filter, at) => {
    const window = firstWindowFrom(filter.columns, sequence);
    const isThere = sequenceAt(filter.columns, window) === sequence && filter.allows(window);
    return isThere ? [(view.bases[at] ?? 0) + window] : [];
  });

export interface WindowText extends Excerpt {
  readonly text: string;
}

/** The canonical text of windows, each read at most once. */
class WindowTexts {
  private readonly known = new Map<Address, WindowText>();
  private readonly lowered = new Map<Address, string>();
  private readonly records = new Map<Sequence, StoredRecord | undefined>();

  /** Undefined if it has not been read, or if its document was forgotten during the search. */
  get(address: Address): WindowText | undefined {
    return this.known.get(address);
  }

  /** Empty if it has not been read. */
  lowerCase(address: Address): string {
    const text = this.lowered.get(address) ?? this.known.get(address)?.text.toLowerCase();
    if (text !== undefined) this.lowered.set(address, text);
    return text ?? "";
  }

  read(places: ReadonlyArray<WindowPlace>): Effect.Effect<void, StoreError, Records> {
    return Effect.gen(() => this.reading(places));
  }

  private *reading(places: ReadonlyArray<WindowPlace>): Effect.fn.Return<void, StoreError, Records> {
    const asked = new Set<Address>();
    const unread = places.filter(
      ({ address }) => !this.known.has(address) && !asked.has(address) && asked.add(address),
    );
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
  }
}
