/** `recallgate selftest`: proves that each gate can fail, by planting a fault that must turn it red. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect } from "effect";
import { scratchFolder } from "../../analysis/duckdb.js";
import { workPath } from "../../analysis/layout.js";
import { FAULT_HEADER, faultRows, selftestLines, unprovenGates } from "../../report/text.js";
import { RunId } from "../../schemas/evaluation/plan.js";
import { selectGates } from "../../stages/evaluations.js";
import { describeEnvironment } from "../../stages/harness/environment.js";
import { selftest } from "../../stages/harness/selftest.js";
import { type CliCommand, defineCommand, NegativeResult } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { onlyOption } from "../pipeline.js";
import { terminalProgress } from "../progress.js";
import { printable, table } from "../table.js";

export const selftestCommand: CliCommand = defineCommand({
  summary: "Prove that each gate can fail, by planting a fault that must turn it red",
  examples: ["recallgate selftest", "recallgate selftest --only hints. --json"],
  config: { only: onlyOption, json: jsonOption },
  handler: ({ only, json }) =>
    Effect.gen(function* () {
      const ids = (yield* selectGates(only)).map(({ id }) => id);
      const out = yield* scratchFolder(join(tmpdir(), "recallgate-selftest-"));
      const run = { id: RunId.make("selftest"), out, keepText: false };
      const environment = yield* describeEnvironment(workPath(run, "probe"));
      const result = yield* terminalProgress.start(selftest.name).pipe(
        Effect.flatMap((progress) => selftest.run(ids, { run, key: selftest.name, environment, progress })),
        Effect.scoped,
      );
      const lines = selftestLines(result).map(printable).join("\n");
      yield* json ? printJson(result) : print(`${table(FAULT_HEADER, faultRows(result))}\n\n${lines}`);
      if (result.status === "fail") {
        yield* Effect.fail(
          new NegativeResult({ message: `not shown to be able to fail: ${unprovenGates(result).join(", ")}` }),
        );
      }
    }),
});
