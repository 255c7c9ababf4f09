/** The kinds of exact anchor, each with the near misses that a careless search takes for it. */
import type { Random } from "../random.js";
import { camelCase, capitalized, pascalCase, snakeCase } from "../vocabulary.js";

/** A verb and three nouns. No two anchors of a suite share all three nouns. */
export type Parts = readonly [verb: string, first: string, second: string, third: string];

export interface Anchor {
  /** As the gold document has it. */
  readonly written: string;
  /** As the user has it, if that differs. */
  readonly typed?: string;
  /** None holds the anchor. */
  readonly misses: ReadonlyArray<string>;
}

/** Decides the sentences in which an anchor is mentioned and asked for. */
export type Family = "path" | "symbol" | "error" | "commit" | "value";

export interface AnchorKind {
  readonly tag: string;
  readonly family: Family;
  readonly make: (parts: Parts, random: Random) => Anchor;
}

/** One of the spellings is the anchor and the others miss it, so no spelling is right more often than another. */
export const among = (random: Random, spellings: ReadonlyArray<string>): Anchor => {
  const written = random.pick(spellings);
  return { written, misses: spellings.filter((other) => other !== written) };
};

const path: AnchorKind["make"] = ([, a, b, c], random) => {
  const [root, type] = [random.pick(["src", "lib", "services", ".config"]), random.pick(["ts", "py", "go", "yaml"])];
  const stems = [
    `${a}/${b}-${c}`,
    `${a}/${b}_${c}`,
    `${a}/${b}/${c}`,
    `${a}-${b}/${c}`,
    `${b}/${a}-${c}`,
    `${a}/${c}-${b}`,
  ];
  return among(
    random,
    stems.map((stem) => `${root}/${stem}.${type}`),
  );
};

export const orders = ([verb, a, b, c]: Parts): Array<Parts> => [
  [verb, a, b, c],
  [verb, b, a, c],
  [verb, a, c, b],
  [verb, c, b, a],
  [verb, b, c, a],
];

const SYMBOL_STYLES: ReadonlyArray<(parts: Parts) => string> = [
  camelCase,
  snakeCase,
  (parts) => snakeCase(parts).toUpperCase(),
  ([verb, a, b, c]) => `${pascalCase([a, b])}.${camelCase([verb, c])}`,
  ([verb, a, b, c]) => `${a}::${capitalized(b)}::${verb}_${c}`,
  (parts) => `--${parts.join("-")}`,
];

const symbol: AnchorKind["make"] = (parts, random) => among(random, orders(parts).map(random.pick(SYMBOL_STYLES)));

const ERROR_STYLES: ReadonlyArray<(parts: Parts) => string> = [
  ([verb, a, b, c]) => `cannot ${verb} ${a} before the ${b} ${c} is ready`,
  ([, a, b, c]) => `TypeError: Cannot read properties of undefined (reading '${a}') in ${b}.${c}`,
  ([verb, a, b, c]) => `failed to ${verb} ${a}: ${b} does not match ${c}`,
  ([, a, b, c]) => `ValueError: expected ${a} or ${b}, got ${c}`,
  ([, a, b, c]) => `ERR_${a}_${b}_${c}_MISSING`.toUpperCase(),
  ([, a, b, c]) => `error[E0308]: ${a} of ${b} is not a ${c}`,
];

const error: AnchorKind["make"] = (parts, random) => among(random, orders(parts).map(random.pick(ERROR_STYLES)));

const VALUE_STYLES: ReadonlyArray<(parts: Parts) => string> = [
  ([, a, b, c]) => `${a}-${b}-${c}-eu-2`,
  ([verb, a, b, c]) => `${capitalized(verb)} the ${a} for this ${b} ${c}`,
  ([, a, b, c]) => `https://${a}.example.test/v2/${b}?by=${c}`,
  ([, a, b, c]) => `${a}.${b}.${c}=off`,
  ([, a, b, c]) => `Größe für ${a} → ${b} ${c}`,
];

const value: AnchorKind["make"] = (parts, random) => {
  if (random.chance(0.8)) return among(random, orders(parts).map(random.pick(VALUE_STYLES)));
  const [, a, b, c] = parts;
  const releases = ["2.14.3", "2.3.14", "3.14.2", "14.2.3", "3.2.14"];
  return among(
    random,
    releases.map((release) => `@${a}/${b}-${c}@${release}`),
  );
};

const otherDigit = (random: Random, digit: string): string => random.pick([..."0123456789abcdef".replace(digit, "")]);

/** The gold has `writtenDigits` of a hash and the user has `typedDigits`. Misses part from it at the last shared digits. */
const commit =
  (writtenDigits: ReadonlyArray<number>, typedDigits: ReadonlyArray<number>): AnchorKind["make"] =>
  (_, random) => {
    const hash = random.hex(40);
    const [written, typed] = [hash.slice(0, random.pick(writtenDigits)), hash.slice(0, random.pick(typedDigits))];
    const shared = Math.min(written.length, typed.length);
    const misses = [1, 1, 2, 3].map((back) => {
      const at = shared - back;
      return (hash.slice(0, at) + otherDigit(random, hash.charAt(at)) + random.hex(40)).slice(0, written.length);
    });
    return { written, typed, misses };
  };

/** The same letters throughout: only the case tells these names apart. */
const caseExact: AnchorKind["make"] = (parts, random) => {
  const [verb, a, b, c] = parts;
  const titled = parts.map(capitalized);
  const casings = [
    titled,
    [verb, ...titled.slice(1)],
    [verb, capitalized(a), capitalized(b), c.toUpperCase()],
    [...titled.slice(0, 3), c.toUpperCase()],
    [verb, capitalized(a), b.toUpperCase(), capitalized(c)],
  ];
  const separator = random.pick(["", "", "_", "-"]);
  const plain = separator === "" ? [] : [parts, parts.map((part) => part.toUpperCase())];
  return among(
    random,
    [...casings, ...plain].map((casing) => casing.join(separator)),
  );
};

/** The user remembers the name but not its case. */
const caseFolded: AnchorKind["make"] = (parts, random) => {
  const anchor = symbol(parts, random);
  const lower = anchor.written.toLowerCase();
  return { ...anchor, typed: lower === anchor.written ? lower.toUpperCase() : lower };
};

export const ANCHOR_KINDS: ReadonlyArray<AnchorKind & { readonly cases: number }> = [
  { tag: "path", family: "path", make: path, cases: 60 },
  { tag: "symbol", family: "symbol", make: symbol, cases: 54 },
  { tag: "error", family: "error", make: error, cases: 54 },
  { tag: "quoted-value", family: "value", make: value, cases: 54 },
  { tag: "commit-full", family: "commit", make: commit([40], [40]), cases: 18 },
  { tag: "commit-abbreviated", family: "commit", make: commit([40], [7, 8, 10, 12]), cases: 24 },
  { tag: "commit-logged-short", family: "commit", make: commit([7, 8, 12], [40]), cases: 12 },
  { tag: "case-exact", family: "symbol", make: caseExact, cases: 30 },
  { tag: "case-folded", family: "symbol", make: caseFolded, cases: 24 },
];
