/**
 * What a segment knows of each of its windows, as packed columns that stay in memory. Windows are in the order of
 * admission. The labels that many windows share are kept once, as a group.
 */
import type { TermId } from "./term-ids.js";

export interface Columns {
  readonly time: Float64Array;
  readonly sequence: Uint32Array;
  /** The window's byte range in its document. */
  readonly start: Uint32Array;
  readonly group: Uint32Array;
  readonly size: Uint16Array;
  /** In words, for BM25. */
  readonly length: Uint16Array;
  readonly flags: Uint8Array;
  /** `LABELS` ids for each group. */
  readonly labels: Float64Array;
}

/** The offsets of a group's labels. A group without a parent session has 0 there. */
export const PROJECT = 0;
export const SESSION = 1;
export const PARENT = 2;
export const KIND = 3;
export const LABELS = 4;

export const labelOf = (columns: Columns, window: number, label: number): TermId =>
  columns.labels[(columns.group[window] ?? 0) * LABELS + label] ?? 0;

/** One number for a session of a project, since two projects may use one session id. */
export const sessionOf = (columns: Columns, window: number): number =>
  labelOf(columns, window, PROJECT) + 3 * labelOf(columns, window, SESSION);

export interface Row {
  readonly time: number;
  readonly sequence: number;
  readonly start: number;
  readonly group: number;
  readonly size: number;
  readonly length: number;
  readonly flags: number;
}

export class ColumnsWriter {
  count = 0;
  readonly length: Uint16Array;
  private readonly rest: Omit<Columns, "labels" | "length">;
  private readonly groups = new Map<string, number>();
  private labels: Array<TermId> = [];

  constructor(capacity: number) {
    this.length = new Uint16Array(capacity);
    this.rest = {
      time: new Float64Array(capacity),
      sequence: new Uint32Array(capacity),
      start: new Uint32Array(capacity),
      group: new Uint32Array(capacity),
      size: new Uint16Array(capacity),
      flags: new Uint8Array(capacity),
    };
  }

  group(labels: ReadonlyArray<TermId>): number {
    const key = labels.join();
    const known = this.groups.get(key);
    if (known !== undefined) return known;
    this.labels.push(...labels);
    return this.groups.set(key, this.groups.size).size - 1;
  }

  add(row: Row): number {
    const { rest, count } = this;
    rest.time[count] = row.time;
    rest.sequence[count] = row.sequence;
    rest.start[count] = row.start;
    rest.group[count] = row.group;
    rest.size[count] = row.size;
    rest.flags[count] = row.flags;
    this.length[count] = row.length;
    return this.count++;
  }

  /** A copy of what was added. The writer starts again. */
  take(): Columns {
    const { rest, count } = this;
    const columns = {
      time: rest.time.slice(0, count),
      sequence: rest.sequence.slice(0, count),
      start: rest.start.slice(0, count),
      group: rest.group.slice(0, count),
      size: rest.size.slice(0, count),
      length: this.length.slice(0, count),
      flags: rest.flags.slice(0, count),
      labels: Float64Array.from(this.labels),
    };
    this.count = 0;
    this.groups.clear();
    this.labels = [];
    return columns;
  }
}
