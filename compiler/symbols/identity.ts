/**
 * Fingerprints of symbols, and which symbol became which between two snapshots. Symbols that kept their place are
 * paired first. Any other pair needs each of the two to be the other's only candidate, since a wrong identity does
 * more harm than a lost one.
 */

import type { Definition } from "../../schemas/compiler/analysis.js";
import type { ChangeKind, CodeSymbol, Fingerprint, SymbolChange } from "../../schemas/compiler/code.js";
import { sha256 } from "../cache.js";
import { keyOf, TEXT } from "./keys.js";

const TOKEN = /[\p{L}\p{N}_$]+|\S/gu;
const SKETCH_SIZE = 64;
const HASH_LENGTH = 16;

export const placeOf = ({ path, name, qualifiedName, kind, lines }: CodeSymbol): CodeSymbol => ({
  path,
  name,
  qualifiedName,
  kind,
  lines,
});

export const fingerprintOf = (symbol: CodeSymbol, lines: ReadonlyArray<string>): Fingerprint => {
  const text = lines
    .slice(symbol.lines[0] - 1, symbol.lines[1])
    .join("")
    .replaceAll("\r\n", "\n")
    .trimEnd();
  const tokens = (text.match(TOKEN) ?? []).map((token) => (token === symbol.name ? "" : token));
  const runs = new Set(tokens.slice(2).map((token, at) => keyOf(TEXT, `${tokens[at]} ${tokens[at + 1]} ${token}`)));
  return {
    ...placeOf(symbol),
    hash: sha256(text).slice(0, HASH_LENGTH),
    shape: sha256(tokens.join(" ")).slice(0, HASH_LENGTH),
    sketch: [...Uint32Array.from(runs).sort().subarray(0, SKETCH_SIZE)],
  };
};

export const fingerprintsOf = (
  path: string,
  symbols: ReadonlyArray<Definition>,
  lines: ReadonlyArray<string>,
): Array<Fingerprint> => symbols.map((symbol) => fingerprintOf({ path, ...symbol }, lines));

/** A whole file, as a symbol without a name. */
export const fileFingerprint = (path: string, lines: ReadonlyArray<string>): Fingerprint =>
  fingerprintOf({ path, name: "", qualifiedName: "", kind: "module", lines: [1, lines.length] }, lines);

/** It starts with a symbol's first place and text, and is carried from there. */
export const identityOf = ({ path, qualifiedName, hash }: Fingerprint): string =>
  sha256(`${path}\0${qualifiedName}\0${hash}`).slice(0, HASH_LENGTH);

/** Estimates the Jaccard index of their runs of tokens, from the smallest hashes of their union. */
const similarity = ({ sketch: a }: Fingerprint, { sketch: b }: Fingerprint): number => {
  let [inA, inB, shared, union] = [0, 0, 0, 0];
  for (; union < SKETCH_SIZE && (inA < a.length || inB < b.length); union++) {
    const [x, y] = [a[inA] ?? Number.POSITIVE_INFINITY, b[inB] ?? Number.POSITIVE_INFINITY];
    if (x === y) shared++;
    if (x <= y) inA++;
    if (y <= x) inB++;
  }
  return union === 0 ? 0 : shared / union;
};

/** For a symbol that was edited as well as moved, and as well as renamed. */
const LEAST_SIMILARITY = { moved: 0.4, renamed: 0.7 };
/** A shorter symbol, such as `x = 1`, is like too many others to be known by its shape outside its file. */
const LEAST_RUNS = 8;
/** Among more new symbols than this, as in a generated file, none is looked for: the work grows with their square. */
const LARGEST_GROUP = 300;

interface Step {
  /** Only symbols with the same key are compared. */
  readonly key: (symbol: Fingerprint) => string;
  readonly supports?: (before: Fingerprint, after: Fingerprint) => boolean;
}

const place = ({ path, qualifiedName }: Fingerprint): string => `${path}\0${qualifiedName}`;

/** Overloads share a place, so those with the same text go first and the rest in their order. */
const IN_PLACE: ReadonlyArray<Step["key"]> = [(symbol) => `${place(symbol)}\0${symbol.hash}`, place];

const ELSEWHERE: ReadonlyArray<Step> = [
  { key: ({ qualifiedName, shape }) => `${qualifiedName}\0${shape}` },
  { key: ({ name, shape }) => `${name}\0${shape}` },
  { key: ({ shape }) => shape, supports: (a, b) => a.path === b.path || a.sketch.length >= LEAST_RUNS },
  { key: ({ name, kind }) => `${name}\0${kind}`, supports: (a, b) => similarity(a, b) >= LEAST_SIMILARITY.moved },
  { key: ({ path, kind }) => `${path}\0${kind}`, supports: (a, b) => similarity(a, b) >= LEAST_SIMILARITY.renamed },
];

const grouped = (symbols: Iterable<Fingerprint>, key: Step["key"]): Map<string, Array<Fingerprint>> => {
  const groups = new Map<string, Array<Fingerprint>>();
  for (const symbol of symbols) {
    const group = groups.get(key(symbol));
    if (group) group.push(symbol);
    else groups.set(key(symbol), [symbol]);
  }
  return groups;
};

const classify = (before: Fingerprint, after: Fingerprint | undefined): ChangeKind => {
  if (after === undefined) return "deleted";
  if (before.name !== after.name) return "renamed";
  if (place(before) !== place(after)) return "moved";
  return before.hash === after.hash ? "unchanged" : "modified";
};

/** A change for each of `before`, in its order, and then the added symbols. */
export const traceSymbols = (
  before: ReadonlyArray<Fingerprint>,
  after: ReadonlyArray<Fingerprint>,
): Array<SymbolChange> => {
  const [gone, fresh] = [new Set(before), new Set(after)];
  const became = new Map<Fingerprint, Fingerprint>();
  const doubtful = new Map<Fingerprint, ReadonlyArray<Fingerprint>>();
  const pair = (from: Fingerprint, to: Fingerprint): void => {
    became.set(from, to);
    gone.delete(from);
    fresh.delete(to);
  };
  for (const key of IN_PLACE) {
    const groups = grouped(fresh, key);
    for (const from of gone) {
      const to = groups.get(key(from))?.shift();
      if (to) pair(from, to);
    }
  }
  for (const { key, supports = (): boolean => true } of ELSEWHERE) {
    const groups = new Map([...grouped(fresh, key)].filter(([, group]) => group.length <= LARGEST_GROUP));
    const options = [...gone].map(
      (from) => [from, (groups.get(key(from)) ?? []).filter((to) => supports(from, to))] as const,
    );
    const claims = new Map<Fingerprint, number>();
    for (const [, candidates] of options) for (const to of candidates) claims.set(to, (claims.get(to) ?? 0) + 1);
    for (const [from, candidates] of options) {
      const [to, other] = candidates;
      if (to === undefined) continue;
      if (other === undefined && claims.get(to) === 1) pair(from, to);
      else {
        // Weaker evidence must not settle what stronger evidence left open.
        doubtful.set(from, candidates);
        gone.delete(from);
      }
    }
  }
  const traced = before.map((from): SymbolChange => {
    const to = became.get(from);
    return {
      id: identityOf(from),
      change: classify(from, to),
      before: placeOf(from),
      after: to ? placeOf(to) : null,
      edited: to !== undefined && to.shape !== from.shape,
      candidates: (doubtful.get(from) ?? []).map(placeOf),
    };
  });
  const added = [...fresh].map(
    (to): SymbolChange => ({
      id: identityOf(to),
      change: "added",
      before: null,
      after: placeOf(to),
      edited: false,
      candidates: [],
    }),
  );
  return [...traced, ...added];
};
