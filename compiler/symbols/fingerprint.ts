/** Fingerprints of symbols, and how alike two of them are. */
import type { CodeSymbol, Fingerprint } from "../../schemas/compiler/code.js";
import { sha256 } from "../cache.js";
import { keyOf, TEXT } from "./keys.js";
import type { Definition } from "./outline.js";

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
export const likeness = ({ sketch: a }: Fingerprint, { sketch: b }: Fingerprint): number => {
  let [inA, inB, shared, union] = [0, 0, 0, 0];
  for (; union < SKETCH_SIZE && (inA < a.length || inB < b.length); union++) {
    const [x, y] = [a[inA] ?? Number.POSITIVE_INFINITY, b[inB] ?? Number.POSITIVE_INFINITY];
    if (x === y) shared++;
    if (x <= y) inA++;
    if (y <= x) inB++;
  }
  return union === 0 ? 0 : shared / union;
};
