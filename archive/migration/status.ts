/** Where a migration stands, and whether the way back is still open. */
import { Effect, Struct } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { MigrationState, Phase } from "../../schemas/archive/migration.js";
import { type Destination, stateOf } from "./destination.js";
import { standingOf } from "./snapshot.js";

export type MigrationStatus = { readonly phase: Phase; readonly rollbackEligible: boolean } & Partial<
  Omit<MigrationState, "phase" | "format" | "copied">
>;

export const migrationStatus = (destination: Destination): Effect.Effect<MigrationStatus, ArchiveError> =>
  Effect.gen(function* () {
    const state = yield* stateOf(destination);
    if (state === null) {
      return { phase: "not-started", migratedCount: 0, failedCount: 0, comparisonFailures: 0, rollbackEligible: false };
    }
    const status = { ...Struct.omit(state, "format", "copied"), rollbackEligible: false };
    if (state.phase !== "offline-ready") return status;
    const standing = yield* standingOf(state);
    if (standing === "unchanged") return { ...status, rollbackEligible: true };
    const what = standing === "gone" ? "is gone" : "has changed since it was verified; run start again";
    return { ...status, problem: { cause: `${state.sourcePath} ${what}` } };
  });
