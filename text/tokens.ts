/**
 * The deterministic local token counter. It needs no vocabulary: each byte costs a fraction of a token, by its class
 * and the class of the byte before it. Costs only add up, so a cut at a budget takes one pass.
 */

const LOWER = 0;
const UPPER = 1;
const DIGIT = 2;
const SPACE = 3;
const BREAK = 4;
const MARK = 5;
const LEAD_2 = 6;
const LEAD_3 = 7;
const LEAD_4 = 8;
const TAIL = 9;

const classOf = (byte: number): number => {
  if (byte >= 0xf0) return LEAD_4;
  if (byte >= 0xe0) return LEAD_3;
  if (byte >= 0xc0) return LEAD_2;
  if (byte >= 0x80) return TAIL;
  const char = String.fromCharCode(byte);
  if (/[a-z]/.test(char)) return LOWER;
  if (/[A-Z]/.test(char)) return UPPER;
  if (/\d/.test(char)) return DIGIT;
  if (char === "\n" || char === "\r") return BREAK;
  return char === " " || char === "\t" ? SPACE : MARK;
};

/** Costs are in sixteenths of a token. */
export const UNITS_PER_TOKEN = 16;

/** The cost of a byte (column) after another (row), both in the order of the classes above. */
const COST_ROWS: ReadonlyArray<ReadonlyArray<number>> = [
  [1, 16, 16, 16, 16, 16, 8, 16, 32, 0],
  [1, 2, 16, 16, 16, 16, 8, 16, 32, 0],
  [16, 16, 3, 16, 16, 16, 8, 16, 32, 0],
  [1, 1, 16, 5, 1, 2, 8, 6, 32, 0],
  [16, 16, 16, 16, 1, 15, 8, 16, 32, 0],
  [6, 7, 16, 16, 1, 1, 8, 16, 32, 0],
  [0, 0, 0, 0, 0, 0, 0, 0, 32, 0],
  [0, 0, 0, 0, 0, 0, 0, 0, 32, 0],
  [0, 0, 0, 0, 0, 0, 0, 0, 32, 0],
  [10, 16, 16, 16, 16, 16, 6, 13, 32, 0],
];

const CLASS = Uint8Array.from({ length: 256 }, (_, byte) => classOf(byte));
const COST = Uint8Array.from({ length: 256 }, (_, pair) => COST_ROWS[pair >> 4]?.[pair & 15] ?? 0);

const costAt = (bytes: Uint8Array, at: number): number =>
  COST[((at === 0 ? BREAK : (CLASS[bytes[at - 1] ?? 0] ?? 0)) << 4) | (CLASS[bytes[at] ?? 0] ?? 0)] ?? 0;

/** The cost of each byte after each other, at 256 times the byte plus the one before it. */
export const pairCosts = (): Uint8Array =>
  new Uint8Array(256 * 256).map((_, pair) => COST[((CLASS[pair & 255] ?? 0) << 4) | (CLASS[pair >> 8] ?? 0)] ?? 0);

export const countTokens = (text: string | Uint8Array): number => {
  const bytes = typeof text === "string" ? Buffer.from(text) : text;
  let units = 0;
  for (let at = 0; at < bytes.length; at++) units += costAt(bytes, at);
  return Math.ceil(units / UNITS_PER_TOKEN);
};

/** The furthest offset after `from` that `tokens` pay for. It may lie inside a character. */
export const advance = (bytes: Uint8Array, from: number, tokens: number): number => {
  let units = tokens * UNITS_PER_TOKEN;
  let previous = from === 0 ? BREAK : (CLASS[bytes[from - 1] ?? 0] ?? 0);
  for (let at = from; at < bytes.length; at++) {
    const current = CLASS[bytes[at] ?? 0] ?? 0;
    units -= COST[(previous << 4) | current] ?? 0;
    if (units < 0) return at;
    previous = current;
  }
  return bytes.length;
};

/** The furthest offset before `from` that `tokens` pay for. It may lie inside a character. */
export const retreat = (bytes: Uint8Array, from: number, tokens: number): number => {
  let units = tokens * UNITS_PER_TOKEN;
  for (let at = from; at > 0; at--) {
    units -= costAt(bytes, at - 1);
    if (units < 0) return at;
  }
  return 0;
};
