/** The files of a repository at one moment, and those of a commit, which are read from git's objects alone. */
import { Effect } from "effect";
import type { LeftOutReason } from "../../schemas/compiler/code.js";
import type { GitError } from "../../schemas/compiler/errors.js";
import { LARGEST_FILE, refusedName } from "./admission.js";
import { entriesOf, git, gitBytes } from "./git.js";
import type { Repository } from "./locate.js";

export interface Entry {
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
  readonly entries: ReadonlyArray<Entry>;
  /** One for each file that is not among the entries. */
  readonly leftOut: ReadonlyArray<LeftOutReason>;
  /** Whether a file of the commit is gone. */
  readonly deletions: boolean;
  /** Undefined for a file that no longer has the entry's content. */
  readonly read: (entries: ReadonlyArray<Entry>) => Effect.Effect<ReadonlyArray<string | undefined>, GitError>;
}

export interface Committed extends Entry {
  readonly mode: string;
}

export const committedFiles = ({ root }: Repository, commit: string): Effect.Effect<Array<Committed>, GitError> =>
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

const readBlobs = (root: string, entries: ReadonlyArray<Entry>): ReturnType<Tree["read"]> =>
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
