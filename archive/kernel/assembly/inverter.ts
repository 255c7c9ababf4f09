/** Scans windows of text into postings. `archive/index/inverter.ts` is the host, and copies each window to `TEXT`. */
import {
  DETAILS,
  EDGES,
  END,
  ENTRIES,
  FOREIGN_ENTRIES,
  FOREIGN_SIGNS,
  GAP_CLASSES,
  MAX_DETAILS,
  MAX_POSTINGS,
  MAX_TERMS,
  MAX_WORDS,
  PADDING,
  TEXT,
  TOKEN_COSTS,
} from "./inverter/layout";
import { hasHighestFrequency, occur, postingCount } from "./inverter/postings";
import { anchorId, clearTerms, flag, hasFlag, idOf, pairId, termCount, termWithId, WORD } from "./inverter/terms";
import {
  addToWord,
  clearWords,
  details,
  entryOf,
  FIRST_TERM,
  FLAG_BITS,
  HAS_DETAILS,
  HEAD,
  IS_ENGLISH_STOP_WORD,
  LENGTH,
  SIGNS,
  TAIL,
  TERM_COUNT,
  wordCount,
} from "./inverter/words";

export {
  FOREIGN_SIGNS,
  GAP_CLASSES,
  MAX_WINDOWS,
  SORTED_POSTINGS,
  SORTED_TERMS,
  TEXT,
  TOKEN_COSTS,
} from "./inverter/layout";
export { endWindow, sortPostings, takeCount } from "./inverter/postings";
export { MOST_TERMS_OF_WORD } from "./inverter/words";

memory.grow(i32(END >> 16) + 1);

/** The bits of `GAP_CLASSES`. */
const SPACE: u32 = 1;
const JOINT: u32 = 2;
const LONGEST_JOINT: usize = 3;

/** Room that is kept free in each table, since it is more than one window can add. */
const HEADROOM: u32 = 40_000;

let englishStopWords: u32 = 0;
let foreignStopWords: u32 = 0;

/** The furthest offset in `size` bytes of text that `units` pay for. A text begins as after a line break. */
export function advance(size: usize, units: i32): usize {
  store<u8>(TEXT - 1, 10);
  let left = units;
  let at: usize = 0;
  for (; at + 4 <= size; at += 4) {
    const cost = costAt(at) + costAt(at + 1) + costAt(at + 2) + costAt(at + 3);
    if (cost > left) break;
    left -= cost;
  }
  for (; at < size; at++) {
    left -= costAt(at);
    if (left < 0) break;
  }
  return at;
}

function costAt(at: usize): i32 {
  return load<u8>(usize(load<u16>(at, TEXT - 1)), TOKEN_COSTS);
}

/** A bit for each of 16 bytes that is a letter, a digit, the underscore or outside ASCII. */
function wordBits(at: usize): u64 {
  const bytes = v128.load(at);
  const letters = i8x16.lt_u(i8x16.sub(v128.or(bytes, i8x16.splat(0x20)), i8x16.splat(0x61)), i8x16.splat(26));
  const digits = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(0x30)), i8x16.splat(10));
  const others = v128.or(i8x16.eq(bytes, i8x16.splat(0x5f)), bytes);
  return u64(i8x16.bitmask(v128.or(v128.or(letters, digits), others)));
}

/** Fills `EDGES`, and gives the number of words. */
function findWords(size: usize): usize {
  memory.fill(TEXT + size, 0, PADDING);
  let edge: usize = 0;
  let carry: u64 = 0;
  for (let at = TEXT; at <= TEXT + size; at += 64) {
    const bits =
      inline.always(wordBits(at)) |
      (inline.always(wordBits(at + 16)) << 16) |
      (inline.always(wordBits(at + 32)) << 32) |
      (inline.always(wordBits(at + 48)) << 48);
    for (let changes = bits ^ ((bits << 1) | carry); changes !== 0; changes &= changes - 1) {
      store<u16>(edge, at + usize(ctz(changes)), EDGES);
      edge += 2;
    }
    carry = bits >> 63;
  }
  return edge >> 2;
}

/** The bits that all the bytes between two words have. */
function classOfGap(from: usize, to: usize): u32 {
  let bits = u32(load<u8>(usize(load<u8>(from)), GAP_CLASSES));
  for (let at = from + 1; at < to && bits !== 0; at++) bits &= load<u8>(usize(load<u8>(at)), GAP_CLASSES);
  return bits;
}

function noteForeign(entry: u32, signs: i32): void {
  const end = usize(foreignStopWords) << 2;
  for (let at: usize = 0; at < end; at += 4) if (load<u32>(at, FOREIGN_ENTRIES) === entry) return;
  store<u32>(end, entry, FOREIGN_ENTRIES);
  store<i32>(end, signs, FOREIGN_SIGNS);
  foreignStopWords++;
}

/** Adds the terms of a window's words, their pairs and their anchors, and gives its length in words. */
export function scan(size: usize, nextByte: u8): u32 {
  const end = findWords(size) << 2;
  store<u8>(TEXT + size, nextByte);
  // In a loop of their own, the lookups wait for memory together.
  for (let word: usize = 0; word < end; word += 4) {
    const start = usize(load<u16>(word, EDGES));
    store<u32>(word, inline.always(entryOf(start, load<u16>(word, EDGES + 2) - start)), ENTRIES);
  }

  foreignStopWords = 0;
  let english: u32 = 0;
  let length: u32 = 0;
  let tailBefore: u32 = 0;
  for (let word: usize = 0; word < end; word += 4) {
    const entry = load<u32>(word, ENTRIES);
    const number = entry >> FLAG_BITS;
    let head = number;
    let tail = number;
    english += entry & IS_ENGLISH_STOP_WORD;
    if (entry & HAS_DETAILS) {
      const termsEnd = number + 4 * u32(load<u16>(number, TERM_COUNT));
      for (let at = number; at < termsEnd; at += 4) inline.always(occur(load<u32>(at, FIRST_TERM), 1));
      length += load<u16>(number, LENGTH);
      head = load<u32>(number, HEAD);
      tail = load<u32>(number, TAIL);
      const signs = load<i32>(number, SIGNS);
      // In prose, a space follows a stop word.
      if (signs > 0 && load<u8>(load<u16>(word, EDGES + 2)) === 32) noteForeign(entry, signs);
    } else {
      inline.always(occur(number, 1));
      length++;
    }
    if (tailBefore !== 0 && head !== 0) {
      const from = usize(load<u16>(word, EDGES - 2));
      const to = usize(load<u16>(word, EDGES));
      const gap = inline.always(classOfGap(from, to));
      const left = inline.always(idOf(tailBefore));
      const right = inline.always(idOf(head));
      // Nothing reads the frequency of a pair.
      if (gap & SPACE) inline.always(occur(inline.always(pairId(left, right)), 0));
      else if (gap & JOINT && to - from <= LONGEST_JOINT) occur(termWithId(anchorId(left, right)), 1);
    }
    tailBefore = tail;
  }
  englishStopWords = english;
  return length;
}

function termOfHost(id: f64, isWord: bool): u32 {
  const term = termWithId(u64(id));
  if (isWord) flag(term, WORD);
  return term;
}

/** Adds a term to the window that was scanned last, if there is room: a migrated document's fields have no limit. */
export function addTerm(id: f64, isWord: bool): void {
  if (postingCount >= MAX_POSTINGS || termCount >= MAX_TERMS - 1) return;
  const term = termOfHost(id, isWord);
  if (!hasHighestFrequency(term)) occur(term, 1);
}

export function addWordTerm(id: f64, isWord: bool, isHead: bool, isTail: bool): void {
  addToWord(termOfHost(id, isWord), isHead, isTail);
}

export function englishCount(): u32 {
  return englishStopWords;
}

export function foreignCount(): u32 {
  return foreignStopWords;
}

export function postings(): u32 {
  return postingCount;
}

export function termId(term: u32): f64 {
  return f64(idOf(term));
}

export function isWordTerm(term: u32): bool {
  return hasFlag(term, WORD);
}

/** 1 when another window's postings might not fit. */
export function postingsFill(): f64 {
  return f64(postingCount) / f64(MAX_POSTINGS - HEADROOM);
}

/** 1 when another window's words and terms might not fit. */
export function vocabularyFill(): f64 {
  const tables = max(f64(termCount) / f64(MAX_TERMS - HEADROOM), f64(wordCount) / f64(MAX_WORDS - HEADROOM / 4));
  return max(tables, f64((details - DETAILS) >> 2) / f64(MAX_DETAILS - 2 * HEADROOM));
}

/** There may be no postings. */
export function clearVocabulary(): void {
  clearTerms();
  clearWords();
}
