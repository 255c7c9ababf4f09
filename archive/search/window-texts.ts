/** The canonical text of windows, each read at most once in a search. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Address } from "../index/view.js";
import type { Sequence } from "../store/keys.js";
import type { StoredRecord } from "../store/record.js";
import { type Excerpt, Records } from "../store/records.js";
import type { Place } from "./candidate.js";

export interface WindowText extends Excerpt {
  readonly text: string;
}

export class WindowTexts {
  private readonly known = new Map<Address, WindowText>();
  private readonly records = new Map<Sequence, StoredRecord | undefined>();

  /** Undefined if it has not been read, or if its document was forgotten during the search. */
  get(address: Address): WindowText | undefined {
    return this.known.get(address);
  }

  read(places: ReadonlyArray<Place>): Effect.Effect<void, StoreError, Records> {
    return Effect.gen(this, function* () {
      const records = yield* Records;
      const unread = places.filter(({ address }) => !this.known.has(address));
      const sequences = [...new Set(unread.map(({ sequence }) => sequence))].filter((one) => !this.records.has(one));
      const found = yield* records.get(sequences);
      for (const [at, sequence] of sequences.entries()) this.records.set(sequence, found[at]);
      const excerpts = unread.flatMap(({ address, columns, window, sequence }) => {
        const record = this.records.get(sequence);
        const start = columns.start[window] ?? 0;
        return record ? [{ address, record, start, end: start + (columns.size[window] ?? 0) }] : [];
      });
      const texts = yield* records.texts(excerpts);
      for (const [at, { address, record, start, end }] of excerpts.entries()) {
        const text = texts[at]?.toString();
        if (text !== undefined) this.known.set(address, { record, start, end, text });
      }
    });
  }
}
