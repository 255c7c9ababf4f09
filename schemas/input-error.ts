/**
 * The error for anything that the user can mend by changing a file or an argument, and how it is worded so that it
 * leads to the remedy. Commands exit 2 on it.
 */
import { Either, ParseResult, Schema } from "effect";
import { distance as editDistance } from "fastest-levenshtein";
import { fastDecoder, REFUSED } from "./fast-decoder.js";

export class InputError extends Schema.TaggedError<InputError>()("InputError", {
  path: Schema.optional(Schema.String),
  line: Schema.optional(Schema.Number),
  field: Schema.optional(Schema.String),
  /** The cause and, where it is not obvious, the remedy. */
  reason: Schema.String,
}) {
  override get message(): string {
    const place = [this.path, this.line && `line ${this.line}`, this.field && `field "${this.field}"`].filter(Boolean);
    return place.length > 0 ? `${place.join(", ")}: ${this.reason}` : this.reason;
  }
}

export interface Place {
  readonly path?: string;
  readonly line?: number;
}

const LONGEST_REASON = 300;

export const fieldName = (path: ReadonlyArray<PropertyKey>): string =>
  path.map((key, at) => (typeof key === "number" ? `[${key}]` : `${at > 0 ? "." : ""}${String(key)}`)).join("");

/** Of the issues of a union's members, the deepest comes from the member that the user meant. */
export const fromParseError = (error: ParseResult.ParseError, place: Place = {}): InputError => {
  const issue = ParseResult.ArrayFormatter.formatErrorSync(error).reduce((deepest, other) =>
    other.path.length > deepest.path.length ? other : deepest,
  );
  const reason =
    issue.message.length > LONGEST_REASON ? `${issue.message.slice(0, LONGEST_REASON).toWellFormed()}…` : issue.message;
  return new InputError({ ...place, field: fieldName(issue.path) || undefined, reason });
};

/** A decoder whose failure names the place and the field. With `strict`, an unknown field is a failure too. */
export const inputDecoder = <A, I>(
  schema: Schema.Schema<A, I>,
  { strict = false }: { readonly strict?: boolean } = {},
): ((value: unknown, place?: Place) => Either.Either<A, InputError>) => {
  const decode = Schema.decodeUnknownEither(schema, { onExcessProperty: strict ? "error" : "ignore" });
  const decodeFast = fastDecoder(schema, strict);
  return (value, place) => {
    const decoded = decodeFast(value);
    if (decoded !== REFUSED) return Either.right(decoded);
    return Either.mapLeft(decode(value), (error) => fromParseError(error, place));
  };
};

const LONGEST_NAME = 100;
const MOST_LISTED = 12;

const folded = (name: string): string =>
  name
    .slice(0, LONGEST_NAME)
    .toLowerCase()
    .replace(/[\s_-]/g, "");

/** A name that begins or ends another is nearer than its length makes it seem: `timeout` for `timeoutSeconds`. */
const distance = (given: string, known: string): number => {
  const edits = editDistance(given, known);
  const isPart = (part: string, whole: string): boolean =>
    part.length > 2 && (whole.startsWith(part) || whole.endsWith(part));
  return isPart(given, known) || isPart(known, given) ? Math.min(edits, 1.5) : edits;
};

/** The end of a sentence: the nearest known name if one is near, and otherwise those to choose from. */
export const suggestion = (given: string, known: ReadonlyArray<string>): string => {
  const typed = folded(given);
  const [nearest] = known
    .map((name) => ({ name, away: distance(typed, folded(name)) }))
    .sort((a, b) => a.away - b.away);
  if (nearest === undefined) return "none is defined";
  if (nearest.away <= Math.max(2, typed.length / 3)) return `did you mean "${nearest.name}"?`;
  return `choose from ${known.slice(0, MOST_LISTED).join(", ")}${known.length > MOST_LISTED ? " and others" : ""}`;
};
