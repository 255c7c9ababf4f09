/**
 * The files of a repository at one moment: those of a commit, read from git's objects alone, or those of the working
 * tree.
 */

import { createHash } from "node:crypto";
import { lstatSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import type { CompilerError, GitError, LeftOutReason } from "../../schemas/compiler/code.js";
import { LARGEST_FILE, refusedName } from "./file-kinds.js";
import { entriesOf, findCommit, git, gitBytes, type Repository } from "./git.js";

export interface TreeEntry {
  readonly path: string;
  /** The id that git gives these bytes. */
  readonly hash: string;
  readonly size: number;
  /** It differs from the commit, or is not in it. */
  readonly dirty: boolean;
}

export interface Tree {
  /** Undefined before the first commit. */
  readonly commit: string | undefined;
  readonly entries: ReadonlyArray<TreeEntry>;
  /** One for each file that is not among the entries. */
  readonly leftOut: ReadonlyArray<LeftOutReason>;
  /** Whether a file of the commit is gone. */
  readonly deletions: boolean;
  /** Undefined for a file that no longer has the entry's content. */
  readonly read: (entries: ReadonlyArray<TreeEntry>) => Effect.Effect<ReadonlyArray<string | undefined>, GitError>;
}

interface Committed extends TreeEntry {
  readonly mode: string;
}

const committedFiles = ({ root }: Repository, commit: string): Effect.Effect<Array<Committed>, GitError> =>
  Effect.map(git(root, ["ls-tree", "-r", "-z", "--long", "--full-tree", commit]), (output) =>
    entriesOf(output).map((line) => {
      const tab = line.indexOf("\t");
      const [mode = "", , hash = "", size] = line.slice(0, tab).split(/ +/);
      return { path: line.slice(tab + 1), hash, size: Number(size), dirty: false, mode };
    }),
  );

const refusal = ({ path, mode, size }: Committed): LeftOutReason | undefined => {
  if (mode === "120000") return "symlink";
  if (mode === "160000") return "submodule";
  if (Number.isNaN(size)) return "unreadable";
  return refusedName(path) ?? (size > LARGEST_FILE ? "huge" : undefined);
};

const readBlobs = (root: string, entries: ReadonlyArray<TreeEntry>): ReturnType<Tree["read"]> =>
  Effect.map(gitBytes(root, ["cat-file", "--batch"], entries.map(({ hash }) => `${hash}\n`).join("")), (output) => {
    let at = 0;
    return entries.map(() => {
      const start = output.indexOf("\n", at) + 1;
      const size = Number(output.toString("latin1", at, start).split(" ")[2]);
      at = Number.isNaN(size) ? start : start + size + 1;
      return Number.isNaN(size) ? undefined : output.toString("utf8", start, start + size);
    });
  });

export const commitTree = (repository: Repository, commit: string): Effect.Effect<Tree, GitError> =>
  Effect.map(committedFiles(repository, commit), (files) => ({
    commit,
    entries: files.filter((file) => refusal(file) === undefined),
    leftOut: files.flatMap((file) => refusal(file) ?? []),
    deletions: false,
    read: (entries) => (entries.length === 0 ? Effect.succeed([]) : readBlobs(repository.root, entries)),
  }));

/** File systems keep coarse times, so a second edit this soon after the first may leave no trace in them. */
const SETTLING_MS = 2000;
/** The tag that `ls-files -t` gives a file outside a sparse checkout. */
const SPARSE = "S";

interface Hashed {
  readonly stats: Stats;
  readonly settled: boolean;
  readonly hash: string;
  /** With LF for CRLF, as git stores what it checks out on Windows. */
  readonly storedHash: string;
}

/** The change time is among these because no program can set it back. */
const isSame = (a: Stats, b: Stats): boolean =>
  a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino;

/**
 * The files on disk: tracked, or untracked and not ignored. Whether one is dirty is decided here, from its hash, as
 * `git status` would run the repository's filters. A file is hashed again only when its inode says that it changed.
 */
export const workingTree = (repository: Repository): Effect.Effect<Tree, CompilerError> => {
  const { root, objectFormat } = repository;
  let known = new Map<string, Hashed>();
  let head = { commit: "", hashes: new Map<string, string>() };

  const blobId = (bytes: Buffer): string =>
    createHash(objectFormat).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");

  const hashed = (file: string, stats: Stats): Hashed => {
    const settled = Date.now() - Math.max(stats.ctimeMs, stats.mtimeMs) > SETTLING_MS;
    const bytes = readFileSync(file);
    const hash = blobId(bytes);
    const storedHash = bytes.includes("\r\n")
      ? blobId(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"))
      : hash;
    return { stats, settled, hash, storedHash };
  };

  /** `folders` remembers the answer for the files of each folder. */
  const isBehindLink = (path: string, folders: Map<string, boolean>): boolean => {
    const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    if (folder === "") return false;
    const isLinked =
      folders.get(folder) ?? (isBehindLink(folder, folders) || lstatSync(`${root}/${folder}`).isSymbolicLink());
    folders.set(folder, isLinked);
    return isLinked;
  };

  /** Undefined if it is gone. */
  const inspect = (path: string, folders: Map<string, boolean>): Hashed | LeftOutReason | undefined => {
    const file = `${root}/${path}`;
    try {
      const stats = lstatSync(file, { throwIfNoEntry: false });
      if (stats === undefined) return undefined;
      if (stats.isSymbolicLink() || isBehindLink(path, folders)) return "symlink";
      if (!stats.isFile()) return stats.isDirectory() ? "submodule" : "unreadable";
      const before = known.get(path);
      if (before?.settled && isSame(before.stats, stats)) return before;
      return refusedName(path) ?? (stats.size > LARGEST_FILE ? "huge" : hashed(file, stats));
    } catch {
      return "unreadable";
    }
  };

  const textOf = ({ path, hash }: TreeEntry): string | undefined => {
    try {
      const bytes = readFileSync(join(root, path));
      return blobId(bytes) === hash ? bytes.toString() : undefined;
    } catch {
      return undefined;
    }
  };

  return Effect.gen(function* () {
    const folders = new Map<string, boolean>();
    const [listing, commit, inspected] = yield* Effect.all(
      [
        git(root, ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"]),
        findCommit(repository, "HEAD"),
        // While git lists the files, look at those that were there last time.
        Effect.sync(() => new Map([...known.keys()].map((path) => [path, inspect(path, folders)]))),
      ],
      { concurrency: 3 },
    );
    if (head.commit !== (commit ?? "")) {
      const files = commit === undefined ? [] : yield* committedFiles(repository, commit);
      head = { commit: commit ?? "", hashes: new Map(files.map(({ path, hash }) => [path, hash])) };
    }
    const tags = new Map(entriesOf(listing).map((line) => [line.slice(2), line[0]]));
    const seen = new Map<string, Hashed>();
    const entries: Array<TreeEntry> = [];
    const leftOut: Array<LeftOutReason> = [];
    let present = 0;
    for (const path of [...tags.keys()].sort()) {
      const found = inspected.get(path) ?? inspect(path, folders);
      const committed = head.hashes.get(path);
      if (committed !== undefined && (found !== undefined || tags.get(path) === SPARSE)) present++;
      if (typeof found === "string") leftOut.push(found);
      if (typeof found !== "object") continue;
      seen.set(path, found);
      const dirty = committed !== found.hash && committed !== found.storedHash;
      entries.push({ path, hash: found.hash, size: found.stats.size, dirty });
    }
    known = seen;
    const read: Tree["read"] = (wanted) => Effect.sync(() => wanted.map(textOf));
    return { commit, entries, leftOut, deletions: present < head.hashes.size, read };
  });
};
