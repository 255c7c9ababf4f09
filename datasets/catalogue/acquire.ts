/**
 * Brings a data set into the cache, from its publisher or from a local copy. It is put together in a folder of its
 * own and read through before it takes its place. After a failure that folder is removed. After an interruption its
 * downloads stay, for the next command to resume.
 */
import { basename, join, resolve } from "node:path";
import { Clock, Effect, Exit, type Scope, Stream } from "effect";
import type { Reading } from "../../schemas/evaluation/origin.js";
import { InputError } from "../../schemas/input-error.js";
import { type DownloadError, download, type Expected, type Remedies, withoutSecrets } from "../../text/download.js";
import { makeFolder, remove } from "../../text/files.js";
import { openDataset } from "../dataset.js";
import { listFolder } from "../packed.js";
import { nameOfFile } from "../reader.js";
import { holdsRepositoryTasks, repositoryTasks } from "../repository-tasks.js";
import {
  type CacheRecord,
  cacheFolder,
  clonesFolder,
  fingerprintOf,
  install,
  isOccupied,
  workFolder,
} from "./cache.js";
import { type CatalogueEntry, catalogueEntry } from "./catalogue.js";
import { cloneAt, GIT_HOST, makeClone } from "./clones.js";
import { prepareCodingHistory } from "./coding-history.js";
import { type Prepare, type PrepareError, prepareOwn, preparePublished, type Supplies } from "./preparation.js";
import { prepareTasks } from "./swe-bench.js";
import { prepareContextBench } from "./swe-contextbench.js";

const REMEDIES: Remedies = {
  unreachable: "check the connection, or give a local copy to datasets add",
  refused: "try again later, or give another address with --from",
  different: "if you trust it, give its hash with --sha256",
};

export interface Reporter {
  /** Shows a task until the scope closes. */
  readonly start: (label: string) => Effect.Effect<(done: number, total: number) => void, never, Scope.Scope>;
  readonly note: (text: string) => Effect.Effect<void>;
}

const preparationOf = (entry: CatalogueEntry): Prepare => {
  if (entry.format === "coding-history") return prepareCodingHistory;
  if (entry.format === "swe-contextbench") return prepareContextBench;
  return entry.format === "tasks" ? prepareTasks : preparePublished(entry);
};

type Counts = Pick<CacheRecord, "holdsTasks" | "documents" | "cases">;

const readThrough = (path: string, note: Reporter["note"]): Effect.Effect<Counts, InputError> =>
  Effect.gen(function* () {
    if (yield* holdsRepositoryTasks(path))
      return { holdsTasks: true, documents: 0, cases: yield* Stream.runCount(repositoryTasks(path)) };
    const counts = { holdsTasks: false, documents: 0, cases: 0 };
    const leftOut = new Map<string, number>();
    yield* Stream.runForEach((yield* openDataset(path)).lines, (line) =>
      Effect.sync(() => {
        if (line.type === "document") counts.documents += 1;
        if (line.type === "case") counts.cases += 1;
        if (line.type === "left-out") leftOut.set(line.reason, (leftOut.get(line.reason) ?? 0) + 1);
      }),
    );
    yield* Effect.forEach(leftOut, ([reason, count]) => note(`left out ${count}: ${reason}`));
    return counts;
  });

const assemble = (
  prepare: Prepare,
  supplies: Supplies,
  sources: CacheRecord["sources"],
): Effect.Effect<void, PrepareError> =>
  Effect.gen(function* () {
    const { name, repos, note } = supplies;
    const staged = join(workFolder(name), name);
    yield* remove(staged);
    yield* makeFolder(staged);
    const file = yield* prepare(supplies, staged);
    const counts = yield* readThrough(join(staged, file), (text) => note(`${name}: ${text}`));
    const addedAt = new Date(yield* Clock.currentTimeMillis).toISOString();
    const fingerprint = yield* fingerprintOf(staged);
    yield* install(name, staged, {
      format: 1,
      fingerprint,
      file,
      ...counts,
      ...(counts.holdsTasks && { repos }),
      sources,
      addedAt,
    });
  });

const inWorkFolder = <E>(name: string, work: Effect.Effect<void, E>): Effect.Effect<void, E | PrepareError> =>
  Effect.suspend((): Effect.Effect<void, E | PrepareError> => {
    if (isOccupied(name)) {
      const reason =
        "is no data set of the cache and is left as it is; move it, or set RECALLGATE_DATASETS to another folder";
      return new InputError({ path: join(cacheFolder(), name), reason });
    }
    const folder = workFolder(name);
    return Effect.onExit(Effect.zipRight(makeFolder(folder), work), (exit) =>
      Effect.ignore(remove(Exit.isInterrupted(exit) ? join(folder, name) : folder)),
    );
  });

export interface AddOptions extends Reading {
  /** The folder of clones, at <owner>/<name>. Default: that of the cache. */
  readonly repos?: string | undefined;
}

/** A name that the catalogue lacks is the user's own, for data of any format. */
export const addDataset = (
  name: string,
  path: string,
  { repos: given, ...reading }: AddOptions,
  { start, note }: Reporter,
): Effect.Effect<void, PrepareError> =>
  Effect.gen(function* () {
    const entry = catalogueEntry(name);
    const repos = resolve(given ?? clonesFolder());
    const own = (yield* holdsRepositoryTasks(path)) ? prepareTasks : prepareOwn(reading);
    const supplies: Supplies = { name, paths: [path], repos, note, clone: (repo) => cloneAt(join(repos, repo)) };
    yield* start(`add ${name}`);
    yield* inWorkFolder(name, assemble(entry ? preparationOf(entry) : own, supplies, [{ from: resolve(path) }]));
  }).pipe(Effect.scoped);

/** The data sets of the catalogue that a folder holds, known by the names of its files and folders. */
export const datasetsIn = (folder: string): Effect.Effect<ReadonlyMap<string, string>, InputError> =>
  Effect.map(listFolder(folder), (entries) =>
    entries.reduce((found, { name, path }) => {
      const entry = catalogueEntry(nameOfFile(name));
      return entry === undefined || found.has(entry.name) ? found : found.set(entry.name, path);
    }, new Map<string, string>()),
  );

export interface GetOptions {
  /** Addresses in place of the catalogue's downloads, in their order. */
  readonly from?: ReadonlyArray<string>;
  /** The hash that each download must have, in place of the publisher's. */
  readonly sha256?: ReadonlyArray<string>;
  /** Repositories are cloned from <this>/<owner>/<name>. */
  readonly cloneFrom?: string | undefined;
  /** Clones in this folder are used, and those that it lacks are made there. Default: that of the cache. */
  readonly repos?: string | undefined;
}

export const getDataset = (
  entry: CatalogueEntry,
  { from = [], sha256 = [], cloneFrom = GIT_HOST, repos: given }: GetOptions,
  { start, note }: Reporter,
): Effect.Effect<void, PrepareError | DownloadError> => {
  const { name } = entry;
  const repos = resolve(given ?? clonesFolder());
  const sources: Array<CacheRecord["sources"][number]> = [];

  const fetchFile = (url: string, at: number): Effect.Effect<string, PrepareError | DownloadError> =>
    Effect.gen(function* () {
      const [digest, md5] = [sha256[at], entry.downloads[at]?.md5];
      const published: Expected | undefined = md5 === undefined ? undefined : { algorithm: "md5", digest: md5 };
      const expected: Expected | undefined = digest === undefined ? published : { algorithm: "sha256", digest };
      const path = join(workFolder(name), `download-${at + 1}`);
      const onBytes = yield* start(`download ${basename(withoutSecrets(url))}`);
      sources.push({ from: withoutSecrets(url), sha256: yield* download(url, path, expected, onBytes, REMEDIES) });
      return path;
    }).pipe(Effect.scoped);

  const clone: Supplies["clone"] = (repo, branch) =>
    Effect.gen(function* () {
      const [url, folder] = [`${cloneFrom.replace(/\/$/, "")}/${repo}`, join(repos, repo)];
      const existing = yield* cloneAt(folder);
      sources.push({ from: existing ? folder : withoutSecrets(url) });
      if (existing) return existing;
      yield* makeClone(url, folder, branch, yield* start(`clone ${repo}`));
      return yield* cloneAt(folder);
    }).pipe(Effect.scoped);

  const urls = from.length > 0 ? from : entry.downloads.map(({ url }) => url);
  const work = Effect.gen(function* () {
    const paths = yield* Effect.forEach(urls, fetchFile);
    // The downloaded file is about to be removed, so a fault in it is told of its address.
    const ofAddress = (error: InputError): InputError => {
      const at = paths.findIndex((path) => error.path?.startsWith(path));
      const [path, url] = [paths[at], urls[at]];
      return path && url
        ? new InputError({ ...error, path: error.path?.replace(path, () => withoutSecrets(url)) })
        : error;
    };
    const assembled = assemble(preparationOf(entry), { name, paths, repos, note, clone }, sources);
    yield* Effect.catchTag(assembled, "InputError", ofAddress);
  });
  return inWorkFolder(name, work);
};
