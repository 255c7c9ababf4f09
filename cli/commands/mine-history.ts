/** `recallgate mine history`: a frozen suite from a store. */
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { CASE_FAMILIES, mineHistory } from "../../datasets/mining/history.js";
import { InputError } from "../../schemas/input-error.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { projectInScope, scopeOptions, storeOption } from "../store-options.js";
import { table } from "../table.js";

const LIMIT = 200;
const WINDOW_TOKENS = 10_000;

export const command: CliCommand = defineCommand({
  summary: "Make a suite from the history in a store",
  examples: ["recallgate mine history --all --output mine.jsonl", "recallgate eval --dataset mine.jsonl"],
  config: {
    output: Options.text("output").pipe(
      Options.withPseudoName("FILE"),
      Options.withDescription("The file to write or replace"),
    ),
    ...scopeOptions,
    only: Options.choice("only", CASE_FAMILIES).pipe(
      Options.withDescription("One family of cases (default: both)"),
      Options.withDefault(undefined),
    ),
    limit: Options.integer("limit").pipe(
      Options.withPseudoName("N"),
      Options.withDescription(`The most cases of each kind (default: ${LIMIT})`),
      Options.withDefault(LIMIT),
    ),
    windowTokens: Options.integer("window").pipe(
      Options.withPseudoName("TOKENS"),
      Options.withDescription(`How much before a message counts as still visible (default: ${WINDOW_TOKENS})`),
      Options.withDefault(WINDOW_TOKENS),
    ),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ project, all, store, json, ...options }) =>
    Effect.gen(function* () {
      if (options.limit < 1) return yield* new InputError({ reason: "--limit must be 1 or more" });
      if (options.windowTokens < 0) return yield* new InputError({ reason: "--window must be 0 or more" });
      const scope = yield* projectInScope({ project, all });
      const archive = yield* connectArchive({ store });
      const mined = yield* mineHistory(archive.export({ project: scope, liveOnly: true }), options);
      if (json) return yield* printJson(mined);
      const { documents, cases, tags, fingerprint } = mined;
      yield* print(table([], Object.entries({ documents, cases, ...tags, fingerprint })));
    }),
});
