/** The two ways in which a benchmark reaches a store. A planted fault stands in one of them. */
import type { Effect, Scope } from "effect";
import { type Archive, openArchive } from "../../api/archive.js";
import { ownDaemon } from "../../backends/archive.js";

export type Open = (store: string) => Effect.Effect<Archive, Error, Scope.Scope>;

export interface Reach {
  readonly daemon: Open;
  readonly inProcess: Open;
}

export const DIRECT: Reach = { daemon: ownDaemon, inProcess: openArchive };
