/** A repository as ranking sees it: the files that may be read, analysed, with the imports between them. */
import { basename } from "node:path";
import { Array as Arrays, Effect } from "effect";
import type { LeftOutReason } from "../schemas/compiler/code.js";
import type { CompilerError, GitError } from "../schemas/compiler/errors.js";
import { InputError } from "../schemas/input-error.js";
import { packageVersion } from "../schemas/package.js";
import { shelf } from "./cache.js";
import { type History, historyReader } from "./repository/history.js";
import { type Repository, requireCommit } from "./repository/locate.js";
import { Modules } from "./repository/modules.js";
import { type Role, roleOf } from "./repository/roles.js";
import { commitTree, type Entry, type Tree } from "./repository/tree.js";
import { workingTree } from "./repository/working-tree.js";
import { ANALYSIS_FORMAT, type Analysis, analyse, linesOf, Outcome } from "./symbols/analysis.js";
import { grammarOf } from "./symbols/grammars.js";
import { keysOf, TEXT } from "./symbols/keys.js";
import { parserVersion } from "./symbols/parser.js";

export interface SourceFile extends Entry {
  readonly role: Role;
  readonly analysis: Analysis;
  /** The distinct terms of its name, and of its whole path. */
  readonly nameKeys: ReadonlyArray<number>;
  readonly pathKeys: ReadonlyArray<number>;
}

export interface Snapshot {
  readonly root: string;
  readonly commit: string | undefined;
  readonly dirty: boolean;
  readonly files: ReadonlyArray<SourceFile>;
  readonly byPath: ReadonlyMap<string, number>;
  readonly modules: Modules;
  /** For each file, those that it imports, and how many import it. */
  readonly imports: ReadonlyArray<ReadonlyArray<number>>;
  readonly importers: Uint32Array;
  readonly leftOut: ReadonlyArray<LeftOutReason>;
  /** The lines of files, by path. One that has changed since the snapshot is missing. */
  readonly read: (files: ReadonlyArray<Entry>) => Effect.Effect<ReadonlyMap<string, ReadonlyArray<string>>, GitError>;
}

export interface Reader {
  readonly repository: Repository;
  /** Of a revision, or else of the working tree. */
  readonly snapshot: (revision?: string) => Effect.Effect<Snapshot, CompilerError>;
  readonly history: (commit: string | undefined) => Effect.Effect<History, GitError>;
}

/** So many files are in memory at once while they are analysed. */
const BATCH = 128;

export const analysisVersion = (): string => `${packageVersion} ${ANALYSIS_FORMAT} ${parserVersion()}`;

const contentKey = ({ path, hash }: Entry): string => `${hash} ${grammarOf(path)?.name}`;

const linesReader =
  (tree: Tree): Snapshot["read"] =>
  (wanted) =>
    Effect.map(
      tree.read(wanted),
      (texts) =>
        new Map(wanted.flatMap(({ path }, at) => (texts[at] === undefined ? [] : [[path, linesOf(texts[at])]]))),
    );

const isSameTree = (a: Tree, b: Tree): boolean =>
  a.commit === b.commit &&
  a.deletions === b.deletions &&
  a.leftOut.join() === b.leftOut.join() &&
  a.entries.length === b.entries.length &&
  a.entries.every(({ path, hash }, at) => path === b.entries[at]?.path && hash === b.entries[at]?.hash);

const assemble = (root: string, tree: Tree, outcomes: ReadonlyMap<string, Outcome>, last?: Snapshot): Snapshot => {
  const files: Array<SourceFile> = [];
  const leftOut = [...tree.leftOut];
  for (const entry of tree.entries) {
    const { path } = entry;
    const analysis = outcomes.get(contentKey(entry)) ?? "unreadable";
    const known = last?.files[last.byPath.get(path) ?? -1];
    if (typeof analysis === "string") leftOut.push(analysis);
    else if (known?.hash === entry.hash && known.dirty === entry.dirty) files.push(known);
    else {
      // A package's own file goes by the name of its folder.
      const stem = path.replace(/\.\w+$/, "").replace(/\/(__init__|index|mod)$/, "");
      const [nameKeys, pathKeys] = [[...new Set(keysOf(TEXT, basename(stem)))], [...new Set(keysOf(TEXT, stem))]];
      files.push({ ...entry, role: roleOf(path, analysis.generated), analysis, nameKeys, pathKeys });
    }
  }
  const same = last?.files.length === files.length && last.files.every(({ path }, at) => path === files[at]?.path);
  const modules = same ? last.modules : new Modules(files.map(({ path }) => path));
  const imports = files.map(
    (file, at) =>
      (same && last.files[at] === file && last.imports[at]) ||
      [...new Set(file.analysis.imports.flatMap((name) => modules.imported(file.path, name)))].filter(
        (to) => to !== at,
      ),
  );
  const importers = new Uint32Array(files.length);
  for (const file of imports.flat()) importers[file] = (importers[file] ?? 0) + 1;
  const dirty = tree.deletions || files.some(({ dirty }) => dirty);
  return {
    root,
    commit: tree.commit,
    dirty,
    leftOut,
    read: linesReader(tree),
    files,
    byPath: new Map(files.map(({ path }, at) => [path, at])),
    modules,
    imports,
    importers,
  };
};

/** Keeps the working tree and one commit in memory, and every analysis in the cache by its content and `version`. */
export const makeReader = (repository: Repository, cache: string, version: string): Reader => {
  const { root } = repository;
  const stored = shelf(cache, `analysis ${version}`, Outcome);
  const working = workingTree(repository);
  const turn = Effect.unsafeMakeSemaphore(1);
  const last: Partial<
    Record<"working" | "commit", { tree: Tree; outcomes: ReadonlyMap<string, Outcome>; snapshot: Snapshot }>
  > = {};

  const treeAt = (revision: string | undefined): Effect.Effect<Tree, CompilerError> => {
    if (revision !== undefined) {
      return Effect.flatMap(requireCommit(repository, revision), (commit) => commitTree(repository, commit));
    }
    return repository.bare ? new InputError({ path: root, reason: "has no working tree; name a commit" }) : working;
  };

  const analyseAll = (tree: Tree): Effect.Effect<ReadonlyMap<string, Outcome>, GitError> =>
    Effect.gen(function* () {
      const outcomes = new Map<string, Outcome>();
      const missing = new Map<string, Entry>();
      for (const entry of tree.entries) {
        const key = contentKey(entry);
        const known =
          last.working?.outcomes.get(key) ?? last.commit?.outcomes.get(key) ?? outcomes.get(key) ?? stored.get(key);
        if (known === undefined) missing.set(key, entry);
        else outcomes.set(key, known);
      }
      for (const batch of Arrays.chunksOf(missing.values(), BATCH)) {
        for (const [entry, text] of Arrays.zip(batch, yield* tree.read(batch))) {
          if (text === undefined) continue;
          const outcome = yield* Effect.promise(() => analyse(text, grammarOf(entry.path)));
          outcomes.set(contentKey(entry), outcome);
          stored.set(contentKey(entry), outcome);
        }
      }
      return outcomes;
    });

  return {
    repository,
    history: historyReader(repository, cache, version),
    snapshot: (revision) =>
      Effect.gen(function* () {
        const tree = yield* treeAt(revision);
        const slot = revision === undefined ? "working" : "commit";
        const known = last[slot];
        if (known && isSameTree(known.tree, tree) && !known.snapshot.leftOut.includes("unreadable"))
          return known.snapshot;
        const outcomes = yield* analyseAll(tree);
        const snapshot = assemble(root, tree, outcomes, known?.snapshot);
        last[slot] = { tree, outcomes, snapshot };
        return snapshot;
      }).pipe(turn.withPermits(1)),
  };
};
