/**
 * A repository as ranking sees it: the files that may be read, analysed, with the imports between them. Analyses are
 * cached by content, so a new snapshot costs only the files that changed. Only source code is parsed at once.
 */

import { basename, extname } from "node:path/posix";
import { Array as Arrays, Effect } from "effect";
import { type Analysis, AnalysisOutcome } from "../schemas/compiler/analysis.js";
import type { CompilerError, Fingerprint, GitError } from "../schemas/compiler/code.js";
import { InputError } from "../schemas/input-error.js";
import { packageVersion } from "../schemas/package.js";
import { diskCache } from "./cache.js";
import { type Role, roleOf } from "./repository/file-kinds.js";
import { type Repository, requireCommit } from "./repository/git.js";
import { type History, historyReader } from "./repository/history.js";
import { Modules } from "./repository/modules.js";
import { linesOf, textOf } from "./repository/text.js";
import { commitTree, type LeftOutFile, type Tree, type TreeEntry, workingTree } from "./repository/tree.js";
import { analyseFiles, type WantedFile } from "./symbols/analysers.js";
import { ANALYSIS_FORMAT, type Depth, depthOf } from "./symbols/analysis.js";
import { grammarOf } from "./symbols/grammars.js";
import { fingerprintsOf } from "./symbols/identity.js";
import { keysOf, TEXT } from "./symbols/keys.js";
import { parserVersion } from "./symbols/parser.js";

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
  /** For each source file, those that it imports. For each file, how many source files import it. */
  readonly imports: ReadonlyArray<ReadonlyArray<number>>;
  readonly importers: Uint32Array;
  readonly leftOut: ReadonlyArray<LeftOutFile>;
  /** The lines of files, by path. One that has changed since the snapshot is missing. */
  readonly read: (
    files: ReadonlyArray<TreeEntry>,
  ) => Effect.Effect<ReadonlyMap<string, ReadonlyArray<string>>, GitError>;
  /** The same files with their symbols and imports, which tests, examples and generated code lack until then. */
  readonly parsed: (files: ReadonlyArray<SourceFile>) => Effect.Effect<Array<SourceFile>, GitError>;
}

export interface RepositoryReader {
  readonly repository: Repository;
  /** Of a revision, or else of the working tree. */
  readonly snapshot: (revision?: string) => Effect.Effect<RepositorySnapshot, CompilerError>;
  /** The same with the commits that led to it. Git lists them, and `meanwhile` runs, while the files are analysed. */
  readonly withHistory: (
    revision?: string,
    meanwhile?: Effect.Effect<unknown>,
  ) => Effect.Effect<readonly [RepositorySnapshot, History], CompilerError>;
}

export const analysisVersion = (): string => `${packageVersion} ${ANALYSIS_FORMAT} ${parserVersion()}`;

const contentKey = ({ path, hash }: TreeEntry, depth: Depth): string => `${hash} ${extname(path)} ${depth}`;

/** In bytes. Reading a smaller file for its words takes no longer than reading the result from the cache. */
const SMALLEST_CACHED = 2048;

const isCached = ({ size }: TreeEntry, depth: Depth): boolean => depth !== "words" || size >= SMALLEST_CACHED;

/** By `contentKey`. */
type Outcomes = ReadonlyMap<string, AnalysisOutcome>;

const linesReader =
  (tree: Tree): RepositorySnapshot["read"] =>
  (wanted) =>
    Effect.map(
      tree.read(wanted),
      (contents) =>
        new Map(wanted.flatMap(({ path }, at) => (contents[at] ? [[path, linesOf(textOf(path, contents[at]))]] : []))),
    );

const isSameTree = (a: Tree, b: Tree): boolean =>
  a === b ||
  (a.commit === b.commit &&
    a.deletions === b.deletions &&
    JSON.stringify(a.leftOut) === JSON.stringify(b.leftOut) &&
    a.entries.length === b.entries.length &&
    a.entries.every(({ path, hash }, at) => path === b.entries[at]?.path && hash === b.entries[at]?.hash));

const assemble = (
  root: string,
  tree: Tree,
  outcomes: Outcomes,
  parsed: RepositorySnapshot["parsed"],
  last?: RepositorySnapshot,
): RepositorySnapshot => {
  const files: Array<SourceFile> = [];
  const leftOut = [...tree.leftOut];
  for (const entry of tree.entries) {
    const { path } = entry;
    const analysis = outcomes.get(contentKey(entry, depthOf(path))) ?? "unreadable";
    const known = last?.files[last.byPath.get(path) ?? -1];
    if (typeof analysis === "string") leftOut.push({ path, reason: analysis });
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
  for (const own of imports) for (const file of own) importers[file] = (importers[file] ?? 0) + 1;
  const dirty = tree.deletions || files.some(({ dirty }) => dirty);
  return {
    root,
    commit: tree.commit,
    dirty,
    leftOut,
    read: linesReader(tree),
    parsed,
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
  const last: Partial<Record<"working" | "commit", { tree: Tree; outcomes: Outcomes; snapshot: RepositorySnapshot }>> =
    {};

  const treeAt = (revision: string | undefined): Effect.Effect<Tree, CompilerError> => {
    if (revision !== undefined) {
      return Effect.flatMap(requireCommit(repository, revision), (commit) => {
        const known = last.commit?.tree;
        // A commit's files never change, but a partial clone may have fetched more of them.
        const isWhole = known?.commit === commit && !known.leftOut.some(({ reason }) => reason === "absent");
        return isWhole ? Effect.succeed(known) : commitTree(repository, commit);
      });
    }
    return repository.bare ? new InputError({ path: root, reason: "has no working tree; name a commit" }) : working;
  };

  const analyseAll = (
    tree: Tree,
    entries: ReadonlyArray<TreeEntry>,
    depthAt: (path: string) => Depth,
  ): Effect.Effect<Outcomes, GitError> =>
    Effect.gen(function* () {
      const outcomes = new Map<string, AnalysisOutcome>();
      const missing = new Map<string, WantedFile>();
      for (const entry of entries) {
        const depth = depthAt(entry.path);
        const key = contentKey(entry, depth);
        const known =
          last.working?.outcomes.get(key) ??
          last.commit?.outcomes.get(key) ??
          outcomes.get(key) ??
          (isCached(entry, depth) ? stored.get(key) : undefined);
        if (known === undefined) missing.set(key, { ...entry, depth });
        else outcomes.set(key, known);
      }
      yield* analyseFiles([...missing.values()], tree.read, (file, outcome) => {
        outcomes.set(contentKey(file, file.depth), outcome);
        if (isCached(file, file.depth)) stored.set(contentKey(file, file.depth), outcome);
      });
      return outcomes;
    });

  const parsedLater = new WeakMap<SourceFile, SourceFile>();
  const parser =
    (tree: Tree): RepositorySnapshot["parsed"] =>
    (files) =>
      Effect.gen(function* () {
        const wanted = files.filter((file) => file.analysis.wordsOnly && !parsedLater.has(file));
        const outcomes = yield* analyseAll(tree, wanted, () => "code");
        for (const file of wanted) {
          const analysis = outcomes.get(contentKey(file, "code"));
          if (typeof analysis === "object") parsedLater.set(file, { ...file, analysis });
        }
        return files.map((file) => parsedLater.get(file) ?? file);
      });

  const snapshotOf = (tree: Tree, revision: string | undefined): Effect.Effect<RepositorySnapshot, GitError> =>
    Effect.gen(function* () {
      const slot = revision === undefined ? "working" : "commit";
      const known = last[slot];
      if (
        known &&
        isSameTree(known.tree, tree) &&
        !known.snapshot.leftOut.some(({ reason }) => reason === "unreadable")
      )
        return known.snapshot;
      const outcomes = yield* analyseAll(tree, tree.entries, depthOf);
      const snapshot = assemble(root, tree, outcomes, parser(tree), known?.snapshot);
      last[slot] = { tree, outcomes, snapshot };
      return snapshot;
    });

  const history = historyReader(repository, cache, version);
  return {
    repository,
    snapshot: (revision) =>
      Effect.flatMap(treeAt(revision), (tree) => snapshotOf(tree, revision)).pipe(turn.withPermits(1)),
    withHistory: (revision, meanwhile = Effect.void) =>
      Effect.flatMap(treeAt(revision), (tree) =>
        Effect.all([snapshotOf(tree, revision), history(tree.commit)], { concurrency: 2 }).pipe(
          Effect.zipLeft(meanwhile, { concurrent: true }),
        ),
      ).pipe(turn.withPermits(1)),
  };
};

/** For what is worked out from a snapshot alone: it is done once, and kept as long as the snapshot is. */
export const perSnapshot = <A>(make: (snapshot: RepositorySnapshot) => A): ((snapshot: RepositorySnapshot) => A) => {
  const made = new WeakMap<RepositorySnapshot, A>();
  return (snapshot) => {
    const value = made.get(snapshot) ?? make(snapshot);
    made.set(snapshot, value);
    return value;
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
  Effect.gen(function* () {
    const parsed = yield* snapshot.parsed(files.filter(({ path }) => grammarOf(path)));
    const defining = parsed.filter(({ analysis }) => analysis.symbols.length > 0);
    const batches = yield* Effect.forEach(Arrays.chunksOf(defining, FINGERPRINT_BATCH), (batch) =>
      Effect.map(snapshot.read(batch), (texts) =>
        batch.flatMap(({ path, analysis }) => fingerprintsOf(path, analysis.symbols, texts.get(path) ?? [])),
      ),
    );
    return batches.flat();
  });

/** The files of `snapshot` that `other` lacks or has with other content. */
export const differing = (snapshot: RepositorySnapshot, other: RepositorySnapshot): Array<SourceFile> =>
  snapshot.files.filter(({ path, hash }) => fileAt(other, path)?.hash !== hash);
