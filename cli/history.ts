/** What the commands and the MCP tools share in asking for history: their filters, and their notes on an answer. */
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { Effect, Struct } from "effect";
import type { Archive } from "../api/archive.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { InputOf } from "../schemas/archive/protocol.js";
import type { LatestRequest } from "../schemas/archive/requests.js";
import type { SearchResult } from "../schemas/archive/results.js";
import type { Conversation } from "../schemas/archive/sessions.js";
import { InputError } from "../schemas/input-error.js";
import { LATEST_DATE } from "../schemas/time.js";
import { localSpan, localTime } from "./times.js";

/** Null, which a request takes for absent, in place of an empty list. */
export const someOf = <A>(values: ReadonlyArray<A> | undefined): ReadonlyArray<A> | null =>
  values?.length ? values : null;

/** A path that is there, or that says it is relative, means that very file. Any other is matched by its end. */
export const fileNamed = (path: string | undefined): string | null => {
  if (path === undefined || isAbsolute(path)) return path ?? null;
  return /^\.\.?[\\/]/.test(path) || existsSync(path) ? resolve(path) : path;
};

type Question = Omit<InputOf<"search">, "sessions"> & {
  readonly relation: LatestRequest["relation"] | undefined;
  readonly session: string | undefined;
};

/** A search, or a relation of one session. `usage` is the complaint about a question that is neither. */
export const ask = (
  archive: Archive,
  { relation, session, ...request }: Question,
  usage: string,
): Effect.Effect<SearchResult, ArchiveError> =>
  Effect.gen(function* () {
    const hasQuery = request.query.trim() !== "";
    if (hasQuery && relation === undefined)
      return yield* archive.search({ ...request, sessions: session === undefined ? null : [session] });
    if (hasQuery || relation === undefined || session === undefined) return yield* new InputError({ reason: usage });
    if (request.after ?? request.roles ?? request.agents ?? request.file)
      return yield* new InputError({ reason: "a relation takes no filter by after, role, agent or file" });
    const scope = Struct.pick(request, "project", "before", "kinds", "limit");
    const found = yield* archive.latest({ ...scope, relation, session });
    if (found.hits.length > 0) return found;
    // No hit may mean that the id is only the start of one, or a mistake.
    const [whole] = (yield* archive.sessions({ ...Struct.pick(scope, "project"), sessions: [session] })).sessions;
    return whole && whole.session !== session
      ? yield* archive.latest({ ...scope, relation, session: whole.session })
      : found;
  });

/** A session's id is as good from another folder, so one that `project` lacks is looked for in all. */
export const showNear = (
  archive: Archive,
  request: InputOf<"show">,
  project: string,
): Effect.Effect<Conversation, ArchiveError> =>
  Effect.catchTag(archive.show({ ...request, project }), "InputError", () => archive.show(request));

const spanOf = (after: number, before: number): string => {
  if (after <= -LATEST_DATE) return `before ${localTime(before)}`;
  return before >= LATEST_DATE ? `from ${localTime(after)} on` : localSpan(after, before);
};

/** How the search understood the query, and what it had to do without. */
export const notesOn = ({ periods = [], warning }: SearchResult): ReadonlyArray<string> => [
  ...(warning ? [`Warning: ${warning}.`] : []),
  ...periods.map(({ text, after, before }) => `Read "${text}" as ${spanOf(after, before)}.`),
];
