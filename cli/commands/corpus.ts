/** `recallgate corpus`: the generated corpus as a file of documents. */

import { appendFile, mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { Effect } from "effect";
import { DEFAULT_SEED } from "../../corpus-gen/corpus.js";
import { offeredScales } from "../../schemas/evaluation/artifact.js";
import type { InputError } from "../../schemas/input-error.js";
import { writeCorpus } from "../../stages/harness/generate.js";
import { fileError } from "../../text/lines.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { choice, Flag, integer, text } from "../parameters.js";
import { terminalProgress } from "../progress.js";
import { table } from "../table.js";

/** Finds a wrong path before the work, and tells it from a write that fails later. */
const prepare = (path: string): Effect.Effect<void, InputError> =>
  Effect.tryPromise({
    try: async () => {
      await mkdir(dirname(path), { recursive: true });
      await appendFile(path, "");
    },
    catch: (cause) => fileError(path, cause),
  });

export const corpusCommand: CliCommand = defineCommand({
  summary: "Write a generated corpus as document JSON Lines",
  examples: ["recallgate corpus --scale 100k --seed 7 --output corpus.jsonl"],
  config: {
    scale: Flag.required("scale", choice(offeredScales()), "The size, in windows"),
    seed: Flag.withDefault(
      "seed",
      integer("N"),
      `The same seed gives the same bytes (default: ${DEFAULT_SEED})`,
      DEFAULT_SEED,
    ),
    output: Flag.required("output", text("FILE"), "The file to write or replace"),
    json: jsonOption,
  },
  handler: ({ json, output, ...recipe }) =>
    Effect.gen(function* () {
      yield* prepare(output);
      const summary = yield* terminalProgress.start(`generate ${recipe.scale}`).pipe(
        Effect.flatMap((progress) => writeCorpus(output, recipe, progress)),
        Effect.scoped,
      );
      const { documents, windows, bytes, fingerprint } = summary;
      yield* json ? printJson(summary) : print(table([], Object.entries({ documents, windows, bytes, fingerprint })));
    }),
});
