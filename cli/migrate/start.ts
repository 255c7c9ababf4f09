/** `context-window-migrate start`: copies the legacy archive, or goes on with a copy that was cut short. */
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { copy } from "../../archive/migration/copy.js";
import { migrationStatus } from "../../archive/migration/verify.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, defineCommand } from "../command.js";
import { print } from "../output.js";
import { terminalProgress } from "../progress.js";
import { optionalText, switchOption } from "../store-options.js";
import { countOf, destinationOf, destinationOptions } from "./flags.js";

export const command: CliCommand = defineCommand({
  summary: "Copy a legacy archive into an empty store, or resume the copy",
  examples: ["context-window-migrate start --offline --source ~/.pi/context-window/archive.db"],
  config: {
    source: Options.text("source").pipe(Options.withPseudoName("FILE"), Options.withDescription("The legacy archive")),
    offline: switchOption("offline", "Your word that no program writes to the legacy archive any more (required)"),
    batch: optionalText("batch-size", "N", "The most rows in one commit, from 1 to 100000 (default: 100)"),
    ...destinationOptions,
  },
  handler: ({ source, offline, batch = "100", ...flags }) =>
    Effect.gen(function* () {
      if (!offline) {
        return yield* new InputError({
          reason: "stop every program that uses the legacy archive, and then say so with --offline",
        });
      }
      const batchSize = yield* countOf("--batch-size", batch, 100_000);
      const destination = yield* destinationOf(flags);
      yield* Effect.scoped(
        Effect.flatMap(terminalProgress.start("copy"), (onProgress) =>
          copy(destination, { source, batchSize, onProgress }),
        ),
      );
      yield* print(JSON.stringify({ accepted: true, status: yield* migrationStatus(destination) }));
    }),
});
