/** The compiler's operations. It keeps the repositories that it saw last in memory, so a second call is fast. */
import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { Clock, Effect, type Schema } from "effect";
import type { SymbolChange } from "../schemas/compiler/code.js";
import type { CompilerError } from "../schemas/compiler/errors.js";
import {
  AddMemoryRequest,
  ContradictRequest,
  ListMemoriesRequest,
  type Memory,
  type StoredMemory,
} from "../schemas/compiler/memory.js";
import { CompileRequest, type Packet, SymbolChangesRequest } from "../schemas/compiler/packet.js";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { sweep } from "./cache.js";
import { differing, symbolsIn } from "./changes.js";
import { compile } from "./compile.js";
import { checked, labelOf } from "./memory/evidence.js";
import { linkTo } from "./memory/linking.js";
import type { MemoryStore } from "./memory/store.js";
import { makeCursors } from "./packet/cursor.js";
import { locate } from "./repository/locate.js";
import { analysisVersion, makeReader, type Reader } from "./snapshot.js";
import { traceSymbols } from "./symbols/identity.js";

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
  version: string = analysisVersion(),
): Operations<E> => {
  const readers = new Map<string, Reader>();
  const cursors = makeCursors(cache);
  const writing = Effect.unsafeMakeSemaphore(1);

  const readerOf = (folder: string): Effect.Effect<Reader, CompilerError> =>
    Effect.map(locate(folder), (repository) => {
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
    run: (request: Request, reader: Reader) => Effect.Effect<A, Failure>,
  ): ((given: Given) => Effect.Effect<A, CompilerError | Failure>) => {
    const decode = inputDecoder(schema, { strict: true });
    return (given) =>
      Effect.gen(function* () {
        const request = yield* decode(given);
        return yield* run(request, yield* readerOf(request.repo ?? resolve()));
      });
  };

  const asTheyStand = (
    reader: Reader,
    memories: ReadonlyArray<StoredMemory>,
  ): Effect.Effect<Array<Memory>, CompilerError> =>
    Effect.flatMap(Effect.all([reader.snapshot(), Clock.currentTimeMillis]), ([snapshot, now]) =>
      Effect.forEach(memories, (memory) => checked(reader, snapshot, memory, now)),
    );

  const save = (reader: Reader, memory: StoredMemory): Effect.Effect<Memory, CompilerError | E> =>
    Effect.flatMap(
      Effect.all([reader.snapshot(), store.save(reader.repository.root, memory), Clock.currentTimeMillis]),
      (found) => checked(reader, ...found),
    );

  return {
    compile: operation(CompileRequest, (request, reader) => compile(reader, store, cursors, request)),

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
