/** A message that is pasted into a query without quotes or a colon. Only the texts can tell where it starts and ends. */

/** Less than this is shared by chance, or is the name of what the query asks about. */
const LEAST = { words: 4, share: 0.54 };
const PART_OF_WORD = /[\p{L}\p{N}_]/u;

/** The whole words that a text and the query share around the query's place `from`, which is the text's place `at`. */
const runAround = (query: string, from: number, text: string, at: number): string => {
  let [start, end] = [from, from];
  const shift = at - from;
  while (start > 0 && query[start - 1] === text[start - 1 + shift]) start--;
  while (end < query.length && query[end] === text[end + shift]) end++;
  const inWord = (place: number): boolean => PART_OF_WORD.test(query.charAt(place) + text.charAt(place + shift));
  while (start < end && (inWord(start - 1) || query[start] === " ")) start++;
  while (end > start && (inWord(end) || query[end - 1] === " ")) end--;
  return query.slice(start, end);
};

/**
 * The longest run of the query's words that one of the texts has too, if it is most of the query, and if another text
 * has the same words in another order. Otherwise the words themselves tell the texts apart.
 */
export const sharedRun = (query: string, texts: ReadonlyArray<string>): string | undefined => {
  // Any run that long holds the middle of the query.
  const reach = Math.floor((LEAST.share - 0.5) * query.length);
  const from = (query.length >> 1) - reach;
  const middle = query.slice(from, from + 2 * reach);
  if (middle === "" || query.split(" ").length <= LEAST.words) return undefined;
  let longest = "";
  for (const text of texts) {
    for (let at = text.indexOf(middle); at >= 0; at = text.indexOf(middle, at + middle.length)) {
      const run = runAround(query, from, text, at);
      if (run.length > longest.length) longest = run;
    }
  }
  const words = longest.split(" ");
  if (longest.length < LEAST.share * query.length || words.length < LEAST.words) return undefined;
  const hasTwin = texts.some((text) => !text.includes(longest) && words.every((word) => text.includes(word)));
  return hasTwin ? longest : undefined;
};
