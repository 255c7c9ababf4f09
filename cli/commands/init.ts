/** `recallgate init`: writes a configuration, and never over one. */
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Effect, Predicate } from "effect";
import { starterConfig } from "../../pipelines/plan/starter.js";
import { CONFIG_FILE } from "../../schemas/evaluation/config.js";
import { InputError } from "../../schemas/input-error.js";
import { fileError } from "../../text/lines.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { reposOption } from "../pipeline.js";
import { optionalText } from "../store-options.js";
import { printable } from "../table.js";

export const command: CliCommand = defineCommand({
  summary: `Write a ${CONFIG_FILE} to start from`,
  examples: ['recallgate init --backend "cmd:python3 backend.py" --dataset locomo10.json', "recallgate init"],
  config: {
    backend: optionalText("backend", "NAME", 'The backend to gate: a built-in one, or "cmd:COMMAND LINE"'),
    dataset: optionalText("dataset", "PATH", "The data set to gate it on (default: the built-in suites)"),
    repos: reposOption,
    config: optionalText("config", "FILE", `Where to write it; commands run in its folder (default: ${CONFIG_FILE})`),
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
