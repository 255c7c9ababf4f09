import type { Address } from "../index/catalog.js";

export interface ScoredWindow {
  readonly address: Address;
  readonly score: number;
}

/** Keeps the best k of the windows offered to it. Of equal scores, the later window wins. */
export class Collector {
  /** A window that scores less cannot enter. */
  threshold = 0;
  /** A binary heap with the worst first. */
  private readonly scores: Float32Array;
  private readonly addresses: Int32Array;
  private size = 0;
  /** The latest owner, and its best window so far; -1 if it has none. */
  private owner = -1;
  private openAddress = -1;
  private openScore = 0;

  constructor(private readonly k: number) {
    this.scores = new Float32Array(k);
    this.addresses = new Int32Array(k);
  }

  /**
   * Addresses must ascend. Of the windows of one owner, which must come together, only the first best one counts.
   * Scores are rounded, so that the order in which a segment adds up its terms cannot break a tie.
   */
  offer(address: Address, exactScore: number, owner: number): void {
    const score = Math.fround(exactScore);
    if (score < this.threshold) return;
    if (owner !== this.owner) this.close();
    this.owner = owner;
    if (this.openAddress >= 0 && score <= this.openScore) return;
    this.openAddress = address;
    this.openScore = score;
  }

  /** The best first. */
  finish(): ReadonlyArray<ScoredWindow> {
    this.close();
    const { scores, addresses } = this;
    const found: Array<ScoredWindow> = [];
    while (this.size > 0) {
      found.push({ address: addresses[0] ?? 0, score: scores[0] ?? 0 });
      this.size--;
      this.sink(scores[this.size] ?? 0, addresses[this.size] ?? 0);
    }
    return found.reverse();
  }

  private close(): void {
    const { scores, addresses, openAddress: address, openScore: score } = this;
    this.openAddress = -1;
    if (address < 0 || score < this.threshold || this.k === 0) return;
    if (this.size === this.k) this.sink(score, address);
    else {
      let at = this.size++;
      for (let parent = (at - 1) >> 1; at > 0 && score < (scores[parent] ?? 0); at = parent, parent = (at - 1) >> 1) {
        scores[at] = scores[parent] ?? 0;
        addresses[at] = addresses[parent] ?? 0;
      }
      scores[at] = score;
      addresses[at] = address;
    }
    if (this.size === this.k) this.threshold = scores[0] ?? 0;
  }

  private isWorse(at: number, score: number, address: Address): boolean {
    const own = this.scores[at] ?? 0;
    return own < score || (own === score && (this.addresses[at] ?? 0) < address);
  }

  /** Puts a window in the place of the worst, and lets it sink to where it belongs. */
  private sink(score: number, address: Address): void {
    const { scores, addresses, size } = this;
    let at = 0;
    for (let child = 1; child < size; at = child, child = 2 * at + 1) {
      if (child + 1 < size && this.isWorse(child + 1, scores[child] ?? 0, addresses[child] ?? 0)) child++;
      if (!this.isWorse(child, score, address)) break;
      scores[at] = scores[child] ?? 0;
      addresses[at] = addresses[child] ?? 0;
    }
    scores[at] = score;
    addresses[at] = address;
  }
}
