/**
 * Runs git, and finds repositories and commits with it. Git must start no program that a repository names, so callers
 * keep to commands that compare no working files, which would run filters, and pass `PLAIN_DIFF` to any that makes a
 * diff.
 */
import { execFile } from "node:child_process";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { Effect, Option } from "effect";
import { type CompilerError, GitError } from "../../schemas/compiler/code.js";
import { InputError } from "../../schemas/input-error.js";

const SETTINGS = [
  "core.fsmonitor=",
  `core.hooksPath=${devNull}`,
  "core.quotePath=false",
  "log.showSignature=false",
  "log.showRoot=true",
  "i18n.logOutputEncoding=UTF-8",
].flatMap((setting) => ["-c", setting]);

export const PLAIN_DIFF: ReadonlyArray<string> = ["--no-ext-diff", "--no-textconv", "--no-color", "--no-relative"];

/** A hook that calls us has these set to its own repository. */
const LOCATING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;

const environment = (): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATING.test(name))),
  GIT_OPTIONAL_LOCKS: "0",
  // A partial clone would fetch what it lacks, through a transport of its own choice.
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "none",
  LC_ALL: "C",
});

export const gitBytes = (
  folder: string,
  args: ReadonlyArray<string>,
  input = "",
  variables: NodeJS.ProcessEnv = {},
): Effect.Effect<Buffer, GitError> =>
  Effect.async((resume, signal) => {
    const child = execFile(
      "git",
      ["--no-pager", ...SETTINGS, "-C", folder, ...args],
      {
        env: { ...environment(), ...variables },
        encoding: "buffer",
        maxBuffer: Number.POSITIVE_INFINITY,
        signal,
        windowsHide: true,
      },
      (error, stdout, stderr) => {
        if (!error) return resume(Effect.succeed(stdout));
        const detail = error.code === "ENOENT" ? "it is not on the PATH; install it" : stderr.toString().trim();
        resume(Effect.fail(new GitError({ detail: detail || error.message })));
      },
    );
    // If git ends before it has read everything, its exit code says why.
    child.stdin?.on("error", () => {}).end(input);
  });

export const git = (folder: string, args: ReadonlyArray<string>, input?: string): Effect.Effect<string, GitError> =>
  Effect.map(gitBytes(folder, args, input), (bytes) => bytes.toString());

/** The entries of output made with `-z`. */
export const entriesOf = (output: string): Array<string> => output.split("\0").filter((entry) => entry !== "");

export interface Repository {
  /** The real path of the working tree, or of the repository itself if it is bare. */
  readonly root: string;
  readonly bare: boolean;
  /** The algorithm of its object ids. */
  readonly objectFormat: string;
}

export const locate = (folder: string): Effect.Effect<Repository, CompilerError> =>
  Effect.gen(function* () {
    const refuse = (reason: string): InputError => new InputError({ path: folder, reason });
    const found = yield* Effect.try({ try: () => statSync(folder), catch: () => refuse("there is no such folder") });
    if (!found.isDirectory()) return yield* refuse("is a file; name the repository's folder");
    const answer = yield* git(folder, [
      "rev-parse",
      "--is-inside-work-tree",
      "--show-object-format",
      "--show-cdup",
    ]).pipe(
      Effect.mapError((error) =>
        error.detail.includes("not a git repository")
          ? refuse("is not in a git repository; name one, or run git init there (no commit is needed)")
          : error,
      ),
    );
    const [inside, objectFormat = "sha1", up = ""] = answer.split("\n");
    const bare = inside !== "true";
    return { root: realpathSync.native(`${realpathSync.native(folder)}/${bare ? "" : up}`), bare, objectFormat };
  });

/**
 * Tells a folder's own `.git` from any other, and changes with its configuration, which git replaces by renaming. While
 * it stays the same, so does what `locate` says of that folder. Undefined unless the folder is the top of a working tree.
 */
export const stampOf = (folder: string): string | undefined =>
  Option.getOrUndefined(
    Option.liftThrowable(() => {
      const { dev, ino, ctimeMs } = statSync(`${folder}/.git`);
      return `${realpathSync.native(folder)} ${dev} ${ino} ${ctimeMs}`;
    })(),
  );

/** True if HEAD's own file, or its branch's, holds this id. Git has other ways to keep a branch, so false means "ask git". */
export const isPlainlyAt = ({ root }: Repository, commit: string): boolean => {
  const read = (name: string): string => readFileSync(`${root}/.git/${name}`, "utf8").trim();
  try {
    const head = read("HEAD");
    return (head.startsWith("ref: refs/heads/") ? read(head.slice("ref: ".length)) : head) === commit;
  } catch {
    return false;
  }
};

/** Undefined if it names none, as HEAD does before the first commit. */
export const findCommit = ({ root }: Repository, revision: string): Effect.Effect<string | undefined, CompilerError> =>
  /[\n\0]/.test(revision)
    ? Effect.succeed(undefined)
    : Effect.map(
        git(root, ["cat-file", "--batch-check"], `${revision}^{commit}\n`),
        (answer) => /^([0-9a-f]+) commit \d+$/m.exec(answer)?.[1],
      );

export const requireCommit = (repository: Repository, revision: string): Effect.Effect<string, CompilerError> =>
  Effect.filterOrFail(
    findCommit(repository, revision),
    (commit) => commit !== undefined,
    () =>
      new InputError({
        path: repository.root,
        reason: `has no commit "${revision}"; check the name, or fetch more of the history`,
      }),
  );
