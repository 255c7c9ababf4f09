/**
 * Seeded randomness that repeats on every platform. It uses integer operations and the four basic floating-point ones
 * only: engines may round `Math.pow`, `Math.exp` and `Math.log` differently.
 */

const TWO_32 = 4_294_967_296;
const WARM_UP_ROUNDS = 15;

/** Doty-Humphrey's 32-bit small fast counting generator (sfc32). */
export class Random {
  private readonly state: Int32Array;

  /** Each `stream` gives an unrelated sequence for the same seed. Every safe integer is a seed of its own. */
  constructor(seed: number, stream: string) {
    let label = 0;
    for (const byte of Buffer.from(stream)) label = (Math.imul(label, 31) + byte) | 0;
    this.state = Int32Array.of(seed, Math.floor(seed / TWO_32), label, 1);
    for (let round = 0; round < WARM_UP_ROUNDS; round++) this.next();
  }

  /** In [0, 1). */
  next(): number {
    const { state } = this;
    const b = state[1] ?? 0;
    const c = state[2] ?? 0;
    const counter = state[3] ?? 0;
    const output = ((state[0] ?? 0) + b + counter) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + output;
    state[3] = counter + 1;
    return (output >>> 0) / TWO_32;
  }

  /** `limit` is at most 2^31. */
  below(limit: number): number {
    return (this.next() * limit) | 0;
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return low + this.below(high - low + 1);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** Zipf's law: rank r below `size` has a weight of about 1 / (r + 1.5), as its logarithm is drawn evenly. */
  zipf(size: number): number {
    const octaves = 32 - Math.clz32(size);
    for (;;) {
      const exponent = this.next() * octaves;
      const whole = exponent | 0;
      const part = exponent - whole;
      // The parabola is within 0.4% of 2 to the power of `part`.
      const rank = ((1 << whole) * (1 + part * (0.6565 + 0.3435 * part))) | 0;
      if (rank <= size) return rank - 1;
    }
  }

  pick<A>(items: ReadonlyArray<A>): A {
    return itemAt(items, this.below(items.length));
  }

  /** Earlier items are likelier, by Zipf's law. */
  favour<A>(items: ReadonlyArray<A>): A {
    return itemAt(items, this.zipf(items.length || 1));
  }

  shuffled<A>(items: ReadonlyArray<A>): Array<A> {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.below(rest.length), 1));
  }

  /** A value of the distribution that has these evenly spaced quantiles, from its minimum to its maximum. */
  fromQuantiles(quantiles: ReadonlyArray<number>): number {
    const step = this.below(quantiles.length - 1);
    return this.between(itemAt(quantiles, step), itemAt(quantiles, step + 1));
  }

  hex(digits: number): string {
    let text = "";
    while (text.length < digits) text += "0123456789abcdef".charAt(this.below(16));
    return text;
  }
}

export const itemAt = <A>(items: ReadonlyArray<A>, index: number): A => {
  const item = items[index];
  if (item === undefined) throw new RangeError(`no item ${index} among ${items.length}`);
  return item;
};

/** Goes round the items, so that each is used equally often. */
export const inTurn = <A>(items: ReadonlyArray<A>, round: number): A => itemAt(items, round % items.length);

/** A plain loop, since `Array.from` would cost a tenth of the generator's time. */
export const times = <A>(count: number, make: (index: number) => A): Array<A> => {
  const items: Array<A> = [];
  for (let index = 0; index < count; index++) items.push(make(index));
  return items;
};
