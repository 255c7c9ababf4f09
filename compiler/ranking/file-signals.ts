/** The signals by which files are ranked, each a column over all files. weights.ts says what each one means. */
import { basename } from "node:path";
import type { History } from "../repository/history.js";
import type { RepositorySnapshot } from "../snapshot.js";
import { COUNT_BITS, MOST_COUNTED } from "../symbols/analysis.js";
import { DEFINITION, keysOf, LINE, NAME, OPTION, PHRASE, TEXT } from "../symbols/keys.js";
import {
  addTo,
  columnOf,
  greatest,
  idf,
  logOf,
  logRanks,
  placesOfBest,
  raise,
  relative,
  saturatedTf,
  unitTf,
} from "./bm25.js";
import { layoutOf } from "./layout.js";
import type { QueryMatches } from "./matches.js";
import { mentionsIn } from "./mentions.js";
import { pastChanges } from "./past-changes.js";
import type { TaskQuery } from "./query.js";
import type { Columns, Signal } from "./weights.js";

const USUAL_SYMBOLS = 25;
const FOLDER_SHARE = 0.5;
const BEST_UNITS = 4;
const BEST_TESTS = 5;
const LAST_RANK = 50;
/** In commits. */
const AMPLE_HISTORY = 200;
/** Tests and documents repeat a task's words, so they stand beside source only when they match this many times better. */
const OTHERS_LEAD = { most: 1.5, decisive: 3 };

/** Slower to saturate than BM25's own: a file that says a word twenty times is about it, and one that says it twice is not. */
const fileTf = (count: number, relativeLength: number): number => count / (count + 2.5 * (1 + relativeLength));

type Content = Columns<
  | "text"
  | "bm25"
  | "opening"
  | "identifiers"
  | "titlePassage"
  | "rarePassage"
  | "names"
  | "bestName"
  | "definitions"
  | "phrases"
  | "options"
  | "lines"
>;

/** The greatest of the first values, which are all set back to zero. */
const takeGreatest = (values: Float64Array, count: number): number => {
  let most = 0;
  for (let at = 0; at < count; at++) {
    most = Math.max(most, values[at] ?? 0);
    values[at] = 0;
  }
  return most;
};

const contentScores = (snapshot: RepositorySnapshot, matches: QueryMatches): Content => {
  const { query, idfs, shares, describingIdfs } = matches;
  const { fields, weights, parts } = query;
  const column = (): Float64Array => new Float64Array(snapshot.files.length);
  const [text, bm25, opening, identifiers, titlePassage] = [column(), column(), column(), column(), column()];
  const rarePassage = column();
  const [names, bestName, definitions, phrases, options, lines] = [
    column(),
    column(),
    column(),
    column(),
    column(),
    column(),
  ];
  const exact = new Map([
    [DEFINITION, definitions],
    [PHRASE, phrases],
    [OPTION, options],
    [LINE, lines],
  ]);
  const { usualLength, mostUnits } = layoutOf(snapshot);
  const byUnit = (): Float64Array => new Float64Array(mostUnits);
  const [byTitle, byRarity, byName] = [byUnit(), byUnit(), byUnit()];
  matches.files.forEach(({ analysis, pairs }, file) => {
    const { starts, postings, lengths, length, symbols } = analysis;
    for (let pair = 0; pair < pairs.length; pair += 2) {
      const place = pairs[pair] ?? 0;
      const key = pairs[pair + 1] ?? 0;
      const field = fields[place] ?? 0;
      const weight = weights[place] ?? 0;
      const keyIdf = idfs[place] ?? 0;
      const inTitle = (parts.title[place] ?? 0) * keyIdf;
      const ifRare = weight * keyIdf * (describingIdfs[place] ?? 0);
      let total = 0;
      for (let at = starts[key] ?? 0, end = starts[key + 1] ?? 0; at < end; at++) {
        const count = (postings[at] ?? 0) & MOST_COUNTED;
        const unit = (postings[at] ?? 0) >>> COUNT_BITS;
        total += count;
        if (field === NAME) addTo(byName, unit, weight * keyIdf);
        else if (field === TEXT) {
          const tf = unitTf(count, lengths[unit] ?? 0);
          addTo(byTitle, unit, inTitle * tf);
          addTo(byRarity, unit, ifRare * tf);
        }
      }
      if (field === TEXT) {
        const value = keyIdf * saturatedTf(total, length / usualLength);
        addTo(text, file, weight * keyIdf * fileTf(total, length / usualLength));
        addTo(bm25, file, weight * value);
        addTo(opening, file, (parts.opening[place] ?? 0) * value);
        addTo(identifiers, file, (parts.identifiers[place] ?? 0) * value);
      } else if (field === NAME) addTo(names, file, inTitle * saturatedTf(total, symbols.length / USUAL_SYMBOLS, 0.5));
      else addTo(exact.get(field) ?? lines, file, weight * (shares[place] ?? 0));
    }
    titlePassage[file] = takeGreatest(byTitle, lengths.length);
    rarePassage[file] = takeGreatest(byRarity, lengths.length);
    bestName[file] = takeGreatest(byName, lengths.length);
  });
  return {
    text,
    bm25,
    opening,
    identifiers,
    titlePassage,
    rarePassage,
    names,
    bestName,
    definitions,
    phrases,
    options,
    lines,
  };
};

const pathScores = (
  snapshot: RepositorySnapshot,
  { keys, weights, parts }: TaskQuery,
): Columns<"path" | "folders" | "fileName"> => {
  const { root, files } = snapshot;
  const { sources, byPathKey } = layoutOf(snapshot);
  const project = keysOf(TEXT, basename(root));
  const column = (): Float64Array => new Float64Array(files.length);
  const [path, folders, fileName] = [column(), column(), column()];
  keys.forEach((key, place) => {
    // A task that says the project's name does not mean the folder that bears it.
    const holders = byPathKey.get(key)?.filter((at) => !project.includes(key) || files[at]?.nameKeys.includes(key));
    if (holders === undefined) return;
    const keyIdf = idf(holders.filter((at) => files[at]?.role === "source").length, sources.length);
    const weight = weights[place] ?? 0;
    for (const file of holders) {
      const nameKeys = files[file]?.nameKeys ?? [];
      const isInName = nameKeys.includes(key);
      addTo(path, file, (parts.title[place] ?? 0) * keyIdf * (isInName ? nameKeys.length ** -0.5 : FOLDER_SHARE));
      if (!isInName) addTo(folders, file, weight * keyIdf);
      if (key === nameKeys.at(-1)) fileName[file] = (Math.min(1, weight) * keyIdf) / idf(1, sources.length + 1);
    }
  });
  return { path, folders, fileName };
};

/** An import of a file that everything imports says little. */
const importScores = (
  { files, imports, importers }: RepositorySnapshot,
  match: Float64Array,
): Columns<"imports" | "importing"> => {
  const [imported, importing] = [new Float64Array(files.length), new Float64Array(files.length)];
  const lent = columnOf(files.length, (at) => files[at]?.role === "source" && Math.min(1, match[at] ?? 0) ** 3);
  imports.forEach((own, from) => {
    for (const to of own) {
      raise(imported, to, (lent[from] ?? 0) / Math.sqrt(importers[to] ?? 1));
      raise(importing, from, (lent[to] ?? 0) / Math.sqrt(importers[to] ?? 1));
    }
  });
  return { imports: imported, importing };
};

const sumOfBest = (values: Float64Array): number =>
  placesOfBest(values, BEST_UNITS).reduce((sum, at) => sum + (values[at] ?? 0), 0);

/** A unit counts as 1 if it scores `best`, and as little if it scores half of that. */
const goodUnits = (scores: Float64Array, best: number): number => {
  let count = 0;
  for (let unit = 0; unit < scores.length; unit++) {
    const share = Math.min(1, (scores[unit] ?? 0) / best);
    count += share * share * share * share;
  }
  return count;
};

export const fileSignals = (
  snapshot: RepositorySnapshot,
  history: History,
  matches: QueryMatches,
): Columns<Signal<"file">> => {
  const { files } = snapshot;
  const { query, mentions, used } = matches;
  const { sources, columns } = layoutOf(snapshot);
  const each = (value: (at: number) => number | boolean): Float64Array => columnOf(files.length, value);
  const ofPassages = (value: (passages: Float64Array) => number): Float64Array =>
    each((at) => (matches.files[at]?.pairs.length ? value(matches.files[at].passages) : 0));
  const bestSource = (values: Float64Array): number => sources.reduce((most, at) => Math.max(most, values[at] ?? 0), 0);
  /** As a share of the best source file's value in `scale`. */
  const scaled = (values: Float64Array, scale = values): Float64Array =>
    relative(values, bestSource(scale) || greatest(scale), OTHERS_LEAD.most);
  const content = contentScores(snapshot, matches);
  const { path, folders, fileName } = pathScores(snapshot, query);
  const past = pastChanges(history, snapshot);
  const namedInTitle = mentionsIn(query.title, snapshot);
  const decisive = Math.max(bestSource(content.bm25) * OTHERS_LEAD.decisive, greatest(content.bm25) / 2);
  const source = each((at) => files[at]?.role === "source" || (content.bm25[at] ?? 0) > decisive);
  const titled = each((at) => !source[at] && (namedInTitle.get(at)?.isPath ?? false));
  const titlePassage = scaled(content.titlePassage);
  const passage = ofPassages(sumOfBest);
  const bestPassages = ofPassages(greatest);
  const bestPassage = bestSource(bestPassages) || greatest(bestPassages) || 1;
  const testMatch = each((at) => files[at]?.role === "test" && (bestPassages[at] ?? 0) ** 4);
  /** Most of the title's weight lies in the signals from history. Where there is little, the code stands in for it. */
  const orTitle = (values: Float64Array): Float64Array => {
    const share = Math.min(1, history.length / AMPLE_HISTORY);
    return share === 1 ? values : each((at) => share * (values[at] ?? 0) + (1 - share) * (titlePassage[at] ?? 0));
  };
  /** For a signal that few files have. */
  const sparse = <A>(byFile: ReadonlyMap<number, A>, value: (own: A, at: number) => number | boolean): Float64Array => {
    const values = new Float64Array(files.length);
    for (const [at, own] of byFile) values[at] = Number(value(own, at));
    return values;
  };
  return {
    text: scaled(content.text),
    opening: scaled(content.opening, content.bm25),
    identifiers: scaled(content.identifiers, content.bm25),
    passage: scaled(passage),
    titlePassage,
    passageRank: logRanks(
      each((at) => (source[at] || titled[at] ? (passage[at] ?? 0) : 0)),
      LAST_RANK,
    ),
    rarePassage: scaled(content.rarePassage),
    spread: ofPassages((own) => Math.log1p(goodUnits(own, bestPassage))),
    names: scaled(content.names),
    bestName: scaled(content.bestName),
    definitions: logOf(content.definitions),
    used: sparse(used, (units) => Math.sqrt(units.reduce((sum, one) => sum + one, 0))),
    phrases: logOf(content.phrases),
    options: logOf(content.options),
    lines: logOf(content.lines),
    path: scaled(path),
    folders: scaled(folders),
    fileName,
    mentions: sparse(mentions, ({ isPath, strength }) => isPath && strength),
    frames: sparse(mentions, ({ depth }) => depth),
    ...importScores(snapshot, scaled(content.bm25)),
    companions: past.companions(placesOfBest(testMatch, BEST_TESTS), testMatch).map(Math.sqrt),
    messages: orTitle(scaled(past.messages(query))),
    precedent: orTitle(scaled(past.precedents(query))),
    recent: logOf(past.recent),
    activity: scaled(logOf(past.activity)),
    fixes: logOf(past.fixes),
    churn: logOf(past.churn),
    ...columns,
    source,
    titled,
  };
};

/** A file with none of these has nothing to do with the task, whatever else speaks for it. */
export const isRelated = ({ text, path, folders, fileName, mentions }: Columns<Signal<"file">>, at: number): boolean =>
  Boolean(text[at] || path[at] || folders[at] || fileName[at] || mentions[at]);
