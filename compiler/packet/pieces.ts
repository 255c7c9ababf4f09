/**
 * Cuts ranked units into the pieces that a packet shows or leaves out whole. A short symbol's code is one piece and the
 * comment above it another. A long one is cut at its blank lines, so that it can show its matching part.
 */
import type { Lines } from "../../schemas/compiler/code.js";
import type { FileLines } from "../ranking/line-signals.js";
import { evenChances, lineChances, type RankedUnit, type Ranking } from "../ranking/rank.js";
import { isBlank } from "../repository/text.js";
import { ownRows, unitsByRow } from "../symbols/analysis.js";
import type { Priced } from "./selection.js";

/** The first guess at a piece's tokens. Those that are chosen are then counted. */
export const CHARACTERS_A_TOKEN = 4.4;
const LONGEST_UNCUT = 25;
/** Weighing lines takes time, and changes little in a unit that is short or worth less than this. */
const LEAST_WORTH_WEIGHED = 0.003;
const PIECE_LINES = { least: 6, most: 16 };
/** A docstring or a comment of so many lines is a piece of its own. */
const LONG_COMMENT = 6;
/** So that a small budget can show something. */
const LARGEST_SHARE = 0.2;
/** Pieces with no more blank lines than this between them can share a label. */
const WIDEST_GAP = 3;
/** A label without its path, and the fences. */
const LABEL_TOKENS = 21;

export interface Piece extends Priced {
  readonly unit: RankedUnit;
  readonly lines: Lines;
  tokens: number;
  isCounted: boolean;
}

export interface FileText extends FileLines {
  /** What earlier pages showed of it. */
  readonly shown: ReadonlyArray<Lines>;
}

export const within = (inner: Lines, outer: Lines): boolean => outer[0] <= inner[0] && inner[1] <= outer[1];

/** The rows at which a long comment starts, and those after its end. */
const commentEdges = (comments: ReadonlyArray<boolean>): Set<number> => {
  const edges = new Set<number>();
  for (let row = 0, start = 0; row <= comments.length; row++) {
    if (comments[row]) continue;
    if (row - start >= LONG_COMMENT) edges.add(start).add(row);
    start = row + 1;
  }
  return edges;
};

interface Cut {
  readonly unit: RankedUnit;
  readonly lines: [number, number];
  worth: number;
  characters: number;
}

/** The pieces of some units of one file, in the order of their lines. */
export const piecesOf = (
  ranking: Ranking,
  units: ReadonlyArray<RankedUnit>,
  { text, comments, shown }: FileText,
  budget: number,
  pathTokens: number,
): Array<Piece> => {
  if (units[0] === undefined) return [];
  const edges = commentEdges(comments);
  const owners = unitsByRow(units[0].file.analysis, text.length);
  const mostCharacters = budget * LARGEST_SHARE * CHARACTERS_A_TOKEN;
  const cuts: Array<Cut> = [];
  for (const unit of units) {
    const rows = ownRows(owners, unit.index);
    const isLong = rows.filter((row) => !comments[row]).length > LONGEST_UNCUT;
    const weigh = isLong && unit.worth >= LEAST_WORTH_WEIGHED ? lineChances : evenChances;
    const chances = weigh(ranking, { file: unit.at, text, comments, symbol: unit.symbol, rows });
    let open: Cut | undefined;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] ?? 0;
      const line = text[row] ?? "";
      const worth = unit.worth * (chances[at] ?? 0);
      if (rows[at - 1] !== row - 1 || row + 1 - (open?.lines[1] ?? 0) > WIDEST_GAP + 1) open = undefined;
      if (shown.some((lines) => within([row + 1, row + 1], lines))) open = undefined;
      else if (isBlank(line)) {
        if (open) open.worth += worth;
      } else {
        const length = row + 1 - (open?.lines[0] ?? 0);
        const isFull = isLong && length >= (isBlank(text[row - 1]) ? PIECE_LINES.least : PIECE_LINES.most);
        const startsCode = row + 1 === unit.symbol?.signature[0] && comments[row - 1];
        if (!open || isFull || startsCode || edges.has(row) || open.characters + line.length > mostCharacters) {
          open = { unit, lines: [row + 1, row + 1], worth: 0, characters: 0 };
          cuts.push(open);
        }
        open.lines[1] = row + 1;
        open.worth += worth;
        open.characters += line.length;
      }
    }
  }
  return cuts
    .sort((a, b) => a.lines[0] - b.lines[0])
    .map(({ unit, lines, worth, characters }, at) => {
      const end = cuts[at - 1]?.lines[1] ?? Number.NEGATIVE_INFINITY;
      const adjoins = lines[0] - 1 - end <= WIDEST_GAP && text.slice(end, lines[0] - 1).every(isBlank);
      const tokens = characters / CHARACTERS_A_TOKEN;
      return { unit, lines, worth, tokens, labelTokens: pathTokens + LABEL_TOKENS, adjoins, isCounted: false };
    });
};
