/** One timed search or recall. Its answer is checked after the clock has stopped. */
import { Effect } from "effect";
import type { Archive } from "../../api/archive.js";
import type { Backend } from "../../backends/backend.js";
import type { Hit } from "../../schemas/archive/results.js";
import type { Document } from "../../schemas/document.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import type { Probe } from "./probes.js";
import { timed } from "./sampling.js";

export type Timing = Effect.Effect<Pick<Sample, "milliseconds" | "correct">, Error>;

const HITS = 10;

export const timeSearch = (archive: Archive, { query, project, holds }: Probe): Timing =>
  Effect.gen(function* () {
    const [milliseconds, { hits }] = yield* timed(archive.search({ query, project: project ?? null, limit: HITS }));
    const best = hits[0] && (yield* archive.recall({ locator: hits[0].locator })).text?.toLowerCase();
    const inScope = project === undefined || hits.every((hit) => hit.project === project);
    return { milliseconds, correct: inScope && holds.some((text) => best?.includes(text.toLowerCase())) };
  });

/** The baseline gives no text, so it need only find something. */
export const timeBaseline = (baseline: Backend, { query, project }: Probe): Timing =>
  Effect.map(timed(baseline.search({ query, project, limit: HITS })), ([milliseconds, hits]) => ({
    milliseconds,
    correct: hits.length > 0,
  }));

/** A window with another on either side, and the bytes of its document. */
export interface InnerWindow {
  readonly hit: Hit;
  readonly source: Buffer;
}

const LONG_CHARACTERS = 10_000;

/** Found by searching long documents for a passage from their middle. */
export const innerWindows = (
  archive: Archive,
  documents: ReadonlyArray<Document>,
): Effect.Effect<ReadonlyArray<InnerWindow>, Error> =>
  Effect.forEach(
    documents.filter(({ text }) => text.length > LONG_CHARACTERS),
    ({ id, project, createdAt, text }) => {
      const source = Buffer.from(text);
      const query = text.slice(text.length / 2, text.length / 2 + 200).toWellFormed();
      return Effect.map(archive.search({ query, project, before: createdAt + 1 }), ({ hits }) =>
        hits
          .filter(({ documentId, start, end }) => documentId === id && start > 0 && end < source.length)
          .map((hit) => ({ hit, source })),
      );
    },
  ).pipe(Effect.map((all) => all.flat()));

export const timeRecall = (archive: Archive, { hit, source }: InnerWindow): Timing =>
  Effect.map(timed(archive.recall({ locator: hit.locator })), ([milliseconds, { text, provenance }]) => ({
    milliseconds,
    correct:
      provenance !== null &&
      provenance.start < hit.start &&
      provenance.end > hit.end &&
      text === source.toString("utf8", provenance.start, provenance.end),
  }));
