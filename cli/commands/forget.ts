/** `recallgate forget`: documents out of the archive and off the disk, for good. */
import { Clock, Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { InputError } from "../../schemas/input-error.js";
import { DAY_MS } from "../../schemas/time.js";
import { counted, mebibytes } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { parseDays } from "../durations.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { optionalText, projectInScope, repeatedText, storeOption, switchOption } from "../store-options.js";
import { printable } from "../table.js";

export const command: CliCommand = defineCommand({
  summary: "Remove documents for good, and free their bytes",
  examples: [
    "recallgate forget --session 4f1c",
    "recallgate forget --all --kind tool-result --older-than 90d --dry-run",
    "recallgate forget --project old-shop",
  ],
  config: {
    documents: repeatedText("document", "ID", "Every version of this document"),
    session: optionalText("session", "ID", "The documents of this session"),
    before: optionalText("before", "TIME", "Documents created before this time"),
    olderThan: optionalText("older-than", "AGE", "Documents older than this, such as 90d or 12h"),
    kinds: repeatedText("kind", "KIND", "Documents of this kind"),
    expired: switchOption("expired", "Documents that have expired"),
    project: optionalText(
      "project",
      "NAME",
      "Where to look (default: the current repository). Alone, it forgets that whole project",
    ),
    all: switchOption("all", "Look in every project"),
    dryRun: switchOption("dry-run", "Only count what would be forgotten"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ documents, session, before, olderThan, kinds, expired, dryRun, store, json, ...flags }) =>
    Effect.gen(function* () {
      if (before !== undefined && olderThan !== undefined)
        return yield* new InputError({ reason: "give --before or --older-than, not both" });
      const cutoff =
        olderThan === undefined
          ? before
          : Math.floor((yield* Clock.currentTimeMillis) - (yield* parseDays(olderThan)) * DAY_MS);
      const conditions = {
        ...(documents.length > 0 && { documents }),
        ...(kinds.length > 0 && { kinds }),
        ...(session !== undefined && { session }),
        ...(cutoff !== undefined && { before: cutoff }),
        ...(expired && { expired }),
      };
      if (Object.keys(conditions).length === 0 && flags.project === undefined) {
        return yield* new InputError({
          reason:
            "say what to forget, with --document, --session, --project, --kind, --before, --older-than or --expired",
        });
      }
      const project = yield* projectInScope(flags);
      const archive = yield* connectArchive({ store });
      const result = yield* archive.forget({ ...conditions, project, dryRun });
      // With nothing selected, the text may still be in a frozen hint, or in the parts of an interrupted import.
      const freed = dryRun ? undefined : yield* archive.compact();
      if (json) return yield* printJson({ ...result, ...freed });
      const place =
        project === null ? "all projects" : `the project ${printable(yield* archive.resolveProject(project))}`;
      const size = freed
        ? ` The store went from ${mebibytes(freed.diskBytesBefore)} to ${mebibytes(freed.diskBytesAfter)}.`
        : "";
      const kept = result.shared ? ` Other sessions keep ${counted(result.shared, "replayed message")}.` : "";
      yield* print(
        `${dryRun ? "Would forget" : "Forgot"} ${counted(result.forgotten, "document version")} in ${place}.${kept}${size}`,
      );
    }),
});
