/** `recallgate alias`: two project names as one project. */
import * as Args from "@effect/cli/Args";
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { projectName, projectOrCurrent, storeOption, switchOption } from "../store-options.js";
import { table } from "../table.js";

export const command: CliCommand = defineCommand({
  summary: "Join a project, such as a folder that has moved, to another",
  examples: ["recallgate alias /old/place/shop /srv/shop", "recallgate alias --remove /old/place/shop"],
  config: {
    from: Args.text({ name: "PROJECT" }).pipe(
      Args.withDescription("The project to join. Without it, the aliases are listed"),
      Args.withDefault(undefined),
    ),
    to: Args.text({ name: "TARGET" }).pipe(
      Args.withDescription("The project that it joins (default: the current repository)"),
      Args.withDefault(undefined),
    ),
    remove: switchOption("remove", "Make PROJECT its own project again"),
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
