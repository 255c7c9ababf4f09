/**
 * The vocabulary: a hash table from a raw word's bytes to its terms, so that a word is split and stemmed only when it is
 * first seen. Words in ASCII are read here as `text/words.ts` reads them, and the others by the host.
 *
 * A word's entry is a number with two flags below it. Most words have one term, and the number is that. For the others
 * it says where their details are.
 */
import { describeWord, signsOf, stem } from "./host";
import { DETAILS, JOINED, PART, WORD_SLOT_BITS, WORD_SLOT_BYTES, WORD_SLOTS } from "./layout";
import { flag, hasFlag, SPELLED, termWithId, textId, WORD } from "./terms";

export const FLAG_BITS: u32 = 2;
export const IS_ENGLISH_STOP_WORD: u32 = 1;
export const HAS_DETAILS: u32 = 2;

/** The offsets in a word's details. A head or a tail that it lacks is 0. */
export const LENGTH: usize = 0;
export const TERM_COUNT: usize = 2;
export const HEAD: usize = 4;
export const TAIL: usize = 8;
export const SIGNS: usize = 12;
export const FIRST_TERM: usize = 16;

const ENGLISH: i32 = -1;
const HASH_PREFIX: usize = 7;
const SHORTEST_STEMMED: usize = 3;
const LONGEST_STEMMED: usize = 48;
const LONGEST_SPELLED: usize = 24;
/** A raw word with more terms is encoded data, and its parts are no words. */
export const MOST_TERMS_OF_WORD: u32 = 6;

const MULTIPLIER: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;

export let wordCount: u32 = 0;
/** Where the details of the next new word go. */
export let details: usize = DETAILS;

export function clearWords(): void {
  memory.fill(WORD_SLOTS, 0, WORD_SLOT_BYTES << WORD_SLOT_BITS);
  wordCount = 0;
  details = DETAILS;
}

/** Up to eight bytes are their own key, and more are hashed. It is never 0. */
function keyOf(word: usize, size: usize): u64 {
  if (size <= 8) return load<u64>(word) & (u64.MAX_VALUE >> u64(64 - 8 * size));
  let hash = u64(size) * MULTIPLIER;
  const last = word + size - 8;
  for (let at = word; at < last; at += 8) {
    hash = (hash ^ load<u64>(at)) * MULTIPLIER;
    hash = (hash ^ (hash >> 32)) * MULTIPLIER;
    hash ^= hash >> 29;
  }
  return ((hash ^ load<u64>(last)) * MULTIPLIER) | u64(hash === load<u64>(last));
}

/** The slot of a key. If the key is new, its entry is 0. */
function slotOf(key: u64): usize {
  let probe = u32((key * MULTIPLIER) >> (64 - WORD_SLOT_BITS));
  while (true) {
    const slot = WORD_SLOTS + usize(probe++ & ((1 << WORD_SLOT_BITS) - 1)) * WORD_SLOT_BYTES;
    const found = load<u64>(slot);
    if (found === key) return slot;
    if (found === 0) {
      store<u64>(slot, key);
      wordCount++;
      return slot;
    }
  }
}

export function entryOf(word: usize, size: usize): u32 {
  const slot = inline.always(slotOf(inline.always(keyOf(word, size))));
  if (load<u32>(slot, 8) === 0) store<u32>(slot, newEntry(word, size), 8);
  return load<u32>(slot, 8);
}

function isLower(byte: u32): bool {
  return byte - 0x61 < 26;
}

function isUpper(byte: u32): bool {
  return byte - 0x41 < 26;
}

function isDigit(byte: u32): bool {
  return byte - 0x30 < 10;
}

function copyInLowerCase(to: usize, from: usize, size: usize): void {
  for (let at: usize = 0; at < size; at++) {
    const byte = u32(load<u8>(from + at));
    store<u8>(to + at, isUpper(byte) ? byte | 0x20 : byte);
  }
}

function hasOnlyLetters(text: usize, size: usize): bool {
  for (let at = text; at < text + size; at++) if (!isLower(load<u8>(at))) return false;
  return true;
}

function termOf(text: usize, size: usize): u32 {
  const term = termWithId(textId(text, size));
  if (size >= 2 && size <= LONGEST_SPELLED && hasOnlyLetters(text, size)) flag(term, SPELLED);
  return term;
}

/** For text in lower case, which it may write over. */
function stemmedTerm(text: usize, size: usize): u32 {
  const isStemmed = size >= SHORTEST_STEMMED && size <= LONGEST_STEMMED && hasOnlyLetters(text, size);
  return termOf(text, isStemmed ? stem(text, size) : size);
}

/** Many identifiers share a part, so its term is kept, under a key that no raw word has. */
function termOfPart(part: usize, size: usize): u32 {
  copyInLowerCase(PART, part, size);
  if (size < SHORTEST_STEMMED || isDigit(load<u8>(PART))) return termOf(PART, size);
  const slot = slotOf(~keyOf(PART, size));
  if (load<u32>(slot, 8) === 0) store<u32>(slot, stemmedTerm(PART, size), 8);
  return load<u32>(slot, 8);
}

/** Adds a term to the word that is being read. */
export function addToWord(term: u32, isHead: bool, isTail: bool): void {
  const count = load<u16>(details, TERM_COUNT);
  store<u32>(details + 4 * usize(count), term, FIRST_TERM);
  store<u16>(details, count + 1, TERM_COUNT);
  if (isHead) store<u32>(details, term, HEAD);
  if (isTail) store<u32>(details, term, TAIL);
}

/** A part is a number, a word with at most one capital, or capitals that may have a plural's "s". */
function endOfPart(start: usize, end: usize): usize {
  let at = start;
  while (at < end && isDigit(load<u8>(at))) at++;
  if (at > start) return at;
  while (at < end && isUpper(load<u8>(at))) at++;
  if (at === end || !isLower(load<u8>(at))) return at;
  if (at - start >= 2) return load<u8>(at) === 0x73 && (at + 1 === end || !isLower(load<u8>(at + 1))) ? at + 1 : at - 1;
  while (at < end && isLower(load<u8>(at))) at++;
  return at;
}

/** Adds the terms of its parts, if it has several, and of the whole. Gives the number of parts. */
function readIdentifier(word: usize, size: usize): u32 {
  let parts: u32 = 0;
  let joined: usize = 0;
  for (let at = word; at < word + size; ) {
    const end = endOfPart(at, word + size);
    if (end > at) {
      addToWord(termOfPart(at, end - at), false, false);
      copyInLowerCase(JOINED + joined, at, end - at);
      joined += end - at;
      parts++;
    }
    at = max(end, at + 1);
  }
  if (parts === 1) store<u16>(details, 0, TERM_COUNT);
  if (parts === 0) addToWord(termOf(word, size), true, true);
  else addToWord(parts === 1 ? load<u32>(details, FIRST_TERM) : stemmedTerm(JOINED, joined), true, true);
  return max(parts, 1);
}

/** A hash is a term, and so is its abbreviation. */
function readHash(word: usize, size: usize): u32 {
  copyInLowerCase(PART, word, size);
  if (size > HASH_PREFIX) addToWord(termOf(PART, size), false, false);
  addToWord(termOf(PART, HASH_PREFIX), true, true);
  return 1;
}

function markPlainWords(length: u32): void {
  const count = u32(load<u16>(details, TERM_COUNT));
  if (count > MOST_TERMS_OF_WORD) return;
  for (let at: u32 = 0; at < count; at++) {
    const term = load<u32>(details + 4 * at, FIRST_TERM);
    // The whole of an identifier is no word, though its parts are.
    if (hasFlag(term, SPELLED) && (length === 1 || term !== load<u32>(details, TAIL))) flag(term, WORD);
  }
}

function newEntry(word: usize, size: usize): u32 {
  let isAscii = true;
  let isHash = size >= HASH_PREFIX;
  let hasDigit = false;
  for (let at = word; at < word + size; at++) {
    const byte = u32(load<u8>(at));
    if (byte >= 0x80) isAscii = false;
    if (isDigit(byte)) hasDigit = true;
    else if ((byte | 0x20) - 0x61 >= 6) isHash = false;
  }
  v128.store(details, i32x4.splat(0));
  const length = isHash ? readHash(word, size) : isAscii ? readIdentifier(word, size) : describeWord(word, size);
  if (isAscii) markPlainWords(length);
  // No stop word in ASCII has a digit.
  const signs = isAscii && hasDigit ? 0 : signsOf(word, size);
  const flags = signs === ENGLISH ? IS_ENGLISH_STOP_WORD : 0;
  const count = usize(load<u16>(details, TERM_COUNT));
  if (isAscii && count === 1 && signs <= 0) return (load<u32>(details, FIRST_TERM) << FLAG_BITS) | flags;
  store<u16>(details, length, LENGTH);
  store<i32>(details, signs, SIGNS);
  const entry = (u32(details) << FLAG_BITS) | HAS_DETAILS | flags;
  details += FIRST_TERM + 4 * count;
  return entry;
}
