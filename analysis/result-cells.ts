/** DuckDB's values as text and as JSON. Numbers keep every digit, which `JSON.stringify` cannot do past 2^53. */
import {
  DuckDBArrayValue,
  DuckDBDecimalValue,
  DuckDBListValue,
  DuckDBMapValue,
  DuckDBStructValue,
  DuckDBTupleValue,
  type DuckDBType,
  DuckDBTypeId,
  DuckDBUnionValue,
  type DuckDBValue,
  DuckDBVariantValue,
} from "@duckdb/node-api";

export interface ResultCell {
  /** Null for SQL's NULL. A nested value is its JSON. */
  readonly text: string | null;
  readonly json: string;
}

const NULL: ResultCell = { text: null, json: "null" };
const FLOAT_DIGITS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

const literal = (json: string): ResultCell => ({ text: json, json });
const quoted = (text: string): ResultCell => ({ text, json: JSON.stringify(text) });
const list = (items: ReadonlyArray<ResultCell>): ResultCell => literal(`[${items.map(({ json }) => json).join(",")}]`);
const object = (entries: ReadonlyArray<readonly [string, ResultCell]>): ResultCell =>
  literal(`{${entries.map(([key, { json }]) => `${JSON.stringify(key)}:${json}`).join(",")}}`);

/** A FLOAT of 0.1 arrives as the double 0.10000000149. */
const shortestFloat = (value: number): number =>
  FLOAT_DIGITS.map((digits) => Number(value.toPrecision(digits))).find((near) => Math.fround(near) === value) ?? value;

/** DuckDB's JSON type also admits NaN and trailing commas, which stay text. */
const embeddedJson = (text: string): ResultCell => {
  try {
    JSON.parse(text);
    return { text, json: text.replace(/[\r\n]/g, " ") };
  } catch {
    return quoted(text);
  }
};

/** `type` is unknown only inside a value that carries no types. */
export const toCell = (value: DuckDBValue, type: DuckDBType | undefined): ResultCell => {
  if (value === null) return NULL;
  if (typeof value === "string") return type?.alias === "JSON" ? embeddedJson(value) : quoted(value);
  if (typeof value === "number") {
    if (!Number.isFinite(value)) return { text: String(value), json: "null" };
    return literal(String(type?.typeId === DuckDBTypeId.FLOAT ? shortestFloat(value) : value));
  }
  if (typeof value !== "object" || value instanceof DuckDBDecimalValue) return literal(String(value));

  const valueType = type && "valueType" in type ? type.valueType : undefined;
  const entryTypes = type && "entryTypes" in type ? type.entryTypes : [];
  if (value instanceof DuckDBListValue || value instanceof DuckDBArrayValue) {
    return list(value.items.map((item) => toCell(item, valueType)));
  }
  if (value instanceof DuckDBTupleValue) return list(value.items.map((item, at) => toCell(item, entryTypes[at])));
  if (value instanceof DuckDBStructValue) {
    const names = type && "entryNames" in type ? type.entryNames : Object.keys(value.entries);
    return object(names.map((name, at) => [name, toCell(value.entries[name] ?? null, entryTypes[at])]));
  }
  if (value instanceof DuckDBMapValue) {
    return object(value.entries.map((entry) => [String(entry.key), toCell(entry.value, valueType)]));
  }
  if (value instanceof DuckDBUnionValue) return toCell(value.value, undefined);
  if (value instanceof DuckDBVariantValue) return toCell(value.value, value.type);
  if (!type?.toString().startsWith("TIMESTAMP")) return quoted(String(value));
  return quoted(
    String(value)
      .replace(/ (?=\d\d:)/, "T")
      .replace(/(?<=:[\d.]+[+-]\d\d)$/, ":00"),
  );
};
