/**
 * Which segments make up the index, and how far it has read the outbox. Both change in one commit, so after a crash
 * the index is whole and merely behind. Blocks are written before that commit and deleted after it; whatever the
 * catalog does not name when the store opens is left over from a crash, and is removed.
 */

import { Chunk, Context, Effect, Layer, Schema, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { decoding, jsonBytes, jsonValue } from "../store/json-value.js";
import { type Change, numbered, type Range, type Sequence } from "../store/keys.js";
import { Rocks } from "../store/rocks.js";
import { hasWord, lastAtMost } from "./dictionary.js";
import { INDEX_FORMAT, isOutdated, isReadable, readSegment } from "./formats.js";
import { encodeHeader } from "./header.js";
import { AUTHORED, blockCount, type Segment, sessionOf, windowCount } from "./segment.js";
import type { Built } from "./segment-builder.js";
import type { TermId } from "./term-ids.js";

/** The keys of the index. All of it is derived, and can be deleted and built again from the records. */
export const INDEX_PREFIX = { block: "b", header: "h", shortfall: "p" } as const;

export const CATALOG_KEY: Buffer = Buffer.from("catalog");

const headerKey = (segment: number): Buffer => numbered(INDEX_PREFIX.header, segment);

export const blockKey = (segment: number, block: number): Buffer => {
  const key = Buffer.allocUnsafe(9);
  key[0] = INDEX_PREFIX.block.charCodeAt(0);
  key.writeUInt32BE(segment, 1);
  key.writeUInt32BE(block, 5);
  return key;
};

const shortfallKey = (sequence: number): Buffer => numbered(INDEX_PREFIX.shortfall, sequence);

/** A window's position among all the windows of a view. It means nothing in another view. */
export type Address = number;

/** Lengths in words. Like the counts of postings, they include retired documents until a merge drops those. */
class Lengths {
  total = 0;
  segmentsWithAuthors = 0;
  readonly bySession = new Map<number, number>();

  /** Counts a segment in (1) or out (-1). */
  count({ columns }: Segment, sign: 1 | -1): void {
    if (columns.flags.some((flags) => flags & AUTHORED)) this.segmentsWithAuthors += sign;
    for (let window = 0; window < columns.count; ) {
      const session = sessionOf(columns, window);
      let length = 0;
      for (; window < columns.count && sessionOf(columns, window) === session; window++)
        length += columns.length[window] ?? 0;
      const sum = (this.bySession.get(session) ?? 0) + sign * length;
      if (sum === 0) this.bySession.delete(session);
      else this.bySession.set(session, sum);
      this.total += sign * length;
    }
  }
}

/** The index at one moment: its segments in order, as one run of windows, and the statistics that ranking needs. */
export class IndexView {
  /** The address of each segment's first window. */
  readonly bases: ReadonlyArray<Address>;
  readonly windows: number;
  readonly averageLength: number;
  readonly averageSessionLength: number;
  readonly hasAuthors: boolean;
  /** How many windows are in segments of an earlier format. */
  readonly outdated: number;

  constructor(
    readonly segments: ReadonlyArray<Segment>,
    /** Every record up to this sequence has been taken in. */
    readonly through: number,
    /** Shared with later views, so a search may see a session a little longer than it was. */
    private readonly lengths: Lengths,
  ) {
    let windows = 0;
    this.bases = segments.map((segment) => {
      windows += windowCount(segment);
      return windows - windowCount(segment);
    });
    this.windows = windows;
    this.outdated = segments.filter(isOutdated).reduce((sum, segment) => sum + windowCount(segment), 0);
    this.hasAuthors = lengths.segmentsWithAuthors > 0;
    this.averageLength = lengths.total / windows || 1;
    this.averageSessionLength = lengths.total / lengths.bySession.size || 1;
  }

  sessionLength(session: number): number {
    return this.lengths.bySession.get(session) ?? 0;
  }

  /** Whether a plain word or a stem is in any window, but for those of outdated segments. It reads nothing. */
  hasWord(id: TermId): boolean {
    return this.segments.some(({ dictionary }) => hasWord(dictionary, id));
  }

  /** The position of the segment that holds an address. */
  segmentAt(address: Address): number {
    return lastAtMost(this.bases, address);
  }
}

const Stored = Schema.Struct({
  format: Schema.Number,
  through: Schema.Number,
  segments: Schema.Array(Schema.Number),
  /** That of each segment. Absent: `format`. */
  formats: Schema.optional(Schema.Array(Schema.Number)),
});

export class Catalog extends Context.Tag("Catalog")<
  Catalog,
  {
    readonly view: () => IndexView;
    /** Publishes new segments and advances the outbox. */
    readonly append: (built: Built, through: Sequence) => Effect.Effect<void, StoreError>;
    /** Puts what was made of some neighbouring segments in their place. */
    readonly replace: (inputs: ReadonlyArray<Segment>, built: Built) => Effect.Effect<void, StoreError>;
    /** Deletes the blocks of segments that are not published. */
    readonly discard: (segments: ReadonlyArray<Segment>) => Effect.Effect<void, StoreError>;
    /** Empties the index and sets the outbox back to the first record. Nothing may be building meanwhile. */
    readonly clear: Effect.Effect<void, StoreError>;
  }
>() {}

export const layer: Layer.Layer<Catalog, StoreError, Rocks> = Layer.effect(
  Catalog,
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const stored = jsonValue(rocks, rocks.index, CATALOG_KEY, Stored);
    const lock = yield* Effect.makeSemaphore(1);
    const lengths = new Lengths();
    let view = new IndexView([], 0, lengths);

    const show = (segments: ReadonlyArray<Segment>, through: Sequence): void => {
      for (const segment of view.segments) if (!segments.includes(segment)) lengths.count(segment, -1);
      for (const segment of segments) if (!view.segments.includes(segment)) lengths.count(segment, 1);
      view = new IndexView(segments, through, lengths);
    };

    const publish = (
      segments: ReadonlyArray<Segment>,
      through: Sequence,
      more: ReadonlyArray<Change>,
    ): Effect.Effect<void, StoreError> =>
      rocks.index
        .write([
          ...more,
          ...segments.flatMap(
            (one): Array<Change> => (view.segments.includes(one) ? [] : [[headerKey(one.id), encodeHeader(one)]]),
          ),
          ...view.segments.flatMap((one): Array<Change> => (segments.includes(one) ? [] : [[headerKey(one.id), null]])),
          stored.change({
            format: INDEX_FORMAT,
            through,
            segments: segments.map((segment) => segment.id),
            formats: segments.map(({ format = INDEX_FORMAT }) => format),
          }),
        ])
        .pipe(
          Effect.map(() => show(segments, through)),
          Effect.uninterruptible,
        );

    const deleteAll = (range: Range): Effect.Effect<void, StoreError> =>
      rocks.index
        .scan({ ...range, keysOnly: true })
        .pipe(
          Stream.runForEachChunk((page) =>
            rocks.index.write(Chunk.toReadonlyArray(page).map(({ key }) => [key, null])),
          ),
        );

    const load = Effect.gen(function* () {
      const found = yield* stored.read;
      if (!found || ![found.format, ...(found.formats ?? [])].every(isReadable)) return yield* rocks.index.clear;
      const headers = yield* rocks.index.get(found.segments.map(headerKey));
      const segments = yield* decoding(rocks, "a segment", () =>
        found.segments.map((id, at) =>
          readSegment(id, found.formats?.[at] ?? found.format, headers[at] ?? new Uint8Array(0)),
        ),
      );
      show(segments, found.through);
      const bounds = [0, ...found.segments.toSorted((one, other) => one - other), 0xffffffff];
      for (const [at, id] of bounds.slice(0, -1).entries()) {
        yield* deleteAll({ gt: blockKey(id, 0xffffffff), lt: blockKey(bounds[at + 1] ?? 0, 0) });
      }
    });
    const clear = Effect.zipRight(
      Effect.sync(() => show([], 0)),
      rocks.dropIndex,
    );
    yield* Effect.catchIf(
      load,
      (error) => error.reason === "corrupt",
      () => clear,
    );

    const noted = ({ shortfalls }: Built): Array<Change> =>
      shortfalls.toReversed().map((shortfall) => [shortfallKey(shortfall.sequence), jsonBytes(shortfall)]);

    const discard: Catalog["Type"]["discard"] = (segments) =>
      Effect.forEach(
        segments,
        (segment) =>
          rocks.index.write(
            Array.from({ length: blockCount(segment) }, (_, block) => [blockKey(segment.id, block), null]),
          ),
        { discard: true },
      );

    return {
      view: () => view,
      append: (built, through) =>
        lock.withPermits(1)(
          Effect.suspend(() => publish([...view.segments, ...built.segments], through, noted(built))),
        ),
      replace: (inputs, built) => {
        const replaced = (segment: Segment): ReadonlyArray<Segment> => {
          if (!inputs.includes(segment)) return [segment];
          return segment === inputs[0] ? built.segments.filter((one) => windowCount(one) > 0) : [];
        };
        const swap = Effect.suspend(() => publish(view.segments.flatMap(replaced), view.through, noted(built)));
        return Effect.zipRight(lock.withPermits(1)(swap), discard(inputs));
      },
      discard,
      clear: lock.withPermits(1)(clear),
    };
  }),
);
