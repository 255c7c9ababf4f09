/**
 * Spends a budget from coarse to fine: the file map, memories, signatures, history, and then the bodies of the ranked
 * symbols and of their dependencies.
 */

import { Effect } from "effect";
import type { GitError } from "../../schemas/compiler/code.js";
import type { Memory } from "../../schemas/compiler/memory.js";
import { type Packet, TOKENIZER } from "../../schemas/compiler/packet.js";
import type { PastWindow } from "../memory/selection.js";
import type { RankedUnit, Ranking } from "../ranking/rank.js";
import type { RepositorySnapshot } from "../snapshot.js";
import { CodeWriter } from "./code.js";
import { CURSOR_LENGTH, type CursorPosition, type Cursors } from "./cursor.js";
import {
  type Block,
  type CountTokens,
  cursorLine,
  heading,
  leftOutLine,
  mapLine,
  memoryBlock,
  Page,
  tally,
  tokenizer,
  windowBlock,
} from "./page.js";

const TRACED_UNITS = 5;
const MOST_DEPENDENCIES = 12;
const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
/** Files of one folder see each other without an import. */
const FOLDER_SCOPED = /\.(go|java)$/;

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

/** With the files behind a package's own file, which only passes their names on. */
const visibleFrom = ({ files, imports, byPath }: RepositorySnapshot, path: string): ReadonlySet<number> => {
  const own = byPath.get(path) ?? -1;
  const direct = imports[own] ?? [];
  const behind = direct.flatMap((at) =>
    /(^|\/)(__init__|index|mod|lib)\.\w+$/.test(files[at]?.path ?? "") ? (imports[at] ?? []) : [],
  );
  const beside = FOLDER_SCOPED.test(path)
    ? files.flatMap((file, at) => (file.role === "source" && folderOf(file.path) === folderOf(path) ? [at] : []))
    : [];
  return new Set([own, ...direct, ...beside, ...behind]);
};

/** What the first symbols use directly. A symbol from a file that few others import tells most, so it comes first. */
const dependenciesOf = (
  snapshot: RepositorySnapshot,
  units: ReadonlyArray<RankedUnit>,
  texts: ReadonlyMap<string, ReadonlyArray<string>>,
): ReadonlyArray<RankedUnit> => {
  const found = new Map<object, RankedUnit>();
  for (const [rank, user] of units.slice(0, TRACED_UNITS).entries()) {
    const code =
      texts
        .get(user.file.path)
        ?.slice(user.lines[0] - 1, user.lines[1])
        .join("") ?? "";
    const used = new Set(code.match(IDENTIFIER));
    const called = new Set(code.match(/(?<=\b(self|this)\.)[\w$]+/g));
    const uses = [...visibleFrom(snapshot, user.file.path)].flatMap((at) => {
      const file = snapshot.files[at];
      if (file === undefined) return [];
      const isOwn = file === user.file;
      return file.analysis.symbols
        .filter(({ name, qualifiedName }) => (name === qualifiedName ? used.has(name) : isOwn && called.has(name)))
        .filter((symbol) => symbol !== user.symbol)
        .map((symbol) => ({
          file,
          symbol,
          lines: symbol.lines,
          score: 1 / (rank + 1) / (isOwn ? 2 : Math.sqrt(snapshot.importers[at] || 1)),
        }));
    });
    // Of several with one name, the first is the nearest.
    const names = new Set<string>();
    for (const use of uses) {
      if (!names.has(use.symbol.name) && use.score > (found.get(use.symbol)?.score ?? 0)) found.set(use.symbol, use);
      names.add(use.symbol.name);
    }
  }
  return [...found.values()].sort((a, b) => b.score - a.score).slice(0, MOST_DEPENDENCIES);
};

/** The most that each part takes of the budget. Bodies take the rest. */
const SHARES = { files: 0.15, memories: 0.35, signatures: 0.25, history: 0.25 };
const MAPPED = { least: 3, most: 12, names: 3 };
/** So many units come before the dependencies, and so many dependencies before the other units. */
const LEADING = { units: 8, dependencies: 4 };

interface Contents {
  readonly snapshot: RepositorySnapshot;
  readonly ranking: Ranking;
  readonly position: CursorPosition;
  readonly memories: ReadonlyArray<Memory>;
  readonly withheld: ReadonlyArray<string>;
  readonly windows: ReadonlyArray<PastWindow>;
  readonly warnings: ReadonlyArray<string>;
}

type Packed = Pick<Packet, "text" | "tokens" | "cursor" | "fragments" | "memories" | "history" | "leftOut">;

/** The room that must stay free if a part is to keep to its share. */
const keepFor = (page: Page, share: number): number => Math.max(0, page.room - page.budget * share);

const addMap = (page: Page, { snapshot, ranking: { files, units } }: Contents): void => {
  const keep = keepFor(page, SHARES.files);
  for (const [rank, { file }] of files.slice(0, MAPPED.most).entries()) {
    const names = new Set(
      units.flatMap((unit) => (unit.file === file && unit.symbol ? [unit.symbol.qualifiedName] : [])),
    );
    const isAdded =
      page.add({ section: "files", text: mapLine(file.path, [...names].slice(0, MAPPED.names)) }, keep) ||
      page.add({ section: "files", text: mapLine(file.path, []) }, rank < MAPPED.least ? 0 : keep);
    if (!isAdded) return;
  }
  if (files.length > 0) return;
  page.add({
    section: "head",
    text: snapshot.files.length > 0 ? "No file matches the task.\n" : "There are no files to read.\n",
  });
};

const addMemories = (
  page: Page,
  { memories, withheld }: Contents,
): { blocks: Map<Block, Memory>; leftOut: Array<string> } => {
  const keep = keepFor(page, SHARES.memories);
  const blocks = new Map(
    memories.map((memory) => [{ section: "memories" as const, text: memoryBlock(memory) }, memory]),
  );
  const leftOut = [...withheld, ...[...blocks.keys()].flatMap((block) => (page.add(block, keep) ? [] : ["budget"]))];
  if (leftOut.length > 0) page.add({ section: "head", text: leftOutLine("Memories", leftOut) });
  return { blocks, leftOut };
};

const addHistory = (page: Page, windows: ReadonlyArray<PastWindow>): Map<Block, string> => {
  const keep = keepFor(page, SHARES.history);
  const blocks = new Map<Block, string>();
  for (const window of windows) {
    const forms = [window.text, window.snippet].map(
      (text): Block => ({ section: "history", text: windowBlock(window, text) }),
    );
    const block = forms.find((form) => page.add(form, keep));
    if (block) blocks.set(block, window.locator);
  }
  return blocks;
};

/** Letters and digits in turn make the costliest cursor. */
const COSTLIEST_CURSOR = "1a".repeat(CURSOR_LENGTH / 2);

/** A page whose text keeps to the budget both as it is and as a string in a JSON object. */
const jsonPage = (budget: number, count: CountTokens): Page => {
  const tokens = { budget, used: budget, tokenizer: TOKENIZER };
  // Tokens may form differently where the text meets its quotes.
  const frame = count(JSON.stringify({ text: "", tokens, cursor: COSTLIEST_CURSOR })) + 2;
  return new Page(Math.max(0, budget - frame), (text) =>
    Math.max(count(text), count(JSON.stringify(text).slice(1, -1))),
  );
};

export const pack = (
  contents: Contents,
  budget: number,
  cursors: Cursors,
  asJson = false,
): Effect.Effect<Packed, GitError> =>
  Effect.gen(function* () {
    const { snapshot, ranking, position, windows, warnings } = contents;
    const filesOf = (units: ReadonlyArray<RankedUnit>): Array<RankedUnit["file"]> => [
      ...new Set(units.map(({ file }) => file)),
    ];
    const texts = new Map(yield* snapshot.read(filesOf(ranking.units)));
    const dependencies = dependenciesOf(snapshot, ranking.units, texts);
    for (const [path, lines] of yield* snapshot.read(filesOf(dependencies).filter(({ path }) => !texts.has(path))))
      texts.set(path, lines);

    const count = yield* tokenizer;
    const page = asJson ? jsonPage(budget, count) : new Page(budget, count);
    const code = new CodeWriter(page, snapshot, texts, ranking.query, position.shown);
    const leading = ranking.units.slice(0, LEADING.units);
    const queue = [
      ...leading,
      ...dependencies.slice(0, LEADING.dependencies),
      ...ranking.units.slice(LEADING.units),
      ...dependencies.slice(LEADING.dependencies),
    ];
    const reserved: Block = { section: "foot", text: cursorLine(COSTLIEST_CURSOR) };

    // Nothing is shown without saying where it comes from.
    const hasRoom = page.add({ section: "head", text: heading(snapshot, position.page) });
    const target = hasRoom ? page : new Page(0, page.count);
    const canContinue = target.add(reserved, budget * 0.6);
    for (const warning of warnings) target.add({ section: "head", text: `${warning}\n` }, budget / 2);
    if (position.page === 1) addMap(target, contents);
    const memories = addMemories(target, contents);
    if (position.page === 1 && snapshot.leftOut.length > 0)
      target.add({ section: "head", text: leftOutLine("Files", snapshot.leftOut) });
    const keep = keepFor(page, SHARES.signatures);
    const outlined = [
      ...leading.slice(0, 3),
      ...dependencies.slice(0, LEADING.dependencies),
      ...leading.slice(3),
      ...dependencies,
    ];
    for (const unit of hasRoom && position.page === 1 ? outlined : [])
      code.signature(unit, dependencies.includes(unit), keep);
    const history = addHistory(target, windows);
    for (const unit of hasRoom ? queue : []) {
      code.body(unit, dependencies.includes(unit), !code.fragments.some(({ detail }) => detail !== "signature"));
    }
    for (const unit of hasRoom ? queue : []) code.signature(unit, dependencies.includes(unit), 0);

    const shown = code.fragments
      .filter(({ detail }) => detail !== "signature")
      .map(({ path, lines }) => ({ path, lines }));
    const isLast = (shown.length === 0 && position.page > 1) || queue.every((unit) => code.unseen(unit).length === 0);
    const relevant = [...ranking.files.map(({ file }) => file), ...filesOf(dependencies)];
    const files = [...new Map([...position.files, ...relevant.map(({ path, hash }) => [path, hash] as const)])];
    const cursor = isLast
      ? null
      : cursors.issue({ ...position, page: position.page + 1, files, shown: [...position.shown, ...shown] });
    page.remove(reserved);
    if (cursor !== null && canContinue) page.add({ section: "foot", text: cursorLine(cursor) });
    const { text, used } = page.render();
    const onPage = <A>(blocks: ReadonlyMap<Block, A>): Array<A> =>
      [...blocks].flatMap(([block, item]) => (page.has(block) ? [item] : []));
    return {
      text,
      tokens: { budget, used: asJson ? count(text) : used, tokenizer: TOKENIZER },
      cursor,
      fragments: onPage(code.written),
      memories: onPage(memories.blocks),
      history: onPage(history),
      leftOut: { files: tally(snapshot.leftOut), memories: tally(memories.leftOut) },
    };
  });
