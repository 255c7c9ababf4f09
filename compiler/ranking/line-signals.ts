/** The signals by which the lines of one unit are told apart. weights.ts says what each one means. */
import type { Definition } from "../../schemas/compiler/analysis.js";
import { eachWord, lineKey } from "../symbols/keys.js";
import { idf, relative } from "./bm25.js";
import type { QueryMatches } from "./matches.js";
import type { Columns, Signal } from "./weights.js";

const COMMENT = /^\s*(\/\/|\/\*|\*( |\/|$)|#(\s|:|$))/;
const DOCSTRING_MARK = /"""|'''/g;
const IMPORT = /^\s*(import|from|use|using|require|#include)\b/;
/** A match lends so much less to each further line. */
const FADING = { quickly: 0.75, slowly: 0.9 };

/** For each line of a file, whether it is a comment or lies in a docstring. */
export const commentLines = (text: ReadonlyArray<string>): Array<boolean> => {
  let isOpen = false;
  return text.map((line) => {
    const marks = line.match(DOCSTRING_MARK)?.length ?? 0;
    const isComment = isOpen || (marks > 0 && /^\s*[rub]?["']/.test(line)) || COMMENT.test(line);
    if (marks % 2 === 1) isOpen = !isOpen;
    return isComment;
  });
};

const spread = (values: Float64Array, fading = FADING.quickly): Float64Array => {
  const sums = new Float64Array(values.length);
  for (let [at, carried] = [0, 0]; at < values.length; at++) {
    carried = carried * fading + (values[at] ?? 0);
    sums[at] = carried;
  }
  for (let [at, carried] = [values.length - 1, 0]; at >= 0; at--) {
    sums[at] = (sums[at] ?? 0) + carried;
    carried = (carried + (values[at] ?? 0)) * fading;
  }
  return sums;
};

export interface UnitText {
  /** The file's place in the snapshot, its lines, and which of them are comments. */
  readonly file: number;
  readonly text: ReadonlyArray<string>;
  readonly comments: ReadonlyArray<boolean>;
  readonly symbol: Definition | undefined;
  /** The unit's own lines, counted from 0. */
  readonly rows: ReadonlyArray<number>;
}

export const lineSignals = (
  { query, idfs, mentions }: QueryMatches,
  { file, text, comments, symbol, rows }: UnitText,
): Columns<Signal<"line">> => {
  const each = (value: (line: string, row: number, at: number) => number | boolean): Float64Array =>
    new Float64Array(rows.map((row, at) => Number(value(text[row] ?? "", row, at))));
  const holders = new Map<number, number>();
  const held = rows.map((row) => {
    const places: Array<number> = [];
    eachWord(text[row] ?? "", ({ keys }) => {
      for (const key of keys) {
        const place = query.places.get(key);
        if (place !== undefined && !places.includes(place)) places.push(place);
      }
    });
    for (const place of places) holders.set(place, (holders.get(place) ?? 0) + 1);
    return places;
  });
  const matching = (weights: Float64Array): Float64Array =>
    each((_, __, at) =>
      (held[at] ?? []).reduce(
        (sum, place) =>
          sum + (weights[place] ?? 0) * Math.sqrt(idfs[place] ?? 0) * idf(holders.get(place) ?? 0, rows.length),
        0,
      ),
    );
  const match = matching(query.weights);
  const pointed = mentions.get(file)?.lines ?? [];
  const quoted = each((line) => query.places.has(lineKey(line) ?? -1));
  return {
    match: relative(match),
    nearby: relative(spread(match, FADING.slowly)),
    title: relative(spread(matching(query.parts.title))),
    quoted: spread(quoted).map(Math.log1p),
    frames: each((_, row) =>
      pointed.reduce((most, line) => Math.max(most, FADING.quickly ** (Math.abs(line - 1 - row) / 2)), 0),
    ),
    comment: each((_, row) => comments[row] ?? false),
    lead: each((_, row) => row + 1 < (symbol?.signature[0] ?? 0)),
    signature: each(
      (_, row) => symbol !== undefined && row + 1 >= symbol.signature[0] && row + 1 <= symbol.signature[1],
    ),
    blank: each((line) => line.trim() === ""),
    imports: each((line) => IMPORT.test(line)),
    position: each((_, __, at) => at / rows.length),
    length: each((line) => Math.log1p(line.trim().length)),
  };
};
