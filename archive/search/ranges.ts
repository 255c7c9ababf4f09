/**
 * The stretches of a segment that a narrow search need not look beyond. Windows are in the order of admission, so those
 * of one project, session or day mostly lie together.
 */
import { labelOf, PROJECT, SESSION, sessionOf, timeAt, type WindowColumns } from "../index/segment.js";

/** Ascending stretches of windows, outside which none is in scope. */
export interface Ranges {
  readonly starts: ReadonlyArray<number>;
  readonly ends: ReadonlyArray<number>;
}

/** Skipping fewer windows than this costs more than scoring them. */
const SHORTEST_GAP = 64;

class RangesBuilder implements Ranges {
  readonly starts: Array<number> = [];
  readonly ends: Array<number> = [];

  add(start: number, end: number): void {
    if (start - (this.ends.at(-1) ?? -SHORTEST_GAP) >= SHORTEST_GAP) this.starts.push(start);
    this.ends[this.starts.length - 1] = end;
  }
}

export const wholeRange = (columns: WindowColumns): Ranges => ({ starts: [0], ends: [columns.count] });

/** By label. */
const knownRuns = new WeakMap<WindowColumns, Array<Uint32Array>>();

/** The first window of each run of windows that share a label. Two projects may use one session id. */
export const runsOf = (columns: WindowColumns, label: number): Uint32Array => {
  const known = knownRuns.get(columns) ?? [];
  knownRuns.set(columns, known);
  if (known[label]) return known[label];
  const changes = (which: number, window: number): boolean =>
    labelOf(columns, window, which) !== labelOf(columns, window - 1, which);
  const firsts = [0];
  for (let window = 1; window < columns.count; window++)
    if (changes(label, window) || (label === SESSION && changes(PROJECT, window))) firsts.push(window);
  known[label] = Uint32Array.from(firsts);
  return known[label];
};

/** By label, and then by its value: the numbers of its runs. */
const knownRunsByValue = new WeakMap<WindowColumns, Array<ReadonlyMap<number, ReadonlyArray<number>>>>();

/** The runs in which a label has one of some values. Those of a session are as `sessionOf` gives them. */
export const rangesOfRuns = (columns: WindowColumns, label: number, values: Iterable<number>): Ranges => {
  const firsts = runsOf(columns, label);
  const valueAt = (run: number): number =>
    label === SESSION ? sessionOf(columns, firsts[run] ?? 0) : labelOf(columns, firsts[run] ?? 0, label);
  const known = knownRunsByValue.get(columns) ?? [];
  knownRunsByValue.set(columns, known);
  if (known[label] === undefined) {
    const byValue = new Map<number, Array<number>>();
    for (const run of firsts.keys()) if (!byValue.get(valueAt(run))?.push(run)) byValue.set(valueAt(run), [run]);
    known[label] = byValue;
  }
  const ranges = new RangesBuilder();
  const runs = [...new Set(values)].flatMap((value) => known[label]?.get(value) ?? []);
  for (const run of runs.sort((one, other) => one - other))
    ranges.add(firsts[run] ?? 0, firsts[run + 1] ?? columns.count);
  return ranges;
};

const ZONE = 128;

/** A zone map: the earliest and the latest time in every `ZONE` windows. */
interface Zones {
  readonly earliest: Float64Array;
  readonly latest: Float64Array;
}

const knownZones = new WeakMap<WindowColumns, Zones>();

const zonesOf = (columns: WindowColumns): Zones => {
  const known = knownZones.get(columns);
  if (known) return known;
  const earliest = new Float64Array(Math.ceil(columns.count / ZONE)).fill(Number.POSITIVE_INFINITY);
  const latest = earliest.map((time) => -time);
  for (let window = 0; window < columns.count; window++) {
    const zone = Math.floor(window / ZONE);
    const time = timeAt(columns, window);
    earliest[zone] = Math.min(earliest[zone] ?? time, time);
    latest[zone] = Math.max(latest[zone] ?? time, time);
  }
  knownZones.set(columns, { earliest, latest });
  return { earliest, latest };
};

/** The parts of some ranges that may hold a window from `after` until `before`. */
export const rangesBetween = (columns: WindowColumns, ranges: Ranges, after: number, before: number): Ranges => {
  if (!Number.isFinite(after) && !Number.isFinite(before)) return ranges;
  const { earliest, latest } = zonesOf(columns);
  const kept = new RangesBuilder();
  for (const [range, start] of ranges.starts.entries()) {
    const end = ranges.ends[range] ?? 0;
    for (let zone = Math.floor(start / ZONE); zone * ZONE < end; zone++) {
      if ((latest[zone] ?? 0) >= after && (earliest[zone] ?? 0) < before)
        kept.add(Math.max(start, zone * ZONE), Math.min(end, (zone + 1) * ZONE));
    }
  }
  return kept;
};
