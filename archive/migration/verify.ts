/**
 * A verification, what it does to the phase, and whether the way back is still open. After the first new write it only
 * reports, and new documents count as extra.
 */
import { Clock, Effect, Struct } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { MigrationState, Phase } from "../../schemas/archive/migration.js";
import { InputError } from "../../schemas/input-error.js";
import {
  type Allowlist,
  compare,
  DifferenceTally,
  describe,
  type MigrationVerification,
  whyIgnored,
} from "./compare.js";
import { type Destination, type MigrationFailure, type OnRowsDone, raise, stateOf } from "./destination.js";
import { standingOf } from "./snapshot.js";
import { openSource } from "./source.js";

interface VerifyOptions {
  /** Default: the one that was copied. */
  readonly source: string | undefined;
  readonly sampleLimit: number;
  readonly allowlist: Allowlist;
  readonly onProgress: OnRowsDone;
}

interface Verified extends MigrationVerification {
  readonly sourcePath: string;
  readonly sourceFingerprint: string;
  /** The entries of the allowlist that could waive nothing, counted from 1. */
  readonly ignoredAllowlistEntries: ReadonlyArray<{ readonly entry: number; readonly reason: string }>;
}

export const verify = (
  destination: Destination,
  { source: path, sampleLimit, allowlist, onProgress }: VerifyOptions,
): Effect.Effect<Verified, MigrationFailure> =>
  Effect.gen(function* () {
    const state = yield* stateOf(destination);
    if (!state?.copied) {
      const problem = state ? `the copy is not complete (${state.phase})` : "no migration has started in this store";
      return yield* new InputError({ reason: `${problem}; run context-window-migrate start --offline first` });
    }
    const source = yield* openSource(path ?? state.sourcePath);
    const { identity } = source;
    const now = yield* Clock.currentTimeMillis;
    const tally = new DifferenceTally(allowlist.filter((entry) => whyIgnored(entry, now) === undefined));
    const changed = (detail: string): void =>
      tally.differs({ type: "source-changed", detail: `${identity.sourcePath} ${detail}` });

    const isCopied = identity.sourceFingerprint === state.sourceFingerprint;
    if (!isCopied)
      changed(`has the fingerprint ${identity.sourceFingerprint}, but ${state.sourceFingerprint} was copied`);
    yield* compare(destination, source, tally, { through: Number.POSITIVE_INFINITY, recalls: sampleLimit, onProgress });
    if (isCopied && (yield* standingOf(identity)) !== "unchanged") changed("changed during the verification");

    const result = tally.result();
    if (state.phase !== "rocksdb-authority") {
      yield* raise(
        destination,
        tally.firstFailure
          ? { type: "verification-failed", ...identity, failures: result.failures, cause: describe(tally.firstFailure) }
          : { type: "verification-passed", ...identity },
      );
    }
    const ignoredAllowlistEntries = allowlist.flatMap((entry, at) => {
      const reason = whyIgnored(entry, now);
      return reason === undefined ? [] : [{ entry: at + 1, reason }];
    });
    return { ...result, ...identity, ignoredAllowlistEntries };
  }).pipe(Effect.scoped);

type MigrationStatus = { readonly phase: Phase; readonly rollbackEligible: boolean } & Partial<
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
