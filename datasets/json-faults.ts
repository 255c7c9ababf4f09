/** Decodes a JSON record so that a fault names its line and field. Positions are worked out only after a fault. */
import { parse, type ValueNode } from "@humanwhocodes/momoa";
import { Either, Option, ParseResult, Schema } from "effect";
import { fieldName, fromParseError, InputError } from "../schemas/input-error.js";
import { decodeText } from "../text/lines.js";
import type { JsonRecord } from "./json-records.js";

type FieldPath = ReadonlyArray<PropertyKey>;

/** A syntax tree takes many times the memory of its text. Past this size, a fault names the record's first line. */
const MAX_LOCATED_BYTES = 16 * 1024 * 1024;

const positionOf = Schema.decodeUnknownOption(Schema.Struct({ line: Schema.Number, column: Schema.Number }));

const syntaxTree = ({ bytes }: JsonRecord): Either.Either<ValueNode, unknown> =>
  bytes.length > MAX_LOCATED_BYTES
    ? Either.left(undefined)
    : Either.try(() => parse(new TextDecoder().decode(bytes)).body);

const child = (node: ValueNode, key: PropertyKey): ValueNode | undefined => {
  if (node.type === "Array") return node.elements[Number(key)]?.value;
  if (node.type !== "Object") return undefined;
  return node.members.findLast(({ name }) => name.type === "String" && name.value === key)?.value;
};

/** For a field that is missing, the line of the object that lacks it. */
const lineWithin = (node: ValueNode, [key, ...rest]: FieldPath): number => {
  const next = key === undefined ? undefined : child(node, key);
  return next === undefined ? node.loc.start.line : lineWithin(next, rest);
};

const fault = (record: JsonRecord, line: number, field: FieldPath, reason: string): InputError =>
  new InputError({
    path: record.path,
    line: record.line + line - 1,
    field: fieldName(record.index === undefined ? field : [record.index, ...field]) || undefined,
    reason,
  });

export const fieldFault = (record: JsonRecord, field: FieldPath, reason: string): InputError => {
  const line = Either.match(syntaxTree(record), { onLeft: () => 1, onRight: (tree) => lineWithin(tree, field) });
  return fault(record, line, field, reason);
};

const syntaxFault = (record: JsonRecord): InputError =>
  Option.match(Option.flatMap(Either.getLeft(syntaxTree(record)), positionOf), {
    onNone: () => fault(record, 1, [], "the object that opens here is not valid JSON"),
    onSome: ({ line }) =>
      // In JSON Lines, a line that lacks its closing brace is noticed only on the next one.
      record.index === undefined && line > 1
        ? fault(record, 1, [], `the object that opens here is not valid JSON by line ${record.line + line - 1}`)
        : fault(record, line, [], "is not valid JSON, or the file was cut short here"),
  });

export const parseRecord = (record: JsonRecord): Either.Either<unknown, InputError> =>
  Either.flatMap(decodeText(record.bytes, { path: record.path, line: record.line }), (text) =>
    Either.try({ try: (): unknown => JSON.parse(text), catch: () => syntaxFault(record) }),
  );

/** Decodes `value`, which stands at `field` of the record. */
export const decodeField = <A, I>(
  schema: Schema.Schema<A, I>,
  record: JsonRecord,
  field: FieldPath,
  value: unknown,
): Either.Either<A, InputError> =>
  Either.mapLeft(Schema.decodeUnknownEither(schema)(value), (error) => {
    const found = fromParseError(error);
    const issues = ParseResult.ArrayFormatter.formatErrorSync(error);
    const within = issues.find(({ path }) => fieldName(path) === found.field)?.path ?? [];
    return fieldFault(record, [...field, ...within], found.reason);
  });

export const decodeRecord = <A, I>(schema: Schema.Schema<A, I>, record: JsonRecord): Either.Either<A, InputError> =>
  Either.flatMap(parseRecord(record), (value) => decodeField(schema, record, [], value));
