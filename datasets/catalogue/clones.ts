/** The git repositories that some data sets are made from: finding a clone, making one, and reading its commits. */
import { spawn } from "node:child_process";
import { realpathSync } from "node:fs";
import { rename } from "node:fs/promises";
import { Data, Effect } from "effect";
import { entriesOf, git, gitBytes, locate, type Repository } from "../../compiler/repository/git.js";
import type { GitError } from "../../schemas/compiler/code.js";
import { withoutSecrets } from "../../text/download.js";
import { type FileError, onDisk, remove } from "../../text/files.js";

export const GIT_HOST = "https://github.com";

export class CloneError extends Data.TaggedError("CloneError")<{ readonly url: string; readonly detail: string }> {
  override get message(): string {
    return `could not clone ${withoutSecrets(this.url)}: ${this.detail}; try again, or give a clone with --repos DIR`;
  }
}

/** Undefined unless the folder is itself a repository. One that merely lies in a repository is none. */
export const cloneAt = (folder: string): Effect.Effect<Repository | undefined> =>
  Effect.gen(function* () {
    const repository = yield* locate(folder);
    return repository.root === realpathSync.native(folder) ? repository : undefined;
  }).pipe(Effect.orElseSucceed(() => undefined));

/** What is kept of git's output, to say why it failed. */
const LAST_CHARACTERS = 2000;

const runClone = (
  url: string,
  args: ReadonlyArray<string>,
  onObjects: (done: number, total: number) => void,
): Effect.Effect<void, CloneError> =>
  Effect.async((resume) => {
    const child = spawn("git", ["clone", "--bare", "--progress", ...args], {
      env: { ...process.env, GIT_TERMINAL_PROMPT: "0", LC_ALL: "C" },
      stdio: ["ignore", "ignore", "pipe"],
      windowsHide: true,
    });
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      said = (said + text).slice(-LAST_CHARACTERS);
      const [, done, total] = /Receiving objects: +\d+% \((\d+)\/(\d+)\)/.exec(text) ?? [];
      if (total !== undefined) onObjects(Number(done), Number(total));
    });
    child.on("error", () => resume(new CloneError({ url, detail: "git is not on the PATH" })));
    child.on("close", (code) => {
      const detail = /^fatal: (.*)/m.exec(said)?.[1] ?? `git ended with ${code}`;
      resume(code === 0 ? Effect.void : new CloneError({ url, detail }));
    });
    return Effect.async((stopped) => {
      child.on("exit", () => stopped(Effect.void));
      if (!child.kill()) stopped(Effect.void);
    });
  });

/** Makes a bare clone under another name first, so that a clone which is there is whole. */
export const makeClone = (
  url: string,
  folder: string,
  branch: string | undefined,
  onObjects: (done: number, total: number) => void,
): Effect.Effect<void, CloneError | FileError> =>
  Effect.gen(function* () {
    const draft = `${folder}.recallgate-partial`;
    yield* remove(draft);
    const only = branch === undefined ? [] : ["--single-branch", "--branch", branch];
    yield* Effect.onError(runClone(url, [...only, "--", url, draft], onObjects), () => Effect.ignore(remove(draft)));
    yield* onDisk(() => rename(draft, folder));
  });

export interface CommittedFile {
  readonly path: string;
  readonly blob: string;
  readonly bytes: number;
}

/** The files of a commit, without those whose content the clone lacks. */
export const filesAt = ({ root }: Repository, commit: string): Effect.Effect<ReadonlyArray<CommittedFile>, GitError> =>
  Effect.map(git(root, ["ls-tree", "-r", "-l", "-z", "--full-tree", commit]), (listing) =>
    entriesOf(listing).flatMap((entry) => {
      const [, blob, bytes, path] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(entry) ?? [];
      return blob && path ? [{ path, blob, bytes: Number(bytes) }] : [];
    }),
  );

export const contentOf = ({ root }: Repository, { blob }: CommittedFile): Effect.Effect<Buffer, GitError> =>
  gitBytes(root, ["cat-file", "blob", blob]);
