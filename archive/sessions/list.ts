/** Lists sessions. The index chooses and orders them, and records are read only for those that are returned. */
import { Array as Arrays, Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Session, SessionList, SessionsRequest } from "../../schemas/archive/sessions.js";
import type { InputError } from "../../schemas/input-error.js";
import { cutBefore } from "../../text/windows.js";
import { lastAtMost } from "../index/dictionary.js";
import { agentOf } from "../index/metadata.js";
import { END } from "../index/postings.js";
import { SESSION, sessionOf } from "../index/segment.js";
import { termId } from "../index/term-ids.js";
import type { Parts } from "../parts.js";
import { filtered, sessionsWithFile } from "../search/filters.js";
import { runsOf } from "../search/ranges.js";
import type { ScopedView } from "../search/scope.js";
import { inScope, type Searching } from "../search/search.js";
import { Liveness } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import { resumeOf } from "../transcripts/agents.js";
import { type Landmark, type Outline, outlinesIn } from "./outline.js";

const TITLE_BYTES = 120;
/** Read for a title, since a text may open with much white space. */
const OPENING_BYTES = 1024;
const RECORDS_AT_ONCE = 512;

/** The first `most` bytes of a text as one line. `isWhole`: nothing follows `text`. */
export const firstWords = (text: Buffer, most: number, isWhole: boolean): string => {
  const read = isWhole ? text : text.subarray(0, cutBefore(text, text.length - 1, 0));
  const line = Buffer.from(read.toString().replace(/\s+/g, " ").trim());
  const end = cutBefore(line, most, most / 4);
  return line.toString("utf8", 0, end).trimEnd() + (isWhole && end === line.length ? "" : "…");
};

/** What one document says of its session. */
type Heading = Pick<Session, "session" | "project" | "agent" | "title" | "parentSession" | "resume">;

/** These last as long as the outlines that hold the landmarks, and so no longer than their documents. */
const headings = new WeakMap<Landmark, Heading>();

/** Such as "Do this:" and then a plan, whose heading says more than the words that introduce it. */
const INTRODUCED_HEADING = /^\s*[^\n]{1,60}:\s*\n#{1,3} +(\S[^\n]*)\n/;

const titleOf = (opening: Buffer, isWhole: boolean): string => {
  const heading = INTRODUCED_HEADING.exec(opening.toString())?.[1];
  return heading ? firstWords(Buffer.from(heading), TITLE_BYTES, true) : firstWords(opening, TITLE_BYTES, isWhole);
};

const headingOf = ({ fields, body }: StoredRecord, opening: Buffer): Heading => {
  const { session, project, parentSession } = fields;
  const title = titleOf(opening, opening.length === body.bytes);
  const resume = resumeOf(fields);
  return {
    session,
    project,
    agent: agentOf(fields) ?? null,
    title,
    ...(parentSession && { parentSession }),
    ...(resume && { resume }),
  };
};

const readHeadings = (landmarks: ReadonlyArray<Landmark>): Searching<void> =>
  Effect.gen(function* () {
    const records = yield* Records;
    const unread = landmarks.filter((landmark) => !headings.has(landmark));
    for (const batch of Arrays.chunksOf(unread, RECORDS_AT_ONCE)) {
      const found = yield* records.get(batch.map(({ sequence }) => sequence));
      const excerpts = batch.flatMap((landmark, at) => {
        const record = found[at];
        return record ? [{ landmark, record, start: 0, end: Math.min(record.body.bytes, OPENING_BYTES) }] : [];
      });
      const texts = yield* records.texts(excerpts);
      for (const [at, { landmark, record }] of excerpts.entries())
        if (texts[at]) headings.set(landmark, headingOf(record, texts[at]));
    }
  });

/** Undefined for a session whose opening has just been forgotten. */
export const describe = (outlines: ReadonlyArray<Outline>): Searching<Array<Session | undefined>> =>
  Effect.gen(function* () {
    const projects = yield* Projects;
    yield* readHeadings(outlines.flatMap(({ first, prompt = first, title }) => (title ? [prompt, title] : [prompt])));
    return outlines.map(({ first, prompt = first, title, startedAt, endedAt, messages }) => {
      const heading = headings.get(prompt);
      if (heading === undefined) return undefined;
      const times = Number.isFinite(startedAt)
        ? { startedAt, endedAt }
        : { startedAt: first.time, endedAt: first.time };
      const named = (title && headings.get(title)) ?? heading;
      return { ...heading, project: projects.nameOf(heading.project), title: named.title, ...times, messages };
    });
  });

/** The sessions that have a window in scope. One is enough, so the rest of its run is skipped. */
const sessionsIn = ({ filters }: ScopedView): ReadonlySet<number> => {
  const sessions = new Set<number>();
  for (const filter of filters) {
    const firsts = runsOf(filter.columns, SESSION);
    for (let window = filter.next(0); window < END; window = filter.next(firsts[lastAtMost(firsts, window) + 1] ?? END))
      sessions.add(sessionOf(filter.columns, window));
  }
  return sessions;
};

const isSubagent = ({ hasParent, prompt }: Outline): boolean => hasParent && prompt === undefined;

export const listSessions = (request: SessionsRequest): Effect.Effect<SessionList, StoreError | InputError, Parts> =>
  inScope(request, (whole) =>
    Effect.gen(function* () {
      const { file, subagents = true, limit } = request;
      const scoped = yield* filtered(whole, request);
      const uses = file === undefined ? undefined : yield* sessionsWithFile(scoped, file);
      const isNarrowed = scoped !== whole || request.before !== undefined;
      const chosen = uses ?? (isNarrowed ? sessionsIn(scoped) : undefined);
      const projects = scoped.visible.projects?.map((name) => termId("label", name));
      const outlines = outlinesIn(
        scoped,
        yield* Liveness,
        (session, project) => chosen?.has(session) ?? projects?.includes(project) ?? true,
      );
      const found = Array.from(outlines, ([session, outline]) => ({ outline, use: uses?.get(session) }))
        .filter(({ outline }) => outline.isConversation && (subagents || !isSubagent(outline)))
        .sort(
          (one, other) =>
            Number(other.use === "edited") - Number(one.use === "edited") ||
            other.outline.endedAt - one.outline.endedAt ||
            other.outline.first.sequence - one.outline.first.sequence,
        );
      const described = yield* describe(found.slice(0, limit).map(({ outline }) => outline));
      const sessions = described.flatMap((session, at) => {
        const use = found[at]?.use;
        return session ? [use ? { ...session, file: use } : session] : [];
      });
      return { sessions, total: found.length, ...(scoped.view.outdated > 0 && { rebuilding: scoped.view.outdated }) };
    }),
  );
