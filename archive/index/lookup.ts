/**
 * Finds terms in every segment of a view: one batch of reads for their counts, and one more for the long lists.
 *
 * The blocks that searches read last are cached. The lists of common words are long and keep being asked for, and
 * RocksDB would read, check and copy them each time. They lie in one ring, so that no buffer grows old and waits for a
 * full garbage collection. Segments never change, so nothing can be stale.
 */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { Rocks } from "../store/rocks.js";
import { blockKey, type IndexView } from "./catalog.js";
import { blockOf, DictionaryCursor } from "./dictionary.js";
import { readablePostings, type Translation } from "./formats.js";
import type { Postings } from "./postings.js";
import { blockCount, type Segment } from "./segment.js";
import type { TermId } from "./term-ids.js";

const RING_BYTES = 16 * 1024 * 1024;
const LENGTH_BYTES = 4;

let ring: Buffer | undefined;
/** Counts every byte that was ever written or passed over. It starts a lap in, so that place 0 reads as overwritten. */
let end = RING_BYTES + 1;
/** Where each block of a segment was written. */
const places = new WeakMap<Segment, Float64Array>();

/** What `end` was when each running search began. */
const readers = new Set<{ readonly began: number }>();

/**
 * A search is given blocks from the half of the ring that was written last, and may use them until it ends: no more
 * than the other half is written before that.
 */
export const holdingBlocks = <A, E, R>(search: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.suspend(() => {
    const reader = { began: end };
    readers.add(reader);
    return Effect.ensuring(
      search,
      Effect.sync(() => readers.delete(reader)),
    );
  });

export const keepBlock = (segment: Segment, block: number, bytes: Uint8Array): void => {
  const size = LENGTH_BYTES + bytes.length;
  const room = RING_BYTES - (end % RING_BYTES);
  const place = room < size ? end + room : end;
  const [oldest] = readers;
  if (oldest === undefined || place + size > oldest.began + RING_BYTES / 2) return;
  ring ??= Buffer.allocUnsafeSlow(RING_BYTES);
  const known = places.get(segment) ?? new Float64Array(blockCount(segment));
  places.set(segment, known);
  known[block] = place;
  ring.set(bytes, (place % RING_BYTES) + LENGTH_BYTES);
  ring.writeUInt32LE(bytes.length, place % RING_BYTES);
  end = place + size;
};

/** Only for use inside `holdingBlocks`. */
export const keptBlock = (segment: Segment, block: number): Buffer | undefined => {
  const place = places.get(segment)?.[block] ?? 0;
  if (ring === undefined || end - place > RING_BYTES) return undefined;
  const from = (place % RING_BYTES) + LENGTH_BYTES;
  const bytes = ring.subarray(from, from + ring.readUInt32LE(from - LENGTH_BYTES));
  if (end - place <= RING_BYTES / 2) return bytes;
  // It is moved to the newer half. `set` copies rightly even where the two places overlap.
  const before = end;
  keepBlock(segment, block, bytes);
  return end > before ? keptBlock(segment, block) : Buffer.from(bytes);
};

interface InSegments<List> {
  /** How many windows hold the term. */
  readonly count: number;
  /** By the segment's position in the view. */
  readonly lists: ReadonlyArray<List | undefined>;
}

/** A list that the dictionary holds, or the number of the block that holds a long one. */
export type TermEntry = { readonly count: number } & (
  | { readonly postings: Postings; readonly apart?: undefined }
  | { readonly postings?: undefined; readonly apart: number }
);

export type TermEntries = InSegments<TermEntry>;
export type TermPostings = InSegments<Postings>;

/** Reads the block of each cell of a table of terms by segments. */
const readTable: (
  view: IndexView,
  table: ReadonlyArray<ReadonlyArray<number | undefined>>,
) => Effect.Effect<ReadonlyArray<ReadonlyArray<Uint8Array | undefined>>, StoreError, Rocks> = Effect.fnUntraced(
  function* (view, table) {
    const rocks = yield* Rocks;
    const wanted: Array<{ segment: Segment; block: number; row: Array<Uint8Array | undefined>; at: number }> = [];
    const rows = table.map((blocks) => {
      const row: Array<Uint8Array | undefined> = [];
      for (const [at, segment] of view.segments.entries()) {
        const block = blocks[at];
        row.push(block === undefined ? undefined : keptBlock(segment, block));
        if (block !== undefined && row[at] === undefined) wanted.push({ segment, block, row, at });
      }
      return row;
    });
    const read = yield* rocks.index.get(wanted.map(({ segment, block }) => blockKey(segment.id, block)));
    for (const [index, { segment, block, row, at }] of wanted.entries()) {
      const bytes = read[index];
      if (!bytes) return yield* rocks.indexDamage("the index lacks a block");
      // RocksDB's buffer is let go at once, so that the next collection of young objects frees it.
      keepBlock(segment, block, bytes);
      row[at] = keptBlock(segment, block) ?? bytes;
    }
    return rows;
  },
);

export const findTerms = (
  view: IndexView,
  ids: ReadonlyArray<TermId>,
  idIn: Translation = (_, id) => id,
): Effect.Effect<ReadonlyArray<TermEntries>, StoreError, Rocks> =>
  Effect.map(
    readTable(
      view,
      ids.map((id) => view.segments.map((segment) => blockOf(segment.dictionary, idIn(segment, id)))),
    ),
    (table) =>
      ids.map((id, term) => {
        const lists = view.segments.map((segment, at): TermEntry | undefined => {
          const block = table[term]?.[at];
          const entry = block && new DictionaryCursor(block);
          if (!entry?.find(idIn(segment, id))) return undefined;
          const { count, apart } = entry;
          return apart >= 0 ? { count, apart } : { count, postings: readablePostings(segment, entry) };
        });
        return { lists, count: lists.reduce((sum, entry) => sum + (entry?.count ?? 0), 0) };
      }),
  );

/** Only the lists that the dictionary holds. They are all of a rare term's. */
export const shortListsOf = ({ count, lists }: TermEntries): TermPostings => ({
  count,
  lists: lists.map((entry) => entry?.postings),
});

/** `isWanted` tells, by a segment's position, whether its long lists are worth reading. */
export const loadPostings = (
  view: IndexView,
  terms: ReadonlyArray<TermEntries>,
  isWanted: (segment: number) => boolean = () => true,
): Effect.Effect<ReadonlyArray<TermPostings>, StoreError, Rocks> =>
  Effect.map(
    readTable(
      view,
      terms.map(({ lists }) => lists.map((entry, at) => (isWanted(at) ? entry?.apart : undefined))),
    ),
    (table) =>
      terms.map(({ count, lists }, term) => ({
        count,
        lists: view.segments.map((segment, at): Postings | undefined => {
          const [entry, bytes] = [lists[at], table[term]?.[at]];
          if (entry === undefined || bytes === undefined) return entry?.postings;
          return readablePostings(segment, { count: entry.count, bytes, from: 0, to: bytes.length });
        }),
      })),
  );
