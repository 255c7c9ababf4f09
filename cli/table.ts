/**
 * Text for a terminal: tables, counts and sizes. Whatever a cell holds, it cannot move the cursor, recolour the screen
 * or forge a row.
 */
import { printable } from "../text/printable.js";

export { printable };

/** Numbers are aligned to the right. Null is an empty cell. */
export type TableCell = string | number | null;

const NUMERIC = /^([-+<]?[\d,]+(\.\d+)?(e[+-]?\d+)?|-|)$/;
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/gu;
const DOUBLE_WIDTH =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/gu;

export const widthOf = (text: string): number => [...text.replace(ZERO_WIDTH, "").replace(DOUBLE_WIDTH, "..")].length;

/** Aligned columns, without a last line break. An empty header prints the rows alone. */
export const table = (header: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<TableCell>>): string => {
  const body = rows.map((row) => row.map((cell) => printable(String(cell ?? ""))));
  const head = header.length > 0 ? [header.map(printable)] : [];
  const lines = [...head, ...body];
  const columns = (lines[0] ?? []).map((_, at) => ({
    width: lines.reduce((widest, line) => Math.max(widest, widthOf(line[at] ?? "")), 0),
    numeric: body.every((row) => NUMERIC.test(row[at] ?? "")),
  }));
  const rule = head.map(() => columns.map(({ width }) => "-".repeat(width)));
  const render = (line: ReadonlyArray<string>): string =>
    columns
      .map(({ width, numeric }, at) => {
        const text = line[at] ?? "";
        if (!numeric && at === columns.length - 1) return text;
        const padding = " ".repeat(width - widthOf(text));
        return numeric ? padding + text : text + padding;
      })
      .join("  ")
      .trimEnd();
  return [...head, ...rule, ...body].map(render).join("\n");
};

export const counted = (count: number, noun: string): string =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;

export const mebibytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
