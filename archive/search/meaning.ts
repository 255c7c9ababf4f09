/** What the optional models say of a query: the windows nearest to it, how near any window is, and what answers it. */
import { Effect, Either } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { ByteRange } from "../../text/windows.js";
import type { Address } from "../index/catalog.js";
import { sequenceAt } from "../index/segment.js";
import { FAR } from "../models/codes.js";
import { type EmbeddedQuery, Models } from "../models/models.js";
import { type EmbeddedPassage, VectorStore } from "../models/vector-store.js";
import { cosine, cosineToMean, type Vector } from "../models/vectors.js";
import type { Sequence } from "../store/keys.js";
import { placeOf, rangeOf, type ScopedView, type WindowPlace } from "./scope.js";

/** Cosines between the query and a window. */
export interface Similarity {
  /** To its nearest passage. */
  readonly best: number;
  /** To the mean of its passages. */
  readonly whole: number;
  /** Where the nearest passage lies in the document. */
  readonly passage: ByteRange;
}

/** How many windows the vectors propose for a search. */
export const NEAREST_WINDOWS = 40;

/** Codes rank roughly, so the vectors of this many documents are read for each window that is wanted. */
const OVERSAMPLING = 6;

/** The first windows of the `count` documents in scope whose codes are nearest, and of those that tie with them. */
const nearestByCode = (
  { view, filters }: ScopedView,
  distanceTo: EmbeddedQuery["distanceTo"],
  count: number,
): Array<Address> => {
  const byDistance = Array.from({ length: FAR }, (): Array<Address> => []);
  let [bound, kept] = [FAR - 1, 0];
  for (const [at, filter] of filters.entries()) {
    const { columns } = filter;
    const { starts, ends } = filter.ranges;
    for (const [range, start] of starts.entries()) {
      let previous = sequenceAt(columns, start - 1);
      for (let window = start, end = ends[range] ?? 0; window < end; window++) {
        const sequence = sequenceAt(columns, window);
        if (sequence === previous) continue;
        previous = sequence;
        const distance = distanceTo(sequence);
        if (distance > bound || !filter.allows(window)) continue;
        byDistance[distance]?.push((view.bases[at] ?? 0) + window);
        for (kept++; kept - (byDistance[bound]?.length ?? 0) >= count; bound--) kept -= byDistance[bound]?.length ?? 0;
      }
    }
  }
  // Of many copies of one text, the newest.
  return byDistance.flatMap((addresses, distance) => (distance > bound ? [] : addresses.reverse())).slice(0, count);
};

const windowsOfDocument = (view: ScopedView["view"], first: Address): Array<WindowPlace> => {
  const place = placeOf(view, first);
  const places: Array<WindowPlace> = [];
  for (let step = 0; sequenceAt(place.columns, place.window + step) === place.sequence; step++)
    places.push({ ...place, address: first + step, window: place.window + step });
  return places;
};

const similarityTo = (query: Vector, passages: ReadonlyArray<EmbeddedPassage>): Similarity | undefined => {
  const vectors = passages.map(({ vector }) => vector);
  const cosines = vectors.map((vector) => cosine(query, vector));
  const best = Math.max(...cosines);
  const passage = passages[cosines.indexOf(best)];
  return passage && { best, whole: vectors.length > 1 ? cosineToMean(query, vectors) : best, passage };
};

export class Meaning {
  private readonly passages = new Map<Sequence, ReadonlyArray<EmbeddedPassage>>();
  private readonly similarities = new Map<Sequence | string, Similarity | undefined>();

  constructor(
    private readonly query: EmbeddedQuery,
    private readonly store: VectorStore["Type"],
  ) {}

  /** How many writes have not been embedded yet. */
  get backlog(): number {
    return this.query.backlog;
  }

  /** The windows in scope that are nearest to the query, the nearest first. */
  nearest(scoped: ScopedView, count: number): Effect.Effect<ReadonlyArray<Address>, StoreError> {
    const places = nearestByCode(scoped, this.query.distanceTo, OVERSAMPLING * count).flatMap((first) =>
      windowsOfDocument(scoped.view, first),
    );
    return Effect.map(this.read(places), () =>
      places
        .flatMap((place) => {
          const cosines = this.passagesIn(place).map(({ vector }) => cosine(this.query.vector, vector));
          return cosines.length > 0 ? [{ address: place.address, cosine: Math.max(...cosines) }] : [];
        })
        .sort((one, other) => other.cosine - one.cosine)
        .slice(0, count)
        .map(({ address }) => address),
    );
  }

  /** Reads the vectors of these windows' documents. */
  read(places: ReadonlyArray<WindowPlace>): Effect.Effect<void, StoreError> {
    const unread = [...new Set(places.map(({ sequence }) => sequence))].filter(
      (sequence) => !this.passages.has(sequence) && this.query.distanceTo(sequence) < FAR,
    );
    return Effect.map(this.store.bySequence(unread), (found) => {
      for (const [at, sequence] of unread.entries()) this.passages.set(sequence, found[at] ?? []);
    });
  }

  /** Undefined for a window that has not been read, or of which nothing is embedded. */
  similarityOf(place: WindowPlace): Similarity | undefined {
    if (!this.passages.has(place.sequence)) return undefined;
    const { start } = rangeOf(place);
    // A caller may keep a meaning across views, and an address holds in only one.
    const key = start === 0 ? place.sequence : `${place.sequence} ${start}`;
    if (!this.similarities.has(key))
      this.similarities.set(key, similarityTo(this.query.vector, this.passagesIn(place)));
    return this.similarities.get(key);
  }

  private passagesIn(place: WindowPlace): ReadonlyArray<EmbeddedPassage> {
    const { start, end } = rangeOf(place);
    return this.passages.get(place.sequence)?.filter((passage) => passage.start >= start && passage.end <= end) ?? [];
  }

  /**
   * The reranker's log-odds that each text answers the query. It reads about 128 tokens of each. Undefined if it failed
   * or ran out of time.
   */
  rerank(texts: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<number> | undefined> {
    return Effect.orElseSucceed(this.query.rerank(texts), () => undefined);
  }
}

/** Undefined where the models are off, and on the left why they did not answer. `waitMs` covers reranking too. */
export const meaningOf: (
  text: string,
  waitMs: number,
) => Effect.Effect<Either.Either<Meaning | undefined, string>, never, Models | VectorStore> = Effect.fnUntraced(
  function* (text, waitMs) {
    const [models, store] = yield* Effect.all([Models, VectorStore]);
    return Either.mapBoth(yield* Effect.either(models.embedQuery(text, waitMs)), {
      onLeft: ({ message }) => message,
      onRight: (query) => query && new Meaning(query, store),
    });
  },
);
