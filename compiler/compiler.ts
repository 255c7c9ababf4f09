/**
 * The compiler's operations: compiling a task into a packet, tracing symbols, and keeping memories. It keeps the
 * repositories that it saw last in memory, so a second call is fast.
 */

import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { Clock, Effect, type Schema } from "effect";
import type { CompilerError, SymbolChange } from "../schemas/compiler/code.js";
import {
  AddMemoryRequest,
  ContradictRequest,
  ListMemoriesRequest,
  type Memory,
  type StoredMemory,
} from "../schemas/compiler/memory.js";
import { CompileRequest, DEFAULT_BUDGET, type Packet, SymbolChangesRequest } from "../schemas/compiler/packet.js";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { sweep } from "./cache.js";
import { checked, labelOf, linkTo } from "./memory/evidence.js";
import { injects, type MemoryStore, selectMemories } from "./memory/selection.js";
import { type Cursors, makeCursors } from "./packet/cursor.js";
import { pack } from "./packet/pack.js";
import { tokenizer } from "./packet/page.js";
import { queryOf } from "./ranking/query.js";
import { rank } from "./ranking/rank.js";
import { locate, type Repository, stampOf } from "./repository/git.js";
import { analysisVersion, differing, makeReader, type RepositoryReader, symbolsIn } from "./snapshot.js";
import { placeOf, traceSymbols } from "./symbols/identity.js";
import { fileWarnings, unreadCodeWarnings } from "./warnings.js";

const LISTED_SYMBOLS = 20;

const rounded = (score: number): number => Math.round(score * 1e4) / 1e4;

/** Loads what takes the secrets out of a text. */
export type Redaction = Effect.Effect<(text: string) => string>;

/** One compile: the snapshot, its ranking, the memories, and the packet. */
const compile = <E extends Error>(
  reader: RepositoryReader,
  store: MemoryStore<E>,
  redaction: Redaction,
  cursors: Cursors,
  { task, budget = DEFAULT_BUDGET, asJson = false, cursor, commit, history, include = [], explain }: CompileRequest,
): Effect.Effect<Packet, CompilerError> =>
  Effect.gen(function* () {
    const { root } = reader.repository;
    const warnings = new Set<string>();
    /** The code is worth having even when the archive cannot be reached. */
    const fromStore = <A>(wanted: boolean, read: Effect.Effect<ReadonlyArray<A>, E>): Effect.Effect<ReadonlyArray<A>> =>
      Effect.orElseSucceed(
        Effect.tapError(wanted && cursor === undefined ? read : Effect.succeed([]), ({ message }) =>
          Effect.sync(() => warnings.add(`Memories and history are missing: ${message.replace(/\s+/g, " ")}`)),
        ),
        () => [],
      );
    const [[snapshot, past], stored, windows] = yield* Effect.all(
      [
        // Loaded once other threads are parsing.
        reader.withHistory(commit, Effect.zipRight(tokenizer, redaction)),
        fromStore(true, store.list(root)),
        fromStore(history === true, store.windows(root, task)),
      ],
      { concurrency: "unbounded" },
    );
    const ranking = yield* rank(snapshot, past, queryOf(task));
    const position = yield* cursors.resume(cursor, snapshot, ranking);
    const now = yield* Clock.currentTimeMillis;
    const { admitted, withheld } = selectMemories(stored, ranking, include, now);
    const memories = yield* Effect.forEach(admitted, (memory) => checked(reader, snapshot, memory, now));
    const safe = windows.filter(({ text }) => include.includes("injection") || !injects(text));
    if (safe.length < windows.length) warnings.add(`History left out: ${windows.length - safe.length} injection`);

    const ranked = ranking.files.map(({ file }) => file);
    // The text has room only for what concerns the task.
    const shownWarnings = [...warnings, ...fileWarnings(ranked)];
    const contents = {
      snapshot,
      ranking,
      position,
      memories,
      withheld,
      windows: safe,
      warnings: shownWarnings,
      redact: yield* redaction,
    };
    return {
      files: ranking.files.map(({ file, score, parts }) => ({
        path: file.path,
        score: rounded(score),
        ...(explain && { explain: parts }),
      })),
      symbols: ranking.units
        .filter(({ symbol }) => symbol)
        .slice(0, LISTED_SYMBOLS)
        .flatMap(({ file, symbol, score }) =>
          symbol ? [{ ...placeOf({ path: file.path, ...symbol }), score: rounded(score) }] : [],
        ),
      ...(yield* pack(contents, budget, cursors, asJson)),
      repository: { root, commit: snapshot.commit ?? null, dirty: snapshot.dirty, files: snapshot.files.length },
      warnings: [...warnings, ...fileWarnings(ranked.concat(snapshot.files)), ...unreadCodeWarnings(snapshot)],
    };
  });

type Operation<Request extends Schema.Schema.Any, A, E = never> = (
  request: Request["Encoded"],
) => Effect.Effect<A, CompilerError | E>;

export interface Operations<E> {
  readonly compile: Operation<typeof CompileRequest, Packet>;
  /** What became of each symbol between a revision and another, or the working tree. */
  readonly symbolChanges: Operation<typeof SymbolChangesRequest, ReadonlyArray<SymbolChange>>;
  readonly addMemory: Operation<typeof AddMemoryRequest, Memory, E>;
  /** The oldest first, with their evidence checked. Those that packets leave out are included, and say why. */
  readonly listMemories: Operation<typeof ListMemoriesRequest, ReadonlyArray<Memory>, E>;
  /** Records that a memory, or one piece of its evidence, is wrong. Nothing is removed. */
  readonly contradictMemory: Operation<typeof ContradictRequest, Memory, E>;
}

const KEPT_REPOSITORIES = 3;

/** `version` is that of the parser and the analysis. What the cache holds of other versions is not used. */
export const makeCompiler = <E extends Error>(
  cache: string,
  store: MemoryStore<E>,
  redaction: Redaction,
  version: string = analysisVersion(),
): Operations<E> => {
  const readers = new Map<string, RepositoryReader>();
  const cursors = makeCursors(cache);
  const writing = Effect.unsafeMakeSemaphore(1);

  /** Starting git takes longer than any step of a warm compile, so the last folder is not located twice. */
  let located: { stamp: string | undefined; repository: Repository } | undefined;
  const repositoryOf = (folder: string): Effect.Effect<Repository, CompilerError> =>
    Effect.gen(function* () {
      const stamp = stampOf(folder);
      if (stamp === undefined || stamp !== located?.stamp) located = { stamp, repository: yield* locate(folder) };
      return located.repository;
    });

  const readerOf = (folder: string): Effect.Effect<RepositoryReader, CompilerError> =>
    Effect.map(repositoryOf(folder), (repository) => {
      const key = JSON.stringify(repository);
      if (!readers.has(key)) sweep(cache, Date.now());
      const reader = readers.get(key) ?? makeReader(repository, cache, version);
      readers.delete(key);
      readers.set(key, reader);
      for (const old of [...readers.keys()].slice(0, -KEPT_REPOSITORIES)) readers.delete(old);
      return reader;
    });

  const operation = <Request extends { readonly repo?: string | undefined }, Given, A, Failure>(
    schema: Schema.Schema<Request, Given>,
    run: (request: Request, reader: RepositoryReader) => Effect.Effect<A, Failure>,
  ): ((given: Given) => Effect.Effect<A, CompilerError | Failure>) => {
    const decode = inputDecoder(schema, { strict: true });
    return (given) =>
      Effect.gen(function* () {
        const request = yield* decode(given);
        return yield* run(request, yield* readerOf(request.repo ?? resolve()));
      });
  };

  const asTheyStand = (
    reader: RepositoryReader,
    memories: ReadonlyArray<StoredMemory>,
  ): Effect.Effect<Array<Memory>, CompilerError> =>
    Effect.flatMap(Effect.all([reader.snapshot(), Clock.currentTimeMillis]), ([snapshot, now]) =>
      Effect.forEach(memories, (memory) => checked(reader, snapshot, memory, now)),
    );

  const save = (reader: RepositoryReader, memory: StoredMemory): Effect.Effect<Memory, CompilerError | E> =>
    Effect.flatMap(
      Effect.all([reader.snapshot(), store.save(reader.repository.root, memory), Clock.currentTimeMillis]),
      (found) => checked(reader, ...found),
    );

  return {
    compile: operation(CompileRequest, (request, reader) => compile(reader, store, redaction, cursors, request)),

    symbolChanges: operation(SymbolChangesRequest, ({ from, to, all }, reader) =>
      Effect.gen(function* () {
        const [before, after] = [yield* reader.snapshot(from), yield* reader.snapshot(to)];
        const changes = traceSymbols(
          yield* symbolsIn(before, all ? before.files : differing(before, after)),
          yield* symbolsIn(after, all ? after.files : differing(after, before)),
        );
        return changes.filter(({ change }) => all || change !== "unchanged");
      }),
    ),

    addMemory: operation(
      AddMemoryRequest,
      ({ repo = ".", text, kind = "fact", trust = "trusted", expiresAt = null, evidence = [] }, reader) =>
        Effect.gen(function* () {
          const snapshot = yield* reader.snapshot();
          const links = yield* Effect.forEach(new Set(evidence), (reference) => linkTo(snapshot, repo, reference));
          const [id, createdAt] = [`mem-${randomBytes(5).toString("hex")}`, yield* Clock.currentTimeMillis];
          return yield* save(reader, { id, text, kind, trust, createdAt, expiresAt, links, contradictions: [] });
        }),
    ),

    listMemories: operation(ListMemoriesRequest, ({ kind }, reader) =>
      Effect.flatMap(store.list(reader.repository.root), (all) => {
        const wanted = all.filter((memory) => kind === undefined || memory.kind === kind);
        return wanted.length === 0
          ? Effect.succeed([])
          : asTheyStand(
              reader,
              wanted.sort((a, b) => a.createdAt - b.createdAt),
            );
      }),
    ),

    contradictMemory: operation(ContradictRequest, ({ id, reason, evidence }, reader) =>
      Effect.gen(function* () {
        const memory = (yield* store.list(reader.repository.root)).find((other) => other.id === id);
        if (memory === undefined)
          return yield* new InputError({
            reason: `this repository has no memory "${id}"; list the memories for their ids`,
          });
        const link = memory.links.find(({ id, symbol }) =>
          [id, labelOf(symbol), `${symbol.path}#${symbol.name}`].includes(evidence ?? ""),
        );
        if (evidence !== undefined && link === undefined) {
          const cited = memory.links.map(({ symbol }) => labelOf(symbol)).join(", ") || "nothing";
          return yield* new InputError({ reason: `${id} does not cite "${evidence}"; it cites ${cited}` });
        }
        const contradiction = { reason, at: yield* Clock.currentTimeMillis, evidence: link?.id ?? null };
        return yield* save(reader, { ...memory, contradictions: [...memory.contradictions, contradiction] });
      }).pipe(writing.withPermits(1)),
    ),
  };
};
