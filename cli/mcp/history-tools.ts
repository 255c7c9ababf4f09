/** The tools that find an agent's way in the history: `search`, `sessions` and `show`. */
import { Clock, Effect, Schema } from "effect";
import { LATEST } from "../../schemas/archive/requests.js";
import { type Hit, isLocator } from "../../schemas/archive/results.js";
import type { Session } from "../../schemas/archive/sessions.js";
import { InputError } from "../../schemas/input-error.js";
import { localTimeZone } from "../../schemas/time.js";
import { delimit } from "../../text/delimit.js";
import { ask, type Freshness, fileNamed, notesOn, showNear, someOf } from "../history.js";
import { projectName } from "../project-name.js";
import { parsePeriod, parseTime } from "../times.js";
import { budgetField, largestWithin } from "./budget.js";
import { aroundHit, pageOfSession } from "./conversation.js";
import { defineTool, flagField, type Tool, type ToolContext, type ToolResult, textField, wholeField } from "./tool.js";

const listField = (description: string): Schema.Schema<ReadonlyArray<string>> =>
  Schema.Array(Schema.String).annotations({ description });

const projectField = Schema.optional(textField("Another project's name or folder"));

const filterFields = {
  project: projectField,
  all: Schema.optional(flagField("Every project")),
  after: Schema.optional(textField("From this time on: ISO 8601, an age such as 3d, or words such as yesterday")),
  before: Schema.optional(textField("Before this time")),
  agents: Schema.optional(listField("Only from these agents, such as claude-code or codex")),
  file: Schema.optional(textField("Only the sessions that edited or read this path")),
};

type GivenFilters = Schema.Struct.Type<typeof filterFields>;

interface Filters {
  readonly project: string | null;
  readonly after: number | null;
  readonly before: number | null;
  readonly agents: ReadonlyArray<string> | null;
  readonly file: string | null;
}

/** It also takes in the lines that the agents have written since the last call. */
const prepare = (given: GivenFilters, context: ToolContext, now: number): Effect.Effect<Filters, InputError> =>
  Effect.gen(function* () {
    const { project, all, agents, file } = given;
    if (all && project !== undefined) return yield* new InputError({ reason: "give project or all, not both" });
    const period = yield* parsePeriod(given, now);
    if (context.transcripts) yield* context.transcripts.catchUp;
    const name = all ? null : projectName(project ?? context.project);
    return { ...period, project: name, agents: someOf(agents), file: fileNamed(file, name) };
  });

const isComplete = ({ behind, rebuilding }: Freshness, { transcripts }: ToolContext): boolean =>
  behind === 0 && !rebuilding && (transcripts?.state().state ?? "current") === "current";

/** A search and a look around one of its hits stay under 2,500 tokens together. */
const BUDGETS = { search: 1150, searchWithLimit: 2000, hit: 1300, session: 4000, sessions: 2000 };

/** A hit's other fields cost over 100 tokens, so a budget shows more answers with fewer hits and longer snippets. */
const SNIPPET_LENGTH = 320;

const shownHit = (
  { locator, documentId, project, session, agent, kind, role, createdAt, snippet }: Hit,
  withProject: boolean,
): ToolResult => ({
  locator,
  documentId,
  ...(withProject && { project }),
  session,
  agent,
  kind,
  role,
  createdAt: new Date(createdAt).toISOString(),
  snippet: delimit(snippet),
});

export const search: Tool = defineTool({
  name: "search",
  description:
    "Search earlier conversations, tool output and notes of this project. Give a query, or a relation with a session. Pass a hit's locator to show for the conversation around it.",
  effect: "reads",
  input: Schema.Struct({
    query: Schema.optional(textField("Words, a path, a symbol, an error message or a commit. Quotes ask for a phrase")),
    relation: Schema.optional(
      Schema.Literal(...LATEST).annotations({ description: "Instead of a query: what to find in one session" }),
    ),
    session: Schema.optional(textField("Only this session, by its id or the start of it")),
    ...filterFields,
    kinds: Schema.optional(listField("Only these kinds, such as message, tool-call, tool-result or note")),
    roles: Schema.optional(listField("Only these roles, such as user or assistant")),
    bySession: Schema.optional(flagField("Give each session its best hit before any a second")),
    now: Schema.optional(textField('The time from which "yesterday" is counted')),
    limit: Schema.optional(wholeField(1, 100, "The most hits (default 10, or 1 for a relation)")),
    budget: Schema.optional(budgetField(`${BUDGETS.search}, or ${BUDGETS.searchWithLimit} with a limit`)),
  }),
  run: ({ query = "", relation, session, kinds, roles, bySession = false, limit = null, budget, ...given }, context) =>
    Effect.gen(function* () {
      const clock = yield* Clock.currentTimeMillis;
      const now = given.now === undefined ? null : yield* parseTime("now", given.now, clock);
      const filters = yield* prepare(given, context, now ?? clock);
      const result = yield* ask(
        context.archive,
        {
          ...filters,
          query,
          relation,
          session,
          kinds: someOf(kinds),
          roles: someOf(roles),
          bySession,
          now,
          limit,
          snippetLength: limit === null ? SNIPPET_LENGTH : null,
        },
        "give either a query, or a relation with a session",
      );
      const [hits, notes] = [result.hits.map((hit) => shownHit(hit, given.all === true)), notesOn(result)];
      const room = budget ?? (limit === null ? BUDGETS.search : BUDGETS.searchWithLimit);
      return yield* largestWithin(room, [0, hits.length], (count) => ({
        hits: hits.slice(0, count),
        omitted: hits.length - count,
        complete: isComplete(result, context),
        ...(count > 0 && { timeZone: localTimeZone() }),
        ...(notes.length > 0 && { notes }),
      }));
    }),
});

const shownSession = (one: Session, withProject: boolean): ToolResult => ({
  session: one.session,
  ...(withProject && { project: one.project }),
  agent: one.agent,
  title: delimit(one.title),
  startedAt: new Date(one.startedAt).toISOString(),
  endedAt: new Date(one.endedAt).toISOString(),
  messages: one.messages,
  file: one.file,
});

export const sessions: Tool = defineTool({
  name: "sessions",
  description:
    "List this project's sessions with their titles, the newest first. With file, those that edited it come before those that read it. Pass a session to show to read it.",
  effect: "reads",
  input: Schema.Struct({
    ...filterFields,
    subagents: Schema.optional(flagField("List those of subagents too. Default: only with file")),
    limit: Schema.optional(wholeField(1, 200, "Default: 15")),
    budget: Schema.optional(budgetField(BUDGETS.sessions)),
  }),
  run: ({ limit = 15, budget = BUDGETS.sessions, ...given }, context) =>
    Effect.gen(function* () {
      const filters = yield* prepare(given, context, yield* Clock.currentTimeMillis);
      const subagents = given.subagents ?? filters.file !== null;
      const list = yield* context.archive.sessions({ ...filters, subagents, limit });
      const shown = list.sessions.map((one) => shownSession(one, given.all === true));
      return yield* largestWithin(budget, [0, shown.length], (count) => ({
        sessions: shown.slice(0, count),
        omitted: list.total - count,
        complete: isComplete(list, context),
        timeZone: localTimeZone(),
      }));
    }),
});

const AROUND = 2;
/** More than the largest budget has room for. */
const TURNS_A_PAGE = 500;

export const show: Tool = defineTool({
  name: "show",
  description:
    "Read the conversation around a hit, given its locator, or a session from its start. Tool steps are only counted unless tools is set. A turn that was cut has a locator for recall.",
  effect: "reads",
  input: Schema.Struct({
    locator: Schema.optional(textField("From a search hit or a hint")),
    session: Schema.optional(textField("Instead of a locator: a session's id or the start of it")),
    around: Schema.optional(wholeField(0, 100, `Messages before and after the hit (default ${AROUND})`)),
    offset: Schema.optional(wholeField(0, 2 ** 32, "For a session: the next of an earlier call")),
    tools: Schema.optional(flagField("Also give tool calls, their output and thinking")),
    project: projectField,
    budget: Schema.optional(budgetField(`${BUDGETS.hit} for a hit, ${BUDGETS.session} for a session`)),
  }),
  run: ({ locator, session, around, offset, tools = false, project, budget }, context) =>
    Effect.gen(function* () {
      const target = locator ?? session;
      if (target === undefined) return yield* new InputError({ reason: "give a locator or a session" });
      if (context.transcripts) yield* context.transcripts.catchUp;
      const request = isLocator(target)
        ? { target, tools, around: around ?? AROUND, offset: offset ?? null }
        : { target, tools, around: around ?? null, offset: offset ?? null, limit: TURNS_A_PAGE };
      const conversation = yield* project === undefined
        ? showNear(context.archive, request, projectName(context.project))
        : context.archive.show({ ...request, project: projectName(project) });
      return yield* isLocator(target)
        ? aroundHit(conversation, tools, budget ?? BUDGETS.hit)
        : pageOfSession(conversation, tools, budget ?? BUDGETS.session);
    }),
});
