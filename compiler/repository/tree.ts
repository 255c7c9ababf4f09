/**
 * The files of a repository at one moment: those of a commit, read from git's objects alone, or those of the working
 * tree.
 */

import { createHash } from "node:crypto";
import { lstatSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import type { CompilerError, GitError, LeftOutReason } from "../../schemas/compiler/code.js";
import { largestFile, refusedName } from "./file-kinds.js";
import { entriesOf, findCommit, git, gitBytes, isPlainlyAt, type Repository } from "./git.js";

export interface TreeEntry {
  readonly path: string;
  /** The id that git gives these bytes. */
  readonly hash: string;
  readonly size: number;
  /** It differs from the commit, or is not in it. */
  readonly dirty: boolean;
}

export interface LeftOutFile {
  readonly path: string;
  readonly reason: LeftOutReason;
}

export interface Tree {
  /** Undefined before the first commit. */
  readonly commit: string | undefined;
  readonly entries: ReadonlyArray<TreeEntry>;
  readonly leftOut: ReadonlyArray<LeftOutFile>;
  /** Whether a file of the commit is gone. */
  readonly deletions: boolean;
  /** Undefined for a file that no longer has the entry's content. */
  readonly read: (entries: ReadonlyArray<TreeEntry>) => Effect.Effect<ReadonlyArray<Buffer | undefined>, GitError>;
}

interface Committed {
  readonly path: string;
  readonly hash: string;
  readonly mode: string;
}

/** It looks at no file's content, which a partial clone may lack. */
const committedFiles = ({ root }: Repository, commit: string): Effect.Effect<Array<Committed>, GitError> =>
  Effect.map(git(root, ["ls-tree", "-r", "-z", "--full-tree", commit]), (output) =>
    entriesOf(output).map((line) => {
      const tab = line.indexOf("\t");
      const [mode = "", , hash = ""] = line.slice(0, tab).split(" ");
      return { path: line.slice(tab + 1), hash, mode };
    }),
  );

/** By id, of those objects of a commit that the clone has. Git stops at the first that it lacks, so none is asked for. */
const objectSizes = ({ root }: Repository, commit: string): Effect.Effect<Map<string, number>, GitError> =>
  Effect.gen(function* () {
    const list = ["rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=allow-any", commit, "--"];
    const sizes = yield* git(root, ["cat-file", "--buffer", "--batch-check"], yield* git(root, list));
    return new Map([...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, hash = "", size]) => [hash, Number(size)]));
  });

const refusal = ({ path, mode }: Committed, size: number | undefined): LeftOutReason | undefined => {
  if (mode === "120000") return "symlink";
  if (mode === "160000") return "submodule";
  if (size === undefined) return "absent";
  return refusedName(path) ?? (size > largestFile(path) ? "huge" : undefined);
};

const readBlobs = (root: string, entries: ReadonlyArray<TreeEntry>): ReturnType<Tree["read"]> =>
  Effect.map(gitBytes(root, ["cat-file", "--batch"], entries.map(({ hash }) => `${hash}\n`).join("")), (output) => {
    let at = 0;
    return entries.map(() => {
      const start = output.indexOf("\n", at) + 1;
      const size = Number(output.toString("latin1", at, start).split(" ")[2]);
      at = Number.isNaN(size) ? start : start + size + 1;
      return Number.isNaN(size) ? undefined : output.subarray(start, start + size);
    });
  });

export const commitTree = (repository: Repository, commit: string): Effect.Effect<Tree, GitError> =>
  Effect.gen(function* () {
    const [files, sizes] = yield* Effect.all([committedFiles(repository, commit), objectSizes(repository, commit)], {
      concurrency: 2,
    });
    const entries: Array<TreeEntry> = [];
    const leftOut: Array<LeftOutFile> = [];
    for (const file of files) {
      const { path, hash } = file;
      const reason = refusal(file, sizes.get(hash));
      if (reason) leftOut.push({ path, reason });
      else entries.push({ path, hash, size: sizes.get(hash) ?? 0, dirty: false });
    }
    const read: Tree["read"] = (wanted) =>
      wanted.length === 0 ? Effect.succeed([]) : readBlobs(repository.root, wanted);
    return { commit, entries, leftOut, deletions: false, read };
  });

/** File systems keep coarse times, so a second edit this soon after the first may leave no trace in them. */
const SETTLING_MS = 2000;
/** The tag that `ls-files -t` gives a file outside a sparse checkout. */
const SPARSE = "S";

type Inode = Pick<Stats, "ctimeMs" | "mtimeMs" | "size" | "ino">;

interface Hashed extends Inode {
  readonly settled: boolean;
  readonly hash: string;
  /** With LF for CRLF, as git stores what it checks out on Windows. */
  readonly storedHash: string;
}

/** What lies at a path. Undefined if nothing does. */
type Found = Hashed | LeftOutReason | undefined;

/** What `ls-files` printed, and the tag of each path in it, in the order of the paths. */
interface Listing {
  readonly output: string;
  readonly tags: ReadonlyMap<string, string | undefined>;
}

const listingOf = (output: string): Listing => {
  const tags = new Map(entriesOf(output).map((line) => [line.slice(2), line[0]]));
  return { output, tags: new Map([...tags.keys()].sort().map((path) => [path, tags.get(path)])) };
};

/** The change time is among these because no program can set it back. */
const isSame = (a: Inode, b: Inode): boolean =>
  a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino;

/**
 * The files on disk: tracked, or untracked and not ignored. Whether one is dirty is decided here, from its hash, as
 * `git status` would run the repository's filters. A file is hashed again only when its inode says that it changed,
 * and while nothing changes the tree is the same object.
 */
export const workingTree = (repository: Repository): Effect.Effect<Tree, CompilerError> => {
  const { root, objectFormat } = repository;
  let last: { listing: Listing; found: ReadonlyMap<string, Found>; tree: Tree } | undefined;
  let head = { commit: "", hashes: new Map<string, string>() };

  const blobId = (bytes: Buffer): string =>
    createHash(objectFormat).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");

  const hashed = (file: string, { ctimeMs, mtimeMs, size, ino }: Inode): Hashed => {
    const settled = Date.now() - Math.max(ctimeMs, mtimeMs) > SETTLING_MS;
    const bytes = readFileSync(file);
    const hash = blobId(bytes);
    const storedHash =
      !bytes.includes(0) && bytes.includes("\r\n")
        ? blobId(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"))
        : hash;
    return { ctimeMs, mtimeMs, size, ino, settled, hash, storedHash };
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

  const inspect = (path: string, folders: Map<string, boolean>, before?: Found): Found => {
    const file = `${root}/${path}`;
    try {
      const stats = lstatSync(file, { throwIfNoEntry: false });
      if (stats === undefined) return undefined;
      if (stats.isSymbolicLink() || isBehindLink(path, folders)) return "symlink";
      if (!stats.isFile()) return stats.isDirectory() ? "submodule" : "unreadable";
      if (typeof before === "object" && before.settled && isSame(before, stats)) return before;
      return refusedName(path) ?? (stats.size > largestFile(path) ? "huge" : hashed(file, stats));
    } catch {
      return "unreadable";
    }
  };

  const contentOf = ({ path, hash }: TreeEntry): Buffer | undefined => {
    try {
      const bytes = readFileSync(join(root, path));
      return blobId(bytes) === hash ? bytes : undefined;
    } catch {
      return undefined;
    }
  };

  /** Of the paths that were listed last time, those at which something else lies now. */
  const changesSinceLast = (folders: Map<string, boolean>): Map<string, Found> => {
    const changes = new Map<string, Found>();
    last?.found.forEach((before, path) => {
      const found = inspect(path, folders, before);
      if (found !== before) changes.set(path, found);
    });
    return changes;
  };

  const treeOf = (commit: string | undefined, { tags }: Listing, all: ReadonlyMap<string, Found>): Tree => {
    const entries: Array<TreeEntry> = [];
    const leftOut: Array<LeftOutFile> = [];
    let present = 0;
    all.forEach((onDisk, path) => {
      const found = onDisk ?? (tags.get(path) === SPARSE ? "absent" : undefined);
      const committed = head.hashes.get(path);
      if (committed !== undefined && found !== undefined) present++;
      if (typeof found === "string") leftOut.push({ path, reason: found });
      if (typeof found !== "object") return;
      const dirty = committed !== found.hash && committed !== found.storedHash;
      entries.push({ path, hash: found.hash, size: found.size, dirty });
    });
    const read: Tree["read"] = (wanted) => Effect.sync(() => wanted.map(contentOf));
    return { commit, entries, leftOut, deletions: present < head.hashes.size, read };
  };

  return Effect.gen(function* () {
    const folders = new Map<string, boolean>();
    const [output, commit, changes] = yield* Effect.all(
      [
        git(root, ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"]),
        head.commit && isPlainlyAt(repository, head.commit)
          ? Effect.succeed(head.commit)
          : findCommit(repository, "HEAD"),
        // While git lists the files.
        Effect.sync(() => changesSinceLast(folders)),
      ],
      { concurrency: 3 },
    );
    const listing = last?.listing.output === output ? last.listing : listingOf(output);
    if (listing === last?.listing && commit === last.tree.commit && changes.size === 0) return last.tree;
    if (head.commit !== (commit ?? "")) {
      const files = commit === undefined ? [] : yield* committedFiles(repository, commit);
      head = { commit: commit ?? "", hashes: new Map(files.map(({ path, hash }) => [path, hash])) };
    }
    const found = new Map<string, Found>();
    for (const path of listing.tags.keys())
      found.set(path, (changes.has(path) ? changes : last?.found)?.get(path) ?? inspect(path, folders));
    last = { listing, found, tree: treeOf(commit, listing, found) };
    return last.tree;
  });
};
