/**
 * Runs git so that it starts no program that the repository names. Callers keep to commands that compare no working
 * files, since those would run filters, and pass `PLAIN_DIFF` to any that makes a diff.
 */
import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { Effect } from "effect";
import { GitError } from "../../schemas/compiler/errors.js";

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
