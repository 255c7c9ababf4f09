/** A store and a daemon that last as long as one benchmark. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect, type Scope } from "effect";
import type { Archive } from "../api/archive.js";
import { ownDaemon } from "../backends/archive.js";

export const scratchArchive: Effect.Effect<
  { readonly folder: string; readonly store: string; readonly archive: Archive },
  never,
  Scope.Scope
> = Effect.gen(function* () {
  const folder = yield* Effect.acquireRelease(
    Effect.sync(() => mkdtempSync(join(tmpdir(), "recallgate-"))),
    (made) => Effect.sync(() => rmSync(made, { recursive: true, force: true })),
  );
  const store = join(folder, "store");
  return { folder, store, archive: yield* ownDaemon(store) };
});
