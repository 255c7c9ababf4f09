/** The production compiler on a real store of its own, for the life of a stage. */
import { join } from "node:path";
import { Effect, type Scope } from "effect";
import { workPath } from "../../analysis/layout.js";
import { openArchive } from "../../api/archive.js";
import { type Compiler, compilerOver } from "../../api/compiler.js";
import { makeFolder, remove } from "../../text/files.js";
import type { StageContext } from "../stage.js";

export interface Workshop {
  readonly compiler: Compiler;
  /** For repositories. */
  readonly folder: string;
}

export const openWorkshop = ({ run, key }: StageContext): Effect.Effect<Workshop, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const folder = workPath(run, key);
    yield* Effect.zipRight(remove(folder), makeFolder(folder));
    const store = join(folder, "store");
    return { folder, compiler: compilerOver(yield* openArchive(store), { store, cache: join(folder, "cache") }) };
  });
