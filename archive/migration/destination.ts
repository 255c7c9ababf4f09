/** The store as a migration reaches it. */
import { Effect } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { MigrationError, MigrationEvent, MigrationState } from "../../schemas/archive/migration.js";
import type { Call } from "../../schemas/archive/protocol.js";
import type { RecallRequest } from "../../schemas/archive/requests.js";
import type { Recalled } from "../../schemas/archive/results.js";
import type { Converted } from "./convert.js";

export type MigrationFailure = ArchiveError | MigrationError;

export type OnRowsDone = (done: number, total: number) => void;

export interface Destination {
  /** False while there is no store, which a call would create. */
  readonly exists: () => boolean;
  readonly call: Call;
  /** Stores the documents in order, as the migration's own writes. */
  readonly copy: (documents: ReadonlyArray<Converted>) => Effect.Effect<unknown, ArchiveError>;
  readonly recall: (request: typeof RecallRequest.Encoded) => Effect.Effect<Recalled, ArchiveError>;
}

/** Null until a migration starts. */
export const stateOf = ({ exists, call }: Destination): Effect.Effect<MigrationState | null, ArchiveError> =>
  exists() ? Effect.map(call("migration", null), ({ result }) => result) : Effect.succeed(null);

export const raise = (
  { call }: Destination,
  event: MigrationEvent,
): Effect.Effect<MigrationState | null, ArchiveError> => Effect.map(call("migration", event), ({ result }) => result);
