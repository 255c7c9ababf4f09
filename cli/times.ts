/** Times as people type them, and as they read them: in the machine's own zone. */
import { DateTime, Either, Schema } from "effect";
import { datesIn } from "../archive/search/dates.js";
import { InputError } from "../schemas/input-error.js";
import { DAY_MS, localTimeZone, Timestamp, zoneNamed } from "../schemas/time.js";
import { parseDays } from "./options.js";

let zoneNames: Intl.DateTimeFormat | undefined;

/** Such as `PST` or `GMT+1`. */
const zoneAt = (time: number): string => {
  zoneNames ??= new Intl.DateTimeFormat("en-US", { timeZoneName: "short" });
  return zoneNames.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value ?? "";
};

/** Such as `2026-03-01 18:30`. */
const wallTime = (time: number): string => {
  const wall = new Date(time - 60_000 * new Date(time).getTimezoneOffset());
  return (wall.toJSON() ?? new Date(time).toJSON()).replace(/T(\d\d:\d\d).*/, " $1");
};

export const localTime = (time: number): string => `${wallTime(time)} ${zoneAt(time)}`;

/** The second time goes without its day if that is the same. */
export const localSpan = (from: number, to: number): string => {
  const [start, end] = [wallTime(from), wallTime(to)];
  if (zoneAt(from) !== zoneAt(to)) return `${localTime(from)} to ${localTime(to)}`;
  if (start === end) return localTime(from);
  return `${start} to ${start.slice(0, -5) === end.slice(0, -5) ? end.slice(-5) : end} ${zoneAt(to)}`;
};

/** A year, a month or a day. Other digits are Unix milliseconds. */
const CALENDAR = /^(20(?!00)\d\d)(?:-?(0[1-9]|1[0-2])(?:-?([0-3]\d))?)?$/;
/** With the name of a zone, as `localTime` writes it. */
const WALL_TIME = /^(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?)?)(?: (\p{Lu}{3,4}(?:[+-][\d:]+)?))?$/iu;
const UNIX_SECONDS = /^1\d{9}$/;

const decodeTimestamp = Schema.decodeUnknownEither(Timestamp);

/**
 * Reads ISO 8601, Unix milliseconds, a year or a month, an age such as `3d`, or words such as `yesterday`. A period
 * stands for its start. Words are read in the zone `zoneName`. Digits without a zone are UTC, as in a document, so that a
 * script means the same on every machine.
 */
export const parseTime = (
  field: string,
  given: string,
  now: number,
  zoneName: string = localTimeZone(),
): Either.Either<number, InputError> => {
  const refuse = (reason: string): Either.Either<never, InputError> => Either.left(new InputError({ field, reason }));
  const zone = zoneNamed(zoneName) ?? DateTime.zoneMakeOffset(0);
  const typed = given.trim();
  if (UNIX_SECONDS.test(typed)) return refuse(`${typed} looks like Unix seconds; give milliseconds: ${typed}000`);

  const [, year, month = "01", day = "01"] = CALENDAR.exec(typed) ?? [];
  const [, wall, suffix] = WALL_TIME.exec(year ? `${year}-${month}-${day}` : typed) ?? [];
  const asUtc = decodeTimestamp(wall ?? typed);
  if (Either.isRight(asUtc)) {
    if (suffix === undefined || suffix === "UTC") return Either.right(asUtc.right);
    const time = DateTime.toEpochMillis(
      DateTime.unsafeMakeZoned(asUtc.right, { timeZone: zone, adjustForTimeZone: true }),
    );
    if (zoneName === localTimeZone() && suffix === zoneAt(time)) return Either.right(time);
    return refuse(`${suffix} is not the zone in use; give an offset such as +01:00`);
  }

  const age = parseDays(typed.replace(/ ago$/, ""));
  if (Either.isRight(age)) return Either.right(Math.round(now - age.right * DAY_MS));
  const period = wall ? undefined : datesIn(typed, { now, zone }).periods.find(({ text }) => text === typed);
  if (period) return Either.right(period.after);
  return refuse(
    `expected ISO 8601 (2025-01-31 or 2025-01-31T09:30), an age (3d) or words (yesterday), got ${JSON.stringify(given)}`,
  );
};

interface GivenPeriod {
  readonly after?: string | undefined;
  readonly before?: string | undefined;
}

/** Null where no bound is given. */
export const parsePeriod = (
  given: GivenPeriod,
  now: number,
): Either.Either<{ readonly after: number | null; readonly before: number | null }, InputError> =>
  Either.gen(function* () {
    const after = given.after === undefined ? null : yield* parseTime("after", given.after, now);
    const before = given.before === undefined ? null : yield* parseTime("before", given.before, now);
    if (after === null || before === null || after < before) return { after, before };
    const reason = `no time is both after ${localTime(after)} and before ${localTime(before)}`;
    return yield* Either.left(new InputError({ reason }));
  });
