/** What every kind of search shares: a fresh view of the index, its filters, and the form of a hit. */
import { Clock, Effect, Struct } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Scope } from "../../schemas/archive/requests.js";
import type { Hit } from "../../schemas/archive/results.js";
import { holdingBlocks } from "../index/block-cache.js";
import { Catalog } from "../index/catalog.js";
import { Indexer } from "../index/indexer.js";
import type { SigningKeys } from "../store/identity.js";
import { Liveness } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import type { Excerpt } from "../store/records.js";
import type { Searched } from "./candidate.js";
import { filtersFor } from "./filter.js";
import { toLocator } from "./locator.js";

const DEFAULT_WAIT_MS = 5000;

/** Runs a search once the index has taken in all earlier writes, or the wait is over. */
export const searching = <A extends object, R>(
  scope: Scope,
  search: (searched: Searched) => Effect.Effect<A, StoreError, R>,
): Effect.Effect<A & { readonly behind: number }, StoreError, R | Catalog | Indexer | Liveness | Projects> =>
  Effect.gen(function* () {
    const [catalog, indexer, states] = yield* Effect.all([Catalog, Indexer, Liveness]);
    const acknowledged = states.last;
    const projects = scope.project === undefined ? undefined : (yield* Projects).namesOf(scope.project);

    const attempt: Effect.Effect<A & { readonly behind: number }, StoreError, R> = Effect.flatMap(
      Clock.currentTimeMillis,
      (now) => {
        const view = catalog.view();
        const filters = filtersFor(view, states, { projects, kinds: scope.kinds, before: scope.before, now });
        return holdingBlocks(search({ view, filters })).pipe(
          Effect.map((found) => ({ ...found, behind: Math.max(0, acknowledged - view.through) })),
          // A merge may delete the view's blocks under the search. Starting again is rare, and cheaper than locks.
          Effect.catchIf(
            (error) => error.reason === "corrupt" && view !== catalog.view(),
            () => attempt,
          ),
        );
      },
    );
    const caughtUp = Effect.suspend(() =>
      indexer.backlog() > 0 ? Effect.timeoutOption(indexer.catchUp, scope.waitMs ?? DEFAULT_WAIT_MS) : Effect.void,
    );
    return yield* indexer.mending(Effect.zipRight(caughtUp, attempt));
  });

export const toHit = (
  signingKeys: SigningKeys,
  { record, start, end }: Excerpt,
  score: number,
  snippet: string,
): Hit => ({
  locator: toLocator(signingKeys, { sequence: record.sequence, start, end }),
  documentId: record.fields.id,
  score,
  snippet,
  ...Struct.pick(record.fields, "project", "session", "kind", "createdAt", "role", "author"),
  start,
  end,
});
