/** The context compiler, with its memories in the archive. */
import { resolve } from "node:path";
import { Effect, type Scope } from "effect";
import envPaths from "env-paths";
import { makeCompiler, type Operations } from "../compiler/compiler.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import { type Archive, type ConnectOptions, connectArchive } from "./archive.js";
import { archiveMemories } from "./memories.js";
import { defaultStore } from "./settings.js";

export type Compiler = Operations<ArchiveError>;

export interface CompilerOptions extends ConnectOptions {
  /** Default: `RECALLGATE_CACHE`, else the platform's cache folder. */
  readonly cache?: string | undefined;
  /** What is done to a memory's text before it is stored. Default: its secrets are removed. */
  readonly redact?: ((text: string) => string) | undefined;
}

const defaultCache = (): string => process.env.RECALLGATE_CACHE || envPaths("recallgate", { suffix: "" }).cache;

const defaultRedaction: Effect.Effect<(text: string) => string> = Effect.promise(async () => {
  const redactor = new (await import("../archive/redaction/redact.js")).Redactor();
  return (text) => redactor.text(text);
});

/** `archive` is a client of the store that the options name. */
export const compilerOver = (
  archive: Archive,
  { store = defaultStore(), cache = defaultCache(), redact }: CompilerOptions = {},
): Compiler =>
  makeCompiler(
    resolve(cache, "compiler"),
    archiveMemories(archive, store, redact ? Effect.succeed(redact) : defaultRedaction),
  );

/** It reaches the store's daemon only to write a memory, or when the store exists. */
export const openCompiler = (options: CompilerOptions = {}): Effect.Effect<Compiler, never, Scope.Scope> =>
  Effect.map(connectArchive(options), (archive) => compilerOver(archive, options));
