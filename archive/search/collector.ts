/** Keeps the best k of the windows offered to it. Of equal scores, the later window wins. */
import type { Address } from "../index/view.js";

export interface Scored {
  readonly address: Address;
  readonly score: number;
}

export const bestFirst = (one: Scored, other: Scored): number => other.score - one.score || other.address - one.address;

export class Collector {
  /** A window that scores less cannot enter. */
  threshold = 0;
  private kept: Array<Scored> = [];
  private lastOwner = -1;

  constructor(private readonly k: number) {}

  /**
   * Addresses must ascend. Of the windows of one owner, which must come together, only the first best one counts.
   * Scores are rounded, so that the order in which a segment adds up its terms cannot break a tie.
   */
  offer(address: Address, exactScore: number, owner: number): void {
    const score = Math.fround(exactScore);
    if (score < this.threshold) return;
    const { kept } = this;
    if (owner === this.lastOwner) {
      if (score > (kept.at(-1)?.score ?? 0)) kept[kept.length - 1] = { address, score };
      return;
    }
    // Trimming now and then costs less than a heap, and the threshold is nearly as good.
    if (kept.length >= this.k * 1.5) this.threshold = this.finish().at(-1)?.score ?? 0;
    this.kept.push({ address, score });
    this.lastOwner = owner;
  }

  finish(): ReadonlyArray<Scored> {
    this.kept = this.kept.sort(bestFirst).slice(0, this.k);
    return this.kept;
  }
}
