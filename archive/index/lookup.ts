/** Finds terms in every segment of a view: one batch of reads for their counts, and one more for the long lists. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { Rocks } from "../store/rocks.js";
import { keepBlock, keptBlock } from "./block-cache.js";
import { blockOf, DictionaryCursor } from "./dictionary.js";
import { blockKey } from "./index-keys.js";
import type { Postings } from "./postings.js";
import type { Segment } from "./segment.js";
import type { TermId } from "./term-ids.js";
import type { IndexView } from "./view.js";

export interface Found<List> {
  /** How many windows hold the term. */
  readonly count: number;
  /** By the segment's position in the view. */
  readonly lists: ReadonlyArray<List | undefined>;
}

export type TermEntries = Found<DictionaryCursor>;
export type TermPostings = Found<Postings>;

/** Reads the block of each cell of a table of terms by segments. */
const readTable = (
  view: IndexView,
  table: ReadonlyArray<ReadonlyArray<number | undefined>>,
): Effect.Effect<ReadonlyArray<ReadonlyArray<Buffer | undefined>>, StoreError, Rocks> =>
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const wanted: Array<{
      readonly segment: Segment;
      readonly block: number;
      readonly row: Array<Buffer | undefined>;
      readonly at: number;
    }> = [];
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
): Effect.Effect<ReadonlyArray<TermEntries>, StoreError, Rocks> =>
  Effect.map(
    readTable(
      view,
      ids.map((id) => view.segments.map(({ dictionary }) => blockOf(dictionary, id))),
    ),
    (table) =>
      ids.map((id, at) => {
        const lists = (table[at] ?? []).map((block) => {
          const entry = block && new DictionaryCursor(block);
          return entry?.find(id) ? entry : undefined;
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
