/**
 * The MCP tools of the archive. A result keeps within a token budget, which counts all of the JSON text that the agent
 * receives.
 */

import { createHash } from "node:crypto";
import { Clock, Effect, Schema } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { LATEST } from "../../schemas/archive/requests.js";
import type { Hit, Provenance } from "../../schemas/archive/results.js";
import type { DocumentInput } from "../../schemas/document.js";
import { InputError } from "../../schemas/input-error.js";
import { delimit } from "../../text/delimit.js";
import { advance, countTokens } from "../../text/tokens.js";
import { cutAfter, cutBefore } from "../../text/windows.js";
import { projectName } from "../project-name.js";
import { defineTool, flagField, type Tool, type ToolContext, type ToolResult, textField, wholeField } from "./tool.js";

/** Claude Code cuts a result at 25,000 tokens. */
const LARGEST_BUDGET = 20_000;

const budgetField = (usual: number): Schema.Schema<number> =>
  wholeField(1, LARGEST_BUDGET, `The most tokens that the result may take (default ${usual})`);

/** The largest result that fits, of those from `resultOf(least)` to `resultOf(most)`. */
const largestWithin = (
  budget: number,
  [least, most]: readonly [number, number],
  resultOf: (amount: number) => ToolResult,
): Effect.Effect<ToolResult, InputError> => {
  const cost = (amount: number): number => countTokens(JSON.stringify(resultOf(amount)));
  if (cost(most) <= budget) return Effect.succeed(resultOf(most));
  if (cost(least) > budget)
    return new InputError({ field: "budget", reason: `is too small; this result needs ${cost(least)}` });
  let [fits, over] = [least, most];
  while (over - fits > 1) {
    const middle = (fits + over) >> 1;
    if (cost(middle) <= budget) fits = middle;
    else over = middle;
  }
  return Effect.succeed(resultOf(fits));
};

const SEARCH_BUDGET = 2000;

const shownHit = (
  { locator, documentId, project, session, kind, role, createdAt, snippet }: Hit,
  withProject: boolean,
): ToolResult => ({
  locator,
  documentId,
  ...(withProject && { project }),
  session,
  kind,
  role,
  createdAt: new Date(createdAt).toISOString(),
  snippet: delimit(snippet),
});

export const search: Tool = defineTool({
  name: "search",
  description:
    "Search earlier conversations, tool output and notes of this project. Give a query, or a relation with a session. Pass a hit's locator to recall for its full text.",
  readOnly: true,
  input: Schema.Struct({
    query: Schema.optional(textField("Words, a path, a symbol, an error message or a commit. Quotes ask for a phrase")),
    relation: Schema.optional(
      Schema.Literal(...LATEST).annotations({ description: "Instead of a query: what to find in one session" }),
    ),
    session: Schema.optional(textField("The session of the relation. Every hit names its session")),
    project: Schema.optional(textField("Another project's name or folder")),
    all: Schema.optional(flagField("Search every project")),
    kinds: Schema.optional(
      Schema.Array(Schema.String).annotations({
        description: "Only these kinds, such as message, tool-call, tool-result or note",
      }),
    ),
    before: Schema.optional(textField("Only what was written before this ISO 8601 time")),
    limit: Schema.optional(wholeField(1, 100, "The most hits (default 10, or 1 for a relation)")),
    budget: Schema.optional(budgetField(SEARCH_BUDGET)),
  }),
  run: (
    { query = "", relation, session, project, all = false, kinds, before = null, limit = null, budget = SEARCH_BUDGET },
    context,
  ) =>
    Effect.gen(function* () {
      const isRelation = relation !== undefined && session !== undefined && query.trim() === "";
      if (!isRelation && (query.trim() === "" || relation !== undefined || session !== undefined)) {
        return yield* new InputError({ reason: "give either a query, or a relation with a session" });
      }
      if (all && project !== undefined) return yield* new InputError({ reason: "give project or all, not both" });
      const { archive, transcripts } = context;
      if (transcripts) yield* transcripts.catchUp;
      const scope = {
        project: all ? null : projectName(project ?? context.project),
        before,
        limit,
        kinds: kinds?.length ? kinds : null,
      };
      const { hits, behind } = yield* isRelation
        ? archive.latest({ ...scope, relation, session })
        : archive.search({ ...scope, query });
      const complete = behind === 0 && (transcripts?.state().state ?? "current") === "current";
      const described = hits.map((hit) => shownHit(hit, all));
      return yield* largestWithin(budget, [0, hits.length], (count) => ({
        hits: described.slice(0, count),
        omitted: hits.length - count,
        complete,
      }));
    }),
});

const RECALL_BUDGET = 4000;
/** Of the sources as JSON. A document may have thousands. */
const LONGEST_SOURCES = 1024;
/** A page holds at least one character, so that paging ends. */
const SHORTEST_PAGE = 4;

const shownProvenance = ({
  documentId,
  project,
  session,
  parentSession,
  kind,
  role,
  createdAt,
  sources,
  bytes,
  supersededBy,
}: Provenance): ToolResult => ({
  documentId,
  project,
  session,
  parentSession,
  kind,
  role,
  createdAt: new Date(createdAt).toISOString(),
  ...(JSON.stringify(sources).length <= LONGEST_SOURCES ? { sources } : { sourcesOmitted: sources.length }),
  bytes,
  supersededBy,
});

export const recall: Tool = defineTool({
  name: "recall",
  description:
    "Read the stored text that a locator names, with where it came from. If the result has next, call again with that as offset for the rest.",
  readOnly: true,
  input: Schema.Struct({
    locator: textField("From a search hit or a hint"),
    whole: Schema.optional(flagField("The whole document, rather than the hit with its surroundings")),
    offset: Schema.optional(
      wholeField(0, LIMITS.joinedTextBytes, "The next of an earlier call with the same locator and whole"),
    ),
    budget: Schema.optional(budgetField(RECALL_BUDGET)),
  }),
  run: ({ locator, whole = false, offset = 0, budget = RECALL_BUDGET }, { archive }) =>
    Effect.gen(function* () {
      const { status, text, provenance } = yield* archive.recall({ locator, whole });
      const about = provenance && shownProvenance(provenance);
      if (text === null) return yield* largestWithin(budget, [0, 0], () => ({ status, text, provenance: about }));
      const all = Buffer.from(text);
      if (offset > all.length)
        return yield* new InputError({ field: "offset", reason: `is past the text's ${all.length} bytes` });
      const start = cutAfter(all, offset, 0);
      const rest = all.subarray(start);
      const least = Math.min(SHORTEST_PAGE, rest.length);
      return yield* largestWithin(budget, [least, Math.max(least, advance(rest, 0, budget))], (size) => {
        const end = cutBefore(rest, size, 0);
        return {
          status,
          text: delimit(rest.toString("utf8", 0, end)),
          ...(end < rest.length && { next: start + end }),
          provenance: about,
        };
      });
    }),
});

const noteFields = {
  kind: Schema.optional(Schema.Literal("note", "decision").annotations({ description: "Default: note" })),
  expiresAt: Schema.optional(textField("An ISO 8601 time after which it no longer holds")),
};

type Note = Pick<DocumentInput, "project" | "kind" | "text" | "expiresAt" | "supersedes">;

/** A note's id comes from its text, so saying the same thing twice leaves one current note. */
const write = (note: Note, { archive, session, redact }: ToolContext): Effect.Effect<ToolResult, ArchiveError> =>
  Effect.gen(function* () {
    if (note.text.trim() === "") return yield* new InputError({ field: "text", reason: "is empty" });
    const text = redact(note.text.toWellFormed());
    const id = `note:${createHash("sha256").update(text).digest("hex").slice(0, 16)}`;
    const createdAt = yield* Clock.currentTimeMillis;
    const [receipt] = yield* archive.put([{ ...note, id, text, session, createdAt, role: "agent" }]);
    if (receipt === undefined || receipt.status === "forgotten") {
      return yield* new InputError({
        field: "text",
        reason: "was forgotten at the user's request, and is not stored again",
      });
    }
    return { status: "stored", documentId: id, locator: receipt.locator };
  });

export const remember: Tool = defineTool({
  name: "remember",
  description:
    "Store a fact or a decision for later sessions of this project. To replace one that is out of date, use supersede.",
  readOnly: false,
  input: Schema.Struct({
    text: textField("What to remember, understandable without this conversation"),
    ...noteFields,
    project: Schema.optional(textField("Another project's name or folder")),
  }),
  run: ({ text, kind = "note", expiresAt = null, project }, context) =>
    write({ text, kind, expiresAt, project: projectName(project ?? context.project) }, context),
});

export const supersede: Tool = defineTool({
  name: "supersede",
  description:
    "Replace a stored document that is no longer true. Searches stop finding it, and recalling it leads to the new text.",
  readOnly: false,
  input: Schema.Struct({
    locator: textField("Of the document to replace, from search or remember"),
    text: textField("What holds now"),
    ...noteFields,
  }),
  run: ({ locator, text, kind, expiresAt = null }, context) =>
    Effect.gen(function* () {
      const { status, provenance: old } = yield* context.archive.recall({ locator });
      if (old === null || status === "superseded") {
        const remedy = old?.supersededBy
          ? `its replacement is ${old.supersededBy.locator}`
          : "search for the document again";
        return yield* new InputError({ field: "locator", reason: `is ${status}; ${remedy}` });
      }
      const note = { text, kind: kind ?? (old.kind === "decision" ? "decision" : "note"), expiresAt };
      const written = yield* write({ ...note, project: old.project, supersedes: old.documentId }, context);
      return { ...written, superseded: old.documentId };
    }),
});

export const status: Tool = defineTool({
  name: "status",
  description:
    "How much the archive holds over all projects, which project is searched, and whether the latest transcripts are in it.",
  readOnly: true,
  input: Schema.Struct({}),
  run: (_, { archive, project, transcripts }) =>
    Effect.gen(function* () {
      if (transcripts) yield* transcripts.catchUp;
      const { pid, documents, windows, backlog, rssBytes, phase } = yield* archive.status();
      const searched = yield* archive.resolveProject(project);
      return {
        project: searched,
        documents,
        windows,
        backlog,
        phase,
        pid,
        rssBytes,
        transcripts: transcripts?.state() ?? { state: "off" },
      };
    }),
});
