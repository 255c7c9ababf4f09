/** The `recall` tool. */
import { Effect, Schema } from "effect";
import { LIMITS } from "../../../schemas/archive/limits.js";
import type { Provenance } from "../../../schemas/archive/results.js";
import { InputError } from "../../../schemas/input-error.js";
import { cutAfter, cutBefore } from "../../../text/cuts.js";
import { delimit } from "../../../text/delimit.js";
import { advance } from "../../../text/tokens.js";
import { budgetField, largestWithin } from "../budget.js";
import { defineTool, flagField, type Tool, type ToolResult, textField, wholeField } from "../tool.js";

const BUDGET = 4000;
/** Of the sources as JSON. A document may have thousands. */
const LONGEST_SOURCES = 1024;
/** A page holds at least one character, so that paging ends. */
const SHORTEST_PAGE = 4;

const shown = ({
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
    budget: Schema.optional(budgetField(BUDGET)),
  }),
  run: ({ locator, whole = false, offset = 0, budget = BUDGET }, { archive }) =>
    Effect.gen(function* () {
      const { status, text, provenance } = yield* archive.recall({ locator, whole });
      const about = provenance && shown(provenance);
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
