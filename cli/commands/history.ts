/** The commands that find one's way in the history: `search`, `sessions` and `show`. */
import { Clock, Effect } from "effect";
import { type Archive, connectArchive } from "../../api/archive.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { LATEST } from "../../schemas/archive/requests.js";
import { DEFAULT_AROUND } from "../../schemas/archive/sessions.js";
import { type CliCommand, defineCommand } from "../command.js";
import { ask, fileNamed, gapsIn, notesOn, showNear, someOf } from "../history.js";
import { conversationText, groupedHitsText, hitsText, sessionsText } from "../history-text.js";
import { jsonOption, projectInScope, projectOption, projectOrCurrent, scopeOptions, storeOption } from "../options.js";
import { note, noteAll, print, printJson } from "../output.js";
import { Argument, choice, Flag, integer, text } from "../parameters.js";
import { counted, printable } from "../table.js";
import { parsePeriod, parseTime } from "../times.js";

const filterOptions = {
  after: Flag.optional(
    "after",
    text("TIME"),
    "From this time on: yesterday, 3d, 2026-03-02T14:00 (UTC without a zone)",
  ),
  before: Flag.optional("before", text("TIME"), "Before this time"),
  agents: Flag.repeated("agent", text("NAME"), "Only from this agent, such as claude-code or codex"),
  file: Flag.optional("file", text("PATH"), "Only the sessions that edited or read this file"),
};

const noteNothing = (archive: Archive, what: string, project: string | null): Effect.Effect<void, ArchiveError> =>
  Effect.gen(function* () {
    const { total, behind } = yield* archive.sessions({ limit: 1, waitMs: 0 });
    const remedy = total + behind === 0 ? " No session is stored yet: run recallgate import." : "";
    if (project === null) return yield* note(`No ${what}.${remedy}`);
    const name = printable(yield* archive.resolveProject(project));
    yield* note(`No ${what} in the project ${name}.${remedy || " --all searches every project."}`);
  });

export const searchCommand: CliCommand = defineCommand({
  summary: "Search the archive",
  examples: [
    'recallgate search "why did we drop the retry queue"',
    "recallgate search timeout --after 2w --role user --by-session",
    "recallgate search --all -- --force",
    "recallgate search --relation latest-decision --session 4f1c",
  ],
  config: {
    words: Argument.repeated(text("QUERY"), "Words, a path, a symbol, an error or a commit. Quotes ask for a phrase"),
    relation: Flag.optional("relation", choice(LATEST, "NAME"), `Instead of a query: ${LATEST.join(", ")}`),
    session: Flag.optional(
      "session",
      text("ID"),
      "Only this session, by its id or the start of it. --relation needs one",
    ),
    ...scopeOptions,
    kinds: Flag.repeated("kind", text("KIND"), "Only documents of this kind, such as message or tool-result"),
    roles: Flag.repeated("role", text("ROLE"), "Only what this role wrote, such as user or assistant"),
    ...filterOptions,
    bySession: Flag.switch("by-session", "Group the hits by session, taking each session's best hit first"),
    now: Flag.optional("now", text("TIME"), 'The time from which "yesterday" is counted (default: the clock)'),
    limit: Flag.optional("limit", integer("N"), "How many hits (default: 10, or 1 for a relation)"),
    explain: Flag.switch("explain", "Show the parts of each score"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ words, relation, session, bySession, limit = null, explain, store, json, ...flags }) =>
    Effect.gen(function* () {
      const clock = yield* Clock.currentTimeMillis;
      const now = flags.now === undefined ? null : yield* parseTime("now", flags.now, clock);
      const project = yield* projectInScope(flags);
      const archive = yield* connectArchive({ store });
      const result = yield* ask(
        archive,
        {
          ...(yield* parsePeriod(flags, now ?? clock)),
          query: words.join(" "),
          relation,
          session,
          project,
          kinds: someOf(flags.kinds),
          roles: someOf(flags.roles),
          agents: someOf(flags.agents),
          file: fileNamed(flags.file, project),
          bySession,
          now,
          limit,
          explain,
        },
        "give either a query, or --relation with --session",
      );
      const { hits } = result;
      yield* noteAll([...notesOn(result), ...gapsIn(result, "hits")]);
      if (json) return yield* printJson(result);
      if (hits.length === 0) return yield* noteNothing(archive, "hits", project);
      const ids = [...new Set(hits.map((hit) => hit.session))];
      const titled = bySession ? (yield* archive.sessions({ project, sessions: ids, waitMs: 0 })).sessions : undefined;
      yield* print(titled ? groupedHitsText(hits, titled, flags.all) : hitsText(hits, flags.all));
      if (process.stdout.isTTY) yield* note(`\nRead around a hit: recallgate show ${hits[0]?.locator}`);
    }),
});

/** About a screen. */
const LISTED = 30;

export const sessionsCommand: CliCommand = defineCommand({
  summary: "List sessions with their titles, the newest first",
  examples: ["recallgate sessions --all --after yesterday", "recallgate sessions --file src/cart.ts"],
  config: {
    ...scopeOptions,
    ...filterOptions,
    subagents: Flag.switch("subagents", "List those of subagents too, as --file and --json always do"),
    limit: Flag.optional("limit", integer("N"), `How many (default: ${LISTED}, or all with --json)`),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ agents, file, subagents, limit, store, json, ...flags }) =>
    Effect.gen(function* () {
      const project = yield* projectInScope(flags);
      const archive = yield* connectArchive({ store });
      const list = yield* archive.sessions({
        ...(yield* parsePeriod(flags, yield* Clock.currentTimeMillis)),
        project,
        agents: someOf(agents),
        file: fileNamed(file, project),
        subagents: subagents || json || file !== undefined,
        limit: limit ?? (json ? null : LISTED),
      });
      const { sessions, total } = list;
      yield* noteAll(gapsIn(list, "sessions"));
      if (json) return yield* printJson(list);
      if (total === 0) return yield* noteNothing(archive, "sessions", project);
      yield* print(sessionsText(sessions, flags.all, process.stdout.columns));
      if (total > sessions.length)
        yield* note(`${sessions.length} of ${counted(total, "session")}. --limit gives more.`);
    }),
});

export const showCommand: CliCommand = defineCommand({
  summary: "Read a session, or the conversation around a hit",
  examples: ["recallgate show 4f1c", "recallgate show rg000000080000000000c1d5kq7m2a9hfe --around 5"],
  config: {
    target: Argument.required(text("SESSION|LOCATOR"), "A session's id or the start of it, or a hit's locator"),
    around: Flag.optional("around", integer("N"), `Messages before and after a hit (default: ${DEFAULT_AROUND})`),
    tools: Flag.switch("tools", "Unfold tool calls, their output and thinking"),
    project: { ...projectOption, description: "The session's project (default: the current repository, else any)" },
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ target, around = null, tools, project, store, json }) =>
    Effect.gen(function* () {
      const [archive, request] = [yield* connectArchive({ store }), { target, around, tools }];
      const conversation = yield* project === undefined
        ? showNear(archive, request, projectOrCurrent(project))
        : archive.show({ ...request, project: projectOrCurrent(project) });
      yield* noteAll(gapsIn(conversation, "turns"));
      yield* json ? printJson(conversation) : print(conversationText(conversation, tools));
    }),
});
