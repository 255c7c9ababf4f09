/** Sizes and offsets. This file is both AssemblyScript and TypeScript, so that the kernel and its callers cannot disagree. */

/** Postings in a block. */
export const BLOCK = 128;

/** A block's entry in its list's table, and the offsets of its little-endian fields. */
export const ENTRY_BYTES = 16;
export const LAST_WINDOW = 0;
/** Of the block, from the start of the list. */
export const OFFSET = 4;
export const MAX_FREQUENCY = 8;
/** The least length per occurrence, and the same with `PADDING` words added to each length. */
export const SPACING = 10;
export const PADDED_SPACING = 12;
export const GAP_BITS = 14;
export const FREQUENCY_BITS = 15;

export const PADDING = 128;

/** A slot: the decoded windows of a block, their frequencies, and a page of the list's bytes. */
export const SLOT_COUNT = 128;
export const SLOT_FREQUENCIES = 4 * BLOCK;
/** Where the frequencies lie while they are still packed, or else 0, and their width. */
export const SLOT_FREQUENCIES_AT = 8 * BLOCK;
export const SLOT_FREQUENCY_BITS = 8 * BLOCK + 4;
export const SLOT_PAGE = 8 * BLOCK + 16;
export const PAGE = 2048;
export const SLOT_BYTES = SLOT_PAGE + PAGE + 48;

/** Windows are scored so many at a time. */
export const STRETCH = 8192;
