/**
 * Reads the fields of a transcript's records. The agents publish no schema and change theirs often, so a field of an
 * unexpected type counts as absent and the rest of its record is still read.
 */
import { Predicate } from "effect";

export type Fields = Readonly<Record<string, unknown>>;

export const fieldsOf = (value: unknown): Fields => (Predicate.isRecord(value) ? value : {});

export const stringOf = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

/** Content is a string or a list of blocks. */
export const blocksOf = (content: unknown): ReadonlyArray<Fields> =>
  (Array.isArray(content) ? content : [content]).map((block) =>
    typeof block === "string" ? { type: "text", text: block } : fieldsOf(block),
  );

/** Undefined unless the text is a JSON object. */
export const parseFields = (text: string): Fields | undefined => {
  try {
    const value: unknown = JSON.parse(text);
    return Predicate.isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
};

export const timeOf = (value: unknown): number | undefined => {
  const time = typeof value === "string" || typeof value === "number" ? new Date(value).getTime() : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
};
