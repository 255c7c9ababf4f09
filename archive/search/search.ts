/**
 * The public module of search: the search call itself, and a `Searcher` for features such as hints, which put several
 * questions to one view of the index without knowing how it is stored.
 */
import { Clock, Effect, Struct } from "effect";
import type { Scope, SearchRequest } from "../../schemas/archive/requests.js";
import type { Hit, Locator, SearchResult } from "../../schemas/archive/results.js";
import { type Address, Catalog } from "../index/catalog.js";
import { Indexer } from "../index/indexer.js";
import { findTerms, holdingBlocks, loadPostings, type TermPostings } from "../index/lookup.js";
import { pairId, type TermId, termId } from "../index/term-ids.js";
import { Identity, type SigningKeys } from "../store/identity.js";
import { Liveness, type VersionStates } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import type { StoredRecord } from "../store/record.js";
import type { Excerpt } from "../store/records.js";
import { repliesTo, turnsBeside } from "./conversation.js";
import { parseQuery, type SearchQuery } from "./query.js";
import { rank } from "./ranking.js";
import { toLocator } from "./recall.js";
import { placeOf, type ScopedView, scopeView, type WindowText } from "./scope.js";
import type { RankedPassage, RankingSteps, Searching } from "./steps.js";
import { occursInScope, windowsWithAll } from "./top-k.js";

export { occurrencesIn } from "./occurrences.js";
export { idf } from "./weights.js";
export { type Address, parseQuery, type Searching, type WindowText };

const DEFAULT_LIMIT = 10;

const DEFAULT_WAIT_MS = 5000;

/** Runs a search once the index has taken in all earlier writes, or the wait is over. */
export const inScope = <A extends object>(
  scope: Scope,
  search: (scoped: ScopedView) => Searching<A>,
): Searching<A & { readonly behind: number }> =>
  Effect.gen(function* () {
    const [catalog, indexer, states] = yield* Effect.all([Catalog, Indexer, Liveness]);
    const acknowledged = states.last;
    const projects = scope.project === undefined ? undefined : (yield* Projects).namesOf(scope.project);

    const attempt: Searching<A & { readonly behind: number }> = Effect.flatMap(Clock.currentTimeMillis, (now) => {
      const view = catalog.view();
      const scoped = scopeView(view, states, { projects, kinds: scope.kinds, before: scope.before, now });
      return holdingBlocks(search(scoped)).pipe(
        Effect.map((found) => ({ ...found, behind: Math.max(0, acknowledged - view.through) })),
        // A merge may delete the view's blocks under the search. Starting again is rare, and cheaper than locks.
        Effect.catchIf(
          (error) => error.reason === "corrupt" && view !== catalog.view(),
          () => attempt,
        ),
      );
    });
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

export const search = (request: SearchRequest, steps?: RankingSteps): Searching<SearchResult> =>
  inScope(request, (scoped) =>
    Effect.gen(function* () {
      const { signingKeys } = yield* Identity;
      const best = yield* rank(scoped, parseQuery(request.query), request.limit ?? DEFAULT_LIMIT, steps);
      return {
        hits: best.map((found) => ({
          ...toHit(signingKeys, found, found.candidate.score, found.snippet),
          ...(request.explain && { explain: found.candidate.parts }),
        })),
      };
    }),
  );

interface TermStatistics {
  /** How many windows of the whole store hold the term: in their text or as their author's name, whichever is more. */
  readonly count: number;
  readonly isInScope: boolean;
}

/** Terms are those of `parseQuery`. An address means something only to this searcher and those narrowed from it. */
export interface Searcher {
  /** How many windows the whole store has. */
  readonly windows: number;
  /** The same view, with only documents of these kinds that are live at `now`. */
  readonly narrowed: (kinds: ReadonlyArray<string>, now: number) => Searcher;
  readonly rank: (query: SearchQuery, limit: number) => Searching<ReadonlyArray<RankedPassage>>;
  readonly statistics: (terms: ReadonlyArray<string>) => Searching<ReadonlyArray<TermStatistics>>;
  /** The windows that hold every term, the densest first. */
  readonly withAll: (terms: ReadonlyArray<string>, limit: number) => Searching<ReadonlyArray<Address>>;
  /** For each pair, how many windows have its two terms next to each other, counted up to `limit`. */
  readonly pairCounts: (
    pairs: ReadonlyArray<readonly [string, string]>,
    limit: number,
  ) => Searching<ReadonlyArray<number>>;
  readonly turnBefore: (address: Address) => Address | undefined;
  readonly repliesTo: (address: Address, prompt: StoredRecord) => Searching<ReadonlyArray<Address>>;
  /** The text of each window, or undefined if its document has just been forgotten. */
  readonly read: (addresses: ReadonlyArray<Address>) => Searching<ReadonlyMap<Address, WindowText | undefined>>;
  readonly locatorOf: (excerpt: Excerpt) => Locator;
}

const textId = (term: string): TermId => termId("text", term);

const searcherOver = (whole: ScopedView, states: VersionStates, signingKeys: SigningKeys): Searcher => {
  const { view, visibility, texts } = whole;
  const loaded = new Map<TermId, TermPostings>();
  const postingsOf = (id: TermId): TermPostings => loaded.get(id) ?? { count: 0, lists: [] };
  const load = (ids: ReadonlyArray<TermId>): Searching<void> =>
    Effect.gen(function* () {
      const missing = ids.filter((id) => !loaded.has(id));
      if (missing.length === 0) return;
      const found = yield* loadPostings(view, yield* findTerms(view, missing));
      for (const [at, postings] of found.entries()) loaded.set(missing[at] ?? 0, postings);
    });

  const over = (scoped: ScopedView): Searcher => ({
    windows: view.windows,
    narrowed: (kinds, now) => over(scopeView(view, states, { ...visibility, kinds, now }, texts)),
    rank: (query, limit) => rank(scoped, query, limit),
    statistics: (terms) => {
      const ids = terms.map((term) => [textId(term), termId("author", term)]);
      return Effect.map(load(ids.flat()), () =>
        ids.map((own) => ({
          count: Math.max(...own.map((id) => postingsOf(id).count)),
          isInScope: own.some((id) => occursInScope(scoped, postingsOf(id))),
        })),
      );
    },
    withAll: (terms, limit) => {
      const ids = terms.map(textId);
      return Effect.map(load(ids), () =>
        windowsWithAll(scoped, ids.map(postingsOf), limit).map(({ address }) => address),
      );
    },
    pairCounts: (pairs, limit) => {
      const ids = pairs.map(([one, other]) => [pairId(textId(one), textId(other)), textId(one), textId(other)]);
      return Effect.map(load(ids.flat()), () =>
        ids.map((own) => windowsWithAll(scoped, own.map(postingsOf), limit).length),
      );
    },
    turnBefore: (address) => turnsBeside(scoped, address, -1)[0],
    repliesTo: (address, prompt) => repliesTo(scoped, address, prompt),
    read: (addresses) =>
      Effect.map(
        texts.read(addresses.map((address) => placeOf(view, address))),
        () => new Map(addresses.map((address) => [address, texts.get(address)])),
      ),
    locatorOf: ({ record, start, end }) => toLocator(signingKeys, { sequence: record.sequence, start, end }),
  });
  return over(whole);
};

/** The searcher holds only while `use` runs, which starts again if a merge changes the index under it. */
export const withSearcher = <A extends object>(scope: Scope, use: (searcher: Searcher) => Searching<A>): Searching<A> =>
  Effect.flatMap(Effect.all([Liveness, Identity]), ([states, { signingKeys }]) =>
    inScope(scope, (scoped) => use(searcherOver(scoped, states, signingKeys))),
  );
