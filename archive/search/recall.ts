/** From a locator to the canonical bytes that it names. The index plays no part. */
import { Clock, Effect, Struct } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { RecallRequest } from "../../schemas/archive/requests.js";
import type { Provenance, Recalled } from "../../schemas/archive/results.js";
import { cutAfter, cutBefore } from "../../text/cuts.js";
import { advance, retreat } from "../../text/tokens.js";
import { type ByteRange, MAX_WINDOW_BYTES, STRIDE_TOKENS } from "../../text/windows.js";
import type { Parts } from "../parts.js";
import { Identity } from "../store/identity.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import { fromLocator, toLocator } from "./locator.js";

/** As `Recalled`, with the text as the bytes that are stored. */
export interface RecalledBytes extends Omit<Recalled, "text"> {
  readonly bytes: Buffer | null;
}

const MISSING: RecalledBytes = { status: "missing", bytes: null, provenance: null };

/** A range with what the windows before and after it add, from text that starts at `offset` and reaches beyond both. */
const withNeighbours = (text: Buffer, offset: number, { start, end }: ByteRange): ByteRange => {
  const from = Math.max(retreat(text, start - offset, STRIDE_TOKENS), start - offset - MAX_WINDOW_BYTES);
  const to = Math.min(advance(text, end - offset, STRIDE_TOKENS), end - offset + MAX_WINDOW_BYTES);
  return { start: Math.min(start, offset + cutAfter(text, from)), end: Math.max(end, offset + cutBefore(text, to)) };
};

export const wholeLocator = (
  secret: Buffer,
  { sequence, body }: Pick<StoredRecord, "sequence" | "body">,
): ReturnType<typeof toLocator> => toLocator(secret, { sequence, start: 0, end: body.bytes });

export const recall = ({ locator, whole }: RecallRequest): Effect.Effect<RecalledBytes, StoreError, Parts> =>
  Effect.gen(function* () {
    const [{ secret }, records, states] = yield* Effect.all([Identity, Records, Liveness]);
    const location = fromLocator(secret, locator.trim());
    if (location === undefined) return { ...MISSING, status: "invalid" };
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
      ...(newer && { supersededBy: { documentId: newer.fields.id, locator: wholeLocator(secret, newer) } }),
    });
    if (!states.isLive(sequence, yield* Clock.currentTimeMillis)) {
      if (states.isForgotten(sequence)) return MISSING;
      return {
        status: states.isRetired(sequence) ? "superseded" : "expired",
        bytes: null,
        provenance: provenance(location),
      };
    }

    // One byte more than a neighbour can add, so that the edge of what is read is never taken for the text's own.
    const margin = whole ? record.body.bytes : MAX_WINDOW_BYTES + 1;
    const read = {
      start: Math.max(0, location.start - margin),
      end: Math.min(record.body.bytes, location.end + margin),
    };
    const [text] = yield* records.texts([{ record, ...read }]);
    if (text === undefined) return MISSING;
    const range = whole ? read : withNeighbours(text, read.start, location);
    return {
      status: "resolved",
      bytes: text.subarray(range.start - read.start, range.end - read.start),
      provenance: provenance(range),
    };
  });
