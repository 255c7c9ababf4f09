/**
 * Streams the objects of a JSON file of any size, whether they stand in one array or one after another, and decodes
 * them so that a fault names its line and field. The splitter only finds where each object ends, and `JSON.parse`
 * reads it. Positions within an object are worked out only after a fault.
 */
import { parse, type ValueNode } from "@humanwhocodes/momoa";
import { Effect, Either, Option, ParseResult, Schema, Stream } from "effect";
import { JsonObject } from "../schemas/document.js";
import { fieldName, fromParseError, InputError } from "../schemas/input-error.js";
import { decodeText, fileError } from "../text/lines.js";
import { firstBlock, readBlocks } from "./packed.js";

export interface JsonRecord {
  readonly path: string;
  /** Where the object opens, from 1. */
  readonly line: number;
  /** Its position in the file's array, if the file is one. */
  readonly index: number | undefined;
  /** Unchecked. The last record of a file that was cut short is incomplete. */
  readonly bytes: Uint8Array;
}

const MAX_RECORD_BYTES = 256 * 1024 * 1024;
const BYTE_ORDER_MARK = Buffer.from("\uFEFF");
const NEWLINE = 0x0a;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN = 0x7b;
const CLOSE = 0x7d;

/** What may stand between objects: for each state, the state that a character leads to. */
const GRAMMAR = {
  start: { "[": "first", "{": "sequence" },
  sequence: { "{": "sequence" },
  first: { "{": "after", "]": "end" },
  after: { ",": "next", "]": "end" },
  next: { "{": "after" },
  end: {},
} as const;
type State = keyof typeof GRAMMAR;

class Splitter {
  #state: State = "start";
  #line = 1;
  #count = 0;
  #opened = 1;
  #depth = 0;
  #inString = false;
  #escaped = false;
  #pieces: Array<Buffer> = [];
  #size = 0;

  constructor(readonly path: string) {}

  *feed(block: Buffer): Generator<JsonRecord> {
    for (let at = 0; at < block.length; ) {
      if (this.#depth === 0 && block[at] !== OPEN) {
        this.#between(block.toString("latin1", at, at + 1));
        at += 1;
        continue;
      }
      if (this.#depth === 0) {
        this.#between("{");
        this.#opened = this.#line;
      }
      const end = this.#scan(block, at);
      this.#hold(block.subarray(at, end));
      at = end;
      if (this.#depth === 0) yield this.#take();
    }
  }

  *finish(): Generator<JsonRecord> {
    if (this.#depth > 0) yield this.#take();
    if (this.#depth > 0 || !["start", "sequence", "end"].includes(this.#state)) {
      throw this.#fault(this.#line, "is not valid JSON: the file ends early; it may have been cut short");
    }
  }

  #between(character: string): void {
    if (character === "\n") this.#line += 1;
    if (" \t\r\n".includes(character)) return;
    const moves: Readonly<Record<string, State>> = GRAMMAR[this.#state];
    const next = moves[character];
    if (next === undefined) {
      const expected = Object.keys(moves).map((move) => `"${move}"`);
      const wanted = expected.join(" or ") || "the end of the file";
      throw this.#fault(this.#line, `expected ${wanted}; a data set file holds JSON objects, saved as UTF-8`);
    }
    this.#state = next;
  }

  /** Returns the offset after the object, or the block's length if the object goes on. */
  #scan(block: Buffer, from: number): number {
    for (let at = from; at < block.length; at++) {
      const byte = block[at];
      if (byte === NEWLINE) {
        // No string holds a line break, so the object is broken: end it here, for its parser to say why.
        this.#line += 1;
        if (!this.#inString) continue;
        this.#inString = false;
        this.#depth = 0;
        return at + 1;
      }
      if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = byte === BACKSLASH;
      else if (byte === OPEN) this.#depth += 1;
      else if (byte === CLOSE && --this.#depth === 0) return at + 1;
    }
    return block.length;
  }

  #hold(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#size += piece.length;
    if (this.#size > MAX_RECORD_BYTES) {
      throw this.#fault(this.#opened, `the object that opens here is over the limit of ${MAX_RECORD_BYTES} bytes`);
    }
  }

  #take(): JsonRecord {
    const bytes = Buffer.concat(this.#pieces);
    const index = this.#state === "sequence" ? undefined : this.#count++;
    this.#pieces = [];
    this.#size = 0;
    return { path: this.path, line: this.#opened, index, bytes };
  }

  #fault(line: number, reason: string): InputError {
    return new InputError({ path: this.path, line, reason });
  }
}

async function* records(path: string): AsyncGenerator<JsonRecord> {
  const splitter = new Splitter(path);
  let first = true;
  for await (const block of readBlocks(path)) {
    const marked = first && BYTE_ORDER_MARK.equals(block.subarray(0, BYTE_ORDER_MARK.length));
    first = false;
    yield* splitter.feed(marked ? block.subarray(BYTE_ORDER_MARK.length) : block);
  }
  yield* splitter.finish();
}

export const readJsonRecords = (path: string): Stream.Stream<JsonRecord, InputError> =>
  Stream.suspend(() => Stream.fromAsyncIterable(records(path), (cause) => fileError(path, cause)));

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

/** Every record of a file, decoded. */
export const decodeRecords = <A, I>(path: string, schema: Schema.Schema<A, I>): Stream.Stream<A, InputError> =>
  Stream.mapEffect(readJsonRecords(path), (record) => decodeRecord(schema, record));

/** The first record of a file, by whose fields its format is told. Undefined unless it is a JSON object. */
export const peekRecord = (path: string): Effect.Effect<Readonly<Record<string, unknown>> | undefined> =>
  Effect.flatMap(Effect.flatten(Stream.runHead(readJsonRecords(path))), (record) =>
    decodeRecord(JsonObject, record),
  ).pipe(Effect.orElseSucceed(() => undefined));

/** Whether a file opens as JSON objects do, alone or in an array. An empty file counts. */
export const startsAsJson = (path: string): Effect.Effect<boolean, InputError> =>
  Effect.map(firstBlock(path), (block) => /^\s*([[{]|$)/.test(block.toString()));
