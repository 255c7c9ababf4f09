/** Ids and dates as the public data sets spell them. */
import { Option, ParseResult, Schema } from "effect";
import { Timestamp } from "../schemas/time.js";

/** Exports often turn ids made of digits into numbers. One too large to be exact is refused. */
export const LooseId: Schema.Schema<string, string | number> = Schema.transform(
  Schema.Union(Schema.NonEmptyString, Schema.Int).annotations({
    message: () => ({ message: "expected an id: a string that is not empty, or a whole number", override: true }),
  }),
  Schema.String,
  { decode: (id) => String(id), encode: (id) => id },
);

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const twoDigits = (value: string | number): string => String(value).padStart(2, "0");

/** `toIso` gives nothing for text in another form, which is then read as ISO 8601. Times without a zone are UTC. */
const spelledDate = (example: string, toIso: (text: string) => string | undefined): Schema.Schema<number, string> =>
  Schema.transformOrFail(Schema.String, Schema.Number, {
    decode: (text, _, ast) =>
      Option.match(Schema.decodeOption(Timestamp)(toIso(text.trim()) ?? text), {
        onSome: ParseResult.succeed,
        onNone: () =>
          ParseResult.fail(
            new ParseResult.Type(ast, text, `expected a date such as "${example}", got ${JSON.stringify(text)}`),
          ),
      }),
    encode: (millis) => ParseResult.succeed(new Date(millis).toISOString()),
  });

export const LocomoDate = spelledDate("1:56 pm on 8 May, 2023", (text) => {
  const [, hour, minute, half, day, month, year] =
    /^(0?\d|1[0-2]):(\d\d)\s*([ap])m on (\d\d?) ([a-z]{3})[a-z]*,? (\d{4})$/.exec(text.toLowerCase()) ?? [];
  if (day === undefined || month === undefined) return undefined;
  const hours = (Number(hour) % 12) + (half === "p" ? 12 : 0);
  return `${year}-${twoDigits(MONTHS.indexOf(month) + 1)}-${twoDigits(day)}T${twoDigits(hours)}:${minute}`;
});

export const LongMemEvalDate = spelledDate("2023/05/25 (Thu) 20:21", (text) => {
  const [, day, time] = /^(\d{4}\/\d\d\/\d\d)(?: \(\w+\))? (\d\d:\d\d)$/.exec(text) ?? [];
  return day && `${day.replaceAll("/", "-")}T${time}`;
});
