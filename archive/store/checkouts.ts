/**
 * What the disk says of a folder's repository. Its layout and remote are read from git's own files (see
 * gitrepository-layout), which needs no git on the machine and takes microseconds. Only commits are asked of git.
 */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const orUndefined = <A>(read: () => A): A | undefined => {
  try {
    return read();
  } catch {
    return undefined;
  }
};

/** The `.git` of a linked worktree or a submodule is a file that leads to this folder. */
const gitFolderOf = (checkout: string): string => {
  const path = join(checkout, ".git");
  return statSync(path).isFile()
    ? resolve(
        checkout,
        readFileSync(path, "utf8")
          .replace(/^gitdir:/, "")
          .trim(),
      )
    : path;
};

/** Undefined for a submodule, which shares nothing with another checkout. */
const mainCheckout = (checkout: string): string | undefined =>
  orUndefined(() => {
    const gitFolder = gitFolderOf(checkout);
    const common = realpathSync.native(resolve(gitFolder, readFileSync(join(gitFolder, "commondir"), "utf8").trim()));
    return basename(common) === ".git" ? dirname(common) : common;
  });

/** The main checkout of the repository around a path; else its real path; undefined if it does not exist. */
export const projectOfPath = (path: string): string | undefined => {
  const real = orUndefined(() => realpathSync.native(path));
  if (real === undefined) return undefined;
  for (let folder = real; ; folder = dirname(folder)) {
    const git = orUndefined(() => statSync(join(folder, ".git")));
    if (git) return (git.isFile() && mainCheckout(folder)) || folder;
    if (folder === dirname(folder)) return real;
  }
};

/** The project around the nearest folder above a path that still exists. */
export const projectAbove = (path: string): string | undefined =>
  dirname(path) === path ? undefined : (projectOfPath(dirname(path)) ?? projectAbove(dirname(path)));

const REMOTE = /^\s*\[remote "(.*)"\][^[]*?^\s*url\s*=\s*"?([^"\r\n]+)/gim;

/** Undefined unless the folder is a repository. Its remote is `origin`, or else the first. */
export const checkoutAt = (folder: string): { readonly url: string | undefined } | undefined => {
  const isBare = existsSync(join(folder, "HEAD")) && existsSync(join(folder, "objects"));
  const config = orUndefined(() => readFileSync(join(isBare ? folder : gitFolderOf(folder), "config"), "utf8"));
  if (config === undefined) return undefined;
  const remotes = [...config.matchAll(REMOTE)];
  return { url: (remotes.find(([, name]) => name === "origin") ?? remotes[0])?.[2]?.trim() };
};

const GIT_TIMEOUT_MS = 5000;

/** No lines if git is missing or fails. It may fetch nothing, and sees none of the variables that a git hook sets. */
const gitLines = (checkout: string, args: ReadonlyArray<string>, input: string = ""): ReadonlyArray<string> => {
  const { PATH, HOME, SystemRoot } = process.env;
  const env = { PATH, HOME, SystemRoot, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" };
  const options = { input, env, encoding: "utf8", stdio: "pipe", timeout: GIT_TIMEOUT_MS, windowsHide: true } as const;
  return (
    orUndefined(() =>
      execFileSync("git", ["-C", checkout, ...args], options)
        .trim()
        .split("\n"),
    ) ?? []
  );
};

export const rootCommitOf = (checkout: string): string | undefined =>
  gitLines(checkout, ["rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"])[0];

/** Those of the commits, which may be abbreviated, that the repository holds. */
export const commitsHeldBy = (checkout: string, commits: ReadonlyArray<string>): ReadonlySet<string> => {
  const types = gitLines(checkout, ["cat-file", "--batch-check=%(objecttype)"], `${commits.join("\n")}\n`);
  return new Set(commits.filter((_, at) => types[at] === "commit"));
};
