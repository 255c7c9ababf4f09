/** What one task teaches each of the ranking's three steps: which file, which unit of it, and which line of that. */
import { Effect, Record as Records } from "effect";
import { placesOfBest } from "../../../compiler/ranking/bm25.js";
import { fileSignals } from "../../../compiler/ranking/file-signals.js";
import { lineSignals, withComments } from "../../../compiler/ranking/line-signals.js";
import { matchesOf } from "../../../compiler/ranking/matches.js";
import { queryOf } from "../../../compiler/ranking/query.js";
import { unitSignals } from "../../../compiler/ranking/unit-signals.js";
import { type Columns, SIGNALS, type Step } from "../../../compiler/ranking/weights.js";
import { ownRows, unitsByRow } from "../../../compiler/symbols/analysis.js";
import type { GitError } from "../../../schemas/compiler/code.js";
import type { Choice } from "../softmax.js";
import type { LoadedTask } from "./tasks.js";

export interface Example {
  readonly repo: string;
  readonly isCommit: boolean;
  readonly choices: Readonly<Record<Step, ReadonlyArray<Choice>>>;
}

/** The source files that a task's own are told apart from. The rest are too unlike the task to teach anything. */
const RIVALS = 50;
/** A commit that changes more units of a file, or a file that has more, teaches little and costs much. */
const MOST_UNITS = { changed: 6, all: 150 };

const choiceOf = <Name extends string>(
  names: ReadonlyArray<Name>,
  columns: Columns<Name>,
  rows: ReadonlyArray<number>,
  isRight: (row: number) => boolean,
): Choice => ({
  rows: rows.map((row) => Float32Array.from(names.map((name) => columns[name][row] ?? 0))),
  targets: rows.flatMap((row, at) => (isRight(row) ? [[at]] : [])),
});

export const exampleOf = (
  { task, isCommit, snapshot, history, texts }: LoadedTask,
  issueWords: ReadonlySet<string>,
): Effect.Effect<Example, GitError> =>
  Effect.gen(function* () {
    const matches = matchesOf(snapshot, queryOf(task.problem_statement, issueWords));
    const columns = fileSignals(snapshot, history, matches);
    const { source, text, passage, path, precedent } = columns;
    const likeness = source.map(
      (one, at) => one * [text, passage, path, precedent].reduce((sum, of) => sum + (of[at] ?? 0), 0),
    );
    const gold = task.gold_files.flatMap((path) => snapshot.byPath.get(path) ?? []);
    const choices: Record<Step, Array<Choice>> = {
      file: [choiceOf(SIGNALS.file, columns, placesOfBest(likeness, RIVALS), (at) => gold.includes(at))],
      unit: [],
      line: [],
    };
    const files = yield* snapshot.parsed(gold.flatMap((at) => snapshot.files[at] ?? []));
    for (const [rank, { path, analysis }] of files.entries()) {
      const [file, changed, content] = [gold[rank] ?? 0, task.gold_lines?.[path] ?? [], withComments(texts.get(path))];
      const isChanged = (row: number): boolean => changed.some(([first, last]) => first <= row + 1 && row + 1 <= last);
      const owners = unitsByRow(analysis, content.text.length);
      const units = Array.from(analysis.lengths, (_, unit) => ownRows(owners, unit));
      const isRight = (unit: number): boolean => units[unit]?.some(isChanged) ?? false;
      const right = [...units.keys()].filter(isRight);
      if (isCommit && (right.length > MOST_UNITS.changed || units.length > MOST_UNITS.all)) continue;
      choices.unit.push(
        choiceOf(SIGNALS.unit, unitSignals(matches, file, analysis, content), [...units.keys()], isRight),
      );
      if (isCommit) continue;
      for (const unit of right) {
        const rows = units[unit] ?? [];
        const signals = lineSignals(matches, { file, ...content, symbol: analysis.symbols[unit], rows });
        choices.line.push(choiceOf(SIGNALS.line, signals, [...rows.keys()], (at) => isChanged(rows[at] ?? -1)));
      }
    }
    const teaching = Records.map(choices, (all) => all.filter(({ targets }) => targets.length > 0));
    return { repo: task.repo, isCommit, choices: teaching };
  });
