/** Puts signatures and code on a page. No line of a body is shown twice, on this page or across the pages before it. */
import type { Lines } from "../../schemas/compiler/code.js";
import type { Fragment } from "../../schemas/compiler/packet.js";
import { sha256 } from "../cache.js";
import type { RankedUnit } from "../ranking/rank.js";
import type { RepositorySnapshot, SourceFile } from "../snapshot.js";
import type { FileSymbol } from "./dependencies.js";
import { type Block, fragmentBlock, type Page } from "./page.js";
import { type Piece, within } from "./pieces.js";
import { selectRuns } from "./selection.js";

/** A signature comes with a comment of up to so many lines, and a symbol that is no longer is shown whole. */
const SHORT = 6;
const DOCSTRING = /^\s*[rub]?("""|''')/;
/** Counting changes the costs, and so the choice. It has all but settled after so many rounds. */
const ROUNDS = 3;

type Run = ReadonlyArray<Piece>;

const linesOf = (run: Run): Lines => [run[0]?.lines[0] ?? 0, run.at(-1)?.lines[1] ?? 0];

const densityOf = (run: Run): number =>
  run.reduce((sum, { worth }) => sum + worth, 0) / run.reduce((sum, { tokens }) => sum + tokens, 1);

export const covers = (run: Run, file: SourceFile, lines: Lines): boolean =>
  run[0]?.unit.file === file && within(lines, linesOf(run));

/** Enough to use a symbol: its head, with what is said of it or, for a type, its first members. */
const outlineOf = ({ symbol: { lines, signature, kind } }: FileSymbol, text: ReadonlyArray<string>): Lines => {
  const first = signature[0] - lines[0] <= SHORT ? lines[0] : signature[0];
  const isShort = lines[1] - signature[0] < SHORT;
  const more = isShort || kind === "type" ? SHORT : Number(DOCSTRING.test(text[signature[1]] ?? ""));
  return [first, Math.min(lines[1], signature[1] + more)];
};

export class CodeWriter {
  readonly written = new Map<Block, Fragment>();

  constructor(
    private readonly page: Page,
    private readonly snapshot: RepositorySnapshot,
    private readonly texts: ReadonlyMap<string, ReadonlyArray<string>>,
    private readonly dependencies: ReadonlyArray<FileSymbol>,
    private readonly redact: (text: string) => string,
  ) {}

  get fragments(): Array<Fragment> {
    return [...this.written.values()];
  }

  private codeAt({ path }: SourceFile, lines: Lines): string {
    return (this.texts.get(path) ?? []).slice(lines[0] - 1, lines[1]).join("");
  }

  /** The runs that would fill the page's room best. */
  plan(pieces: ReadonlyArray<Piece>): Array<Run> {
    for (let round = 1; ; round++) {
      const runs = selectRuns(pieces, this.page.room);
      const guessed = runs.flat().filter(({ isCounted }) => !isCounted);
      if (guessed.length === 0 || round === ROUNDS) return runs;
      for (const piece of guessed) {
        piece.tokens = this.page.count(this.codeAt(piece.unit.file, piece.lines));
        piece.isCounted = true;
      }
    }
  }

  signature(place: FileSymbol, keep: number): void {
    const { file, symbol } = place;
    const text = this.texts.get(file.path);
    const isFree = (lines: Lines): boolean =>
      !this.fragments.some((one) => one.path === file.path && one.lines[0] <= lines[1] && lines[0] <= one.lines[1]);
    for (const lines of text ? [outlineOf(place, text), symbol.signature] : [])
      if (isFree(lines) && this.write(file, symbol, lines, "signature", keep)) return;
  }

  /** The densest first. One that does not fit after all loses pieces at its poorer end. Files keep the order given. */
  runs(runs: ReadonlyArray<Run>, files: ReadonlyArray<SourceFile>): void {
    for (const whole of runs.toSorted((a, b) => densityOf(b) - densityOf(a))) {
      for (let run = whole; run.length > 0; ) {
        const { file, symbol, lines }: RankedUnit = run.reduce((a, b) => (b.unit.score > a.unit.score ? b : a)).unit;
        const detail = within([symbol?.signature[0] ?? lines[0], lines[1]], linesOf(run)) ? "body" : "excerpt";
        if (this.write(file, symbol, linesOf(run), detail, 0, files.indexOf(file))) break;
        const step = Math.ceil(run.length / 8);
        run = densityOf(run.slice(0, step)) < densityOf(run.slice(-step)) ? run.slice(step) : run.slice(0, -step);
      }
    }
  }

  private write(
    file: SourceFile,
    symbol: RankedUnit["symbol"],
    lines: Lines,
    detail: Fragment["detail"],
    keep: number,
    rank = 0,
  ): boolean {
    const { path, dirty } = file;
    const code = this.codeAt(file, lines);
    const shown = this.redact(code);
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
      dependency: this.dependencies.some((one) => one.symbol === symbol),
      redacted: shown !== code,
    };
    const text = fragmentBlock(fragment, shown);
    const block: Block =
      detail === "signature" ? { section: "signatures", text } : { section: "code", text, order: [rank, lines[0]] };
    const replaced = [...this.written].flatMap(([old, other]) =>
      other.detail === "signature" && other.path === path && other.lines[0] <= lines[1] && lines[0] <= other.lines[1]
        ? [old]
        : [],
    );
    if (!this.page.add(block, keep, replaced)) return false;
    for (const old of replaced) this.written.delete(old);
    this.written.set(block, fragment);
    return true;
  }
}
