/** `recallgate conform`: checks that an outside backend keeps to the protocol. */
import { Effect, Stream } from "effect";
import { chooseBackends } from "../../pipelines/plan/backends.js";
import { findConfig } from "../../pipelines/plan/config.js";
import type { BackendCommand } from "../../schemas/evaluation/outside.js";
import { InputError } from "../../schemas/input-error.js";
import { conformance, type Finding } from "../../stages/outside/conformance.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { configOption, timeoutOption } from "../pipeline.js";
import { repeatedText } from "../store-options.js";
import { printable } from "../table.js";

const lineOf = ({ check, status, detail }: Finding): string =>
  printable(`  ${status.padEnd(7)}  ${check}${detail === null ? "" : `: ${detail}`}`);

export const command: CliCommand = defineCommand({
  summary: "Check that an outside backend keeps to the protocol",
  examples: ['recallgate conform --backend "cmd:python3 backend.py"', "recallgate conform"],
  config: {
    backends: repeatedText(
      "backend",
      "NAME",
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
      const show = (line: string): Effect.Effect<void, Error> => (json ? Effect.void : print(line));
      const checked = (spec: BackendCommand): Effect.Effect<readonly [string, ReadonlyArray<Finding>], Error> =>
        show(printable(spec.name)).pipe(
          Effect.zipRight(Stream.runCollect(Stream.tap(conformance(spec), (finding) => show(lineOf(finding))))),
          Effect.map((findings) => [spec.name, [...findings]]),
        );
      const results = yield* Effect.forEach(commands, checked);
      const failed = results.flatMap(([, findings]) => findings).filter(({ status }) => status === "fail");
      if (json) yield* printJson({ conforms: failed.length === 0, backends: Object.fromEntries(results) });
      if (failed.length > 0)
        yield* Effect.fail(new Error(`${failed.length} of the checks failed; docs/backends.md defines the protocol`));
    }),
});
