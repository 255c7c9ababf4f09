/** A page that is filled block by block, in order of importance, and never holds more tokens than its budget. */
import { Record as Records } from "effect";
import { SECTIONS, type Section } from "./render.js";
import type { CountTokens } from "./tokenizer.js";

export interface Block {
  readonly section: Section;
  readonly text: string;
}

/** Text with more characters than this for each token of room is not worth counting. */
const MOST_CHARACTERS_A_TOKEN = 12;

export class Page {
  /** In the order of their admission, each with its cost. */
  private readonly costs = new Map<Block, number>();
  private readonly opened = new Set<Section>();
  private spent = 0;

  constructor(
    readonly budget: number,
    readonly count: CountTokens,
  ) {}

  get room(): number {
    return this.budget - this.spent;
  }

  has(block: Block): boolean {
    return this.costs.has(block);
  }

  /** Takes the block if at least `keep` tokens stay free once it has taken the place of `replaced`. */
  add(block: Block, keep = 0, replaced: ReadonlyArray<Block> = []): boolean {
    const room = replaced.reduce((sum, old) => sum + (this.costs.get(old) ?? 0), this.room - keep);
    if (block.text.length > room * MOST_CHARACTERS_A_TOKEN) return false;
    const title = this.opened.has(block.section) ? 0 : this.count(SECTIONS[block.section]);
    const cost = this.count(block.text);
    if (title + cost > room) return false;
    for (const old of replaced) this.remove(old);
    this.opened.add(block.section);
    this.costs.set(block, cost);
    this.spent += title + cost;
    return true;
  }

  remove(block: Block): void {
    this.spent -= this.costs.get(block) ?? 0;
    this.costs.delete(block);
  }

  /** Blocks meet where the tokenizer splits anyway, but the budget does not rest on that: the whole is counted. */
  render(): { readonly text: string; readonly used: number } {
    for (;;) {
      const blocks = [...this.costs.keys()];
      const text = Records.collect(SECTIONS, (section, title) => {
        const own = blocks.filter((block) => block.section === section);
        return own.length > 0 ? title + own.map((block) => block.text).join("") : "";
      }).join("");
      const used = this.count(text);
      const last = blocks.findLast(({ section }) => section !== "foot") ?? blocks.at(-1);
      if (used <= this.budget || last === undefined) return { text, used };
      this.remove(last);
    }
  }
}
