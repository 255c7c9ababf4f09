/** The dates that a query names, in English words or as ISO 8601, as terms of the date field. */
import { dayId, monthId, type TermId, yearId } from "../index/term-ids.js";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const MONTH = `(?<month>${MONTHS.join("|")}|${MONTHS.map((name) => name.slice(0, 3)).join("|")}|sept)`;
const DAY = "\\d\\d?(?:st|nd|rd|th)?";
const YEAR = "(?:19|20)\\d\\d";
const PREPOSITION =
  "(?:in|of|during|since|until|before|after|around|between|and|early|late|mid|last|summer|winter|spring|fall|autumn)";

const WRITTEN = new RegExp(
  `\\b(?<preposition>${PREPOSITION}[ -])?(?:(?<dayBefore>${DAY}) (?:of )?)?${MONTH}\\b\\.?(?:,? (?<dayAfter>${DAY})\\b)?(?:,? ?(?<year>${YEAR})\\b)?`,
  "gi",
);
const ISO = new RegExp(`(?<=^|\\s)(${YEAR})-(0[1-9]|1[0-2])(?:-(\\d\\d))?(?![\\w-])`, "g");
const LONE_YEAR = new RegExp(`\\b${PREPOSITION} (${YEAR})\\b`, "gi");

const idsOf = (year: string | undefined, month: number, day: string | undefined): Array<TermId> => [
  monthId(month),
  ...(day === undefined ? [] : [dayId(month, Number.parseInt(day, 10))]),
  ...(year === undefined ? [] : [yearId(Number(year))]),
];

/** A month's name or a year alone is not a date: "may" is a verb, and 2048 a size. */
export const dateTerms = (query: string): Array<TermId> => {
  const written = [...query.matchAll(WRITTEN)].flatMap(({ groups = {} }) => {
    const { preposition, dayBefore, dayAfter, year, month = "" } = groups;
    if ([preposition, dayBefore, dayAfter, year].every((part) => part === undefined)) return [];
    return idsOf(
      year,
      MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())),
      dayBefore ?? dayAfter,
    );
  });
  const iso = [...query.matchAll(ISO)].flatMap(([, year, month, day]) => idsOf(year, Number(month) - 1, day));
  const years = [...query.matchAll(LONE_YEAR)].map(([, year]) => yearId(Number(year)));
  return [...new Set([...written, ...iso, ...years])];
};
