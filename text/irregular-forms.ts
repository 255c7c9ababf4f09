/** English forms that a suffix stemmer cannot reach. Questions say "did we build", and history says "built". */

/** A base form, then its irregular forms. Forms that are mostly other words, such as left and bit, are not listed. */
const FORMS = `
  become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
  choose chose chosen, come came, deal dealt, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
  feel felt, fight fought, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
  give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
  know knew known, lose lost, make made, mean meant, meet met, overwrite overwrote overwritten, pay paid,
  rebuild rebuilt, rerun reran, rewrite rewrote rewritten, ride rode ridden, run ran, say said, see saw seen, sell sold,
  send sent, show shown, sing sang sung, sleep slept, speak spoke spoken, spend spent, stand stood, swim swam,
  take took taken, teach taught, tell told, think thought, throw threw thrown, understand understood, wake woke,
  wear wore worn, win won, write wrote written, child children, index indices, man men, woman women`;

const BASES: ReadonlyMap<string, string> = new Map(
  FORMS.split(",").flatMap((entry) => {
    const [base = "", ...forms] = entry.trim().split(" ");
    return forms.map((form): [string, string] => [form, base]);
  }),
);

export const baseForm = (lowerCaseWord: string): string => BASES.get(lowerCaseWord) ?? lowerCaseWord;
