/** What the inverter asks of `archive/index/inverter.ts`. */

/** Writes the stem of a word in lower case over it, and gives the stem's size. */
export declare function stem(word: usize, size: usize): usize;
/** What a raw word says of the language around it. */
export declare function signsOf(word: usize, size: usize): i32;
/** Calls `addWordTerm` for each term of a raw word that is not ASCII, and gives its length in words. */
export declare function describeWord(word: usize, size: usize): u32;
