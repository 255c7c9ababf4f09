/** A verification, and what it does to the phase. After the seal it only reports, and new documents count as extra. */
import { Clock, Effect } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { type Allowlist, whyIgnored } from "./allowlist.js";
import { compare } from "./compare.js";
import { type Destination, type Failure, type OnProgress, raise, stateOf } from "./destination.js";
import { standingOf } from "./snapshot.js";
import { openSource } from "./source.js";
import { describe, Tally, type Verification } from "./tally.js";

export interface VerifyOptions {
  /** Default: the one that was copied. */
  readonly source: string | undefined;
  readonly sampleLimit: number;
  readonly allowlist: Allowlist;
  readonly onProgress: OnProgress;
}

export interface Verified extends Verification {
  readonly sourcePath: string;
  readonly sourceFingerprint: string;
  /** The entries of the allowlist that could waive nothing, counted from 1. */
  readonly ignoredAllowlistEntries: ReadonlyArray<{ readonly entry: number; readonly reason: string }>;
}

export const verify = (
  destination: Destination,
  { source: path, sampleLimit, allowlist, onProgress }: VerifyOptions,
): Effect.Effect<Verified, Failure> =>
  Effect.gen(function* () {
    const state = yield* stateOf(destination);
    if (!state?.copied) {
      const problem = state ? `the copy is not complete (${state.phase})` : "no migration has started in this store";
      return yield* new InputError({ reason: `${problem}; run context-window-migrate start --offline first` });
    }
    const source = yield* openSource(path ?? state.sourcePath);
    const { identity } = source;
    const now = yield* Clock.currentTimeMillis;
    const tally = new Tally(allowlist.filter((entry) => whyIgnored(entry, now) === undefined));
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
