/** `context-window-migrate status`: where the migration stands. It never creates a store. */
import { Effect } from "effect";
import { migrationStatus } from "../../archive/migration/verify.js";
import { type CliCommand, defineCommand } from "../command.js";
import { note, print } from "../output.js";
import { optionalText } from "../store-options.js";
import { printable } from "../table.js";
import { destinationOf, destinationOptions, storeOf } from "./flags.js";

export const command: CliCommand = defineCommand({
  summary: "Show the phase, the progress, what blocks it and whether rollback is open",
  examples: ["context-window-migrate status"],
  config: {
    ...destinationOptions,
    source: optionalText("source", "FILE", "Has no effect: the store knows its source"),
  },
  handler: (flags) =>
    Effect.gen(function* () {
      const destination = yield* destinationOf(flags);
      if (!destination.exists()) yield* note(printable(`there is no store at ${storeOf(flags)}`));
      yield* print(JSON.stringify(yield* migrationStatus(destination)));
    }),
});
