/** The store's side of a verification: every version, recalled whole by its locator as an agent would recall it. */
import { createHash } from "node:crypto";
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { ResultOf } from "../../schemas/archive/protocol.js";
import type { ReadBack } from "../../schemas/archive/results.js";
import type { Parts } from "../parts.js";
import { wholeLocator } from "../search/locator.js";
import { recall } from "../search/recall.js";
import { Identity } from "../store/identity.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";

const PAGE_RECORDS = 256;
/** Recalls wait for the disk, so several run at once. A long text goes alone. */
const AT_ONCE = 16;
const LONG_TEXT = 256 * 1024;

const readOne = (record: StoredRecord): Effect.Effect<ReadonlyArray<ReadBack>, StoreError, Parts> =>
  Effect.gen(function* () {
    const locator = wholeLocator((yield* Identity).signingKeys, record);
    const annotations = (yield* (yield* Records).fields(record))?.annotations ?? [];
    const hash = createHash("sha256");
    for (let skip = 0; ; ) {
      const { result, bytes } = yield* recall({ locator, whole: true, skip });
      const { status, provenance } = result;
      if (provenance === null) return [];
      if (bytes) hash.update(bytes);
      skip += bytes?.length ?? 0;
      if (!bytes?.length || skip >= provenance.bytes)
        return [{ status, provenance, annotations, locator, sha256: hash.digest("hex") }];
    }
  });

export const readBack = (after: number): Effect.Effect<ResultOf<"readBack">, StoreError, Parts> =>
  Effect.gen(function* () {
    const [records, { last }] = yield* Effect.all([Records, Liveness]);
    const sequences = Array.from({ length: Math.min(PAGE_RECORDS, last - after) }, (_, at) => after + 1 + at);
    const found = (yield* records.get(sequences)).filter((record) => record !== undefined);
    // A page ends with the first document that is bulky, so it never holds two.
    const bulky = found.find(({ detailsApart, body }) => detailsApart || body.bytes > LONG_TEXT);
    const through = bulky?.sequence ?? after + sequences.length;
    const page = found.filter(({ sequence }) => sequence <= through);
    const documents = (yield* Effect.forEach(page, readOne, { concurrency: AT_ONCE })).flat();
    return { documents, next: through < last ? through : null };
  });
