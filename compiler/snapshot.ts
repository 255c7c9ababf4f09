/**
 * A repository as ranking sees it: the files that may be read, analysed, with the imports between them. Analyses are
 * cached by content, so a new snapshot costs only the files that changed.
 */

import { basename, dirname, join } from "node:path/posix";
import { Array as Arrays, Effect } from "effect";
import type { CompilerError, Fingerprint, GitError, LeftOutReason } from "../schemas/compiler/code.js";
import { InputError } from "../schemas/input-error.js";
import { packageVersion } from "../schemas/package.js";
import { diskCache } from "./cache.js";
import { type Role, roleOf } from "./repository/file-kinds.js";
import { type Repository, requireCommit } from "./repository/git.js";
import { type History, historyReader } from "./repository/history.js";
import { commitTree, type Tree, type TreeEntry, workingTree } from "./repository/tree.js";
import { ANALYSIS_FORMAT, type Analysis, AnalysisOutcome, analyse, keysOf, linesOf, TEXT } from "./symbols/analysis.js";
import { fingerprintsOf } from "./symbols/identity.js";
import { grammarOf, parserVersion } from "./symbols/syntax.js";

/** A name that fits more files than this names none of them. */
const MOST_MEANT = 8;
const LONGEST_NAME = 12;
const EXTENSION = /(\.d)?\.\w+$/;
const PACKAGE_FILE = /(^|\/)(__init__|index|mod|lib)$/;

const family = (path: string): string | undefined => grammarOf(path)?.name.replace(/typescript|tsx/, "javascript");

const moduleOf = (path: string): string => path.replace(EXTENSION, "").replace(PACKAGE_FILE, "");

/** `a/b/c`, `b/c`, `c`. */
const endings = (path: string): Array<string> => {
  const parts = path.split("/").slice(-LONGEST_NAME);
  return parts.map((_, at) => parts.slice(at).join("/"));
};

type Table = Map<string, Array<number>>;

const enter = (table: Table, names: ReadonlyArray<string>, file: number): void => {
  for (const name of names) {
    const files = table.get(name);
    if (files) files.push(file);
    else table.set(name, [file]);
  }
};

/** Finds files by the end of a path or by a module's name. Files are given by their place in `paths`. */
export class Modules {
  private readonly byEnding: Table = new Map();
  private readonly byModule: Table = new Map();
  /** Go imports folders. */
  private readonly byFolder: Table = new Map();

  constructor(private readonly paths: ReadonlyArray<string>) {
    for (const [file, path] of paths.entries()) {
      enter(this.byEnding, endings(path), file);
      if (grammarOf(path)) enter(this.byModule, [`/${moduleOf(path)}`, ...endings(moduleOf(path))], file);
      if (/(?<!_test)\.go$/.test(path)) enter(this.byFolder, [dirname(path)], file);
    }
  }

  /** The files that share the longest ending with a path, which may be one from another machine. */
  ending(path: string): ReadonlyArray<number> {
    const name = endings(path).find((ending) => this.byEnding.has(ending));
    const files = this.byEnding.get(name ?? "") ?? [];
    const whole = files.filter((file) => this.paths[file] === path && path !== basename(path));
    return whole.length > 0 ? whole : files.length > MOST_MEANT ? [] : files;
  }

  /** The files of the longest module, of at least `least` parts, that a name such as `a/b/Thing/method` starts with. */
  module(name: string, least: number, fits: (file: number) => boolean = () => true): ReadonlyArray<number> {
    for (const parts = name.split("/").slice(0, 2 * LONGEST_NAME); parts.length >= least; parts.pop()) {
      const files = this.byModule.get(parts.join("/"))?.filter(fits) ?? [];
      if (files.length > 0) return files.length > MOST_MEANT ? [] : files;
    }
    return [];
  }

  imported(from: string, name: string): ReadonlyArray<number> {
    const language = family(from);
    if (language === "go") return endings(name).flatMap((folder) => this.byFolder.get(folder) ?? []);
    const fits = (file: number): boolean => family(this.paths[file] ?? "") === language;
    const isScript = language === "javascript";
    const bare = (isScript ? name.replace(/\.[cm]?[jt]sx?$/, "") : name).replace(/\/$/, "");
    if (name.startsWith(".")) {
      const target = `/${join(dirname(from), bare).replace(PACKAGE_FILE, "").replace(/^\.$/, "")}`;
      return this.module(target, target.split("/").length - (isScript ? 0 : 1), fits);
    }
    // A script's bare name is a package, unless it starts with one of the usual aliases of the project's root.
    if (isScript && !bare.includes("/")) return [];
    const target = bare.replace(/^[@~#]\//, "");
    return this.module(
      target,
      Math.max(1, target.split("/").length - (isScript ? 0 : language === "rust" ? 2 : 1)),
      fits,
    );
  }
}

export interface SourceFile extends TreeEntry {
  readonly role: Role;
  readonly analysis: Analysis;
  /** The distinct terms of its name, and of its whole path. */
  readonly nameKeys: ReadonlyArray<number>;
  readonly pathKeys: ReadonlyArray<number>;
}

export interface RepositorySnapshot {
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
  readonly read: (
    files: ReadonlyArray<TreeEntry>,
  ) => Effect.Effect<ReadonlyMap<string, ReadonlyArray<string>>, GitError>;
}

export interface RepositoryReader {
  readonly repository: Repository;
  /** Of a revision, or else of the working tree. */
  readonly snapshot: (revision?: string) => Effect.Effect<RepositorySnapshot, CompilerError>;
  readonly history: (commit: string | undefined) => Effect.Effect<History, GitError>;
}

/** So many files are in memory at once while they are analysed. */
const BATCH = 128;

export const analysisVersion = (): string => `${packageVersion} ${ANALYSIS_FORMAT} ${parserVersion()}`;

const contentKey = ({ path, hash }: TreeEntry): string => `${hash} ${grammarOf(path)?.name}`;

const linesReader =
  (tree: Tree): RepositorySnapshot["read"] =>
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

const assemble = (
  root: string,
  tree: Tree,
  outcomes: ReadonlyMap<string, AnalysisOutcome>,
  last?: RepositorySnapshot,
): RepositorySnapshot => {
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
export const makeReader = (repository: Repository, cache: string, version: string): RepositoryReader => {
  const { root } = repository;
  const stored = diskCache(cache, `analysis ${version}`, AnalysisOutcome);
  const working = workingTree(repository);
  const turn = Effect.unsafeMakeSemaphore(1);
  const last: Partial<
    Record<
      "working" | "commit",
      { tree: Tree; outcomes: ReadonlyMap<string, AnalysisOutcome>; snapshot: RepositorySnapshot }
    >
  > = {};

  const treeAt = (revision: string | undefined): Effect.Effect<Tree, CompilerError> => {
    if (revision !== undefined) {
      return Effect.flatMap(requireCommit(repository, revision), (commit) => commitTree(repository, commit));
    }
    return repository.bare ? new InputError({ path: root, reason: "has no working tree; name a commit" }) : working;
  };

  const analyseAll = (tree: Tree): Effect.Effect<ReadonlyMap<string, AnalysisOutcome>, GitError> =>
    Effect.gen(function* () {
      const outcomes = new Map<string, AnalysisOutcome>();
      const missing = new Map<string, TreeEntry>();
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

/** So many files are in memory at once while their symbols are fingerprinted. */
const FINGERPRINT_BATCH = 256;

export const fileAt = ({ files, byPath }: RepositorySnapshot, path: string): SourceFile | undefined =>
  files[byPath.get(path) ?? -1];

/** The fingerprints of these files' symbols, by which they are traced from one snapshot to another. */
export const symbolsIn = (
  snapshot: RepositorySnapshot,
  files: ReadonlyArray<SourceFile>,
): Effect.Effect<Array<Fingerprint>, GitError> =>
  Effect.map(
    Effect.forEach(
      Arrays.chunksOf(
        files.filter(({ analysis }) => analysis.symbols.length > 0),
        FINGERPRINT_BATCH,
      ),
      (batch) =>
        Effect.map(snapshot.read(batch), (texts) =>
          batch.flatMap(({ path, analysis }) => fingerprintsOf(path, analysis.symbols, texts.get(path) ?? [])),
        ),
    ),
    (batches) => batches.flat(),
  );

/** The files of `snapshot` that `other` lacks or has with other content. */
export const differing = (snapshot: RepositorySnapshot, other: RepositorySnapshot): Array<SourceFile> =>
  snapshot.files.filter(({ path, hash }) => fileAt(other, path)?.hash !== hash);
