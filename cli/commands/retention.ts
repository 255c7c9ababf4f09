/** `recallgate retention`: rules by which old documents are forgotten. */
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, defineCommand } from "../command.js";
import { parseDays } from "../durations.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { optionalText, projectInScope, scopeOptions, storeOption, switchOption } from "../store-options.js";
import { table } from "../table.js";

export const command: CliCommand = defineCommand({
  summary: "Show or set how long documents are kept",
  examples: ["recallgate retention", "recallgate retention --all --kind tool-result --keep 30d"],
  config: {
    keep: optionalText("keep", "AGE", "Forget documents older than this, now and from now on"),
    remove: switchOption("remove", "Remove the rule for this project and kind"),
    kind: optionalText("kind", "KIND", "The rule covers only this kind"),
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
