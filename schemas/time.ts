/** Points in time. Users give ISO 8601 or Unix milliseconds; the code holds milliseconds. */
import { DateTime, Option, ParseResult, Schema } from "effect";

export const DAY_MS = 24 * 60 * 60 * 1000;

const ISO_8601 = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
export const LATEST_DATE = 8.64e15;

/** A time without a zone is UTC, so that a file means the same on every machine. */
const parseIso = (text: string): number => {
  const [, day, time = "00:00", zone = "Z"] = ISO_8601.exec(text) ?? [];
  // Date.parse would turn 30 February into 2 March.
  if (day === undefined || new Date(day).toJSON()?.slice(0, 10) !== day) return Number.NaN;
  return Date.parse(`${day}T${time.replace(",", ".")}${zone.length === 3 ? `${zone}:00` : zone}`);
};

const parse = (value: unknown): number => {
  if (typeof value === "number") return value;
  if (typeof value !== "string") return Number.NaN;
  return /^\d+$/.test(value) ? Number(value) : parseIso(value);
};

export const Timestamp: Schema.Schema<number, string | number> = Schema.transformOrFail(
  Schema.Union(Schema.Number, Schema.String).annotations({
    message: () => ({ message: "expected ISO 8601 or Unix milliseconds", override: true }),
  }),
  Schema.Number,
  {
    decode: (value, _, ast) => {
      const millis = parse(value);
      return Number.isInteger(millis) && Math.abs(millis) <= LATEST_DATE
        ? ParseResult.succeed(millis)
        : ParseResult.fail(
            new ParseResult.Type(
              ast,
              value,
              `expected ISO 8601 (2025-01-31T09:30:00Z) or whole Unix milliseconds, got ${JSON.stringify(value)}`,
            ),
          );
    },
    encode: ParseResult.succeed,
  },
);

/** Making a zone takes longer than most searches, and a caller keeps naming the same one. */
let lastZone: readonly [name: string, zone: DateTime.TimeZone | undefined] | undefined;

/** An IANA name or an offset such as +05:30. Undefined for anything else. */
export const zoneNamed = (name: string): DateTime.TimeZone | undefined => {
  if (lastZone?.[0] !== name) lastZone = [name, Option.getOrUndefined(DateTime.zoneFromString(name))];
  return lastZone[1];
};

export const TimeZone = Schema.String.pipe(
  Schema.filter(
    (name) =>
      zoneNamed(name) !== undefined ||
      `expected a time zone such as Europe/Berlin or +05:30, got ${JSON.stringify(name)}`,
  ),
);

let localName: string | undefined;

/** This process's zone, or its present offset where `TZ` gives a rule and no name. */
export const localTimeZone = (): string => {
  localName ??= Intl.DateTimeFormat().resolvedOptions().timeZone ?? "";
  if (zoneNamed(localName)) return localName;
  return DateTime.zoneToString(DateTime.zoneMakeOffset(-60_000 * new Date().getTimezoneOffset()));
};
