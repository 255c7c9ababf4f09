/** From a locator to the canonical bytes that it names. The index plays no part. */
import { Clock, Effect, Struct } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Reply, RequestOf } from "../../schemas/archive/protocol.js";
import type { Provenance } from "../../schemas/archive/results.js";
import { cutAfter, cutBefore } from "../../text/cuts.js";
import { advance, retreat } from "../../text/tokens.js";
import { type ByteRange, MAX_WINDOW_BYTES, STRIDE_TOKENS } from "../../text/windows.js";
import type { Parts } from "../parts.js";
import { Identity } from "../store/identity.js";
import { Liveness } from "../store/liveness.js";
import { Records } from "../store/records.js";
import { fromLocator, wholeLocator } from "./locator.js";

const MISSING: Reply<"recall"> = { result: { status: "missing", provenance: null } };

/** A range with what the windows before and after it add, from text that starts at `offset` and reaches beyond both. */
const withNeighbours = (text: Buffer, offset: number, { start, end }: ByteRange): ByteRange => {
  const from = Math.max(retreat(text, start - offset, STRIDE_TOKENS), start - offset - MAX_WINDOW_BYTES);
  const to = Math.min(advance(text, end - offset, STRIDE_TOKENS), end - offset + MAX_WINDOW_BYTES);
  return { start: Math.min(start, offset + cutAfter(text, from)), end: Math.max(end, offset + cutBefore(text, to)) };
};

export const recall = ({
  locator,
  whole,
  skip = 0,
}: RequestOf<"recall">): Effect.Effect<Reply<"recall">, StoreError, Parts> =>
  Effect.gen(function* () {
    const [{ signingKeys }, records, states] = yield* Effect.all([Identity, Records, Liveness]);
    const location = fromLocator(signingKeys, locator.trim());
    if (location === undefined) return { result: { status: "invalid", provenance: null } };
    const { sequence } = location;
    const successor = states.successor(sequence);
    const [record, newer] = yield* records.get(successor === undefined ? [sequence] : [sequence, successor]);
    const fields = record && (yield* records.fields(record));
    if (record === undefined || fields === undefined) return MISSING;

    const provenance = ({ start, end }: ByteRange): Provenance => ({
      documentId: fields.id,
      version: record.version,
      ...Struct.omit(fields, "id", "annotations"),
      sources: fields.sources ?? [],
      start,
      end,
      bytes: record.body.bytes,
      ...(newer && { supersededBy: { documentId: newer.fields.id, locator: wholeLocator(signingKeys, newer) } }),
    });
    if (!states.isLive(sequence, yield* Clock.currentTimeMillis)) {
      if (states.isForgotten(sequence)) return MISSING;
      return {
        result: { status: states.isRetired(sequence) ? "superseded" : "expired", provenance: provenance(location) },
      };
    }

    const resolved = (range: ByteRange, bytes: Buffer | undefined): Reply<"recall"> =>
      bytes ? { result: { status: "resolved", provenance: provenance(range) }, bytes } : MISSING;

    if (whole || location.end - location.start > MAX_WINDOW_BYTES) {
      const range = whole ? { start: 0, end: record.body.bytes } : location;
      const start = Math.min(range.end, range.start + skip);
      const [text] = yield* records.texts([{ record, start, end: Math.min(range.end, start + LIMITS.textBytes) }]);
      return resolved(range, text);
    }

    // One byte more than a neighbour can add, so that the edge of what is read is never taken for the text's own.
    const margin = MAX_WINDOW_BYTES + 1;
    const start = Math.max(0, location.start - margin);
    const [text] = yield* records.texts([{ record, start, end: Math.min(record.body.bytes, location.end + margin) }]);
    if (text === undefined) return MISSING;
    const range = withNeighbours(text, start, location);
    return resolved(range, text.subarray(range.start - start, range.end - start));
  });
