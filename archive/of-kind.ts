/** Finds the few documents of one kind in a large store from the index's columns, without reading every record. */
import { Effect } from "effect";
import { Catalog } from "./index/catalog.js";
import { KIND, labelOf } from "./index/columns.js";
import { termId } from "./index/term-ids.js";
import type { Sequence } from "./store/keys.js";
import { Liveness } from "./store/liveness.js";

/** In order: the versions that are of the kind, and all those that the index has yet to take in. */
export const possiblyOfKind = (
  kind: string,
  from: Sequence,
): Effect.Effect<Array<Sequence>, never, Catalog | Liveness> =>
  Effect.map(Effect.all([Catalog, Liveness]), ([catalog, states]) => {
    const { segments, through } = catalog.view();
    const label = termId("label", kind);
    const found = new Set<Sequence>();
    for (const { columns } of segments.filter(({ columns }) => columns.labels.includes(label))) {
      for (let window = 0; window < columns.sequence.length; window++) {
        if (labelOf(columns, window, KIND) === label) found.add(columns.sequence[window] ?? 0);
      }
    }
    for (let sequence = Math.max(from, through + 1); sequence <= states.last; sequence++) found.add(sequence);
    return [...found].filter((sequence) => sequence >= from && !states.isRetired(sequence)).sort((a, b) => a - b);
  });
