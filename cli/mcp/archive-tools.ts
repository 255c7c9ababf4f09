/** The tools that recall a document, write notes and tell the archive's state. */
import { createHash } from "node:crypto";
import { Clock, Effect, Schema } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Provenance } from "../../schemas/archive/results.js";
import { type DocumentInput, NOTE_KINDS, NOTE_PREFIX } from "../../schemas/document.js";
import { InputError } from "../../schemas/input-error.js";
import { delimit } from "../../text/delimit.js";
import { advance } from "../../text/tokens.js";
import { cutAfter, cutBefore } from "../../text/windows.js";
import { projectName } from "../project-name.js";
import { budgetField, largestWithin } from "./budget.js";
import { defineTool, flagField, type Tool, type ToolContext, type ToolResult, textField, wholeField } from "./tool.js";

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
  effect: "reads",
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
  kind: Schema.optional(Schema.Literal(...NOTE_KINDS).annotations({ description: "Default: note" })),
  expiresAt: Schema.optional(textField("An ISO 8601 time after which it no longer holds")),
};

type Note = Pick<DocumentInput, "project" | "kind" | "text" | "expiresAt" | "supersedes">;

/** A note's id comes from its text, so saying the same thing twice leaves one current note. */
const write = (note: Note, { archive, session, redact }: ToolContext): Effect.Effect<ToolResult, ArchiveError> =>
  Effect.gen(function* () {
    if (note.text.trim() === "") return yield* new InputError({ field: "text", reason: "is empty" });
    const text = redact(note.text.toWellFormed());
    const id = NOTE_PREFIX + createHash("sha256").update(text).digest("hex").slice(0, 16);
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
    "Store a fact or a decision for later sessions of this project; search and compile find it. To tie it to code, use memory_add. To replace one that is out of date, use supersede.",
  effect: "adds",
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
  effect: "replaces",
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
  effect: "reads",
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
