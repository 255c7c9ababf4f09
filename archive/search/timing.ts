/** What a query says of time: the periods that it names, and whether it wants the first match or the last. */
import { isStopWord } from "../../text/stop-words.js";
import { RAW_WORD } from "../../text/words.js";
import { datesIn, type Moment, type Period } from "./dates.js";
import type { Stretch } from "./occurrences.js";

export type Order = "first" | "last";

export interface Timing {
  /** A match in any of them is preferred. */
  readonly periods: ReadonlyArray<Period>;
  readonly order: Order | undefined;
  /** The order was asked for in so many words, as in "the last time", and not only by a "first" or a "last". */
  readonly isOrderSure: boolean;
  /** It asks what happened in a period, and names no subject. */
  readonly isOnlyDate: boolean;
}

/** Words that speak of time. They may be content too, as in an error message, so they keep a share of their weight. */
export interface Cue extends Stretch {
  readonly share: number;
}

export const NO_TIMING: Timing = { periods: [], order: undefined, isOrderSure: false, isOnlyDate: false };

/** A longer text, such as a log, was pasted and not typed. Its dates and its spelling are its content. */
export const LONGEST_QUESTION = 500;

/** Of one word, for all the words of a cue together. */
const CUE_SHARE = 0.3;
/** "First" and "last" alone are content as often as not: a first name, the last line. */
const DOUBTFUL_SHARE = 0.5;

/** Before an adverb, as in "when did the deploy first fail", and not an adjective, as in "when was my first deploy". */
const SUBJECT = String.raw`(?<=\b(?:i|we|you) |^when .*)(?<!(?:\b(?:the|my|our|your|his|her|its|their)|['’]s) )`;
const FIRST = `(?:very )?first time|very first|${SUBJECT}first|earliest|oldest|originally`;
const LAST = `last time|most recent(?:ly)?(?! call)|${SUBJECT}last|latest|newest`;
const DOUBTFUL = String.raw`(?<!\b(?:at|call) )(?:first|last)`;
const ORDER = new RegExp(
  String.raw`(?<=^|\s)(?:(?<first>${FIRST})|${LAST}|(?<doubtful>${DOUBTFUL}))(?=[.,;?!]*(?:\s|$))`,
  "gi",
);

/** What is left of "what did we work on yesterday". */
const ACTIVITY =
  /^(?:happen(?:ed|ing)?|work(?:ed|ing)?|done|go(?:ing)?|went|up|talk(?:ed|ing)?|discuss(?:ed|ing)?|ask(?:ed)?|get|show|everything|anything|all|sessions?|back|over)$/i;

/** The text without some stretches, but with every other word in its place. */
export const blanked = (text: string, stretches: ReadonlyArray<Stretch>): string =>
  stretches.reduce((rest, { at, length }) => rest.slice(0, at) + "\0".repeat(length) + rest.slice(at + length), text);

const wordsIn = (text: string): Array<string> => (text.match(RAW_WORD) ?? []).filter((word) => !isStopWord(word));

/** Nothing in the `quotations` speaks of time. */
export const timingOf = (
  text: string,
  quotations: () => ReadonlyArray<Stretch>,
  moment: Moment,
): { readonly timing: Timing; readonly cues: ReadonlyArray<Cue> } => {
  if (text.length > LONGEST_QUESTION) return { timing: NO_TIMING, cues: [] };
  const quoted = quotations();
  const unquoted = blanked(text, quoted);
  const { periods, stretches } = datesIn(unquoted, moment);
  const rest = blanked(unquoted, stretches);
  const isOnlyDate = periods.length > 0 && quoted.length === 0 && wordsIn(rest).every((word) => ACTIVITY.test(word));
  // A date alone may be a word that is looked for. In a question about that time, no word is.
  if (isOnlyDate) {
    const cues = rest.match(RAW_WORD) ? [{ at: 0, length: text.length, share: 0 }] : [];
    return { timing: { ...NO_TIMING, periods, isOnlyDate }, cues };
  }

  const cue = ({ at, length }: Stretch, share: number): Cue => ({
    at,
    length,
    share: share / Math.max(1, wordsIn(text.slice(at, at + length)).length),
  });
  const matches = [...rest.matchAll(ORDER)];
  const orderCues = matches.map(({ 0: words, index, groups }) =>
    cue({ at: index, length: words.length }, groups?.doubtful ? DOUBTFUL_SHARE : CUE_SHARE),
  );
  const sure = matches.filter(({ groups }) => !groups?.doubtful);
  const [order, opposite] = new Set(
    (sure.length > 0 ? sure : matches).map(
      ({ groups = {} }): Order => (groups.first || groups.doubtful?.toLowerCase() === "first" ? "first" : "last"),
    ),
  );
  return {
    timing: { periods, order: opposite ? undefined : order, isOrderSure: sure.length > 0, isOnlyDate },
    cues: [...stretches.map((stretch) => cue(stretch, CUE_SHARE)), ...orderCues],
  };
};
