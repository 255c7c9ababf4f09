/**
 * What the index knows of each session without reading a record: its times, its count of messages, and the documents
 * that name it. Sessions are not stored apart from their documents, so whatever is forgotten, superseded or expired
 * leaves no trace here. A segment's outlines are kept until any document's state changes.
 */
import { MEMORY_KIND, NOTE_KINDS } from "../../schemas/document.js";
import {
  KIND,
  labelOf,
  PARENT,
  PROJECT,
  ROLE,
  sequenceAt,
  sessionOf,
  startAt,
  timeAt,
  type WindowColumns,
} from "../index/segment.js";
import { type TermId, termId } from "../index/term-ids.js";
import type { ScopedView } from "../search/scope.js";
import type { Sequence } from "../store/keys.js";
import type { VersionStates } from "../store/liveness.js";

/** A document, with what decides between two. */
export interface Landmark {
  readonly sequence: Sequence;
  readonly time: number;
}

export interface Outline {
  readonly project: TermId;
  first: Landmark;
  startedAt: number;
  endedAt: number;
  messages: number;
  /** The user's first message. */
  prompt: Landmark | undefined;
  /** The latest. */
  title: Landmark | undefined;
  hasParent: boolean;
  /** False for one that holds only titles, memories or an agent's notes. */
  isConversation: boolean;
}

/** By `sessionOf`. */
export type Outlines = ReadonlyMap<number, Readonly<Outline>>;

const label = (name: string): TermId => termId("label", name);
const [MESSAGE, TITLE, MEMORY, USER, AN_AGENT] = ["message", "title", MEMORY_KIND, "user", "agent"].map(label);
const NOTES = NOTE_KINDS.map(label);

const earlier = (one: Landmark | undefined, other: Landmark | undefined): Landmark | undefined =>
  one === undefined || (other !== undefined && other.time < one.time) ? other : one;

export const emptyOutline = (project: TermId, first: Landmark): Outline => ({
  project,
  first,
  startedAt: Number.POSITIVE_INFINITY,
  endedAt: Number.NEGATIVE_INFINITY,
  messages: 0,
  prompt: undefined,
  title: undefined,
  hasParent: false,
  isConversation: false,
});

const outlineSegment = (columns: WindowColumns, states: VersionStates, now: number): Outlines => {
  const outlines = new Map<number, Outline>();
  let [session, outline]: [number, Outline | undefined] = [0, undefined];
  for (let window = 0; window < columns.count; window++) {
    const sequence = sequenceAt(columns, window);
    if (startAt(columns, window) !== 0 || !states.isLive(sequence, now)) continue;
    const time = timeAt(columns, window);
    if (outline === undefined || sessionOf(columns, window) !== session) {
      session = sessionOf(columns, window);
      outline = outlines.get(session) ?? emptyOutline(labelOf(columns, window, PROJECT), { sequence, time });
      outlines.set(session, outline);
    }
    const kind = labelOf(columns, window, KIND);
    // Agents write a title without a time, so it has that of its file or of the line before.
    if (kind === TITLE) {
      outline.title = { sequence, time };
      continue;
    }
    const role = labelOf(columns, window, ROLE);
    if (time < outline.startedAt) [outline.startedAt, outline.first] = [time, { sequence, time }];
    if (time > outline.endedAt) outline.endedAt = time;
    if (kind === MESSAGE) outline.messages++;
    if (role === USER && kind === MESSAGE) outline.prompt = earlier(outline.prompt, { sequence, time });
    outline.hasParent ||= labelOf(columns, window, PARENT) !== 0;
    outline.isConversation ||= kind !== MEMORY && !(role === AN_AGENT && NOTES.includes(kind));
  }
  return outlines;
};

interface Kept {
  readonly outlines: Outlines;
  readonly changes: number;
  /** When the next document expires. */
  readonly until: number;
}

const kept = new WeakMap<WindowColumns, Kept>();

/** With fewer windows a session than this, the outlines would take more memory than the segment. */
const WINDOWS_WORTH_KEEPING = 16;
const ALWAYS_KEPT = 256;

const outlinesOf = (columns: WindowColumns, states: VersionStates, now: number): Outlines => {
  const known = kept.get(columns);
  if (known?.changes === states.changes && now < known.until) return known.outlines;
  const outlines = outlineSegment(columns, states, now);
  if (outlines.size <= Math.max(ALWAYS_KEPT, columns.count / WINDOWS_WORTH_KEEPING))
    kept.set(columns, { outlines, changes: states.changes, until: states.nextExpiry(now) });
  return outlines;
};

export const joined = (one: Outline, later: Outline): Outline => ({
  project: one.project,
  first: later.startedAt < one.startedAt ? later.first : one.first,
  startedAt: Math.min(one.startedAt, later.startedAt),
  endedAt: Math.max(one.endedAt, later.endedAt),
  messages: one.messages + later.messages,
  prompt: earlier(one.prompt, later.prompt),
  title: later.title ?? one.title,
  hasParent: one.hasParent || later.hasParent,
  isConversation: one.isConversation || later.isConversation,
});

/** Of the sessions that are wanted, each whole, over all segments. */
export const outlinesIn = (
  { view, visible: { now } }: ScopedView,
  states: VersionStates,
  isWanted: (session: number, project: TermId) => boolean,
): Outlines => {
  const all = new Map<number, Outline>();
  for (const { columns } of view.segments) {
    outlinesOf(columns, states, now).forEach((outline, session) => {
      if (!isWanted(session, outline.project)) return;
      const before = all.get(session);
      all.set(session, before ? joined(before, outline) : outline);
    });
  }
  return all;
};
