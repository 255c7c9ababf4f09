/**
 * The context compiler, with its memories kept as documents of the archive. Where there is no store, reading makes
 * none.
 */
import { resolve } from "node:path";
import { Effect, Option, Schema, type Scope, Stream } from "effect";
import envPaths from "env-paths";
import { storeExists } from "../archive/store/folder.js";
import { makeCompiler, type Operations } from "../compiler/compiler.js";
import type { MemoryStore } from "../compiler/memory/selection.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import { LIMITS } from "../schemas/archive/limits.js";
import { MemoryDetails, type StoredMemory } from "../schemas/compiler/memory.js";
import { type Document, MEMORY_KIND, NOTE_KINDS, NOTE_PREFIX } from "../schemas/document.js";
import { cutBefore } from "../text/windows.js";
import { type Archive, type ConnectOptions, connectArchive } from "./archive.js";
import { defaultStore } from "./settings.js";

const WINDOWS = 6;

const decodeDetails = Schema.decodeUnknownOption(MemoryDetails);

/** A note that an agent wrote with `remember` is a memory that cites no code. */
const detailsOf = ({ id, kind, metadata }: Document): unknown =>
  kind !== MEMORY_KIND && id.startsWith(NOTE_PREFIX)
    ? { format: 1, kind: kind === "note" ? "fact" : kind, trust: "agent", links: [], contradictions: [] }
    : metadata;

const toMemory = (document: Document): Option.Option<StoredMemory> => {
  const { id, text, createdAt, expiresAt = null } = document;
  return Option.map(decodeDetails(detailsOf(document)), ({ format: _, ...details }) => ({
    id,
    text,
    createdAt,
    expiresAt,
    ...details,
  }));
};

const archiveMemories = (
  archive: Archive,
  store: string,
  redact: Effect.Effect<(text: string) => string>,
): MemoryStore<ArchiveError> => {
  const ifStored = <A>(
    read: Effect.Effect<ReadonlyArray<A>, ArchiveError>,
  ): Effect.Effect<ReadonlyArray<A>, ArchiveError> =>
    Effect.suspend(() => (storeExists(store) ? read : Effect.succeed([])));
  return {
    list: (project) =>
      Stream.make(MEMORY_KIND, ...NOTE_KINDS).pipe(
        Stream.flatMap((latestOfKind) => archive.export({ project, latestOfKind })),
        Stream.filterMap(toMemory),
        Stream.runCollect,
        Effect.map((memories) => [...memories]),
        ifStored,
      ),

    save: (project, given) =>
      Effect.gen(function* () {
        const clean = yield* redact;
        const contradictions = given.contradictions.map((one) => ({ ...one, reason: clean(one.reason) }));
        const memory = { ...given, text: clean(given.text), contradictions };
        const { id, text, createdAt, expiresAt, ...details } = memory;
        const metadata = { format: 1, ...details };
        // A session of its own, so that forgetting a conversation does not take the memory along.
        yield* archive.put([{ id, project, session: id, kind: MEMORY_KIND, createdAt, expiresAt, text, metadata }]);
        return memory;
      }),

    windows: (project, task) =>
      Effect.gen(function* () {
        const bytes = Buffer.from(task);
        const query = bytes.toString("utf8", 0, cutBefore(bytes, LIMITS.queryBytes));
        const { hits } = yield* archive.search({ query, project, limit: 4 * WINDOWS });
        // Memories are screened on their own way into a packet.
        const past = hits
          .filter(({ kind, documentId }) => kind !== MEMORY_KIND && !documentId.startsWith(NOTE_PREFIX))
          .slice(0, WINDOWS);
        const recalled = yield* Effect.forEach(past, ({ locator }) => archive.recall({ locator }));
        return past.flatMap((hit, at) => {
          const { text, provenance } = recalled[at] ?? {};
          if (!text || !provenance) return [];
          return [
            {
              ...hit,
              text: Buffer.from(text).toString("utf8", hit.start - provenance.start, hit.end - provenance.start),
            },
          ];
        });
      }).pipe(ifStored),
  };
};

export type Compiler = Operations<ArchiveError>;

export interface CompilerOptions extends ConnectOptions {
  /** Default: `RECALLGATE_CACHE`, else the platform's cache folder. */
  readonly cache?: string | undefined;
  /** What is done to a memory's text before it is stored. Default: its secrets are removed. */
  readonly redact?: ((text: string) => string) | undefined;
}

const defaultCache = (): string => process.env.RECALLGATE_CACHE || envPaths("recallgate", { suffix: "" }).cache;

const defaultRedaction: Effect.Effect<(text: string) => string> = Effect.promise(async () => {
  const redactor = new (await import("../archive/redaction.js")).Redactor();
  return (text) => redactor.text(text);
});

/** `archive` is a client of the store that the options name. */
export const compilerOver = (
  archive: Archive,
  { store = defaultStore(), cache = defaultCache(), redact }: CompilerOptions = {},
): Compiler => {
  const redaction = redact ? Effect.succeed(redact) : defaultRedaction;
  return makeCompiler(resolve(cache, "compiler"), archiveMemories(archive, store, redaction), defaultRedaction);
};

/** It reaches the store's daemon only to write a memory, or when the store exists. */
export const openCompiler = (options: CompilerOptions = {}): Effect.Effect<Compiler, never, Scope.Scope> =>
  Effect.map(connectArchive(options), (archive) => compilerOver(archive, options));
