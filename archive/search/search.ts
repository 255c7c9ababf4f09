/**
 * The public module of search: the search call itself, and a `Searcher` for features such as hints, which put several
 * questions to one view of the index without knowing how it is stored.
 */
import { Array as Arrays, Clock, DateTime, Effect, Either, Struct } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import type { Scope, SearchRequest } from "../../schemas/archive/requests.js";
import type { Hit, Locator, SearchResult } from "../../schemas/archive/results.js";
import type { InputError } from "../../schemas/input-error.js";
import { localTimeZone, zoneNamed } from "../../schemas/time.js";
import { type Address, Catalog } from "../index/catalog.js";
import { Indexer } from "../index/indexer.js";
import { holdingBlocks, type TermPostings } from "../index/lookup.js";
import { agentOf } from "../index/metadata.js";
import { pairId, type TermId, termId, textId } from "../index/term-ids.js";
import type { Parts } from "../parts.js";
import { bySession } from "../sessions/by-session.js";
import { Identity, type SigningKeys } from "../store/identity.js";
import { Liveness } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import type { StoredRecord } from "../store/record.js";
import type { Excerpt } from "../store/records.js";
import { repliesTo } from "./conversation.js";
import { isWithin, type Moment, type Period } from "./dates.js";
import { turnsBeside } from "./exchanges.js";
import { filtered } from "./filters.js";
import { type Meaning, meaningOf } from "./meaning.js";
import { NO_SNIPPETS } from "./passages.js";
import { statisticsOf, type TermStatistics } from "./plan.js";
import { parseQuery, type SearchQuery } from "./query.js";
import { rank, stepsFor } from "./ranking.js";
import { toLocator } from "./recall.js";
import { placeOf, postingsInScope, type ScopedView, scopeView, type WindowText } from "./scope.js";
import { spelledQuery } from "./spelling.js";
import type { RankedPassage, RankingSteps, Searching } from "./steps.js";
import { countWithAll, windowsWithAll } from "./top-k.js";

export * from "./excerpts.js";
export { type Occurrence, occurrencesIn } from "./occurrences.js";
export { idf } from "./weights.js";
export {
  type Address,
  isWithin,
  type Meaning,
  meaningOf,
  parseQuery,
  type Searching,
  type SearchQuery,
  type WindowText,
};

const DEFAULT_LIMIT = 10;
const DEFAULT_WAIT_MS = 5000;
/** A search waits for the upgrade of up to this many windows, which takes a second or so. */
const QUICK_UPGRADE = 5000;

/** Runs a search once the index has taken in all earlier writes, or the wait is over. */
export const inScope = <A extends object, E = never>(
  scope: Scope,
  search: (scoped: ScopedView, keys: SigningKeys) => Effect.Effect<A, E | StoreError, Parts>,
): Effect.Effect<A & { readonly behind: number }, E | StoreError, Parts> =>
  Effect.flatMap(
    Effect.all([Catalog, Indexer, Liveness, Identity, Projects]),
    ([catalog, indexer, states, { signingKeys }, { namesOf }]) => {
      const acknowledged = states.last;
      const projects = scope.project === undefined ? undefined : namesOf(scope.project);

      const attempt: ReturnType<typeof inScope<A, E>> = Effect.flatMap(Clock.currentTimeMillis, (now) => {
        const view = catalog.view();
        const scoped = scopeView(view, states, { projects, kinds: scope.kinds, before: scope.before, now });
        return holdingBlocks(search(scoped, signingKeys)).pipe(
          Effect.map((found) => ({ ...found, behind: Math.max(0, acknowledged - view.through) })),
          // A merge may delete the view's blocks under the search. Starting again is rare, and cheaper than locks.
          Effect.catchIf(
            (error) => error instanceof StoreError && error.reason === "corrupt" && view !== catalog.view(),
            () => attempt,
          ),
        );
      });
      const caughtUp = Effect.suspend(() => {
        const { outdated } = catalog.view();
        const waits = [
          ...(indexer.backlog() > 0 ? [indexer.catchUp] : []),
          ...(outdated > 0 && outdated <= QUICK_UPGRADE ? [indexer.upgraded] : []),
        ];
        return waits.length > 0
          ? Effect.timeoutOption(Effect.all(waits), scope.waitMs ?? DEFAULT_WAIT_MS)
          : Effect.void;
      });
      return indexer.mending(Effect.zipRight(caughtUp, attempt));
    },
  );

export const toHit = (keys: SigningKeys, { record, start, end }: Excerpt, score: number, snippet: string): Hit => ({
  locator: toLocator(keys, { sequence: record.sequence, start, end }),
  documentId: record.fields.id,
  score,
  snippet,
  ...Struct.pick(record.fields, "project", "session", "kind", "createdAt", "role", "author"),
  ...(agentOf(record.fields) !== undefined && { agent: agentOf(record.fields) }),
  start,
  end,
});

/** When and where a request is made. */
export const momentOf = ({ now, timeZone }: Pick<SearchRequest, "now" | "timeZone">, present: number): Moment => ({
  now: now ?? present,
  zone: zoneNamed(timeZone ?? localTimeZone()) ?? DateTime.zoneMakeOffset(0),
});

/** One period for each date in the query: that of the best hit, or else the likeliest. */
const periodsToShow = (periods: ReadonlyArray<Period>, time: number): Array<Period> =>
  Object.values(Arrays.groupBy(periods, ({ text }) => text)).map(
    (meanings) => meanings.find((period) => isWithin([period], time)) ?? meanings[0],
  );

/** Even a search that will not wait for the index gives the models this long. */
const LEAST_MODEL_WAIT_MS = 1000;

type Ranked = { readonly best: ReadonlyArray<RankedPassage> } & Pick<SearchResult, "usedModels" | "warning">;

/** Ranks with the models if they are on and answer, and otherwise without. */
const rankWithModels: (
  text: string,
  waitMs: number,
  ranking: (meaning?: Meaning) => Searching<ReadonlyArray<RankedPassage>>,
) => Searching<Ranked> = Effect.fnUntraced(function* (text, waitMs, ranking) {
  const asked = yield* meaningOf(text, Math.max(waitMs, LEAST_MODEL_WAIT_MS));
  if (Either.isLeft(asked))
    return { best: yield* ranking(), usedModels: false, warning: `searched without the models: ${asked.left}` };
  const meaning = asked.right;
  const best = yield* ranking(meaning);
  if (meaning === undefined) return { best };
  const warning = `the newest documents are found only by their words until they are embedded (${meaning.backlog} to go)`;
  return { best, usedModels: true, ...(meaning.backlog > 0 && { warning }) };
});

const searchIn: (
  whole: ScopedView,
  keys: SigningKeys,
  request: SearchRequest,
  steps?: RankingSteps,
) => Effect.Effect<Omit<SearchResult, "behind">, StoreError | InputError, Parts> = Effect.fnUntraced(
  function* (whole, keys, request, steps) {
    const scoped = yield* filtered(whole, request);
    const { query, corrections } = yield* spelledQuery(scoped, request.query, momentOf(request, scoped.visible.now));
    const limit = request.limit ?? DEFAULT_LIMIT;
    const { best, ...ofModels } = yield* rankWithModels(query.text, request.waitMs ?? DEFAULT_WAIT_MS, (meaning) => {
      const ranked = (within: ScopedView, most: number): Searching<ReadonlyArray<RankedPassage>> =>
        rank(within, { ...query, meaning }, most, steps ?? stepsFor({ meaning }, request.snippetLength));
      return request.bySession ? bySession(scoped, limit, ranked) : ranked(scoped, limit);
    });
    const periods = periodsToShow(query.periods, best[0]?.record.fields.createdAt ?? Number.NaN);
    return {
      ...ofModels,
      ...(scoped.view.outdated > 0 && { rebuilding: scoped.view.outdated }),
      ...(corrections.length > 0 && { corrections }),
      ...(periods.length > 0 && { periods }),
      hits: best.map((found) => ({
        ...toHit(keys, found, found.candidate.score, found.snippet),
        ...(request.explain && { explain: found.candidate.parts }),
      })),
    };
  },
);

export const search = (
  request: SearchRequest,
  steps?: RankingSteps,
): Effect.Effect<SearchResult, StoreError | InputError, Parts> =>
  inScope(request, (whole, keys) => searchIn(whole, keys, request, steps));

/** Terms are those of `parseQuery`. An address means something only to this searcher and those narrowed from it. */
export class Searcher {
  constructor(
    private readonly scoped: ScopedView,
    private readonly keys: SigningKeys,
    private readonly loaded: Map<TermId, TermPostings>,
  ) {}

  /** How many windows the whole store has. */
  get windows(): number {
    return this.scoped.view.windows;
  }

  /** Sees only documents of these kinds that are live at `now`. */
  narrowed(kinds: ReadonlyArray<string>, now: number): Searcher {
    return new Searcher(this.scoped.narrowed(kinds, now), this.keys, this.loaded);
  }

  /** The hits have no snippets. */
  rank(query: SearchQuery, limit: number): Searching<ReadonlyArray<RankedPassage>> {
    return rank(this.scoped, query, limit, stepsFor(query, NO_SNIPPETS));
  }

  /** How many windows of the store have each term, in their text or as their author, and whether any is in scope. */
  statistics(terms: ReadonlyArray<string>): Searching<Array<TermStatistics>> {
    const fields = this.scoped.view.hasAuthors ? (["text", "author"] as const) : (["text"] as const);
    const ids = terms.flatMap((term) => fields.map((field) => termId(field, term)));
    return Effect.map(statisticsOf(this.scoped, ids), (found) =>
      Arrays.chunksOf(found, fields.length).map((some) => ({
        count: Math.max(...some.map(({ count }) => count)),
        isInScope: some.some(({ isInScope }) => isInScope),
      })),
    );
  }

  /** The windows that hold every term, the densest first. */
  withAll(terms: ReadonlyArray<string>, limit: number): Searching<ReadonlyArray<Address>> {
    const found = this.withPostings([terms.map(textId)], (lists) => windowsWithAll(this.scoped, lists, limit));
    return Effect.map(found, (rows) => rows.flat().map(({ address }) => address));
  }

  /** For each list of terms, how many windows have them next to each other, counted up to `limit`. */
  phraseCounts(phrases: ReadonlyArray<ReadonlyArray<string>>, limit: number): Searching<ReadonlyArray<number>> {
    const rows = phrases
      .map((terms) => terms.map(textId))
      .map((ids) => [...Arrays.zipWith(ids, ids.slice(1), pairId), ...ids]);
    return this.withPostings(rows, (lists) => countWithAll(this.scoped, lists, limit));
  }

  turnBefore(address: Address): Address | undefined {
    return turnsBeside(this.scoped, address, -1)[0];
  }

  repliesTo(address: Address, prompt: StoredRecord): Searching<ReadonlyArray<Address>> {
    return repliesTo(this.scoped, address, prompt);
  }

  /** The text of each window, or undefined if its document has just been forgotten. */
  read(addresses: ReadonlyArray<Address>): Searching<ReadonlyMap<Address, WindowText | undefined>> {
    const { view, texts } = this.scoped;
    const places = addresses.map((address) => placeOf(view, address));
    return Effect.map(texts.read(places), () => new Map(addresses.map((address) => [address, texts.get(address)])));
  }

  locatorOf({ record, start, end }: Excerpt): Locator {
    return toLocator(this.keys, { sequence: record.sequence, start, end });
  }

  /** Loads in one batch the postings that are new to this searcher, and gives `use` those of each row. */
  private withPostings<A>(rows: Array<Array<TermId>>, use: (lists: Array<TermPostings>) => A): Searching<Array<A>> {
    return Effect.suspend(() => {
      const missing = rows.flat().filter((id) => !this.loaded.has(id));
      const loading: Searching<ReadonlyArray<TermPostings>> =
        missing.length > 0 ? postingsInScope(this.scoped, missing) : Effect.succeed([]);
      return Effect.map(loading, (found) => {
        for (const [at, postings] of found.entries()) this.loaded.set(missing[at] ?? 0, postings);
        return rows.map((ids) => use(ids.flatMap((id) => this.loaded.get(id) ?? [])));
      });
    });
  }
}

/** The searcher holds only while `use` runs, which starts again if a merge changes the index under it. */
export const withSearcher = <A extends object>(scope: Scope, use: (searcher: Searcher) => Searching<A>): Searching<A> =>
  inScope(scope, (scoped, keys) => use(new Searcher(scoped, keys, new Map())));
