/** English function words. They are indexed like any other word, but a query that has other words does without them. */

const WORDS = `
  a an the this that these those some any each both such
  i me my we us our you your he him his she her it its they them their
  am is are was were be been being do does did doing have has had having
  will would shall should can could might must
  what which who whom whose when where why how
  and or but nor so if then than because as while
  of to in on at by for with from about into onto
  there here also just very too
  s t d ll m re ve`;

/** Words, not stems: "willing" has the stem of "will" and is no stop word. */
export const STOP_WORDS: ReadonlySet<string> = new Set(WORDS.trim().split(/\s+/));

export const isStopWord = (word: string): boolean => STOP_WORDS.has(word.toLowerCase());
