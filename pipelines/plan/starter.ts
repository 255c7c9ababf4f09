/** The configuration that `init` writes. It can be run as it is. */
import { existsSync } from "node:fs";
import { basename, extname, join, relative, resolve, sep } from "node:path";
import { Effect } from "effect";
import { COMMAND_PREFIX } from "../../backends/command/command-line.js";
import { BUILT_IN_BACKENDS, COMPILER } from "../../backends/registry.js";
import { openDataset } from "../../datasets/dataset.js";
import { holdsRepositoryTasks } from "../../datasets/repository-tasks.js";
import { CONFIG_FORMAT, CONFIG_SCHEMA_FILE, type Config } from "../../schemas/evaluation/config.js";
import { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { GATES } from "../../stages/evaluations.js";
import { chooseBackends } from "./backends.js";
import { emptyConfig } from "./config.js";

interface StarterOptions {
  readonly backend?: string | undefined;
  readonly dataset?: string | undefined;
  readonly repos?: string | undefined;
}

const OWN_NAME = "mine";
const MAX_DROP = 0.01;

/** The built-in gates that `put` and `search` are enough for. */
const SEARCH_GATES = ["retrieval.exact-recall", "retrieval.lexical-recall", "retrieval.lexical-mrr"];

const from = (folder: string, path: string): string => relative(folder, resolve(path)).split(sep).join("/") || ".";

const schemaFrom = (folder: string): string => {
  const installed = `./node_modules/recallgate/${CONFIG_SCHEMA_FILE}`;
  return existsSync(join(folder, installed)) ? installed : from(folder, packagePath(CONFIG_SCHEMA_FILE));
};

const nameOf = (path: string): string => {
  const name =
    basename(resolve(path), extname(path))
      .match(/[A-Za-z0-9]+/g)
      ?.join("-")
      .slice(0, 50) ?? "data";
  return GATES.some(({ suite }) => suite === name) ? `own-${name}` : name;
};

/** `folder` is that of the file. */
export const starterConfig = (
  folder: string,
  { backend: given, dataset, repos }: StarterOptions,
): Effect.Effect<Config, InputError> =>
  Effect.gen(function* () {
    const holdsTasks = dataset !== undefined && (yield* holdsRepositoryTasks(dataset));
    const typed = given ?? (holdsTasks ? COMPILER : (BUILT_IN_BACKENDS[0] ?? ""));
    const [own] = (yield* chooseBackends(emptyConfig(), { backends: [typed] })).commands;
    const backend = typed.startsWith(COMMAND_PREFIX) ? OWN_NAME : typed;
    const head = {
      $schema: schemaFrom(folder),
      format: CONFIG_FORMAT,
      backends: { [backend]: own ? { command: own.command } : {} },
    } as const;
    if (dataset === undefined)
      return { ...head, datasets: {}, ...(own && { required: SEARCH_GATES }), thresholds: {}, gates: [] };

    if (!holdsTasks) yield* openDataset(dataset);
    if (holdsTasks && repos === undefined)
      return yield* new InputError({ path: dataset, reason: "holds repository tasks; give --repos DIR too" });
    const name = nameOf(dataset);
    const metrics = holdsTasks ? ["file-recall@5", "file-hit@1"] : ["recall@10", "mrr"];
    return {
      ...head,
      datasets: { [name]: { path: from(folder, dataset), ...(repos && { repos: from(folder, repos) }) } },
      required: [],
      gates: metrics.map((metric) => ({ dataset: name, backend, metric, maxDrop: MAX_DROP })),
    };
  });
