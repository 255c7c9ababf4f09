import type { Address } from "../index/catalog.js";

export interface ScoredWindow {
  readonly address: Address;
  readonly score: number;
}

const bestFirst = (one: ScoredWindow, other: ScoredWindow): number =>
  other.score - one.score || other.address - one.address;

/** Keeps the best k of the windows offered to it. Of equal scores, the later window wins. */
export class Collector {
  /** A window that scores less cannot enter. */
  threshold = 0;
  /** The worst is first. */
  private readonly heap: Array<ScoredWindow> = [];
  /** The best window so far of the latest owner. */
  private open: ScoredWindow | undefined;
  private owner = -1;

  constructor(private readonly k: number) {}

  /**
   * Addresses must ascend. Of the windows of one owner, which must come together, only the first best one counts.
   * Scores are rounded, so that the order in which a segment adds up its terms cannot break a tie.
   */
  offer(address: Address, exactScore: number, owner: number): void {
    const score = Math.fround(exactScore);
    if (score < this.threshold) return;
    if (owner !== this.owner) this.close();
    if (this.open === undefined || score > this.open.score) this.open = { address, score };
    this.owner = owner;
  }

  finish(): ReadonlyArray<ScoredWindow> {
    this.close();
    return this.heap.toSorted(bestFirst);
  }

  private close(): void {
    const { heap, open } = this;
    this.open = undefined;
    if (open === undefined) return;
    if (heap.length === this.k) this.replaceWorst(open);
    else if (heap.push(open) === this.k) heap.sort(bestFirst).reverse();
    if (heap.length === this.k) this.threshold = heap[0]?.score ?? 0;
  }

  private replaceWorst(scored: ScoredWindow): void {
    const { heap } = this;
    if (bestFirst(scored, heap[0] ?? scored) >= 0) return;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (bestFirst(heap[child] ?? scored, heap[child + 1] ?? heap[child] ?? scored) < 0) child++;
      const worse = heap[child] ?? scored;
      if (bestFirst(worse, scored) < 0) break;
      heap[at] = worse;
      at = child;
    }
    heap[at] = scored;
  }
}
