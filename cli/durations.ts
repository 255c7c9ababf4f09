/** Ages as people type them. */
import { Either } from "effect";
import { InputError } from "../schemas/input-error.js";

const DAYS_IN: Readonly<Record<string, number>> = { h: 1 / 24, d: 1, w: 7, y: 365 };

/** There is no `m`, which would be minutes to some and months to others. */
export const parseDays = (age: string): Either.Either<number, InputError> => {
  const [, amount, unit = ""] =
    /^(\d+(?:\.\d+)?) ?(h|d|w|y)(?:ours?|ays?|eeks?|ears?)?$/.exec(age.trim().toLowerCase()) ?? [];
  const days = Number(amount) * (DAYS_IN[unit] ?? Number.NaN);
  return days > 0
    ? Either.right(days)
    : Either.left(new InputError({ reason: `"${age}" is no age; write it as 12h, 90d, 4w or 1y` }));
};
