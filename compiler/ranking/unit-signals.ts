/** The evidence for each symbol and each range of lines in the best files. */
import type { Lines } from "../../schemas/compiler/code.js";
import type { SourceFile } from "../snapshot.js";
import { DEFINITION, NAME, PHRASE, TEXT } from "../symbols/keys.js";
import type { Definition } from "../symbols/outline.js";
import { eachPosting, type Findings, unitFactor } from "./matches.js";
import type { UnitSignal } from "./weights.js";

export interface Unit {
  readonly file: SourceFile;
  /** Undefined for lines outside every symbol. */
  readonly symbol: Definition | undefined;
  readonly lines: Lines;
}

export interface Candidate extends Unit {
  readonly signals: Record<UnitSignal, number>;
}

export interface ScoredFile {
  readonly file: SourceFile;
  /** Its place in the snapshot. */
  readonly at: number;
  readonly score: number;
}

const RELATIVE: ReadonlyArray<UnitSignal> = ["text", "names", "container"];

const unitsOf = (
  { file, at, score }: ScoredFile,
  { query, pairs, worth, shares, mentions }: Findings,
): Array<Candidate> => {
  const { symbols, ranges, lengths } = file.analysis;
  const units = [
    ...symbols.map((symbol) => ({ symbol, lines: symbol.lines })),
    ...ranges.map((lines) => ({ symbol: undefined, lines })),
  ].map((unit, index): Candidate => {
    const callable = Number(unit.symbol?.kind === "function" || unit.symbol?.kind === "method");
    const size = Math.log1p(lengths[index] ?? 0);
    return {
      file,
      ...unit,
      signals: { file: score, text: 0, names: 0, definitions: 0, phrases: 0, container: 0, frames: 0, size, callable },
    };
  });
  eachPosting(file.analysis, pairs[at] ?? [], (place, unit, count) => {
    const [signals, field] = [units[unit]?.signals, query.fields[place]];
    if (signals === undefined) return;
    if (field === TEXT) signals.text += (worth[place] ?? 0) * unitFactor(count, lengths[unit] ?? 0);
    if (field === NAME) signals.names += worth[place] ?? 0;
    if (field === DEFINITION) signals.definitions += shares[place] ?? 0;
    if (field === PHRASE) signals.phrases += shares[place] ?? 0;
  });
  for (const line of new Set(mentions.get(at)?.lines)) {
    const around = units.findLast(({ lines }) => lines[0] <= line && line <= lines[1]);
    if (around) around.signals.frames = 1;
  }
  const byName = new Map(units.map(({ symbol, signals }) => [symbol?.qualifiedName, signals]));
  for (const { symbol, signals } of units) {
    signals.container = symbol ? (byName.get(symbol.qualifiedName.slice(0, -symbol.name.length - 1))?.names ?? 0) : 0;
    signals.definitions = Math.log1p(signals.definitions);
    signals.phrases = Math.log1p(signals.phrases);
  }
  return units;
};

export const unitSignals = (files: ReadonlyArray<ScoredFile>, findings: Findings): ReadonlyArray<Candidate> => {
  const units = files.flatMap((file) => unitsOf(file, findings));
  for (const name of RELATIVE) {
    const best = units.reduce((most, { signals }) => Math.max(most, signals[name]), 0) || 1;
    for (const { signals } of units) signals[name] /= best;
  }
  return units;
};
