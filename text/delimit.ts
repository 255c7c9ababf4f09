/**
 * Hands stored text to a model as data. The text cannot close its block or open another: a bracket in it that starts
 * anything readable as the tag is written as an entity. All other text stays as it is.
 */

const TAG = "archived-data";

/** Claude Code puts a hook's output inside the second of these, so text must not leave that either. */
const GUARDED = [TAG, "system-reminder"].map((name) => name.replace("-", ""));

const BRACKETS = "<＜﹤‹˂ᐸᚲ〈\u2329⟨⧼❬❮❰≺≮⋖⊰⩹ㄑ𝈶\u{e003c}";
const FROM_BRACKET = new RegExp(`([${BRACKETS}])([^${BRACKETS}]*)`, "gu");
const UNSEEN = /[\p{M}\p{Default_Ignorable_Code_Point}]|[^\w\u0080-\u{10ffff}]|_/u;
const ASCII_TWINS: Readonly<Record<string, string>> = { a: "a4", e: "e3", i: "il1", s: "s5", t: "t7" };

/** Unicode has too many lookalikes to list, so a character outside ASCII passes for any letter, and for none. */
const startsLike = (name: string, text: string): boolean => {
  // Bit n is set while the text so far can be read as the first n letters.
  let read = 1;
  for (const character of text) {
    if (character === ">") return false;
    if (UNSEEN.test(character)) continue;
    let next = character > "\x7f" ? read | (read << 1) : 0;
    for (let at = 0; read >> at > 0; at++) {
      const letter = name.charAt(at);
      if ((read >> at) & 1 && (ASCII_TWINS[letter] ?? letter).includes(character)) next |= 2 << at;
    }
    if (next === 0 || next >> name.length > 0) return next > 0;
    read = next;
  }
  return false;
};

const entity = (character: string): string => (character === "<" ? "&lt;" : `&#${character.codePointAt(0)};`);

const disarmed = (text: string): string =>
  text.toWellFormed().replace(FROM_BRACKET, (whole, bracket: string, rest: string) => {
    const plain = rest.normalize("NFKD").toLowerCase();
    return GUARDED.some((name) => startsLike(name, plain)) ? entity(bracket) + rest : whole;
  });

const UNSAFE_IN_VALUE = new RegExp(`[${BRACKETS}>＞﹥"＂\\p{Cc}\\p{Zl}\\p{Zp}]`, "gu");

/** One block. The attributes' names are the caller's own; their values may be anyone's text. */
export const delimit = (text: string, attributes: Readonly<Record<string, string>> = {}): string => {
  const written = Object.entries(attributes).map(
    ([name, value]) => ` ${name}="${value.toWellFormed().replace(UNSAFE_IN_VALUE, entity)}"`,
  );
  return `<${TAG}${written.join("")}>\n${disarmed(text)}\n</${TAG}>`;
};

/** Removes every block that `delimit` made, also from inside a JSON string. A tag without its partner stays. */
export const stripDelimited = (text: string): string => {
  const closing = `</${TAG}>`;
  const parts = text.split(closing);
  const kept = parts.slice(0, -1).map((part) => {
    const start = Math.max(part.lastIndexOf(`<${TAG}>`), part.lastIndexOf(`<${TAG} `));
    return start < 0 ? part + closing : part.slice(0, start);
  });
  return kept.join("") + parts.at(-1);
};
