/** The commands that set up an outside backend: `init` and `conform`. */

import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Effect, Predicate, Stream } from "effect";
import { chooseBackends } from "../../pipelines/plan/backends.js";
import { findConfig } from "../../pipelines/plan/config.js";
import { starterConfig } from "../../pipelines/plan/starter.js";
import { CONFIG_FILE } from "../../schemas/evaluation/config.js";
import type { BackendCommand } from "../../schemas/evaluation/protocol.js";
import { InputError } from "../../schemas/input-error.js";
import type { ConformanceResult } from "../../stages/harness/conformance.js";
import { conformance } from "../../stages/harness/conformance.js";
import type { FileError } from "../../text/files.js";
import { fileError } from "../../text/lines.js";
import { type CliCommand, defineCommand, NegativeResult, type ReportedError } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { Flag, text } from "../parameters.js";
import { configOption, reposOption, timeoutOption } from "../pipeline.js";
import { readingOptions } from "../reading.js";
import { printable } from "../table.js";

export const initCommand: CliCommand = defineCommand({
  summary: `Write a ${CONFIG_FILE} to start from`,
  examples: [
    'recallgate init --backend "cmd:python3 backend.py" --dataset locomo10.json',
    "recallgate init --dataset questions.csv --documents docs",
    "recallgate init",
  ],
  config: {
    backend: Flag.optional("backend", text("NAME"), 'The backend to gate: a built-in one, or "cmd:COMMAND LINE"'),
    dataset: Flag.optional("dataset", text("PATH"), "The data set to gate it on (default: the built-in suites)"),
    reading: readingOptions,
    repos: reposOption,
    config: Flag.optional(
      "config",
      text("FILE"),
      `Where to write it; commands run in its folder (default: ${CONFIG_FILE})`,
    ),
    json: jsonOption,
  },
  handler: ({ json, config: named, ...wishes }) =>
    Effect.gen(function* () {
      const path = named ?? CONFIG_FILE;
      const config = yield* starterConfig(dirname(resolve(path)), wishes);
      yield* Effect.tryPromise({
        try: () => writeFile(path, `${JSON.stringify(config, null, 2)}\n`, { flag: "wx" }),
        catch: (cause) =>
          Predicate.hasProperty(cause, "code") && cause.code === "EEXIST"
            ? new InputError({ path, reason: "exists and is left as it is; edit it, or name another with --config" })
            : fileError(path, cause),
      });
      if (json) return yield* printJson({ path: resolve(path), config });
      const isOutside = Object.values(config.backends ?? {}).some(({ command }) => command !== undefined);
      const steps = [...(isOutside ? ["conform"] : []), "run quick"];
      const lines = steps.map((step) => `  recallgate ${step}${named ? ` --config ${JSON.stringify(named)}` : ""}`);
      yield* print([`Wrote ${path}. Next:`, ...lines].map(printable).join("\n"));
    }),
});

const lineOf = ({ check, status, detail }: ConformanceResult): string =>
  printable(`  ${status.padEnd(7)}  ${check}${detail === null ? "" : `: ${detail}`}`);

export const conformCommand: CliCommand = defineCommand({
  summary: "Check that your own backend keeps to the protocol",
  examples: ['recallgate conform --backend "cmd:python3 backend.py"', "recallgate conform"],
  config: {
    backends: Flag.repeated(
      "backend",
      text("NAME"),
      '"cmd:COMMAND LINE", or a name from the configuration (default: all of those)',
    ),
    timeout: timeoutOption,
    config: configOption,
    json: jsonOption,
  },
  handler: ({ json, config, ...flags }) =>
    Effect.gen(function* () {
      const { commands } = yield* chooseBackends(yield* findConfig(config), flags);
      if (commands.length === 0)
        return yield* new InputError({
          reason: 'there is no outside backend to check; give --backend "cmd:COMMAND LINE"',
        });
      const show = (line: string): Effect.Effect<void, FileError> => (json ? Effect.void : print(line));
      const checked = (
        spec: BackendCommand,
      ): Effect.Effect<readonly [string, ReadonlyArray<ConformanceResult>], ReportedError> =>
        show(printable(spec.name)).pipe(
          Effect.zipRight(Stream.runCollect(Stream.tap(conformance(spec), (finding) => show(lineOf(finding))))),
          Effect.map((findings) => [spec.name, [...findings]]),
        );
      const results = yield* Effect.forEach(commands, checked);
      const failed = results.flatMap(([, findings]) => findings).filter(({ status }) => status === "fail");
      if (json) yield* printJson({ conforms: failed.length === 0, backends: Object.fromEntries(results) });
      if (failed.length > 0)
        yield* Effect.fail(
          new NegativeResult({
            message: `${failed.length} of the checks failed; docs/gate/backends.md defines the protocol`,
          }),
        );
    }),
});
