/**
 * Spends a budget: first on the head of the file map, memories, history and a few signatures, then on the code that is
 * most likely to change, and what is left on more signatures and the rest of the map.
 */

import { Effect } from "effect";
import type { GitError } from "../../schemas/compiler/code.js";
import type { Memory } from "../../schemas/compiler/memory.js";
import { type Packet, TOKENIZER } from "../../schemas/compiler/packet.js";
import type { PastWindow } from "../memory/selection.js";
import { type RankedUnit, type Ranking, UNIT_OVERHEAD } from "../ranking/rank.js";
import type { RepositorySnapshot, SourceFile } from "../snapshot.js";
import { CodeWriter, covers } from "./code.js";
import { CURSOR_LENGTH, type CursorPosition, type Cursors } from "./cursor.js";
import { dependenciesOf, type FileSymbol } from "./dependencies.js";
import {
  type Block,
  type CountTokens,
  cursorLine,
  heading,
  leftOutLine,
  mapLine,
  memoryBlock,
  nothingLine,
  Page,
  tally,
  tokenizer,
  windowBlock,
} from "./page.js";
import { piecesOf, within } from "./pieces.js";

/** The most that each part takes of the budget before the code has had its turn. */
const SHARES = { files: 0.015, memories: 0.35, signatures: 0.025, history: 0.25 };
/** A smaller budget still has room for a signature or two, if this is no more than a quarter of it. */
const LEAST_SIGNATURE_TOKENS = 100;
const MAPPED = { least: 3, most: 12, names: 3 };
/** So many units' signatures are shown where their code is not. */
const LEADING_UNITS = 8;
/** The best units compete for room until they would fill the budget so many times. */
const WEIGHED_BUDGETS = 2;
/** In terms. A longer unit competes with its best part, and not with all of its length. */
const LONGEST_PART = 300;

interface Contents {
  readonly snapshot: RepositorySnapshot;
  readonly ranking: Ranking;
  readonly position: CursorPosition;
  readonly memories: ReadonlyArray<Memory>;
  readonly withheld: ReadonlyArray<string>;
  readonly windows: ReadonlyArray<PastWindow>;
  readonly warnings: ReadonlyArray<string>;
  /** Takes the secrets out of code. */
  readonly redact: (text: string) => string;
}

type Packed = Pick<Packet, "text" | "tokens" | "cursor" | "fragments" | "memories" | "history" | "leftOut">;

/** The room that must stay free if a part is to keep to its share. */
const keepFor = (page: Page, share: number): number => Math.max(0, page.room - page.budget * share);

/** From the file of rank `first`, while `keep` tokens stay free. Gives the rank of the first file that is left. */
const addMap = (page: Page, { files, units }: Ranking, first: number, keep: number): number => {
  for (const [rank, { file }] of [...files.entries()].slice(first, MAPPED.most)) {
    const names = new Set(
      units.filter((unit) => unit.file === file).flatMap(({ symbol }) => symbol?.qualifiedName ?? []),
    );
    const isAdded =
      page.add({ section: "files", text: mapLine(file.path, [...names].slice(0, MAPPED.names)) }, keep) ||
      page.add({ section: "files", text: mapLine(file.path, []) }, rank < MAPPED.least ? 0 : keep);
    if (!isAdded) return rank;
  }
  return MAPPED.most;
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

const idOf = ({ file, index }: RankedUnit): string => `${index} ${file.path}`;

const filesOf = (places: ReadonlyArray<{ readonly file: SourceFile }>): Array<SourceFile> => [
  ...new Set(places.map(({ file }) => file)),
];

/** Those worth weighing for this page: the first few, and then the likeliest for their size. */
const candidatesOf = (units: ReadonlyArray<RankedUnit>, budget: number): Array<RankedUnit> => {
  const sizeOf = ({ file, index }: RankedUnit): number =>
    Math.min(LONGEST_PART, UNIT_OVERHEAD + (file.analysis.lengths[index] ?? 0));
  const others = units.slice(LEADING_UNITS).sort((a, b) => b.worth / sizeOf(b) - a.worth / sizeOf(a));
  let room = budget * WEIGHED_BUDGETS;
  return [...units.slice(0, LEADING_UNITS), ...others].filter((unit, rank) => {
    room -= sizeOf(unit);
    return room > 0 || rank < LEADING_UNITS;
  });
};

/** Letters and digits in turn make the costliest cursor. */
const COSTLIEST_CURSOR = "1a".repeat(CURSOR_LENGTH / 2);

/** A page whose text keeps to the budget both as it is and as a string in a JSON object. */
const jsonPage = (budget: number, count: CountTokens): Page => {
  const tokens = { budget, used: budget, tokenizer: TOKENIZER };
  // Tokens may form differently where the text meets its quotes.
  const frame = count(JSON.stringify({ text: "", tokens, cursor: COSTLIEST_CURSOR })) + 2;
  const escaped: CountTokens = (text) => count(JSON.stringify(text).slice(1, -1));
  return new Page(Math.max(0, budget - frame), escaped, count);
};

export const pack = (
  contents: Contents,
  budget: number,
  cursors: Cursors,
  asJson = false,
): Effect.Effect<Packed, GitError> =>
  Effect.gen(function* () {
    const { snapshot, ranking, position, windows, warnings, redact } = contents;
    const isFirst = position.page === 1;
    const done = new Set(position.done);
    const open = ranking.units.filter((unit) => !done.has(idOf(unit)));
    const candidates = candidatesOf(open, budget);
    const texts = new Map(
      ranking.files.flatMap(({ file, content: { text } }) => (text.length > 0 ? [[file.path, text]] : [])),
    );
    const dependencies = isFirst ? yield* dependenciesOf(snapshot, ranking.units, texts) : [];
    for (const [path, lines] of yield* snapshot.read(filesOf(dependencies).filter(({ path }) => !texts.has(path))))
      texts.set(path, lines);

    const count = yield* tokenizer;
    const head: Block = { section: "head", text: heading(snapshot, position.page) };
    // Nothing is shown without saying where it comes from.
    const whole = asJson ? jsonPage(budget, count) : new Page(budget, count);
    const page = whole.add(head) ? whole : new Page(0, count);
    const reserved: Block = { section: "foot", text: cursorLine(COSTLIEST_CURSOR) };
    const canContinue = page.add(reserved, budget * 0.6);
    for (const warning of warnings) page.add({ section: "head", text: `${warning}\n` }, budget / 2);
    if (isFirst && ranking.files.length === 0) page.add({ section: "head", text: nothingLine(snapshot) });
    const mapped = isFirst ? addMap(page, ranking, 0, keepFor(page, SHARES.files)) : MAPPED.most;
    const memories = addMemories(page, contents);
    const leftOut = snapshot.leftOut.map(({ reason }) => reason);
    if (isFirst && leftOut.length > 0) page.add({ section: "head", text: leftOutLine("Files", leftOut) });
    const history = addHistory(page, windows);

    const pieces = ranking.files.flatMap(({ file, content }) => {
      const shown = position.shown.flatMap(({ path, lines }) => (path === file.path ? [lines] : []));
      const own = candidates.filter((unit) => unit.file === file);
      return piecesOf(ranking, own, { ...content, shown }, budget, count(file.path));
    });
    const code = new CodeWriter(page, snapshot, texts, dependencies, redact);
    const leading = (isFirst ? ranking.units.slice(0, LEADING_UNITS) : []).flatMap(({ file, symbol }) =>
      symbol ? [{ file, symbol }] : [],
    );
    const outlined: Array<FileSymbol> = [
      ...leading.slice(0, 3),
      ...dependencies.slice(0, 4),
      ...leading,
      ...dependencies,
    ];
    const planned = code.plan(pieces);
    const keep = keepFor(page, Math.max(SHARES.signatures, Math.min(0.25, LEAST_SIGNATURE_TOKENS / budget)));
    for (const place of outlined)
      if (!planned.some((run) => covers(run, place.file, place.symbol.signature))) code.signature(place, keep);
    code.runs(code.plan(pieces), filesOf(ranking.files));
    for (const place of outlined) code.signature(place, 0);
    addMap(page, ranking, mapped, 0);

    const shown = code.fragments.flatMap(({ path, lines, detail }) => (detail === "signature" ? [] : { path, lines }));
    const unfinished = new Set(
      pieces
        .filter(({ unit, lines }) => !shown.some((one) => one.path === unit.file.path && within(lines, one.lines)))
        .map(({ unit }) => unit),
    );
    const finished = candidates.filter((unit) => !unfinished.has(unit)).map(idOf);
    const isLast = (shown.length === 0 && !isFirst) || finished.length === open.length;
    const relevant = [...filesOf(ranking.files), ...filesOf(dependencies)];
    const cursor = isLast
      ? null
      : cursors.issue({
          ...position,
          page: position.page + 1,
          files: [...new Map([...position.files, ...relevant.map(({ path, hash }) => [path, hash] as const)])],
          shown: [...position.shown, ...shown],
          done: [...done, ...finished],
        });
    page.remove(reserved);
    if (cursor !== null && canContinue) page.add({ section: "foot", text: cursorLine(cursor) });
    const { text, used } = page.render();
    const onPage = <A>(blocks: ReadonlyMap<Block, A>): Array<A> =>
      page.blocks().flatMap((block) => blocks.get(block) ?? []);
    return {
      text,
      tokens: { budget, used, tokenizer: TOKENIZER },
      cursor,
      fragments: onPage(code.written),
      memories: onPage(memories.blocks),
      history: onPage(history),
      leftOut: { files: tally(leftOut), memories: tally(memories.leftOut) },
    };
  });
