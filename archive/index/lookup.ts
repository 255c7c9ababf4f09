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
import type { Translation } from "./formats.js";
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

export const keepBlock = (segment: Segment, block: number, bytes: Buffer): void => {
  const size = LENGTH_BYTES + bytes.length;
  const room = RING_BYTES - (end % RING_BYTES);
  const place = room < size ? end + room : end;
  const [oldest] = readers;
  if (oldest === undefined || place + size > oldest.began + RING_BYTES / 2) return;
  ring ??= Buffer.allocUnsafeSlow(RING_BYTES);
  const known = places.get(segment) ?? new Float64Array(blockCount(segment));
  places.set(segment, known);
  known[block] = place;
  bytes.copy(ring, ring.writeUInt32LE(bytes.length, place % RING_BYTES));
  end = place + size;
};

/** Only for use inside `holdingBlocks`. */
export const keptBlock = (segment: Segment, block: number): Buffer | undefined => {
  const place = places.get(segment)?.[block] ?? 0;
  if (ring === undefined || end - place > RING_BYTES) return undefined;
  const from = (place % RING_BYTES) + LENGTH_BYTES;
  const bytes = ring.subarray(from, from + ring.readUInt32LE(from - LENGTH_BYTES));
  if (end - place <= RING_BYTES / 2) return bytes;
  const copy = Buffer.from(bytes);
  keepBlock(segment, block, copy);
  return copy;
};

interface InSegments<List> {
  /** How many windows hold the term. */
  readonly count: number;
  /** By the segment's position in the view. */
  readonly lists: ReadonlyArray<List | undefined>;
}

export type TermEntries = InSegments<DictionaryCursor>;
export type TermPostings = InSegments<Postings>;

/** Reads the block of each cell of a table of terms by segments. */
const readTable = (
  view: IndexView,
  table: ReadonlyArray<ReadonlyArray<number | undefined>>,
): Effect.Effect<ReadonlyArray<ReadonlyArray<Buffer | undefined>>, StoreError, Rocks> =>
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const wanted: Array<{ segment: Segment; block: number; row: Array<Buffer | undefined>; at: number }> = [];
    const rows = table.map((blocks) => {
      const row: Array<Buffer | undefined> = [];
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
      row[at] = bytes;
      keepBlock(segment, block, bytes);
    }
    return rows;
  });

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
        const lists = view.segments.map((segment, at) => {
          const block = table[term]?.[at];
          const entry = block && new DictionaryCursor(block);
          return entry?.find(idIn(segment, id)) ? entry : undefined;
        });
        return { lists, count: lists.reduce((sum, entry) => sum + (entry?.count ?? 0), 0) };
      }),
  );

export const loadPostings = (
  view: IndexView,
  terms: ReadonlyArray<TermEntries>,
): Effect.Effect<ReadonlyArray<TermPostings>, StoreError, Rocks> =>
  Effect.map(
    readTable(
      view,
      terms.map(({ lists }) => lists.map((entry) => (entry && entry.apart >= 0 ? entry.apart : undefined))),
    ),
    (table) =>
      terms.map(({ count, lists }, term) => ({
        count,
        lists: lists.map((entry, at): Postings | undefined => {
          const bytes = table[term]?.[at];
          return entry && (bytes ? { count: entry.count, bytes, from: 0, to: bytes.length } : entry);
        }),
      })),
  );
