/** `recallgate release`: validates an evidence folder and writes the final report. */
import { join } from "node:path";
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { ReleaseReport } from "../../schemas/evaluation/evidence.js";
import { InputError } from "../../schemas/input-error.js";
import { writeJson } from "../../text/files.js";
import { enforceRelease, releaseSummary } from "../attest.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { requireWritable } from "../output-file.js";

export const command: CliCommand = defineCommand({
  summary: "Validate release evidence and decide every gate again",
  examples: [
    "recallgate release --evidence-dir ~/evidence/1.4.0",
    "recallgate release --evidence-dir ~/evidence/1.4.0 --results evaluation-results.md",
  ],
  config: {
    folder: Options.text("evidence-dir").pipe(
      Options.withPseudoName("DIR"),
      Options.withDescription("What run release --evidence-dir wrote"),
    ),
    given: Options.text("output").pipe(
      Options.withPseudoName("FILE"),
      Options.withDescription("The final report (default: DIR/release-report.json)"),
      Options.withDefault(undefined),
    ),
    results: Options.text("results").pipe(
      Options.withPseudoName("FILE"),
      Options.withDescription("Also write the aggregates, which are fit to commit, as Markdown"),
      Options.withDefault(undefined),
    ),
    json: jsonOption,
  },
  handler: ({ folder, given, results, json }) =>
    Effect.gen(function* () {
      const { isEvidence, FINAL_REPORT, resultsOf, validate, writeResults } = yield* Effect.promise(async () => ({
        ...(await import("../../release/evidence.js")),
        ...(await import("../../release/validate.js")),
        ...(await import("../../release/results.js")),
      }));
      for (const path of [given, results].filter((path) => path !== undefined)) {
        if (isEvidence(path, folder))
          return yield* new InputError({ path, reason: "would change the evidence; choose another file" });
        yield* requireWritable(path);
      }
      const output = given ?? join(folder, FINAL_REPORT);
      const { report, run } = yield* validate(folder);
      yield* writeJson(output, ReleaseReport, report);
      if (results !== undefined && run !== undefined) yield* writeResults(results, resultsOf(run, report));
      yield* json ? printJson(report) : print(releaseSummary(report, output));
      yield* enforceRelease(report);
    }),
});
