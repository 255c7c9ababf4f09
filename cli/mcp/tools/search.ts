/** The `search` tool. */
import { Effect, Schema } from "effect";
import { LATEST } from "../../../schemas/archive/requests.js";
import type { Hit } from "../../../schemas/archive/results.js";
import { InputError } from "../../../schemas/input-error.js";
import { delimit } from "../../../text/delimit.js";
import { projectName } from "../../store-options.js";
import { budgetField, largestWithin } from "../budget.js";
import { defineTool, flagField, type Tool, type ToolResult, textField, wholeField } from "../tool.js";

const BUDGET = 2000;

const shown = (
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
    budget: Schema.optional(budgetField(BUDGET)),
  }),
  run: (
    { query = "", relation, session, project, all = false, kinds, before = null, limit = null, budget = BUDGET },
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
      const described = hits.map((hit) => shown(hit, all));
      return yield* largestWithin(budget, [0, hits.length], (count) => ({
        hits: described.slice(0, count),
        omitted: hits.length - count,
        complete,
      }));
    }),
});
