/** The signals by which the units of one file are told apart. weights.ts says what each one means. */
import type { Analysis, Definition } from "../../schemas/compiler/analysis.js";
import { isBlank } from "../repository/text.js";
import { COUNT_BITS, MOST_COUNTED, unitsByRow, usesOf } from "../symbols/analysis.js";
import { DEFINITION, definitionKey, NAME, TEXT } from "../symbols/keys.js";
import { addTo, columnOf, idf, logOf, logRanks, placesOfBest, raise, relative, unitTf } from "./bm25.js";
import type { FileLines } from "./line-signals.js";
import { eachMatch, type FileMatches, type QueryMatches } from "./matches.js";
import type { Columns, Signal } from "./weights.js";

const LAST_RANK = 40;
/** On each side. */
const NEIGHBOURS = 3;
/** The line in a stack trace is often that of another version. So many lines away, it counts half. */
const LINE_DRIFT = 30;

/** A word that the whole file repeats tells its units apart no better than "the" does, so the IDF is the file's own. */
const contentScores = (
  matches: QueryMatches,
  own: FileMatches,
): Columns<"text" | "title" | "identifiers" | "rareWords" | "name" | "named" | "quotes"> => {
  const { query, idfs, shares } = matches;
  const { postings, lengths } = own.analysis;
  const column = (): Float64Array => new Float64Array(lengths.length);
  const [text, title, identifiers, rareWords] = [column(), column(), column(), column()];
  const [name, named, quotes] = [column(), column(), column()];
  eachMatch(own, (place, start, end) => {
    const [field, weight = 0] = [query.fields[place], query.weights[place]];
    const localIdf = idf(end - start, lengths.length);
    for (let at = start; at < end; at++) {
      const posting = postings[at] ?? 0;
      const unit = posting >>> COUNT_BITS;
      if (field === TEXT) {
        const value = localIdf * Math.sqrt(idfs[place] ?? 0) * unitTf(posting & MOST_COUNTED, lengths[unit] ?? 0);
        addTo(text, unit, weight * value);
        addTo(title, unit, (query.parts.title[place] ?? 0) * value);
        addTo(identifiers, unit, (query.parts.identifiers[place] ?? 0) * value);
        addTo(rareWords, unit, (weight * (shares[place] ?? 0)) / (end - start));
      } else if (field === NAME) addTo(name, unit, weight * localIdf);
      else addTo(field === DEFINITION ? named : quotes, unit, weight / (end - start));
    }
  });
  return { text, title, identifiers, rareWords, name, named, quotes };
};

/** For each symbol, the most that a unit of the same file which uses it has to lend. */
const lentByCallers = (analysis: Analysis, lent: Float64Array): Float64Array => {
  const byKey = new Map<number, Array<number>>();
  for (const [unit, { name }] of analysis.symbols.entries()) {
    const key = definitionKey(name);
    byKey.get(key)?.push(unit) ?? byKey.set(key, [unit]);
  }
  const callers = new Float64Array(lent.length);
  for (const caller of placesOfBest(lent, LAST_RANK))
    for (const key of usesOf(analysis, caller)) {
      const meant = byKey.get(key) ?? [];
      for (const unit of meant) raise(callers, unit, (lent[caller] ?? 0) / meant.length);
    }
  return callers;
};

export const unitSignals = (
  matches: QueryMatches,
  file: number,
  analysis: Analysis,
  { text: fileText, comments }: FileLines,
): Columns<Signal<"unit">> => {
  const { symbols, ranges, lengths, useStarts } = analysis;
  const spans = [...symbols.map(({ lines }) => lines), ...ranges];
  const each = (value: (unit: number) => number | boolean): Float64Array => columnOf(spans.length, value);
  const own = matches.within(analysis);
  const content = contentScores(matches, own);
  const [text, name] = [relative(content.text), relative(content.name)];
  const passages = relative(own.passages);
  const byWords = relative(
    each((unit) => (text[unit] ?? 0) + (passages[unit] ?? 0) + 0.6 * Math.min(1, content.named[unit] ?? 0)),
  );
  const lent = byWords.map((value) => value ** 4);

  const inOrder = [...spans.keys()].sort((a, b) => (spans[a]?.[0] ?? 0) - (spans[b]?.[0] ?? 0));
  const neighbours = each(() => 0);
  inOrder.forEach((unit, place) => {
    for (let other = Math.max(0, place - NEIGHBOURS); other <= place + NEIGHBOURS && other < spans.length; other++)
      if (other !== place) addTo(neighbours, unit, (lent[inOrder[other] ?? 0] ?? 0) / Math.abs(other - place));
  });
  const frames = each(() => 0);
  for (const line of new Set(matches.mentions.get(file)?.lines))
    for (const [unit, [first, last]] of spans.entries())
      raise(frames, unit, 1 / (1 + Math.max(0, first - line, line - last) / LINE_DRIFT));
  const [rows, commentRows, codeRows] = [each(() => 0), each(() => 0), each(() => 0)];
  const owners = unitsByRow(analysis, fileText.length);
  for (let row = 0; row < owners.length; row++) {
    const unit = owners[row] ?? -1;
    if (unit < 0) continue;
    addTo(rows, unit, 1);
    if (comments[row]) addTo(commentRows, unit, 1);
    else if (!isBlank(fileText[row])) addTo(codeRows, unit, 1);
  }
  const nameOf = new Map(symbols.map(({ qualifiedName }, unit) => [qualifiedName, name[unit]]));
  const ofSymbol = (value: (symbol: Definition, unit: number) => number | boolean): Float64Array =>
    each((unit) => (symbols[unit] ? value(symbols[unit], unit) : 0));

  return {
    text,
    title: relative(content.title),
    identifiers: relative(content.identifiers),
    rareWords: logOf(content.rareWords),
    name,
    container: ofSymbol((symbol) => nameOf.get(symbol.qualifiedName.slice(0, -symbol.name.length - 1)) ?? 0),
    named: ofSymbol(
      ({ kind }, unit) => (kind === "function" || kind === "method") && Math.log1p(content.named[unit] ?? 0),
    ),
    used: matches.used.get(file)?.map(Math.sqrt) ?? each(() => 0),
    quotes: logOf(content.quotes),
    frames,
    rank: logRanks(byWords, LAST_RANK),
    neighbours: logOf(neighbours),
    callers: lentByCallers(analysis, lent),
    size: each((unit) => Math.log1p(lengths[unit] ?? 0)),
    code: logOf(codeRows),
    uses: each((unit) => Math.log1p((useStarts[unit + 1] ?? 0) - (useStarts[unit] ?? 0))),
    comment: each((unit) => (commentRows[unit] ?? 0) / (rows[unit] || 1)),
    top: each((unit) => unit === symbols.length),
    variable: ofSymbol(({ kind }) => kind === "variable"),
  };
};
