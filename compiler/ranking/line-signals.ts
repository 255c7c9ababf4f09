/** The signals by which the lines of one unit are told apart. weights.ts says what each one means. */
import type { Definition } from "../../schemas/compiler/analysis.js";
import { isBlank } from "../repository/text.js";
import { lineKey, wordsOf } from "../symbols/keys.js";
import { addTo, columnOf, idf, logOf, relative } from "./bm25.js";
import type { QueryMatches } from "./matches.js";
import type { Columns, Signal } from "./weights.js";

const COMMENT = /^\s*(\/\/|\/\*|\*( |\/|$)|#(\s|:|$))/;
const DOCSTRING_MARK = /"""|'''/g;
const IMPORT = /^\s*(import|from|use|using|require|#include)\b/;
/** What may stand above the comment that heads a file. */
const OPENING = /^(#!|<\?php)/;
/** A match lends so much less to each further line. */
const FADING = { quickly: 0.75, slowly: 0.9 };

export interface FileLines {
  readonly text: ReadonlyArray<string>;
  /** For each line, whether it is a comment or lies in a docstring. */
  readonly comments: ReadonlyArray<boolean>;
}

export const withComments = (text: ReadonlyArray<string> = []): FileLines => {
  let isOpen = false;
  const comments = text.map((line) => {
    const marks = line.includes('"""') || line.includes("'''") ? (line.match(DOCSTRING_MARK)?.length ?? 0) : 0;
    const isComment = isOpen || (marks > 0 && /^\s*[rub]?["']/.test(line)) || COMMENT.test(line);
    if (marks % 2 === 1) isOpen = !isOpen;
    return isComment;
  });
  return { text, comments };
};

const spread = (values: Float64Array, fading = FADING.quickly): Float64Array => {
  const sums = new Float64Array(values.length);
  for (let at = 0, carried = 0; at < values.length; at++) {
    carried = carried * fading + (values[at] ?? 0);
    sums[at] = carried;
  }
  for (let at = values.length - 1, carried = 0; at >= 0; at--) {
    sums[at] = (sums[at] ?? 0) + carried;
    carried = (carried + (values[at] ?? 0)) * fading;
  }
  return sums;
};

export interface UnitText extends FileLines {
  /** The file's place in the snapshot. */
  readonly file: number;
  readonly symbol: Definition | undefined;
  /** The unit's own lines, counted from 0. */
  readonly rows: ReadonlyArray<number>;
}

/** The signals that tell comments from code, which need no look at the lines' words. */
export const commentSignals = ({ text, comments, symbol, rows }: UnitText): Columns<"comment" | "lead" | "header"> => {
  const firstCode = symbol
    ? 0
    : text.findIndex((line, row) => !comments[row] && /\w/.test(line) && !OPENING.test(line));
  const each = (value: (row: number) => boolean): Float64Array => columnOf(rows.length, (at) => value(rows[at] ?? 0));
  return {
    comment: each((row) => comments[row] ?? false),
    lead: each((row) => row + 1 < (symbol?.signature[0] ?? 0)),
    header: each((row) => row < firstCode),
  };
};

/** For each of a unit's lines, how well it matches the task and the title. A word that many of them hold counts for little. */
const matchingLines = ({ query, idfs }: QueryMatches, { text, rows }: UnitText): Columns<"task" | "title"> => {
  /** By a key's place in the query, the lines that hold it. */
  const holders = new Map<number, Array<number>>();
  rows.forEach((row, at) => {
    for (const { keys } of wordsOf(text[row] ?? ""))
      for (const key of keys) {
        const place = query.places.get(key);
        if (place === undefined) continue;
        const own = holders.get(place);
        if (own === undefined) holders.set(place, [at]);
        else if (own.at(-1) !== at) own.push(at);
      }
  });
  const [task, title] = [new Float64Array(rows.length), new Float64Array(rows.length)];
  holders.forEach((own, place) => {
    const value = Math.sqrt(idfs[place] ?? 0) * idf(own.length, rows.length);
    for (const line of own) {
      addTo(task, line, (query.weights[place] ?? 0) * value);
      addTo(title, line, (query.parts.title[place] ?? 0) * value);
    }
  });
  return { task, title };
};

export const lineSignals = (matches: QueryMatches, unit: UnitText): Columns<Signal<"line">> => {
  const { query, mentions } = matches;
  const { file, text, symbol, rows } = unit;
  const each = (value: (line: string, row: number, at: number) => number | boolean): Float64Array =>
    columnOf(rows.length, (at) => value(text[rows[at] ?? 0] ?? "", rows[at] ?? 0, at));
  const { task: match, title } = matchingLines(matches, unit);
  const pointed = mentions.get(file)?.lines ?? [];
  const quoted = each((line) => query.places.has(lineKey(line) ?? -1));
  return {
    match: relative(match),
    nearby: relative(spread(match, FADING.slowly)),
    title: relative(spread(title)),
    quoted: logOf(spread(quoted)),
    frames: each((_, row) =>
      pointed.reduce((most, line) => Math.max(most, FADING.quickly ** (Math.abs(line - 1 - row) / 2)), 0),
    ),
    ...commentSignals(unit),
    signature: each(
      (_, row) => symbol !== undefined && row + 1 >= symbol.signature[0] && row + 1 <= symbol.signature[1],
    ),
    blank: each(isBlank),
    imports: each((line) => IMPORT.test(line)),
    position: each((_, __, at) => at / rows.length),
    length: each((line) => Math.log1p(line.trim().length)),
  };
};
