/** Finds terms in every segment of a view: one batch of reads for their counts, and one more for the long lists. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { Rocks } from "../store/rocks.js";
import { blockOf, DictionaryCursor } from "./dictionary.js";
import { blockKey } from "./index-keys.js";
import type { Postings } from "./postings.js";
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

/** Reads the block of each cell of a table of terms by segments. A block that several cells want is read once. */
const readTable = (
  view: IndexView,
  table: ReadonlyArray<ReadonlyArray<number | undefined>>,
): Effect.Effect<ReadonlyArray<ReadonlyArray<Buffer | undefined>>, StoreError, Rocks> =>
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const keys: Array<Buffer> = [];
    const places = view.segments.map(() => new Map<number, number>());
    for (const row of table) {
      for (const [at, { id }] of view.segments.entries()) {
        const block = row[at];
        if (block !== undefined && !places[at]?.has(block)) places[at]?.set(block, keys.push(blockKey(id, block)) - 1);
      }
    }
    const blocks = yield* rocks.index.get(keys);
    if (blocks.includes(null)) return yield* rocks.corrupt("the index lacks a block; run recallgate reindex");
    return table.map((row) => row.map((block, at) => blocks[places[at]?.get(block ?? -1) ?? -1] ?? undefined));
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
