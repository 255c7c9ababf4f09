/** What the compiler needs of the place where memories and past sessions are kept. `root` is a repository's folder. */
import type { Effect } from "effect";
import type { StoredMemory } from "../../schemas/compiler/memory.js";

export interface PastWindow {
  readonly locator: string;
  readonly kind: string;
  readonly createdAt: number;
  readonly text: string;
  /** The part of the text that matched best. */
  readonly snippet: string;
}

export interface MemoryStore<E> {
  /** Expired ones included. */
  readonly list: (root: string) => Effect.Effect<ReadonlyArray<StoredMemory>, E>;
  /** Replaces the memory of the same id. Gives it as it was stored, which may be without its secrets. */
  readonly save: (root: string, memory: StoredMemory) => Effect.Effect<StoredMemory, E>;
  /** Best first. */
  readonly windows: (root: string, task: string) => Effect.Effect<ReadonlyArray<PastWindow>, E>;
}
