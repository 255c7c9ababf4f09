/** Checks a memory's links against the code as it is now. */
import { Effect } from "effect";
import type { CodeSymbol, SymbolChange } from "../../schemas/compiler/code.js";
import type { CompilerError } from "../../schemas/compiler/errors.js";
import type { Evidence, Link, Memory, StoredMemory } from "../../schemas/compiler/memory.js";
import { differing, fileAt, symbolsIn } from "../changes.js";
import type { Reader, Snapshot } from "../snapshot.js";
import { fileFingerprint, placeOf } from "../symbols/fingerprint.js";
import { traceSymbols } from "../symbols/identity.js";
import { reasonsToWithhold } from "./screening.js";

export const labelOf = ({ path, qualifiedName }: CodeSymbol): string =>
  qualifiedName ? `${path}#${qualifiedName}` : path;

type Traced = Effect.Effect<SymbolChange | undefined, CompilerError>;

const inItsFile = (snapshot: Snapshot, { symbol }: Link): Traced =>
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
const elsewhere = (reader: Reader, snapshot: Snapshot, { symbol, commit }: Link): Traced =>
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
const traces = new WeakMap<Snapshot, Map<string, SymbolChange | undefined>>();

const trace = (reader: Reader, snapshot: Snapshot, link: Link): Traced =>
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

export const checked = (
  reader: Reader,
  snapshot: Snapshot,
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
