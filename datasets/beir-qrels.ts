/** The judgements of a BEIR folder: which split to take, and its rows. */
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Effect, Either } from "effect";
import { InputError } from "../schemas/input-error.js";
import { fileError } from "../text/lines.js";
import { type JudgementParser, type Judgements, readJudgements } from "./judgements.js";

export interface Split {
  readonly path: string;
  /** If not, a query that it does not judge belongs to another split. */
  readonly isOnlySplit: boolean;
}

const COLUMNS = ["query-id", "corpus-id", "score"];

export const chooseSplit = (folder: string): Effect.Effect<Split, InputError> =>
  Effect.gen(function* () {
    const path = join(folder, "qrels");
    const names = existsSync(path)
      ? yield* Effect.tryPromise({ try: () => readdir(path), catch: (cause) => fileError(path, cause) })
      : [];
    const splits = names.filter((name) => name.endsWith(".tsv") && !name.startsWith(".")).sort();
    const isOnlySplit = splits.length === 1;
    const chosen = splits.find((name) => isOnlySplit || name === "test.tsv");
    if (chosen !== undefined) return { path: join(path, chosen), isOnlySplit };
    const reason =
      splits.length === 0
        ? "holds no .tsv file; a BEIR folder keeps its judgements in qrels/test.tsv"
        : `holds ${splits.join(", ")} but no test.tsv; copy the split that you want to test.tsv`;
    return yield* new InputError({ path, reason });
  });

/** BEIR writes these files with Python's csv module, which quotes an id that holds a quotation mark. */
const unquote = (cell: string): string => (/^".*"$/.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell);

/** A parser for one file, whose first line may be a header. */
export const beirQrelsParser = (): JudgementParser => {
  let order: ReadonlyArray<number> | undefined;
  return (text, place) => {
    const cells = text.split("\t").map((cell) => unquote(cell.trim()).trim());
    if (!cells.some(Boolean)) return Either.right(undefined);
    if (order === undefined) {
      const names = cells.map((cell) => cell.toLowerCase().replace(/[_ ]/, "-"));
      const named = COLUMNS.map((column) => names.indexOf(column));
      order = named.includes(-1) ? [0, 1, 2] : named;
      const isHeader = order === named || (cells.length === COLUMNS.length && !/\d/.test(text));
      if (isHeader) return Either.right(undefined);
      // Without names, a fourth column would make the first three a guess.
      if (cells.slice(COLUMNS.length).some(Boolean)) {
        const reason = `has ${cells.length} columns; expected ${COLUMNS.join(", ")}, or a header that names them`;
        return Either.left(new InputError({ ...place, reason }));
      }
    }
    const row = order.map((at) => cells[at] ?? "");
    const [query, document, grade] = row;
    if (query && document && grade) return Either.right({ query, document, grade });
    const reason = `is missing; expected ${COLUMNS.join(", ")}, separated by tabs`;
    return Either.left(new InputError({ ...place, field: COLUMNS[row.indexOf("")], reason }));
  };
};

export const readSplit = ({ path }: Split): Effect.Effect<Judgements, InputError> =>
  Effect.suspend(() => readJudgements(path, "score", beirQrelsParser()));
