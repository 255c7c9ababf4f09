/** Reads a session's turns in order: all of them, or those around the document that a locator names. */
import { isAbsolute } from "node:path";
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { RequestOf, ResultOf } from "../../schemas/archive/protocol.js";
import { isLocator } from "../../schemas/archive/results.js";
import { DEFAULT_AROUND, type Session, type Turn, WORK_KINDS } from "../../schemas/archive/sessions.js";
import { InputError } from "../../schemas/input-error.js";
import { cutAfter, cutBefore, MAX_WINDOW_BYTES } from "../../text/windows.js";
import { KIND, labelOf, sessionKey, startAt, timeAt } from "../index/segment.js";
import { termId } from "../index/term-ids.js";
import type { Parts } from "../parts.js";
import { filtered } from "../search/filters.js";
import { fromLocator, type Location, wholeLocator } from "../search/recall.js";
import { type ScopedView, windowsIn } from "../search/scope.js";
import { inScope, type Searching } from "../search/search.js";
import type { SigningKeys } from "../store/identity.js";
import { Liveness } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import type { StoredRecord } from "../store/record.js";
import { type Excerpt, Records } from "../store/records.js";
import { describe, firstWords } from "./list.js";
import { emptyOutline, joined, type Landmark, outlinesIn } from "./outline.js";

type Showing<A> = Effect.Effect<A, StoreError | InputError, Parts>;

const FOLDED_BYTES = 120;
/** Of one turn. `recall` gives the rest. */
const LONGEST_TURN = 1024 * 1024;
/** One reply. A caller that wants more asks again from where it ended. */
const PAGE = { turns: 2000, bytes: 4 * 1024 * 1024 };

const WORK = WORK_KINDS.map((kind) => termId("label", kind));
const TITLE = termId("label", "title");

interface IndexedTurn extends Landmark {
  readonly isWork: boolean;
}

interface Hit extends Location {
  readonly record: StoredRecord;
}

const resolveLocator = ({ visible }: ScopedView, keys: SigningKeys, locator: string): Showing<Hit> =>
  Effect.gen(function* () {
    const [records, states] = yield* Effect.all([Records, Liveness]);
    const refuse = (reason: string): InputError => new InputError({ reason });
    const location = fromLocator(keys, locator);
    if (location === undefined)
      return yield* refuse("this is no locator of this store; copy it whole from a search hit");
    const successor = states.successor(location.sequence);
    const [record, newer] = yield* records.get([location.sequence, ...(successor === undefined ? [] : [successor])]);
    if (record === undefined || states.isGone(location.sequence))
      return yield* refuse("the document has been forgotten");
    if (states.isLive(location.sequence, visible.now)) return { ...location, record };
    const state = successor === undefined ? "has expired" : "is superseded";
    return yield* refuse(`${record.fields.id} ${state}${newer ? `: show ${wholeLocator(keys, newer)}` : ""}`);
  });

/** By their time, and then in the order of admission. The hit is among them even if the index lacks it. */
const turnsIn = (scoped: ScopedView, hit: Hit | undefined): Array<IndexedTurn> => {
  const turns: Array<IndexedTurn> = [];
  for (const { columns, window, sequence } of windowsIn(scoped)) {
    const kind = labelOf(columns, window, KIND);
    if (startAt(columns, window) === 0 && kind !== TITLE && sequence !== hit?.sequence)
      turns.push({ sequence, time: timeAt(columns, window), isWork: WORK.includes(kind) });
  }
  if (hit) turns.push({ sequence: hit.sequence, time: hit.record.fields.createdAt, isWork: false });
  return turns.sort((one, other) => one.time - other.time || one.sequence - other.sequence);
};

/** The position of the turn that lies `count` messages before (-1) or after (1) another, or of the session's end. */
const messagesAway = (turns: ReadonlyArray<IndexedTurn>, from: number, step: -1 | 1, count: number): number => {
  let at = from;
  for (let left = count; left > 0 && turns[at + step]; ) {
    at += step;
    if (!turns[at]?.isWork) left--;
  }
  return at;
};

interface Reading extends Excerpt {
  readonly isFolded: boolean;
}

/** A hit in a long text comes with what surrounds it there, and is never folded. */
const readingOf = (record: StoredRecord, hit: Hit | undefined, tools: boolean): Reading => {
  const { bytes } = record.body;
  const isWork = !tools && WORK_KINDS.includes(record.fields.kind);
  if (record.sequence !== hit?.sequence)
    return { record, start: 0, end: Math.min(bytes, isWork ? 4 * FOLDED_BYTES : LONGEST_TURN), isFolded: isWork };
  const margin = isWork ? MAX_WINDOW_BYTES / 8 : LONGEST_TURN / 2;
  const start = Math.max(0, hit.start - margin);
  return { record, start, end: Math.min(bytes, hit.end + margin, start + LONGEST_TURN), isFolded: false };
};

const turnOf = ({ record, start, end, isFolded }: Reading, read: Buffer, keys: SigningKeys, hit?: Hit): Turn => {
  const { id, project, role = null, author, kind, createdAt } = record.fields;
  const { bytes } = record.body;
  const [from, to] = [start > 0 ? cutAfter(read, 1) : 0, end < bytes ? cutBefore(read, read.length - 1) : read.length];
  const isWhole = end - start === bytes && !(isFolded && bytes > FOLDED_BYTES);
  const within = (offset: number): number => Math.max(0, Math.min(offset - start, to) - from);
  // A call's first words should reach the end of the path that it names.
  const opening = (): Buffer => Buffer.from(read.toString("utf8", 0, to).replaceAll(`${project}/`, ""));
  return {
    documentId: id,
    role,
    ...(author !== undefined && { author }),
    kind,
    createdAt,
    text:
      isFolded && !isWhole
        ? firstWords(isAbsolute(project) ? opening() : read, FOLDED_BYTES, end === bytes)
        : read.toString("utf8", from, to),
    locator: wholeLocator(keys, record),
    bytes,
    ...(!isWhole && { folded: true }),
    ...(record.sequence === hit?.sequence && { hit: { start: within(hit.start), end: within(hit.end) } }),
  };
};

/** The first of the wanted turns that fill a page, and how many that went through. */
const readPage = (
  wanted: ReadonlyArray<IndexedTurn>,
  keys: SigningKeys,
  hit: Hit | undefined,
  tools: boolean,
): Searching<{ readonly turns: ReadonlyArray<Turn>; readonly passed: number }> =>
  Effect.gen(function* () {
    const records = yield* Records;
    const readings: Array<Reading> = [];
    let [room, passed] = [PAGE.bytes, 0];
    for (const record of yield* records.get(wanted.slice(0, PAGE.turns).map(({ sequence }) => sequence))) {
      if (room <= 0) break;
      passed++;
      if (record === undefined) continue;
      const reading = readingOf(record, hit, tools);
      readings.push(reading);
      room -= reading.end - reading.start;
    }
    const texts = yield* records.texts(readings);
    return { passed, turns: readings.flatMap((one, at) => (texts[at] ? [turnOf(one, texts[at], keys, hit)] : [])) };
  });

/** The view of one session, which may lie under several names of one project. */
const sessionView = (whole: ScopedView, name: string, hit: Hit | undefined): Showing<ScopedView> =>
  Effect.gen(function* () {
    if (hit === undefined) return yield* filtered(whole, { sessions: [name] });
    const { project, session } = hit.record.fields;
    const projects = [project, ...(yield* Projects).namesOf(project)];
    const sessions = new Set(projects.map((one) => sessionKey(termId("label", one), termId("label", session))));
    return whole.within({ projects, sessions });
  });

const describeOne = (scoped: ScopedView, name: string, hit: Hit | undefined): Showing<Session> =>
  Effect.gen(function* () {
    const { sessions } = scoped.visible;
    const parts = [...outlinesIn(scoped, yield* Liveness, (session) => sessions?.has(session) ?? false).values()];
    if (hit && parts.length === 0)
      parts.push(emptyOutline(0, { sequence: hit.sequence, time: hit.record.fields.createdAt }));
    const projects = new Set((yield* describe(parts)).flatMap((part) => part?.project ?? []));
    if (projects.size > 1)
      return yield* new InputError({
        reason: `the session ${name} is in ${[...projects].join(" and in ")}; name one project`,
      });
    const [session] = parts.length > 0 ? yield* describe([parts.reduce(joined)]) : [];
    return (
      session ??
      (yield* new InputError({ reason: `the session ${name} has expired, was forgotten or is not indexed yet` }))
    );
  });

export const showPage = (request: RequestOf<"show">): Showing<ResultOf<"show">> =>
  inScope(request, (whole, keys) =>
    Effect.gen(function* () {
      const { around, tools = false, offset, limit, skip = 0 } = request;
      const target = request.target.trim();
      const hit = isLocator(target) ? yield* resolveLocator(whole, keys, target) : undefined;
      if (hit === undefined && around !== undefined)
        return yield* new InputError({ field: "around", reason: "needs a hit's locator, not a session" });
      if (hit && (offset ?? limit) !== undefined)
        return yield* new InputError({ reason: "offset and limit need a session, not a locator" });

      const scoped = yield* sessionView(whole, target, hit);
      const about = yield* describeOne(scoped, target, hit);
      const all = turnsIn(scoped, hit);
      const at = all.findIndex(({ sequence }) => sequence === hit?.sequence);
      const first = hit ? messagesAway(all, at, -1, around ?? DEFAULT_AROUND) : Math.min(offset ?? 0, all.length);
      const end = hit ? messagesAway(all, at, 1, around ?? DEFAULT_AROUND) + 1 : first + (limit ?? all.length);
      const wanted = all.slice(first + skip, end);
      const { turns, passed } = yield* readPage(wanted, keys, hit, tools);
      const later = Math.max(0, all.length - end);
      return { ...about, turns, earlier: first, later, next: passed < wanted.length ? skip + passed : null };
    }),
  );
