/**
 * Which versions are current. Segments never change, so searches ask here, in memory, and a version stops being found
 * the moment that its commit ends, whatever the index is doing.
 */
import { Context, Effect, Layer, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { type Change, numberIn, PREFIX, type Sequence, stateKey, under } from "./keys.js";
import { Rocks } from "./rocks.js";

export type State =
  | { readonly is: "expiring"; readonly at: number }
  | { readonly is: "superseded"; readonly by: Sequence }
  | { readonly is: "forgotten" }
  /** A repair could not save it. Unlike a forgotten version, it may be stored again. */
  | { readonly is: "lost" };

const LIVE = 0;
const EXPIRING = 1;
const SUPERSEDED = 2;
const FORGOTTEN = 3;
const LOST = 4;

/** A code byte, then the time or the sequence as a double. */
export const stateChange = (sequence: Sequence, state: State): Change => {
  const value = Buffer.alloc(9);
  value[0] = { expiring: EXPIRING, superseded: SUPERSEDED, forgotten: FORGOTTEN, lost: LOST }[state.is];
  value.writeDoubleBE(state.is === "expiring" ? state.at : state.is === "superseded" ? state.by : 0, 1);
  return [stateKey(sequence), value];
};

export class VersionStates {
  /** The newest acknowledged sequence. */
  last: Sequence = 0;
  /** Counts the changes of state, so that whoever keeps a result can tell that it still holds. */
  changes = 0;
  private codes: Uint8Array = new Uint8Array(1024);
  /** The expiry time of an expiring version, or the successor of a superseded one. */
  private readonly numbers = new Map<Sequence, number>();

  /** Takes in a committed change, if it is one of state. */
  apply([key, value]: Change): void {
    if (key[0] !== PREFIX.state.charCodeAt(0) || value === null) return;
    this.changes++;
    const sequence = numberIn(Buffer.from(key));
    if (sequence >= this.codes.length) {
      const grown = new Uint8Array(sequence * 2);
      grown.set(this.codes);
      this.codes = grown;
    }
    this.codes[sequence] = value[0] ?? LIVE;
    if (this.isGone(sequence)) this.numbers.delete(sequence);
    else this.numbers.set(sequence, Buffer.from(value).readDoubleBE(1));
  }

  isLive(sequence: Sequence, now: number): boolean {
    const code = sequence < this.codes.length ? this.codes[sequence] : LIVE;
    return code === LIVE || (code === EXPIRING && now < (this.numbers.get(sequence) ?? 0));
  }

  /** The first time after `now` at which a version expires; infinite if none will. */
  nextExpiry(now: number): number {
    let next = Number.POSITIVE_INFINITY;
    for (const [sequence, at] of this.numbers)
      if (this.codes[sequence] === EXPIRING && at > now && at < next) next = at;
    return next;
  }

  isForgotten(sequence: Sequence): boolean {
    return this.codes[sequence] === FORGOTTEN;
  }

  isLost(sequence: Sequence): boolean {
    return this.codes[sequence] === LOST;
  }

  /** Forgotten or lost: it has no record. */
  isGone(sequence: Sequence): boolean {
    return (this.codes[sequence] ?? LIVE) >= FORGOTTEN;
  }

  /** Superseded or gone: no clock can bring it back. */
  isRetired(sequence: Sequence): boolean {
    return (this.codes[sequence] ?? LIVE) >= SUPERSEDED;
  }

  successor(sequence: Sequence): Sequence | undefined {
    return this.codes[sequence] === SUPERSEDED ? this.numbers.get(sequence) : undefined;
  }

  count(now: number): Readonly<Record<"live" | "superseded" | "expired" | "forgotten", number>> {
    const counts = { live: 0, superseded: 0, expired: 0, forgotten: 0 };
    for (let sequence = 1; sequence <= this.last; sequence++) {
      if (this.isLive(sequence, now)) counts.live++;
      else if (this.isForgotten(sequence)) counts.forgotten++;
      else if (!this.isLost(sequence)) counts[this.isRetired(sequence) ? "superseded" : "expired"]++;
    }
    return counts;
  }
}

export class Liveness extends Context.Tag("Liveness")<Liveness, VersionStates>() {}

export const layer: Layer.Layer<Liveness, StoreError, Rocks> = Layer.effect(
  Liveness,
  Effect.gen(function* () {
    const { records, lastSequence } = yield* Rocks;
    const states = new VersionStates();
    yield* Stream.runForEachChunk(records.scan(under(PREFIX.state)), (entries) =>
      Effect.sync(() => {
        for (const { key, value } of entries) states.apply([key, value]);
      }),
    );
    states.last = lastSequence;
    return states;
  }),
);
