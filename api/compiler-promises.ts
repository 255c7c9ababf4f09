/** The compiler for programs that do not use Effect. A promise rejects with the typed error itself. */
import { Effect, Exit, Scope } from "effect";
import type { CompileRequest, Packet } from "../schemas/compiler/packet.js";
import { type Compiler, type CompilerOptions, openCompiler } from "./compiler.js";
import { type Promised, promised, toPromise } from "./promises.js";

export type CompilerClient = { readonly [Name in keyof Compiler]: Promised<Compiler[Name]> } & {
  readonly close: () => Promise<void>;
};

/** Keep it for many calls: it holds the repositories that it has read in memory. */
export const createCompiler = async (options?: CompilerOptions): Promise<CompilerClient> => {
  const scope = Effect.runSync(Scope.make());
  const compiler = await toPromise(Scope.extend(openCompiler(options), scope));
  return {
    compile: promised(compiler.compile),
    symbolChanges: promised(compiler.symbolChanges),
    addMemory: promised(compiler.addMemory),
    listMemories: promised(compiler.listMemories),
    contradictMemory: promised(compiler.contradictMemory),
    close: () => toPromise(Scope.close(scope, Exit.void)),
  };
};

/** One packet, without a client to close. */
export const compile = (request: typeof CompileRequest.Encoded, options?: CompilerOptions): Promise<Packet> =>
  toPromise(Effect.scoped(Effect.flatMap(openCompiler(options), (compiler) => compiler.compile(request))));
