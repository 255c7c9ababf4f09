/**
 * Which project a folder belongs to. The layout is read from git's own files (see gitrepository-layout), which needs no
 * git on the machine and takes microseconds.
 */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const orUndefined = <A>(read: () => A): A | undefined => {
  try {
    return read();
  } catch {
    return undefined;
  }
};

/** A linked worktree's `.git` is a file that leads to the main checkout's. A submodule's leads elsewhere. */
const mainCheckout = (checkout: string): string | undefined =>
  orUndefined(() => {
    const gitFolder = resolve(
      checkout,
      readFileSync(join(checkout, ".git"), "utf8")
        .replace(/^gitdir:/, "")
        .trim(),
    );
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
