/**
 * The dates that a query names, in English or as ISO 8601, as ranges of time. History lies in the past, so "Tuesday" is
 * the last one. Date parsers give instants and lean to the future, while a search needs the whole of "last week" or
 * "mid May", which is why the rules are here.
 *
 * The rules count in wall time: the user's calendar and clock, read as if they were UTC, where every day has 24 hours.
 * Only the results are turned into instants.
 */
import { DateTime } from "effect";
import { DAY_MS, LATEST_DATE } from "../../schemas/time.js";
import { isStopWord } from "../../text/stop-words.js";
import type { Stretch } from "./occurrences.js";

/** When and where a query is asked. */
export interface Moment {
  readonly now: number;
  readonly zone: DateTime.TimeZone;
}

/** From `after`, inclusive, until `before`, in Unix milliseconds. */
export interface Period {
  /** The words that named it. */
  readonly text: string;
  readonly after: number;
  readonly before: number;
}

/** In wall time. */
type Span = readonly [from: number, to: number];

const HOUR_MS = DAY_MS / 24;

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
const NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const ORDINALS = "first second third fourth".split(" ");

const indexIn = (names: ReadonlyArray<string>, word: string = ""): number =>
  names.findIndex((name) => name.startsWith(word));

/** The day, week, month or year that is `offset` of them away from the one around a time. Weeks begin on Monday. */
const calendar = (unit: string, time: number, offset: number = 0): Span => {
  const date = new Date(time);
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
  const start = (step: number): number => {
    if (unit === "year") return Date.UTC(year + step, 0);
    if (unit === "month") return Date.UTC(year, month + step);
    if (unit === "week") return Date.UTC(year, month, day - ((date.getUTCDay() + 6) % 7) + 7 * step);
    return Date.UTC(year, month, day + step);
  };
  return [start(offset), start(offset + 1)];
};

const days = (first: number, count: number = 1): Span => [first, first + count * DAY_MS];

/** The same time of day, some units earlier. */
const earlier = (time: number, count: number, unit: string): number => {
  const lengths: Record<string, number> = { minute: 60_000, hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS };
  if (lengths[unit]) return time - count * lengths[unit];
  const months = count * (unit === "year" ? 12 : 1);
  return DateTime.toEpochMillis(DateTime.subtract(DateTime.unsafeMake(time), { months }));
};

/** The least and the most that a count may mean. */
const countOf = (word: string = "a"): Span => {
  if (word.includes("couple")) return [2, 3];
  if (/few|several/.test(word)) return [2, 5];
  const count = Number(word) || NUMBERS.indexOf(word) + 1 || 1;
  return [count, count];
};

/** Nobody who says "three weeks ago" means one day. */
const ago = (now: number, [least, most]: Span, unit: string): Span => {
  if (unit === "minute") return [earlier(now, 2 * most, unit), now];
  if (unit === "hour") return [earlier(now, most + 1, unit), earlier(now, least - 1, unit)];
  if (unit === "week") return [calendar("day", now, -7 * most - 3)[0], calendar("day", now, -7 * least + 3)[1]];
  return [calendar(unit, now, -most)[0], calendar(unit, now, -least)[1]];
};

/** A date without a year stands for each of this many, since the history may be older than a year. */
const YEARS = 8;

/** A month or a day in the given year, or else in each recent one, the latest first. */
const dated = (now: number, year: string | undefined, month: number, day: string | undefined): Array<Span> => {
  const thisYear = new Date(now).getUTCFullYear();
  const years = year ? [Number(year)] : Array.from({ length: YEARS }, (_, back) => thisYear - back);
  return years
    .map((one) => Date.UTC(one, month, Number.parseInt(day ?? "1", 10)))
    .filter((start) => new Date(start).getUTCMonth() === month && (year !== undefined || start <= now))
    .map((start) => calendar(day ? "day" : "month", start));
};

const MONTH = `(?<month>${MONTHS.join("|")}|${MONTHS.map((name) => name.slice(0, 3)).join("|")}|sept)`;
const WEEKDAY = `(?<weekday>${WEEKDAYS.join("|")}|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)`;
const DAY = "(?<day>\\d\\d?(?:st|nd|rd|th)?)";
const YEAR = "(?<year>(?:19|20)\\d\\d)";
const COUNT = `(?<count>\\d{1,3}|${NUMBERS.join("|")}|(?:a )?couple(?: of)?|(?:a )?few|several|an?)`;
const UNIT = "(?<unit>minute|hour|day|week|month|year)s?";
const SIDE = "(?<side>this past|this|last|previous)";

/** A month's name, a weekday or a year alone is no date: "may" is a verb, "Black Friday" a name, and 2048 a size. */
const INTRODUCED =
  /(?:\b(?:in|on|of|from|during|since|until|till|before|after|around|between|early|late|mid|summer|winter|spring|fall|autumn)[ -]|^)$/;

interface Reading {
  readonly groups: Readonly<Record<string, string | undefined>>;
  readonly now: number;
  /** A preposition, or an earlier date and "and" or "to", comes before it; or it is the whole query. */
  readonly isIntroduced: boolean;
  readonly following: string;
}

type Rule = readonly [pattern: string, read: (reading: Reading) => ReadonlyArray<Span>];

const writtenDate = ({ groups: { year, month, day }, now }: Reading): Array<Span> =>
  dated(now, year, indexIn(MONTHS, month), day);

const weekdayOf = ({ groups: { side, weekday = "", week }, now, isIntroduced, following }: Reading): Array<Span> => {
  const standsAlone = weekday.endsWith("day") && /^(?:\W*$|['’]s| (?:morning|afternoon|evening|night))/.test(following);
  if (!(side || week || isIntroduced || standsAlone)) return [];
  const inWeek = (offset: number): Span => days(calendar("week", now, offset)[0] + indexIn(WEEKDAYS, weekday) * DAY_MS);
  if (week) return [inWeek(week === "this" ? 0 : -1)];
  const [start, end] = inWeek(0);
  if (start > now || end <= now) return [inWeek(start > now ? -1 : 0)];
  // It is that day of the week today.
  return side === undefined ? [inWeek(0), inWeek(-1)] : [inWeek(side === "this" ? 0 : -1)];
};

/** Of two rules that match the same words, the earlier one counts. */
const RULES: ReadonlyArray<Rule> = [
  [
    `${YEAR}[-/](?<month>0[1-9]|1[0-2])(?:[-/](?<day>\\d\\d))?`,
    ({ groups: { year, month, day }, now }) => dated(now, year, Number(month) - 1, day),
  ],
  [
    `(?<nth>${ORDINALS.join("|")}|last) week(?:end)? (?:of|in) ${MONTH}(?:,? ${YEAR})?`,
    (reading) => {
      const nth = ORDINALS.indexOf(reading.groups.nth ?? "");
      return writtenDate(reading).map(([from, to]) => days(nth < 0 ? to - 7 * DAY_MS : from + 7 * nth * DAY_MS, 7));
    },
  ],
  [
    `(?:${WEEKDAY},? )?(?:the )?${DAY} (?:of )?${MONTH}(?:\\.?,? ?${YEAR})?`,
    (reading) => {
      const { month, year, day = "" } = reading.groups;
      // As in "step 2 may fail".
      const isVerb = month === "may" && !year && /\d$/.test(day) && /^ \w/.test(reading.following);
      return isVerb && !reading.isIntroduced ? [] : writtenDate(reading);
    },
  ],
  [`(?:${WEEKDAY},? )?${MONTH}[.,]? (?:the )?${DAY}(?:(?:, ?| )${YEAR})?`, writtenDate],
  [`${MONTH}(?:[.,]| of)? ${YEAR}`, writtenDate],
  [
    `${MONTH} (?:of )?${SIDE} year`,
    ({ groups: { month, side }, now }) =>
      dated(now, `${new Date(now).getUTCFullYear() - Number(side !== "this")}`, indexIn(MONTHS, month), undefined),
  ],
  [
    `(?<side>last|this(?! may)) ${MONTH}`,
    (reading) =>
      writtenDate(reading)
        .filter(([, to]) => reading.groups.side === "this" || to <= reading.now)
        .slice(0, 1),
  ],
  [MONTH, (reading) => (reading.isIntroduced ? writtenDate(reading) : [])],
  [
    YEAR,
    ({ groups, now, isIntroduced, following }) => {
      const start = Date.UTC(Number(groups.year), 0);
      // As in "after 2000 ms".
      const isAmount = !isStopWord(/^ (\w+)/.exec(following)?.[1] ?? "a");
      return isIntroduced && !isAmount && start <= now ? [calendar("year", start)] : [];
    },
  ],
  [
    "(?<=on )the (?<day>\\d\\d?)(?:st|nd|rd|th)(?! \\w)",
    ({ groups: { day }, now }) =>
      [0, -1]
        .map((offset) => days(calendar("month", now, offset)[0] + (Number(day) - 1) * DAY_MS))
        .filter(([from]) => from <= now)
        .slice(0, 1),
  ],
  [
    "(?<unit>day|week|month|year) before (?:last|yesterday)",
    ({ groups: { unit = "" }, now }) => [calendar(unit, now, -2)],
  ],
  [`${COUNT} ${UNIT} (?:ago|back)`, ({ groups: { count, unit = "" }, now }) => [ago(now, countOf(count), unit)]],
  [
    `(?:past|(?<=the )last|last(?= ${COUNT.replace("?<count>", "?:")} )|last(?= hour)) (?:${COUNT} )?${UNIT}(?! of)`,
    ({ groups: { count, unit = "" }, now }) => {
      const from = earlier(now, countOf(count)[1], unit);
      return [[/minute|hour/.test(unit) ? from : calendar("day", from)[0], calendar("day", now)[1]]];
    },
  ],
  [`${WEEKDAY},? (?:of )?(?<week>last|this) week`, weekdayOf],
  [`(?<week>last|this) week,? (?:on )?${WEEKDAY}`, weekdayOf],
  [
    `(?:${SIDE}|(?<=(?:over|on|at|during) )the|past) weekend`,
    ({ groups: { side }, now }) => {
      const saturday = calendar("week", now)[0] + 5 * DAY_MS;
      return [days(saturday <= now && (side ?? "this") === "this" ? saturday : saturday - 7 * DAY_MS, 2)];
    },
  ],
  [
    `${SIDE} (?<unit>week|month|year)`,
    ({ groups: { side, unit = "" }, now }) => [calendar(unit, now, side === "this" ? 0 : -1)],
  ],
  [`(?:${SIDE} )?${WEEKDAY}`, weekdayOf],
  ["the other day", ({ now }) => [ago(now, [1, 7], "day")]],
  ["yesterday|last(?= night| evening)", ({ now }) => [calendar("day", now, -1)]],
  ["today|tonight|this(?= morning| afternoon| evening)", ({ now }) => [calendar("day", now)]],
];

/** Not a part of a name or a path, as in `last_week`, `today()`, `logs/2024` and `yesterday.ts`. */
const PATTERNS = RULES.map(([pattern]) => new RegExp(`(?<=^|[\\s(,]|mid-)(?:${pattern})(?![\\w(/=-]|[.:]\\w)`, "g"));

/** Every rule needs one of these, so that most queries meet no rule. */
const ANY_DATE = new RegExp(
  `day|week|month|year|hour|minute|night|morning|noon|evening|\\d(?:\\d{3}|st|nd|rd|th)|\\b(?:${MONTH}|${WEEKDAY})\\b`,
);

/** A date in a query, and what it may mean, the likeliest first. */
interface Mention {
  readonly start: number;
  readonly end: number;
  readonly spans: ReadonlyArray<Span>;
}

const HOURS: Readonly<Record<string, Span>> = {
  morning: [4, 12],
  afternoon: [12, 18],
  evening: [17, 24],
  night: [18, 30],
};
const TIME_OF_DAY = `(${Object.keys(HOURS).join("|")})`;

const hoursOf = ([from, to]: Span, [first, last]: Span = [0, 24]): Span =>
  to - from === DAY_MS ? [from + first * HOUR_MS, from + last * HOUR_MS] : [from, to];

/** In whole days. The parts overlap, since people draw the lines differently. */
const partOf = ([from, to]: Span, first: number, last: number): Span => {
  const count = (to - from) / DAY_MS;
  return count > 1 ? [from + Math.floor(first * count) * DAY_MS, from + Math.ceil(last * count) * DAY_MS] : [from, to];
};

/** Words before a date that change its meaning, from the nearest outwards. */
const MODIFIERS: ReadonlyArray<readonly [RegExp, (span: Span, word: string) => Span]> = [
  [new RegExp(`\\b${TIME_OF_DAY} of $`), (span, word) => hoursOf(span, HOURS[word])],
  [/\b(?:early(?: in)?|(?:beginning|start) of) $/, (span) => partOf(span, 0, 0.35)],
  [/\b(?:mid|middle of)[ -]$/, (span) => partOf(span, 0.3, 0.7)],
  [/\b(?:late(?: in)?|end of) $/, (span) => partOf(span, 0.65, 1)],
  [/\bearlier $/, (span) => span],
  // What happened on "the Friday before 8 May" was often told on that date.
  [/(day|week|weekend|month) before $/, ([from, to], unit) => [earlier(from, 1, unit === "month" ? unit : "week"), to]],
  [/\bbefore (?:the )?$/, ([from]) => [-LATEST_DATE, from]],
  [/\b(?:until|till) (?:the )?$/, ([, to]) => [-LATEST_DATE, to]],
  [/\bafter (?:the )?$/, ([, to]) => [to, LATEST_DATE]],
  [/\bsince (?:the )?$/, ([from]) => [from, LATEST_DATE]],
];

const TIME_OF_DAY_AFTER = new RegExp(`^ (?:in the |at )?${TIME_OF_DAY}\\b`);

const modified = (text: string, mention: Mention): Mention => {
  let { start, end, spans } = mention;
  const time = TIME_OF_DAY_AFTER.exec(text.slice(end));
  if (time) {
    spans = spans.map((span) => hoursOf(span, HOURS[time[1] ?? ""]));
    end += time[0].length;
  }
  // "After Tuesday's deploy" is still Tuesday.
  if (/^['’]s\b/.test(text.slice(end))) return { start, end, spans };
  for (const [pattern, change] of MODIFIERS) {
    const match = pattern.exec(text.slice(0, start));
    if (match === null) continue;
    spans = spans.map((span) => change(span, match[1] ?? ""));
    // Of ranges without an end, that of the latest year is meant.
    if (spans[0]?.some((edge) => Math.abs(edge) === LATEST_DATE)) spans = spans.slice(0, 1);
    start = text.lastIndexOf(" ", match.index) + 1;
  }
  return { start, end, spans };
};

const mentionsIn = (text: string, now: number): Array<Mention> => {
  const mentions: Array<Mention> = [];
  for (const [rule, pattern] of PATTERNS.entries()) {
    for (const { 0: words, index: start, groups = {} } of text.matchAll(pattern)) {
      const end = start + words.length;
      if (mentions.some((other) => other.start < end && start < other.end)) continue;
      const following = text.slice(end);
      const isIntroduced =
        (start > 0 ? INTRODUCED.test(text.slice(0, start)) : following.trim() === "" && words !== "may") ||
        mentions.some((other) => /^ (?:and|or|to|through) $/.test(text.slice(other.end, start)));
      const spans = RULES[rule]?.[1]({ groups, now, isIntroduced, following }) ?? [];
      if (spans.length > 0) mentions.push({ start, end, spans });
    }
  }
  return mentions.sort((one, other) => one.start - other.start);
};

/** One mention for "between X and Y" or "X to Y". Undefined if the two are not so linked. */
const rangeOf = (text: string, first: Mention, last: Mention): Mention | undefined => {
  const link = /between $/.test(text.slice(0, first.start)) ? /^ and $/ : /^ (?:to|through|until|till|-) $/;
  if (!link.test(text.slice(first.end, last.start))) return undefined;
  const spans = last.spans.flatMap(([, to]): Array<Span> => {
    const [from] = first.spans.find(([start]) => start < to) ?? [];
    return from === undefined ? [] : [[from, to]];
  });
  // Where only one end has a year, the other's nearest year is meant.
  const shortest = Math.min(...spans.map(([from, to]) => to - from));
  const meant = spans.filter(([from, to]) => to - from <= shortest + DAY_MS);
  return meant.length > 0 ? { start: first.start, end: last.end, spans: meant } : undefined;
};

const joined = (text: string, mentions: ReadonlyArray<Mention>): Array<Mention> => {
  const done: Array<Mention> = [];
  for (const mention of mentions) {
    const previous = done.at(-1);
    const range = previous && rangeOf(text, previous, mention);
    if (range) done.pop();
    done.push(range ?? mention);
  }
  return done;
};

/** The periods that a text names, and where it names them. A date without a year gives one for each, the latest first. */
export const datesIn = (
  text: string,
  { now, zone }: Moment,
): { readonly periods: Array<Period>; readonly stretches: Array<Stretch> } => {
  const plain = text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()).replace(/\s/g, " ");
  // Arithmetic on the calendar would leave the range of dates.
  const isReadable = ANY_DATE.test(plain) && Math.abs(now) < LATEST_DATE / 2;
  if (!isReadable) return { periods: [], stretches: [] };
  const wallNow = DateTime.toDate(DateTime.unsafeMakeZoned(now, { timeZone: zone })).getTime();
  const instant = (wall: number): number =>
    Math.abs(wall) === LATEST_DATE
      ? wall
      : DateTime.toEpochMillis(DateTime.unsafeMakeZoned(wall, { timeZone: zone, adjustForTimeZone: true }));
  const mentions = joined(plain, mentionsIn(plain, wallNow)).map((mention) => modified(plain, mention));
  return {
    periods: mentions.flatMap(({ start, end, spans }) =>
      spans.map(([from, to]) => ({ text: text.slice(start, end), after: instant(from), before: instant(to) })),
    ),
    stretches: mentions.map(({ start, end }) => ({ at: start, length: end - start })),
  };
};

export const isWithin = (periods: ReadonlyArray<Period>, time: number): boolean =>
  periods.some(({ after, before }) => after <= time && time < before);
