/** The configuration that `init` writes. It can be run as it is. */
import { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { Effect, Stream } from "effect";
import { COMMAND_PREFIX } from "../../backends/command/command-line.js";
import { BUILT_IN_BACKENDS, COMPILER } from "../../backends/registry.js";
import { openOrigin } from "../../datasets/dataset.js";
import { nameOfFile } from "../../datasets/reader.js";
import { CONFIG_FORMAT, CONFIG_SCHEMA_FILE, type Config } from "../../schemas/evaluation/config.js";
import type { Reading } from "../../schemas/evaluation/origin.js";
import { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { RESERVED_SUITES } from "../../stages/evaluations.js";
import { chooseBackends } from "./backends.js";
import { type DatasetSource, sourceOf } from "./choices.js";
import { emptyConfig } from "./config.js";

interface StarterOptions {
  readonly backend?: string | undefined;
  readonly dataset?: string | undefined;
  readonly reading?: Reading;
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
    nameOfFile(resolve(path))
      .match(/[A-Za-z0-9]+/g)
      ?.join("-")
      .slice(0, 50) ?? "data";
  return RESERVED_SUITES.includes(name) ? `own-${name}` : name;
};

/** Enough to see which kinds of label a data set has, without reading a large one through. */
const CASES_SEEN = 1000;

/** The metrics that the data set's labels allow. */
const searchMetrics = (source: DatasetSource): Effect.Effect<ReadonlyArray<string>, InputError> =>
  Effect.gen(function* () {
    const { lines } = yield* openOrigin(source);
    const cases = yield* Stream.runCollect(
      Stream.take(
        Stream.filter(lines, (line) => line.type === "case"),
        CASES_SEEN,
      ),
    );
    const metrics = [...cases].flatMap(({ gold, answers = [], goldSessions = [], mustNot = [] }) => {
      const own = [
        ...(gold.length > 0 ? ["recall@10", "mrr"] : []),
        ...(answers.length > 0 ? ["answer-hit@1", "answer-hit@3"] : []),
      ];
      if (own.length > 0) return own;
      return goldSessions.length > 0 ? ["session-hit@5"] : mustNot.length > 0 ? [] : ["abstention"];
    });
    return [...new Set(metrics)];
  });

/** `folder` is that of the file. */
export const starterConfig = (
  folder: string,
  { backend: given, dataset, repos, reading = {} }: StarterOptions,
): Effect.Effect<Config, InputError> =>
  Effect.gen(function* () {
    const source = dataset === undefined ? undefined : yield* sourceOf(emptyConfig(), dataset, { repos, reading });
    if (source === undefined && Object.values(reading).some(Boolean))
      return yield* new InputError({
        reason: "--documents, --column and --protocol say how to read a data set; give --dataset too",
      });
    const holdsTasks = source?.holdsTasks;
    const typed = given ?? (holdsTasks ? COMPILER : (BUILT_IN_BACKENDS[0] ?? ""));
    const [own] = (yield* chooseBackends(emptyConfig(), { backends: [typed] })).commands;
    const backend = typed.startsWith(COMMAND_PREFIX) ? OWN_NAME : typed;
    const head = {
      $schema: schemaFrom(folder),
      format: CONFIG_FORMAT,
      backends: { [backend]: own ? { command: own.command } : {} },
    } as const;
    if (dataset === undefined || source === undefined)
      return { ...head, datasets: {}, ...(own && { required: SEARCH_GATES }), thresholds: {}, gates: [] };

    if (holdsTasks && source.repos === undefined)
      return yield* new InputError({ path: dataset, reason: "holds repository tasks; give --repos DIR too" });
    const name = source.name ?? nameOf(dataset);
    const { documents, columns, protocol } = reading;
    const entry = {
      path: source.name === undefined ? from(folder, dataset) : dataset,
      ...(repos && { repos: from(folder, repos) }),
      ...(documents && { documents: from(folder, documents) }),
      ...(columns && { columns }),
      ...(protocol && { protocol }),
    };
    const metrics = holdsTasks ? ["file-recall@5", "file-hit@1"] : yield* searchMetrics(source);
    return {
      ...head,
      datasets: { [name]: entry },
      required: [],
      gates: [
        ...metrics.map((metric) => ({ dataset: name, backend, metric, maxDrop: MAX_DROP })),
        { dataset: name, backend, metric: "error-rate", max: 0 },
      ],
    };
  });
