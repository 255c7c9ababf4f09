/** The postings of the segment that is being built: gathered window by window, and then sorted by term. */
import { HISTOGRAM, POSTINGS, SORTED_POSTINGS, SORTED_TERMS, WINDOW_ENDS } from "./layout";
import { COUNT, idOf, LATEST, rowOf } from "./terms";

/** A posting is a term's number and then its frequency, for which a window has too few bytes to need more bits. */
const FREQUENCY_BITS: u32 = 13;
const DIGIT_BITS: u32 = 12;
const ID_BITS: u32 = 48;

export let postingCount: u32 = 0;
let windowCount: u32 = 0;
/** The postings of earlier windows. */
let windowFirst: u32 = 0;

/** Whether a term is new to the window is a toss-up, so this has no branch. A repeat adds `repeat` to the frequency. */
export function occur(term: u32, repeat: u32): void {
  const row = inline.always(rowOf(term));
  const latest = load<u32>(row, LATEST);
  const isNew = u32(latest <= windowFirst);
  const keepsOld = isNew - 1;
  postingCount += isNew;
  const number = (latest & keepsOld) | (postingCount & ~keepsOld);
  const posting = usize(number << 2);
  const old = load<u32>(posting, POSTINGS - 4) + repeat;
  store<u32>(posting, (old & keepsOld) | (((term << FREQUENCY_BITS) | 1) & ~keepsOld), POSTINGS - 4);
  store<u32>(row, number, LATEST);
}

export function hasHighestFrequency(term: u32): bool {
  const latest = load<u32>(rowOf(term), LATEST);
  return latest > windowFirst && (~load<u32>(usize(latest) << 2, POSTINGS - 4) & ((1 << FREQUENCY_BITS) - 1)) === 0;
}

export function endWindow(): void {
  store<u32>(usize(windowCount++) << 2, postingCount, WINDOW_ENDS);
  windowFirst = postingCount;
}

/** Counts each term's postings, lists the terms that have any, and gives their number. */
function listTerms(): u32 {
  let terms: u32 = 0;
  for (let at: usize = 0; at < postingCount << 2; at += 4) {
    const term = load<u32>(at, POSTINGS) >> FREQUENCY_BITS;
    const row = inline.always(rowOf(term));
    const count = load<u32>(row, COUNT);
    store<u32>(row, count + 1, COUNT);
    store<u32>(usize(terms) << 2, term, SORTED_TERMS);
    terms += u32(count === 0);
  }
  return terms;
}

function bucketOf(term: u32, shift: u32): usize {
  return HISTOGRAM + (usize(u32(inline.always(idOf(term)) >> shift) & ((1 << DIGIT_BITS) - 1)) << 2);
}

/** One pass of a radix sort. */
function sortByDigit(from: usize, to: usize, terms: u32, shift: u32): void {
  const end = from + (usize(terms) << 2);
  memory.fill(HISTOGRAM, 0, 4 << DIGIT_BITS);
  for (let at = from; at < end; at += 4) {
    const bucket = inline.always(bucketOf(load<u32>(at), shift));
    store<u32>(bucket, load<u32>(bucket) + 4);
  }
  for (let bucket = HISTOGRAM, place = to; bucket < HISTOGRAM + (4 << DIGIT_BITS); bucket += 4) {
    const bytes = load<u32>(bucket);
    store<u32>(bucket, place);
    place += bytes;
  }
  for (let at = from; at < end; at += 4) {
    const bucket = inline.always(bucketOf(load<u32>(at), shift));
    const place = load<u32>(bucket);
    store<u32>(place, load<u32>(at));
    store<u32>(bucket, place + 4);
  }
}

/** A counting sort, which keeps each term's windows in order. A row's latest posting serves as its place to write. */
function groupByTerm(terms: u32): void {
  for (let at: usize = 0, place = SORTED_POSTINGS; at < terms << 2; at += 4) {
    const row = inline.always(rowOf(load<u32>(at, SORTED_TERMS)));
    store<u32>(row, place, LATEST);
    place += load<u32>(row, COUNT) << 2;
  }
  for (let window: u32 = 0, at: usize = 0; window < windowCount; window++) {
    for (const end = load<u32>(usize(window) << 2, WINDOW_ENDS) << 2; at < end; at += 4) {
      const posting = load<u32>(at, POSTINGS);
      const row = inline.always(rowOf(posting >> FREQUENCY_BITS));
      const place = load<u32>(row, LATEST);
      store<u32>(place, (window << 16) | (posting & ((1 << FREQUENCY_BITS) - 1)));
      store<u32>(row, place + 4, LATEST);
    }
  }
}

/**
 * Fills `SORTED_TERMS` and `SORTED_POSTINGS`, and gives the number of terms. Each must be given to `takeCount` before
 * the next window is added.
 */
export function sortPostings(): u32 {
  const terms = listTerms();
  for (let shift: u32 = 0; shift < ID_BITS; shift += 2 * DIGIT_BITS) {
    sortByDigit(SORTED_TERMS, SORTED_POSTINGS, terms, shift);
    sortByDigit(SORTED_POSTINGS, SORTED_TERMS, terms, shift + DIGIT_BITS);
  }
  groupByTerm(terms);
  postingCount = 0;
  windowCount = 0;
  windowFirst = 0;
  return terms;
}

/** How many of the sorted postings are a term's. Afterwards it has none. */
export function takeCount(term: u32): u32 {
  const count = load<u32>(rowOf(term), COUNT);
  store<u64>(rowOf(term), 0, LATEST);
  return count;
}
