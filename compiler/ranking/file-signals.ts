/** The signals by which files are ranked, each a column over all files. weights.ts says what each one means. */
import { basename } from "node:path";
import type { History } from "../repository/history.js";
import type { RepositorySnapshot, SourceFile } from "../snapshot.js";
import { COUNT_BITS, MOST_COUNTED } from "../symbols/analysis.js";
import { DEFINITION, keysOf, LINE, NAME, OPTION, PHRASE, TEXT } from "../symbols/keys.js";
import { addTo, greatest, idf, placesOfBest, raise, saturatedTf, unitTf } from "./bm25.js";
import { eachMatch, type QueryMatches } from "./matches.js";
import { mentionsIn } from "./mentions.js";
import { pastChanges } from "./past-changes.js";
import type { TaskQuery } from "./query.js";
import type { Columns, Signal } from "./weights.js";

const USUAL_SYMBOLS = 25;
const FOLDER_SHARE = 0.5;
const BEST_UNITS = 4;
const BEST_TESTS = 5;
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
  | "names"
  | "bestName"
  | "definitions"
  | "phrases"
  | "options"
  | "lines"
>;

const contentScores = (files: ReadonlyArray<SourceFile>, matches: QueryMatches): Content => {
  const { query, idfs, shares } = matches;
  const { fields, weights, parts } = query;
  const column = (): Float64Array => new Float64Array(files.length);
  const [text, bm25, opening, identifiers, titlePassage] = [column(), column(), column(), column(), column()];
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
  const sources = files.filter(({ role }) => role === "source");
  const usual = sources.length > 0 ? sources : files;
  const usualLength = usual.reduce((sum, { analysis }) => sum + analysis.length, 1) / usual.length;
  const mostUnits = files.reduce((most, { analysis }) => Math.max(most, analysis.lengths.length), 0);
  const [byTitle, byName] = [new Float64Array(mostUnits), new Float64Array(mostUnits)];
  matches.files.forEach((own, file) => {
    const { postings, lengths, length, symbols } = own.analysis;
    eachMatch(own, (place, start, end) => {
      const field = fields[place] ?? 0;
      const weight = weights[place] ?? 0;
      const keyIdf = idfs[place] ?? 0;
      const inTitle = (parts.title[place] ?? 0) * keyIdf;
      let total = 0;
      for (let at = start; at < end; at++) {
        const count = (postings[at] ?? 0) & MOST_COUNTED;
        const unit = (postings[at] ?? 0) >>> COUNT_BITS;
        total += count;
        if (field === NAME) addTo(byName, unit, weight * keyIdf);
        else if (field === TEXT && inTitle > 0) addTo(byTitle, unit, inTitle * unitTf(count, lengths[unit] ?? 0));
      }
      if (field === TEXT) {
        const value = keyIdf * saturatedTf(total, length / usualLength);
        addTo(text, file, weight * keyIdf * fileTf(total, length / usualLength));
        addTo(bm25, file, weight * value);
        addTo(opening, file, (parts.opening[place] ?? 0) * value);
        addTo(identifiers, file, (parts.identifiers[place] ?? 0) * value);
      } else if (field === NAME) addTo(names, file, inTitle * saturatedTf(total, symbols.length / USUAL_SYMBOLS, 0.5));
      else addTo(exact.get(field) ?? lines, file, weight * (shares[place] ?? 0));
    });
    titlePassage[file] = greatest(byTitle.subarray(0, lengths.length));
    bestName[file] = greatest(byName.subarray(0, lengths.length));
    byTitle.fill(0, 0, lengths.length);
    byName.fill(0, 0, lengths.length);
  });
  return { text, bm25, opening, identifiers, titlePassage, names, bestName, definitions, phrases, options, lines };
};

const pathScores = (
  { root, files }: RepositorySnapshot,
  { places, weights, parts }: TaskQuery,
): Columns<"path" | "folders" | "fileName"> => {
  // A task that says the project's name does not mean the folder that bears it.
  const project = keysOf(TEXT, basename(root));
  const shared = files.map(({ pathKeys, nameKeys }) =>
    pathKeys.filter((key) => places.has(key) && (!project.includes(key) || nameKeys.includes(key))),
  );
  const inSources = shared.filter((_, at) => files[at]?.role === "source");
  const df = new Map<number, number>();
  for (const own of inSources) for (const key of own) df.set(key, (df.get(key) ?? 0) + 1);
  const column = (): Float64Array => new Float64Array(files.length);
  const [path, folders, fileName] = [column(), column(), column()];
  for (const [file, { nameKeys }] of files.entries())
    for (const key of shared[file] ?? []) {
      const place = places.get(key) ?? 0;
      const [weight = 0, keyIdf] = [weights[place], idf(df.get(key) ?? 0, inSources.length)];
      const isInName = nameKeys.includes(key);
      addTo(path, file, (parts.title[place] ?? 0) * keyIdf * (isInName ? nameKeys.length ** -0.5 : FOLDER_SHARE));
      if (!isInName) addTo(folders, file, weight * keyIdf);
      if (key === nameKeys.at(-1)) fileName[file] = (Math.min(1, weight) * keyIdf) / idf(1, inSources.length + 1);
    }
  return { path, folders, fileName };
};

/** An import of a file that everything imports says little. */
const importScores = (
  { files, imports, importers }: RepositorySnapshot,
  match: Float64Array,
): Columns<"imports" | "importing"> => {
  const [imported, importing] = [new Float64Array(files.length), new Float64Array(files.length)];
  const lent = match.map((value, at) => (files[at]?.role === "source" ? Math.min(1, value) ** 3 : 0));
  for (const [from, own] of imports.entries())
    for (const to of own) {
      raise(imported, to, (lent[from] ?? 0) / Math.sqrt(importers[to] ?? 1));
      raise(importing, from, (lent[to] ?? 0) / Math.sqrt(importers[to] ?? 1));
    }
  return { imports: imported, importing };
};

const sumOfBest = (values: Float64Array): number =>
  (values.length > BEST_UNITS ? values.toSorted().subarray(-BEST_UNITS) : values).reduce((sum, one) => sum + one, 0);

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
  const passages = matches.files.map((own) => own.passages);
  const each = (value: (file: SourceFile, at: number) => number | boolean): Float64Array =>
    new Float64Array(files.map((file, at) => Number(value(file, at))));
  const sources = [...files.keys()].filter((at) => files[at]?.role === "source");
  const bestSource = (values: Float64Array): number => sources.reduce((most, at) => Math.max(most, values[at] ?? 0), 0);
  /** As a share of the best source file's value in `scale`. */
  const relative = (values: Float64Array, scale = values): Float64Array => {
    const best = bestSource(scale) || greatest(scale) || 1;
    return values.map((value) => Math.min(value / best, OTHERS_LEAD.most));
  };
  const content = contentScores(files, matches);
  const { path, folders, fileName } = pathScores(snapshot, query);
  const past = pastChanges(history, snapshot);
  const titled = mentionsIn(query.title, snapshot);
  const decisive = Math.max(bestSource(content.bm25) * OTHERS_LEAD.decisive, greatest(content.bm25) / 2);
  const source = each(({ role }, at) => role === "source" || (content.bm25[at] ?? 0) > decisive);
  const titlePassage = relative(content.titlePassage);
  const bestPassages = new Float64Array(passages.map(greatest));
  const bestPassage = bestSource(bestPassages) || greatest(bestPassages) || 1;
  const testMatch = each(({ role }, at) => (role === "test" ? (bestPassages[at] ?? 0) ** 4 : 0));
  /** Most of the title's weight lies in the signals from history. Where there is little, the code stands in for it. */
  const orTitle = (values: Float64Array): Float64Array => {
    const share = Math.min(1, history.length / AMPLE_HISTORY);
    return values.map((value, at) => share * value + (1 - share) * (titlePassage[at] ?? 0));
  };
  return {
    text: relative(content.text),
    opening: relative(content.opening, content.bm25),
    identifiers: relative(content.identifiers, content.bm25),
    passage: relative(new Float64Array(passages.map(sumOfBest))),
    titlePassage,
    spread: new Float64Array(passages.map((own) => Math.log1p(goodUnits(own, bestPassage)))),
    names: relative(content.names),
    bestName: relative(content.bestName),
    definitions: content.definitions.map(Math.log1p),
    used: each((_, at) => Math.sqrt(used.get(at)?.reduce((sum, one) => sum + one, 0) ?? 0)),
    phrases: content.phrases.map(Math.log1p),
    options: content.options.map(Math.log1p),
    lines: content.lines.map(Math.log1p),
    path: relative(path),
    folders: relative(folders),
    fileName,
    mentions: each((_, at) => (mentions.get(at)?.isPath && mentions.get(at)?.strength) || 0),
    frames: each((_, at) => mentions.get(at)?.depth ?? 0),
    ...importScores(snapshot, relative(content.bm25)),
    companions: past.companions(placesOfBest(testMatch, BEST_TESTS), testMatch).map(Math.sqrt),
    messages: orTitle(relative(past.messages(query))),
    precedent: orTitle(relative(past.precedents(query))),
    recent: past.recent.map(Math.log1p),
    activity: relative(past.activity.map(Math.log1p)),
    fixes: past.fixes.map(Math.log1p),
    churn: past.churn.map(Math.log1p),
    size: each(({ analysis }) => Math.log1p(analysis.length)),
    declarations: each(({ path }) => /\.(d\.[cm]?ts|pyi)$/.test(path)),
    source,
    titled: each((_, at) => !source[at] && (titled.get(at)?.isPath ?? false)),
  };
};

/** A file with none of these has nothing to do with the task, whatever else speaks for it. */
export const isRelated = ({ text, path, folders, fileName, mentions }: Columns<Signal<"file">>, at: number): boolean =>
  [text, path, folders, fileName, mentions].some((column) => (column[at] ?? 0) > 0);
