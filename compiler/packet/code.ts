/** Puts signatures and bodies on a page. No line is shown twice, on this page or across the pages before it. */
import type { Lines } from "../../schemas/compiler/code.js";
import type { Fragment } from "../../schemas/compiler/packet.js";
import { sha256 } from "../cache.js";
import type { TaskQuery } from "../ranking/query.js";
import type { RankedUnit } from "../ranking/rank.js";
import type { RepositorySnapshot } from "../snapshot.js";
import { keysOf, TEXT } from "../symbols/analysis.js";
import { type Block, fragmentBlock, type Page } from "./page.js";

/** A body that would take more of the budget is shown in excerpts. */
const LARGEST_SHARE = 0.4;
/** On the safe side for most code. An excerpt that does not fit after all is halved. */
const CHARACTERS_A_TOKEN = 3.5;
/** A longer class is shown by its head, since its members are ranked on their own. */
const LONGEST_WHOLE_CLASS = 30;

interface ShownLines {
  readonly path: string;
  readonly lines: Lines;
}

const within = (inner: Lines, outer: Lines): boolean => outer[0] <= inner[0] && inner[1] <= outer[1];

const bodyOf = ({ file, symbol, lines }: RankedUnit): Lines => {
  const isContainer = symbol?.kind === "class" || symbol?.kind === "module";
  if (!isContainer || lines[1] - lines[0] < LONGEST_WHOLE_CLASS) return lines;
  const member = file.analysis.symbols.find(
    (other) => other.lines[0] > symbol.signature[0] && within(other.lines, lines),
  );
  return member ? [lines[0], member.lines[0] - 1] : lines;
};

export class CodeWriter {
  readonly written = new Map<Block, Fragment>();

  constructor(
    private readonly page: Page,
    private readonly snapshot: RepositorySnapshot,
    private readonly texts: ReadonlyMap<string, ReadonlyArray<string>>,
    private readonly query: TaskQuery,
    private readonly earlier: ReadonlyArray<ShownLines>,
  ) {}

  get fragments(): Array<Fragment> {
    return [...this.written.values()];
  }

  /** The runs of a unit's body that no page has shown, without the blank lines at their ends. */
  unseen(unit: RankedUnit, lines: Lines = bodyOf(unit)): Array<Lines> {
    const text = this.texts.get(unit.file.path) ?? [];
    const shown = [...this.earlier, ...this.fragments.filter(({ detail }) => detail !== "signature")].filter(
      ({ path }) => path === unit.file.path,
    );
    const runs: Array<[number, number]> = [];
    let open: [number, number] | undefined;
    for (let line = lines[0]; line <= Math.min(lines[1], text.length); line++) {
      if (shown.some(({ lines }) => within([line, line], lines))) open = undefined;
      else if (text[line - 1]?.trim() === "") continue;
      else if (open) open[1] = line;
      else {
        open = [line, line];
        runs.push(open);
      }
    }
    return runs;
  }

  signature(unit: RankedUnit, dependency: boolean, keep: number): void {
    const lines = unit.symbol?.signature;
    const isThere =
      lines && this.fragments.some((other) => other.path === unit.file.path && within(lines, other.lines));
    if (lines && !isThere && this.unseen(unit, lines).length > 0)
      this.write(unit, lines, "signature", dependency, keep);
  }

  /** With `force`, an excerpt stands in for any body that does not fit. */
  body(unit: RankedUnit, dependency: boolean, force: boolean): void {
    const text = this.texts.get(unit.file.path) ?? [];
    const largest = this.page.budget * LARGEST_SHARE * CHARACTERS_A_TOKEN;
    for (const run of this.unseen(unit)) {
      const size = text.slice(run[0] - 1, run[1]).reduce((sum, line) => sum + line.length, 0);
      const detail = within(unit.lines, run) ? "body" : "excerpt";
      if (
        (size <= largest || force) &&
        this.write(unit, run, detail, dependency, force && size > largest ? this.page.budget * 0.2 : 0)
      )
        continue;
      if (size <= largest && !force) continue;
      for (let characters = Math.min(largest, this.page.room * CHARACTERS_A_TOKEN); characters >= 40; characters /= 2) {
        if (this.write(unit, this.densest(text, run, characters), "excerpt", dependency, 0)) return;
      }
    }
  }

  /** The stretch of at most so many characters, or one line, that holds most of the task's words. */
  private densest(text: ReadonlyArray<string>, [first, last]: Lines, characters: number): Lines {
    const weights = new Map(this.query.keys.map((key, at) => [key, this.query.weights[at] ?? 0]));
    const lines = text.slice(first - 1, last);
    const worth = lines.map((line) =>
      [...new Set(keysOf(TEXT, line))].reduce((sum, key) => sum + (weights.get(key) ?? 0), 0.01),
    );
    let best = { sum: -1, start: 0, end: 0 };
    for (let [start, end, size, sum] = [0, 0, 0, 0]; end < lines.length; end++) {
      size += lines[end]?.length ?? 0;
      sum += worth[end] ?? 0;
      for (; size > characters && start < end; start++) {
        size -= lines[start]?.length ?? 0;
        sum -= worth[start] ?? 0;
      }
      if (sum > best.sum && size <= characters) best = { sum, start, end };
    }
    return [first + best.start, first + best.end];
  }

  private write(
    { file, symbol }: RankedUnit,
    lines: Lines,
    detail: Fragment["detail"],
    dependency: boolean,
    keep: number,
  ): boolean {
    const { path, dirty } = file;
    const code = (this.texts.get(path) ?? []).slice(lines[0] - 1, lines[1]).join("");
    const { root: repository, commit = null } = this.snapshot;
    const fragment = {
      repository,
      commit,
      dirty,
      path,
      lines,
      hash: sha256(code),
      symbol: symbol?.qualifiedName ?? null,
      detail,
      dependency,
    };
    const block: Block = {
      section: detail === "signature" ? "signatures" : "code",
      text: fragmentBlock(fragment, code),
    };
    const replaced = [...this.written].flatMap(([old, other]) =>
      other.path === path && within(other.lines, lines) ? [old] : [],
    );
    if (!this.page.add(block, keep, replaced)) return false;
    for (const old of replaced) this.written.delete(old);
    this.written.set(block, fragment);
    return true;
  }
}
