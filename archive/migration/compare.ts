/** Compares a store with a source, a page at a time: each stored document with its row, and then the rows left over. */
import { Effect, Option, Stream } from "effect";
import type { ReadBack } from "../../schemas/archive/results.js";
import type { ProjectId } from "../../schemas/document.js";
import { convert, idOf } from "./convert.js";
import type { Destination, Failure, OnProgress } from "./destination.js";
import { compareDocument, sha256 } from "./differences.js";
import { reading, type Source } from "./source.js";
import type { Tally } from "./tally.js";

export interface CompareOptions {
  /** Only rows up to this order key must be in the store. */
  readonly through: number;
  /** How many documents, evenly spread, are recalled once more by a client, as text. */
  readonly recalls: number;
  readonly onProgress: OnProgress;
}

const PAGE_ROWS = 1000;

const countMissing = (source: Source, tally: Tally, through: number): void => {
  for (
    let page = source.after(null, PAGE_ROWS);
    page.length > 0;
    page = source.after(page.at(-1)?.order ?? null, PAGE_ROWS)
  ) {
    for (const listed of page) {
      if (listed.order > through) return;
      tally.checked++;
      tally.differs({
        type: "missing-canonical",
        documentId: idOf(listed),
        detail: "it is in the source and not in the store",
      });
    }
  }
};

export const compare = (
  destination: Destination,
  source: Source,
  tally: Tally,
  { through, recalls, onProgress }: CompareOptions,
): Effect.Effect<void, Failure> => {
  const { sourcePath } = source.identity;
  const projects = new Map<ProjectId, ProjectId>();
  let previous = Number.NEGATIVE_INFINITY;
  let recalled = 0;

  const compareOne = (stored: ReadBack, claimed: Set<number>): Effect.Effect<void, Failure> =>
    Effect.gen(function* () {
      const { documentId, legacy } = stored.provenance;
      const row = yield* reading(sourcePath, () => {
        const listed = legacy && !claimed.has(legacy.order) ? source.unclaimedAt(legacy.order) : undefined;
        return listed && idOf(listed) === documentId ? source.read(listed) : undefined;
      });
      if (row === undefined) {
        return tally.differs({
          type: "extra-canonical",
          documentId,
          detail: "it is in the store and not in the source",
        });
      }
      claimed.add(row.order);
      tally.checked++;
      const expected = convert(row);
      const name = expected.fields.project;
      const project = projects.get(name) ?? (yield* destination.call("resolveProject", name)).result;
      projects.set(name, project);
      compareDocument(tally, expected, project, stored);
      if (row.order < previous) tally.differs({ type: "order", documentId, detail: "it is stored after a later row" });
      previous = row.order;

      if (stored.status !== "resolved" || recalled * source.count >= recalls * tally.checked) return;
      recalled++;
      const { text } = yield* destination.recall({ locator: stored.locator, whole: true });
      if (text === null || sha256(text) !== stored.sha256) {
        tally.differs({ type: "recall", documentId, detail: "a client receives other text than the store reads" });
      }
    });

  const comparePage = (documents: ReadonlyArray<ReadBack>): Effect.Effect<void, Failure> =>
    Effect.gen(function* () {
      const claimed = new Set<number>();
      for (const stored of documents) yield* compareOne(stored, claimed);
      yield* reading(sourcePath, () => source.claim(claimed));
      onProgress(tally.checked, source.count);
    });

  return Stream.paginateEffect(0, (after) =>
    Effect.map(destination.call("readBack", after), ({ result }) => [
      result.documents,
      Option.fromNullable(result.next),
    ]),
  ).pipe(
    Stream.buffer({ capacity: 1 }),
    Stream.runForEach(comparePage),
    Effect.zipRight(reading(sourcePath, () => countMissing(source, tally, through))),
  );
};
