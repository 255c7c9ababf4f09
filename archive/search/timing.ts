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
  /** It asks what happened in a period, and names no subject. */
  readonly isOnlyDate: boolean;
}

/** Words that speak of time. They may be content too, as in an error message, so they keep a share of their weight. */
export interface Cue extends Stretch {
  readonly share: number;
}

export const NO_TIMING: Timing = { periods: [], order: undefined, isOnlyDate: false };

/** The dates in a longer text, such as a pasted log, are its content. */
const LONGEST_QUESTION = 500;

/** Of one word, for all the words of a cue together. */
const CUE_SHARE = 0.3;
/** "First" and "last" alone are content as often as not: a first name, the last line. */
const DOUBTFUL_SHARE = 0.5;

const ORDER =
  /(?<=^|\s)(?:(?<first>(?:very )?first time|very first|(?<=\b(?:i|we|you) )first|earliest|oldest|originally)|(?<last>last time|most recent(?:ly)?(?! call)|(?<=\b(?:i|we|you) )last|latest|newest)|(?<!\b(?:at|call) )(?<doubtful>first|last))(?=[.,;?!]*(?:\s|$))/gi;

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
    return { timing: { periods, order: undefined, isOnlyDate }, cues };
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
    timing: { periods, order: opposite ? undefined : order, isOnlyDate },
    cues: [...stretches.map((stretch) => cue(stretch, CUE_SHARE)), ...orderCues],
  };
};
