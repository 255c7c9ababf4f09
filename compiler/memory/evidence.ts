/**
 * A memory's evidence: links to symbols or files, made when it is stored, and checked against the code as it is now
 * whenever it is shown.
 */
import { realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { Effect, Option } from "effect";
import type { CodeSymbol, CompilerError, SymbolChange } from "../../schemas/compiler/code.js";
import type { Evidence, Link, Memory, StoredMemory } from "../../schemas/compiler/memory.js";
import { InputError } from "../../schemas/input-error.js";
import {
  differing,
  fileAt,
  type RepositoryReader,
  type RepositorySnapshot,
  type SourceFile,
  symbolsIn,
} from "../snapshot.js";
import { fileFingerprint, fingerprintOf, identityOf, placeOf, traceSymbols } from "../symbols/identity.js";
import { reasonsToWithhold } from "./selection.js";

const REFERENCE = /^(.+?)(?::(\d+)|(?:#|::?)([^/\\]+))?$/s;

/** A path is taken from `folder`, or else from the repository's root. */
const findFile = (snapshot: RepositorySnapshot, folder: string, path: string): SourceFile | undefined => {
  const real = Option.getOrElse(Option.liftThrowable(() => realpathSync.native(resolve(folder, path)))(), () =>
    resolve(snapshot.root, path),
  );
  return fileAt(snapshot, relative(snapshot.root, real).replaceAll(sep, "/"));
};

/** From `path#symbol`, `path:line` or `path` to a link to the code that is there now. */
export const linkTo = (
  snapshot: RepositorySnapshot,
  folder: string,
  reference: string,
): Effect.Effect<Link, CompilerError> =>
  Effect.gen(function* () {
    const refuse = (reason: string): InputError => new InputError({ reason: `the evidence "${reference}" ${reason}` });
    const whole = findFile(snapshot, folder, reference);
    const [, path = "", line, name] = whole ? [] : (REFERENCE.exec(reference) ?? []);
    const file = whole ?? findFile(snapshot, folder, path);
    const lines = file && (yield* snapshot.read([file])).get(file.path);
    if (!file || !lines) return yield* refuse("names no file that the compiler reads; write it as path#symbol");

    const symbols = (yield* snapshot.parsed([file])).flatMap(({ analysis }) => analysis.symbols);
    const exact = symbols.filter(({ qualifiedName }) => qualifiedName === name?.replaceAll("::", "."));
    const named = exact.length > 0 ? exact : symbols.filter((symbol) => symbol.name === name);
    const enclosing = symbols.findLast(({ lines }) => lines[0] <= Number(line) && Number(line) <= lines[1]);
    const symbol = line === undefined ? named[0] : enclosing;
    if (!whole && symbol === undefined)
      return yield* refuse(`names no symbol of ${file.path}; the path alone cites the whole file`);
    if (named.length > 1) {
      const options = named.map(({ qualifiedName, signature }) => `${file.path}:${signature[0]} (${qualifiedName})`);
      return yield* refuse(`fits several symbols; choose from ${options.join(", ")}`);
    }
    const print = symbol ? fingerprintOf({ path: file.path, ...symbol }, lines) : fileFingerprint(file.path, lines);
    return { id: identityOf(print), commit: snapshot.commit ?? null, symbol: print };
  });

export const labelOf = ({ path, qualifiedName }: CodeSymbol): string =>
  qualifiedName ? `${path}#${qualifiedName}` : path;

type Traced = Effect.Effect<SymbolChange | undefined, CompilerError>;

const inItsFile = (snapshot: RepositorySnapshot, { symbol }: Link): Traced =>
  Effect.gen(function* () {
    const file = fileAt(snapshot, symbol.path);
    const files = file ? [file] : [];
    const present =
      symbol.name === ""
        ? [...(yield* snapshot.read(files))].map(([path, lines]) => fileFingerprint(path, lines))
        : (yield* symbolsIn(snapshot, files)).filter(({ qualifiedName }) => qualifiedName === symbol.qualifiedName);
    return traceSymbols([symbol], present)[0];
  });

/** The commit of the link says which symbols are new since, as only those can be what the cited one became. */
const elsewhere = (reader: RepositoryReader, snapshot: RepositorySnapshot, { symbol, commit }: Link): Traced =>
  Effect.gen(function* () {
    const then = commit === null ? undefined : yield* Effect.orElseSucceed(reader.snapshot(commit), () => undefined);
    const others = then ? yield* symbolsIn(then, differing(then, snapshot)) : [];
    const before = [symbol, ...others.filter((other) => labelOf(other) !== labelOf(symbol))];
    return traceSymbols(before, yield* symbolsIn(snapshot, then ? differing(snapshot, then) : snapshot.files))[0];
  });

const inWords = ({ change, after, edited, candidates }: SymbolChange): string | null => {
  if (change === "unchanged") return null;
  if (change === "modified") return "its code has changed";
  if (after) return `${change} to ${labelOf(after)}${edited ? ", and its code has changed" : ""}`;
  return candidates.length > 0
    ? `gone; it may have become ${candidates.slice(0, 3).map(labelOf).join(" or ")}`
    : "deleted";
};

/** Tracing is slow, so its results last as long as their snapshot. */
const traces = new WeakMap<RepositorySnapshot, Map<string, SymbolChange | undefined>>();

const trace = (reader: RepositoryReader, snapshot: RepositorySnapshot, link: Link): Traced =>
  Effect.gen(function* () {
    const known = traces.get(snapshot) ?? new Map<string, SymbolChange | undefined>();
    traces.set(snapshot, known);
    const key = `${link.id} ${link.commit}`;
    if (!known.has(key)) {
      const near = yield* inItsFile(snapshot, link);
      known.set(key, near?.after || link.symbol.name === "" ? near : yield* elsewhere(reader, snapshot, link));
    }
    return known.get(key);
  });

/** A stored memory with the present state of each piece of its evidence. */
export const checked = (
  reader: RepositoryReader,
  snapshot: RepositorySnapshot,
  stored: StoredMemory,
  now: number,
): Effect.Effect<Memory, CompilerError> =>
  Effect.gen(function* () {
    const { links, ...memory } = stored;
    const evidence: Array<Evidence> = [];
    for (const link of links) {
      const traced = yield* trace(reader, snapshot, link);
      const holds = traced?.change === "unchanged" || (traced?.change === "moved" && !traced.edited);
      const contradicted = memory.contradictions.some(({ evidence }) => evidence === null || evidence === link.id);
      evidence.push({
        id: link.id,
        status: contradicted ? "contradicted" : holds ? "current" : "stale",
        change: traced?.change ?? "deleted",
        reason: traced ? inWords(traced) : null,
        cited: placeOf(link.symbol),
        present: traced?.after ?? null,
      });
    }
    const isStale = evidence.some(({ status }) => status === "stale");
    const status = memory.contradictions.length > 0 ? "contradicted" : isStale ? "stale" : "current";
    return { ...memory, status, withheld: reasonsToWithhold(stored, now)[0] ?? null, evidence };
  });
