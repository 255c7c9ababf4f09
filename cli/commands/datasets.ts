/** `recallgate datasets`: the catalogue of public data sets, and the cache from which `--dataset NAME` takes them. */
import { join } from "node:path";
import { Effect, Either, type Scope } from "effect";
import { type AddOptions, addDataset, datasetsIn, getDataset } from "../../datasets/catalogue/acquire.js";
import {
  type CachedDataset,
  cacheFolder,
  findCached,
  isDatasetName,
  listCached,
} from "../../datasets/catalogue/cache.js";
import { CATALOGUE, type CatalogueEntry, catalogueEntry, commandToGet } from "../../datasets/catalogue/catalogue.js";
import { machineFolder, tryLock } from "../../pipelines/runtime/locks.js";
import { InputError, suggestion } from "../../schemas/input-error.js";
import { type FileError, hashText, makeFolder, remove } from "../../text/files.js";
import { type CliCommand, commandGroup, defineCommand, NegativeResult, type ReportedError } from "../command.js";
import { jsonOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { Argument, Flag, text, type ValueType } from "../parameters.js";
import { terminalProgress } from "../progress.js";
import { tableOptions } from "../reading.js";
import { counted, printable, table } from "../table.js";

const ALL = "all";
const NAMES = CATALOGUE.map(({ name }) => name);

const checkedText = (label: string, isValid: (word: string) => boolean, problem: string): ValueType<string> => ({
  label,
  parse: (word) => (isValid(word) ? Either.right(word) : Either.left(problem)),
});

const datasetName = checkedText("NAME", isDatasetName, "a data set's name is up to 64 letters, digits, _ and -");

const address = checkedText(
  "URL",
  (word) => /^https?:\/\/[^/@]+(\/|$)/i.test(word) && URL.canParse(word),
  "--from takes an http or https address without a password; for a local file, use datasets add",
);

const digest = checkedText("HASH", (word) => /^[0-9a-f]{64}$/i.test(word), "--sha256 takes 64 hexadecimal digits");

const reposOption = Flag.optional("repos", text("DIR"), "The clones that the data set needs, at DIR/<owner>/<name>");

/** Two commands would put one data set together in the same folder. */
const lock = (name: string): Effect.Effect<void, ReportedError, Scope.Scope> =>
  Effect.gen(function* () {
    yield* makeFolder(machineFolder());
    const path = join(machineFolder(), `dataset-${hashText(join(cacheFolder(), name)).slice(0, 16)}`);
    if (!(yield* tryLock(path, "exclusive")))
      yield* new NegativeResult({ message: `another command is changing ${name}; wait until it has ended` });
  });

const described = (name: string, cached: CachedDataset | undefined): object => {
  const { title = null, credit = null, licence = null, downloads = [] } = catalogueEntry(name) ?? {};
  return {
    name,
    title,
    credit,
    licence,
    urls: downloads.map(({ url }) => url),
    cached: cached !== undefined,
    ...cached,
  };
};

const termsOf = ({ title, credit, licence }: CatalogueEntry): string => `${title}. ${credit}. Licence: ${licence}`;

const summaryOf = ({ name, holdsTasks, documents, cases, fingerprint }: CachedDataset): string => {
  const size = holdsTasks ? counted(cases, "task") : `${counted(documents, "document")}, ${counted(cases, "case")}`;
  return `${name}: ${size}, fingerprint ${fingerprint}`;
};

const show = (cached: CachedDataset | undefined, json: boolean): Effect.Effect<void, FileError> => {
  if (cached === undefined) return Effect.void;
  if (json) return printJson(described(cached.name, cached));
  return print(`${summaryOf(cached)}\nNext: recallgate eval --dataset ${cached.name}`);
};

const listCommand = defineCommand({
  summary: "List the data sets of the catalogue and of the cache",
  examples: ["recallgate datasets list"],
  config: { json: jsonOption },
  handler: ({ json }) =>
    Effect.gen(function* () {
      const cached = new Map((yield* listCached).map((dataset) => [dataset.name, dataset]));
      const names = [...new Set([...NAMES, ...cached.keys()])];
      if (json)
        return yield* printJson({
          cache: cacheFolder(),
          datasets: names.map((name) => described(name, cached.get(name))),
        });
      const rows = names.map((name) => {
        const { title = "Your own", licence = "" } = catalogueEntry(name) ?? {};
        const { documents = null, cases = null, fingerprint = "not at hand" } = cached.get(name) ?? {};
        return [name, documents, cases, fingerprint.slice(0, 12), title, licence];
      });
      const listing = table(["name", "documents", "cases", "fingerprint", "data set", "licence"], rows);
      yield* print(`${listing}\n\nThe cache is ${printable(cacheFolder())}. To fill it: ${commandToGet("NAME")}`);
    }),
});

const getCommand = defineCommand({
  summary: "Download or clone a data set from its publisher",
  examples: [
    "recallgate datasets get locomo",
    "recallgate datasets get scifact --from https://example.org/scifact.zip",
  ],
  config: {
    name: Argument.required(text("NAME"), "A name from datasets list"),
    from: Flag.repeated("from", address, "Download from this address, in place of the publisher's"),
    sha256: Flag.repeated("sha256", digest, "The hash that the download must have"),
    cloneFrom: Flag.optional("clone-from", text("URL"), "Clone from URL/<owner>/<name>, in place of GitHub"),
    repos: reposOption,
    force: Flag.switch("force", "Get it again, even if it is cached"),
    json: jsonOption,
  },
  handler: ({ name, force, json, ...options }) =>
    Effect.gen(function* () {
      const entry = catalogueEntry(name);
      if (entry === undefined)
        return yield* new InputError({ reason: `"${name}" is not in the catalogue; ${suggestion(name, NAMES)}` });
      const { from, sha256 } = options;
      if (Math.max(from.length, sha256.length) > entry.downloads.length) {
        const reason = `${entry.name} has ${counted(entry.downloads.length, "download")}, so there are too many --from or --sha256; for a clone, give --clone-from`;
        return yield* new InputError({ reason });
      }
      yield* note(termsOf(entry));
      yield* lock(entry.name);
      if (force || (yield* findCached(name)) === undefined) yield* getDataset(entry, options, terminalProgress);
      else yield* note(`${entry.name} is at hand already; --force gets it again`);
      yield* show(yield* findCached(name), json);
    }),
});

/** One data set that cannot be added does not keep the others out. */
const addAll = (
  folder: string,
  repos: string | undefined,
  json: boolean,
): Effect.Effect<void, ReportedError, Scope.Scope> =>
  Effect.gen(function* () {
    const found = yield* datasetsIn(folder);
    if (found.size === 0)
      return yield* new InputError({ path: folder, reason: `holds nothing that is called ${NAMES.join(", ")}` });
    const [problems, added] = yield* Effect.partition(found, ([name, path]) => addOne(name, path, { repos }));
    const datasets = added.filter((dataset) => dataset !== undefined);
    if (json) yield* printJson({ datasets: datasets.map((dataset) => described(dataset.name, dataset)) });
    else yield* Effect.forEach(datasets, (dataset) => print(summaryOf(dataset)));
    if (problems.length === 0) return;
    const message = [
      `${problems.length} of ${found.size} could not be added.`,
      ...problems.map((one) => one.message),
    ].join("\n");
    const isBadInput = problems.every((problem) => problem instanceof InputError);
    yield* Effect.fail(isBadInput ? new InputError({ reason: message }) : new NegativeResult({ message }));
  });

const addOne = (
  given: string,
  path: string,
  options: AddOptions,
): Effect.Effect<CachedDataset | undefined, ReportedError, Scope.Scope> =>
  Effect.gen(function* () {
    const entry = catalogueEntry(given);
    const name = entry?.name ?? given;
    if (entry && (options.documents || options.columns))
      return yield* new InputError({ reason: `${name} is no table of questions; add yours under another name` });
    yield* note(entry ? termsOf(entry) : `${name} is not in the catalogue, so it is added as your own`);
    yield* lock(name);
    yield* addDataset(name, path, options, terminalProgress);
    return yield* findCached(name);
  });

const addCommand = defineCommand({
  summary: "Copy a data set that you have into the cache",
  examples: [
    "recallgate datasets add scifact ~/Downloads/scifact.zip",
    "recallgate datasets add all ~/data --repos ~/clones",
  ],
  config: {
    name: Argument.required(datasetName, `A name from datasets list, one of your own, or ${ALL} for those in a folder`),
    path: Argument.required(text("PATH"), "A file, a folder or an archive"),
    repos: reposOption,
    ...tableOptions,
    json: jsonOption,
  },
  handler: ({ name, path, json, ...options }) =>
    name === ALL
      ? addAll(path, options.repos, json)
      : Effect.flatMap(addOne(name, path, options), (cached) => show(cached, json)),
});

const removeCommand = defineCommand({
  summary: "Take a data set out of the cache",
  examples: ["recallgate datasets remove locomo"],
  config: { name: Argument.required(datasetName, "A cached data set"), json: jsonOption },
  handler: ({ name: given, json }) =>
    Effect.gen(function* () {
      const name = catalogueEntry(given)?.name ?? given;
      yield* lock(name);
      // A record that cannot be read is one reason to remove a data set.
      if (!(yield* Effect.orElseSucceed(findCached(name), () => true)))
        return yield* new InputError({ reason: `${name} is not in the cache; see recallgate datasets list` });
      yield* remove(join(cacheFolder(), name));
      yield* json ? printJson({ removed: name }) : print(`Removed ${name}`);
    }),
});

export const datasetsCommand: CliCommand = commandGroup("List, get or add named data sets", "ACTION", "what to do", {
  list: listCommand,
  get: getCommand,
  add: addCommand,
  remove: removeCommand,
});
