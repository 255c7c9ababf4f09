/**
 * The commands that decide what the archive keeps, and how: `forget`, `retention`, `alias`, `compact` and `reindex`.
 */

import { Clock, Effect } from "effect";
import { type Archive, connectArchive } from "../../api/archive.js";
import { InputError } from "../../schemas/input-error.js";
import { DAY_MS } from "../../schemas/time.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption, parseDays, projectInScope, projectOrCurrent, scopeOptions, storeOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { Argument, Flag, text } from "../parameters.js";
import { projectName } from "../project-name.js";
import { counted, mebibytes, printable, table } from "../table.js";
import { parseTime } from "../times.js";

/** Hits and lists show the start of an id, which is not enough for what cannot be undone. */
const noteWholeId = (archive: Archive, project: string | null, given: string): Effect.Effect<void> =>
  Effect.flatMap(archive.sessions({ project, sessions: [given] }), ({ sessions: [found] }) =>
    found && found.session !== given
      ? note(printable(`forget needs the whole id: --session ${found.session}`))
      : Effect.void,
  ).pipe(Effect.ignore);

export const forgetCommand: CliCommand = defineCommand({
  summary: "Remove documents for good, and free their bytes",
  examples: [
    "recallgate forget --session 4f1c",
    "recallgate forget --all --kind tool-result --older-than 90d --dry-run",
    "recallgate forget --project old-shop",
  ],
  config: {
    documents: Flag.repeated("document", text("ID"), "Every version of this document"),
    session: Flag.optional("session", text("ID"), "The documents of this session, by its whole id"),
    before: Flag.optional("before", text("TIME"), "Documents created before this time, in UTC unless it has a zone"),
    olderThan: Flag.optional("older-than", text("AGE"), "Documents older than this, such as 90d or 12h"),
    kinds: Flag.repeated("kind", text("KIND"), "Documents of this kind"),
    expired: Flag.switch("expired", "Documents that have expired"),
    project: Flag.optional(
      "project",
      text("NAME"),
      "Where to look (default: the current repository). Alone, it forgets that whole project",
    ),
    all: Flag.switch("all", "Look in every project"),
    dryRun: Flag.switch("dry-run", "Only count what would be forgotten"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ documents, session, before, olderThan, kinds, expired, dryRun, store, json, ...flags }) =>
    Effect.gen(function* () {
      if (before !== undefined && olderThan !== undefined)
        return yield* new InputError({ reason: "give --before or --older-than, not both" });
      const now = yield* Clock.currentTimeMillis;
      const named = before === undefined ? undefined : yield* parseTime("before", before, now);
      const cutoff = olderThan === undefined ? named : Math.floor(now - (yield* parseDays(olderThan)) * DAY_MS);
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
      if (session !== undefined && result.forgotten === 0) yield* noteWholeId(archive, project, session);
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

export const retentionCommand: CliCommand = defineCommand({
  summary: "Show or set how long documents are kept",
  examples: ["recallgate retention", "recallgate retention --all --kind tool-result --keep 30d"],
  config: {
    keep: Flag.optional("keep", text("AGE"), "Forget documents older than this, now and from now on"),
    remove: Flag.switch("remove", "Remove the rule for this project and kind"),
    kind: Flag.optional("kind", text("KIND"), "The rule covers only this kind"),
    ...scopeOptions,
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ keep, remove, kind, store, json, ...flags }) =>
    Effect.gen(function* () {
      if (keep !== undefined && remove) return yield* new InputError({ reason: "give --keep or --remove, not both" });
      const days = keep === undefined ? [] : [yield* parseDays(keep)];
      const named = yield* projectInScope(flags);
      const archive = yield* connectArchive({ store });
      let rules = yield* archive.retention();
      if (keep !== undefined || remove) {
        const project = named === null ? undefined : yield* archive.resolveProject(named);
        const others = rules.filter((rule) => rule.project !== project || rule.kind !== kind);
        rules = yield* archive.retention([
          ...others,
          ...days.map((age) => ({ days: age, project: project ?? null, kind: kind ?? null })),
        ]);
      }
      if (json) return yield* printJson({ rules });
      if (rules.length === 0) return yield* print("No rules: everything is kept.");
      yield* print(
        table(
          ["project", "kind", "days"],
          rules.map((rule) => [rule.project ?? "(all)", rule.kind ?? "(all)", rule.days]),
        ),
      );
    }),
});

export const aliasCommand: CliCommand = defineCommand({
  summary: "Join a project, such as a folder that has moved, to another",
  examples: ["recallgate alias /old/place/shop /srv/shop", "recallgate alias --remove /old/place/shop"],
  config: {
    from: Argument.optional(text("PROJECT"), "The project to join. Without it, the aliases are listed"),
    to: Argument.optional(text("TARGET"), "The project that it joins (default: the current repository)"),
    remove: Flag.switch("remove", "Make PROJECT its own project again"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ from, to, remove, store, json }) =>
    Effect.gen(function* () {
      if (remove && (from === undefined || to !== undefined))
        return yield* new InputError({ reason: "--remove takes one project" });
      const change =
        from === undefined ? undefined : { project: projectName(from), target: remove ? null : projectOrCurrent(to) };
      const aliases = yield* (yield* connectArchive({ store })).aliases(change);
      if (json) return yield* printJson({ aliases });
      yield* print(
        aliases.length === 0
          ? "No aliases."
          : table(
              ["project", "is part of"],
              aliases.map(({ project, target }) => [project, target]),
            ),
      );
    }),
});

export const compactCommand: CliCommand = defineCommand({
  summary: "Free the disk space that the archive no longer needs",
  examples: ["recallgate compact"],
  config: { store: storeOption, json: jsonOption },
  handler: ({ store, json }) =>
    Effect.gen(function* () {
      const sizes = yield* (yield* connectArchive({ store })).compact();
      yield* json
        ? printJson(sizes)
        : print(`The store went from ${mebibytes(sizes.diskBytesBefore)} to ${mebibytes(sizes.diskBytesAfter)}.`);
    }),
});

export const reindexCommand: CliCommand = defineCommand({
  summary: "Rebuild the archive's index from its documents",
  examples: ["recallgate reindex"],
  config: { store: storeOption, json: jsonOption },
  handler: ({ store, json }) =>
    Effect.gen(function* () {
      const archive = yield* connectArchive({ store });
      yield* Effect.zipRight(archive.reindex(), archive.settle());
      const { documents, windows } = yield* archive.status();
      yield* json
        ? printJson({ documents, windows })
        : print(`Indexed ${counted(windows, "window")} of ${counted(documents, "document")}.`);
    }),
});
