/**
 * Streams the objects of a JSON file of any size, whether they stand in one array or one after another. This only
 * finds where each object ends; `JSON.parse` reads it.
 */
import { createReadStream } from "node:fs";
import { Stream } from "effect";
import { InputError } from "../schemas/input-error.js";
import { fileError } from "../text/lines.js";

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
  const blocks: AsyncIterable<Buffer> = createReadStream(path, { highWaterMark: 256 * 1024 });
  let first = true;
  for await (const block of blocks) {
    const marked = first && BYTE_ORDER_MARK.equals(block.subarray(0, BYTE_ORDER_MARK.length));
    first = false;
    yield* splitter.feed(marked ? block.subarray(BYTE_ORDER_MARK.length) : block);
  }
  yield* splitter.finish();
}

export const readJsonRecords = (path: string): Stream.Stream<JsonRecord, InputError> =>
  Stream.suspend(() =>
    Stream.fromAsyncIterable(records(path), (cause) => (cause instanceof InputError ? cause : fileError(path, cause))),
  );
