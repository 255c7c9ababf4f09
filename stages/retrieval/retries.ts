/** Asks a case again after an error, for backends behind a network. */
import { Duration, Effect } from "effect";
import type { Backend } from "../../backends/backend.js";

/** The pause doubles with each retry of a case. */
const PAUSE_MS = { first: 250, longest: 8000 };

/** After so many cases in a row that no retry helped, the backend is down, and waiting for each would take all night. */
const MOST_IN_VAIN = 10;

export type Retrying = <A extends { readonly error: string | null }>(
  attempt: Effect.Effect<A>,
) => Effect.Effect<A & { readonly retries?: number }>;

/** Gives the last attempt, so that its latency is that of one request. */
export const retrying = ({ retries: most = 0, ready = Effect.void }: Backend): Retrying => {
  let inVain = 0;
  return (attempt) =>
    Effect.gen(function* () {
      const once = Effect.zipRight(ready, attempt);
      let outcome = yield* once;
      let retries = 0;
      for (; outcome.error !== null && retries < most && inVain < MOST_IN_VAIN; retries++)
        outcome = yield* Effect.delay(once, Duration.millis(Math.min(PAUSE_MS.first * 2 ** retries, PAUSE_MS.longest)));
      inVain = outcome.error === null ? 0 : inVain + 1;
      return { ...outcome, ...(retries > 0 && { retries }) };
    });
};
