/** Where the inverter's tables lie in its memory. Each has a fixed size, and the system lends only the pages that are used. */

export const MAX_WINDOW_BYTES: usize = 8192;
/** A window's number has 16 bits in a sorted posting. */
export const MAX_WINDOWS: u32 = 0xffff;
export const MAX_POSTINGS: u32 = 1 << 20;
export const MAX_TERMS: u32 = 380_000;
export const MAX_WORDS: u32 = 200_000;
export const MAX_DETAILS: u32 = 1 << 20;

export const TERM_SLOT_BITS: u32 = 19;
export const WORD_SLOT_BITS: u32 = 18;
export const TERM_BYTES: usize = 16;
export const WORD_SLOT_BYTES: usize = 12;

/** Vector loads may reach this far past the end of a text. */
export const PADDING: usize = 128;
const TEXT_ROOM: usize = MAX_WINDOW_BYTES + PADDING;

/** The window that is being read. */
export const TEXT: usize = PADDING;
/** One part of an identifier in lower case, and all its parts joined. */
export const PART: usize = TEXT + TEXT_ROOM;
export const JOINED: usize = PART + TEXT_ROOM;
/** The start and the end of each of the window's words, and what the vocabulary has for each. */
export const EDGES: usize = JOINED + TEXT_ROOM;
export const ENTRIES: usize = EDGES + 2 * TEXT_ROOM;
/** The signs of the window's distinct stop words of other languages, and their entries. */
export const FOREIGN_SIGNS: usize = ENTRIES + 2 * TEXT_ROOM;
export const FOREIGN_ENTRIES: usize = FOREIGN_SIGNS + 2 * TEXT_ROOM;
/** For each byte, what it may do between two words. */
export const GAP_CLASSES: usize = FOREIGN_ENTRIES + 2 * TEXT_ROOM;
/** What each pair of bytes costs in tokens. */
export const TOKEN_COSTS: usize = GAP_CLASSES + 256;
export const HISTOGRAM: usize = TOKEN_COSTS + 65_536;
export const TERM_SLOTS: usize = HISTOGRAM + 65_536;
export const WORD_SLOTS: usize = TERM_SLOTS + (4 << TERM_SLOT_BITS);
export const TERMS: usize = WORD_SLOTS + (WORD_SLOT_BYTES << WORD_SLOT_BITS);
export const DETAILS: usize = TERMS + TERM_BYTES * MAX_TERMS;
/** For each window, how many postings there were at its end. */
export const WINDOW_ENDS: usize = DETAILS + 4 * MAX_DETAILS;
export const POSTINGS: usize = WINDOW_ENDS + 4 * (MAX_WINDOWS + 1);
/** The terms that have postings, in the order of their ids, and those postings. */
export const SORTED_TERMS: usize = POSTINGS + 4 * MAX_POSTINGS;
export const SORTED_POSTINGS: usize = SORTED_TERMS + 4 * MAX_TERMS;
export const END: usize = SORTED_POSTINGS + 4 * MAX_POSTINGS;
