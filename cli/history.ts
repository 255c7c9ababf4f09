/** What the commands and the MCP tools share in asking for history: their filters, and their notes on an answer. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { Effect, Struct } from "effect";
import type { Archive } from "../api/archive.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { InputOf } from "../schemas/archive/protocol.js";
import type { LatestRequest } from "../schemas/archive/requests.js";
import type { SearchResult } from "../schemas/archive/results.js";
import type { Conversation } from "../schemas/archive/sessions.js";
import { InputError } from "../schemas/input-error.js";
import { LATEST_DATE } from "../schemas/time.js";
import { counted } from "./table.js";
import { localSpan, localTime } from "./times.js";

/** Null, which a request takes for absent, in place of an empty list. */
export const someOf = <A>(values: ReadonlyArray<A> | undefined): ReadonlyArray<A> | null =>
  values?.length ? values : null;

const checkoutOf = (path: string): string | undefined => {
  const folder = dirname(path);
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === path ? undefined : checkoutOf(folder);
};

/**
 * A path that is there, or that is absolute or starts with a dot, means that very file. Within a project it goes by its
 * place in the checkout, which is the same in every clone and worktree. Any other path is matched by its end.
 */
export const fileNamed = (path: string | undefined, project: string | null): string | null => {
  if (path === undefined) return null;
  if (!isAbsolute(path) && !/^\.\.?[\\/]/.test(path) && !existsSync(path)) return path;
  const checkout = project === null ? undefined : checkoutOf(resolve(path));
  return checkout === undefined ? resolve(path) : relative(checkout, path);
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
export const notesOn = ({ corrections = [], periods = [], warning }: SearchResult): ReadonlyArray<string> => [
  ...(warning ? [`Warning: ${warning}.`] : []),
  ...corrections.map(
    ({ typed, searched, isKept }) => `Searched for "${searched}" ${isKept ? "as well as" : "instead of"} "${typed}".`,
  ),
  ...periods.map(({ text, after, before }) => `Read "${text}" as ${spanOf(after, before)}.`),
];

export type Freshness = Pick<SearchResult, "behind" | "rebuilding">;

/** What an answer may lack. `things` are what it lists. */
export const gapsIn = ({ behind, rebuilding }: Freshness, things: string): ReadonlyArray<string> => [
  ...(behind > 0 ? [`The index is ${counted(behind, "write")} behind, so the newest ${things} may be missing.`] : []),
  ...(rebuilding
    ? [
        `The index is being upgraded, with ${counted(rebuilding, "window")} to go. Until then, titles and the filters by role, agent and file are incomplete.`,
      ]
    : []),
];
