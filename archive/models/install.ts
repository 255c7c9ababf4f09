/**
 * Puts the runtime and the models into the models' folder. This is the only code of the archive that uses the network,
 * and only `models enable` and the backend `archive-hybrid` call it. Each part appears whole or not at all.
 */
import { exec, execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Effect, type Scope } from "effect";
import { ModelError } from "../../schemas/archive/models.js";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { type DownloadError, download, type OnBytes } from "../../text/download.js";
import { type FileError, hashFile, makeFolder, onDisk, remove } from "../../text/files.js";
import { bertGraph } from "./bert.js";
import {
  GRAPH_FILE,
  MODELS,
  modelFolder,
  type PinnedModel,
  RUNTIME,
  runtimeFolder,
  TOKENIZER_FILE,
} from "./catalogue.js";

/** Shows a task for as long as the scope is open, and gives the function that tells how far it is. */
export type StartTask = (label: string) => Effect.Effect<OnBytes, never, Scope.Scope>;

export interface InstallOptions {
  readonly folder: string;
  /** A folder with the hub's files of each model at `OWNER/NAME`, to take instead of downloading them. */
  readonly from?: string | undefined;
  readonly startTask: StartTask;
}

type InstallError = ModelError | DownloadError | FileError | InputError;

/** A part that `isSound` stays. Two commands may install one at once, and the first to finish wins. */
const installPart = (
  target: string,
  isSound: (folder: string) => Effect.Effect<boolean>,
  fill: (draft: string) => Effect.Effect<void, InstallError, Scope.Scope>,
): Effect.Effect<void, InstallError> =>
  Effect.gen(function* () {
    if (yield* isSound(target)) return;
    yield* makeFolder(dirname(target));
    const draft = yield* Effect.acquireRelease(
      onDisk(() => mkdtemp(`${target}.unfinished-`)),
      (made) => Effect.ignore(remove(made)),
    );
    yield* fill(draft);
    if (yield* isSound(target)) return;
    yield* remove(target);
    yield* onDisk(() => rename(draft, target));
  }).pipe(Effect.scoped);

const running = (failure: string, run: (signal: AbortSignal) => Promise<unknown>): Effect.Effect<unknown, ModelError> =>
  Effect.tryPromise({
    try: run,
    catch: (error) => new ModelError({ message: `${failure}: ${messageOf(error).trim()}` }),
  });

const packageIn = (folder: string): string => join(folder, "node_modules", RUNTIME.name);

const loadRuntime = (folder: string): Effect.Effect<unknown, ModelError> =>
  running(
    `ONNX Runtime does not load on ${process.platform} ${process.arch}, so this machine cannot run models`,
    (signal) => promisify(execFile)(process.execPath, ["--require", packageIn(folder), "--eval", "0"], { signal }),
  );

/** The package's install script would download CUDA's libraries. */
const NPM_INSTALL = `npm install ${RUNTIME.name}@${RUNTIME.version} --prefix . --ignore-scripts --no-audit --no-fund --loglevel error`;

const installRuntime = ({ folder, startTask }: InstallOptions): Effect.Effect<void, InstallError> =>
  installPart(
    runtimeFolder(folder),
    (installed) => Effect.isSuccess(loadRuntime(installed)),
    (draft) =>
      Effect.gen(function* () {
        yield* startTask(`install ${RUNTIME.name} ${RUNTIME.version}`);
        yield* running("npm could not install the models' runtime; check the connection, and that npm runs", (signal) =>
          promisify(exec)(NPM_INSTALL, { cwd: draft, signal }),
        );
        // The builds for other systems are most of the package.
        const builds = join(packageIn(draft), "bin", "napi-v6");
        for (const system of yield* onDisk(() => readdir(builds)))
          if (system !== process.platform) yield* remove(join(builds, system));
        yield* loadRuntime(draft);
      }),
  );

const ELSEWHERE = "name a mirror in HF_ENDPOINT, or a folder with --from";
const REMEDIES = {
  unreachable: `check the connection, or ${ELSEWHERE}`,
  refused: `try again later, or ${ELSEWHERE}`,
  different: `try again, or ${ELSEWHERE}`,
};

/** One of a model's published files, checked against its pinned hash. */
const publishedFile = (
  { from, startTask }: InstallOptions,
  { repository, revision, files }: PinnedModel,
  name: keyof PinnedModel["files"],
  draft: string,
): Effect.Effect<Buffer, InstallError> =>
  Effect.gen(function* () {
    const path =
      from === undefined
        ? join(yield* onDisk(() => mkdtemp(join(draft, "file-"))), name)
        : join(from, repository, name);
    if (from === undefined) {
      const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
      const onBytes = yield* startTask(`download ${repository}/${name}`);
      const expected = { algorithm: "sha256", digest: files[name] } as const;
      yield* Effect.addFinalizer(() => Effect.ignore(remove(dirname(path))));
      yield* download(`${hub}/${repository}/resolve/${revision}/${name}`, path, expected, onBytes, REMEDIES);
    } else if (!existsSync(path) || (yield* hashFile(path)) !== files[name]) {
      const reason = `should be that file of ${repository} at revision ${revision}, and is ${existsSync(path) ? "another" : "missing"}`;
      return yield* new InputError({ path, reason });
    }
    return yield* onDisk(() => readFile(path));
  }).pipe(Effect.scoped);

const HASHES_FILE = "hashes";

const hashesOf = (folder: string): Effect.Effect<string, InputError> =>
  Effect.map(
    Effect.forEach([GRAPH_FILE, TOKENIZER_FILE], (name) => hashFile(join(folder, name))),
    (hashes) => hashes.join("\n"),
  );

const isSoundModel = (folder: string): Effect.Effect<boolean> =>
  Effect.zipWith(
    onDisk(() => readFile(join(folder, HASHES_FILE), "utf8")),
    hashesOf(folder),
    (noted, found) => noted === found,
  ).pipe(Effect.orElseSucceed(() => false));

const installModel = (options: InstallOptions, model: PinnedModel): Effect.Effect<void, InstallError> =>
  installPart(modelFolder(options.folder, model), isSoundModel, (draft) =>
    Effect.gen(function* () {
      const config = yield* publishedFile(options, model, "config.json", draft);
      const tokenizer = yield* publishedFile(options, model, TOKENIZER_FILE, draft);
      const weights = yield* publishedFile(options, model, "model.safetensors", draft);
      const graph = bertGraph(weights, JSON.parse(config.toString()), model.head);
      yield* onDisk(() => writeFile(join(draft, GRAPH_FILE), graph));
      yield* onDisk(() => writeFile(join(draft, TOKENIZER_FILE), tokenizer));
      const hashes = yield* hashesOf(draft);
      yield* onDisk(() => writeFile(join(draft, HASHES_FILE), hashes));
    }),
  );

/** Where all is in place already, it uses no network and writes nothing. */
export const install = (options: InstallOptions): Effect.Effect<void, ModelError | InputError> =>
  Effect.forEach(MODELS, (model) => installModel(options, model)).pipe(
    Effect.zipRight(installRuntime(options)),
    Effect.catchTags({
      DownloadError: ({ message }) => new ModelError({ message }),
      FileError: ({ message }) =>
        new ModelError({
          message: `could not install the models (${message}); RECALLGATE_MODELS names another folder`,
        }),
    }),
  );
