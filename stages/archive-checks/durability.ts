/** `archive.restart-durability`: what was acknowledged just before the daemon ended is there afterwards. */
import { Effect } from "effect";
import { times } from "../../corpus-gen/random.js";
import { hashText } from "../../text/files.js";
import { hashJson, LANDMARK, type Sample, samples } from "./samples.js";
import type { Moment, Scenario } from "./scenario.js";

const WRITERS = 64;

const written = (moment: Moment, name: string, sample: Sample): Scenario => ({
  id: name,
  moments: [moment],
  expected: {
    texts: [hashText(sample.text)],
    details: [hashJson([sample.sources, sample.metadata])],
    recalled: "resolved",
    hits: 1,
  },
  act: ({ client, put, exported, found }) =>
    Effect.map(put(sample), (locator) =>
      Effect.gen(function* () {
        const documents = yield* exported();
        return {
          texts: documents.map(({ text }) => hashText(text)),
          details: documents.map(({ sources, metadata }) => hashJson([sources, metadata])),
          recalled: (yield* client.recall({ locator })).status,
          hits: (yield* found(LANDMARK)).length,
        };
      }),
    ),
});

const changes = (moment: Moment): ReadonlyArray<Scenario> => [
  {
    id: "new-version-and-forget",
    moments: [moment],
    expected: { live: ["second"], versions: 2 },
    act: ({ client, project, put, exported }) =>
      Effect.as(
        Effect.all([
          put({ text: "first" }),
          put({ id: "b" }),
          put({ text: "second" }),
          client.forget({ project, documents: ["b"] }),
        ]),
        Effect.map(Effect.all([exported({ liveOnly: true }), exported()]), ([live, all]) => ({
          live: live.map(({ text }) => text),
          versions: all.length,
        })),
      ),
  },
  {
    id: "concurrent-writers",
    moments: [moment],
    expected: { documents: WRITERS, hits: WRITERS },
    act: ({ put, exported, found }) =>
      Effect.as(
        Effect.all(
          times(WRITERS, (at) => put({ id: `d${at}` })),
          { concurrency: "unbounded" },
        ),
        Effect.map(Effect.all([exported(), found("ledger")]), ([all, hits]) => ({
          documents: all.length,
          hits: hits.length,
        })),
      ),
  },
];

export const durabilityScenarios = (): ReadonlyArray<Scenario> =>
  (["killed", "stopped"] as const).flatMap((moment) => [
    ...Object.entries(samples()).map(([name, sample]) => written(moment, name, sample)),
    ...changes(moment),
  ]);
