/** The `remember` and `supersede` tools. */
import { createHash } from "node:crypto";
import { Clock, Effect, Schema } from "effect";
import type { ArchiveError } from "../../../schemas/archive/errors.js";
import type { DocumentInput } from "../../../schemas/document.js";
import { InputError } from "../../../schemas/input-error.js";
import { projectName } from "../../store-options.js";
import { defineTool, type Tool, type ToolContext, type ToolResult, textField } from "../tool.js";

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
