/** `archive.idempotent-retry`: a write that is sent again, at any later moment, leaves one record. */
import { Effect } from "effect";
import { times } from "../../corpus-gen/random.js";
import { LANDMARK, numberedLines } from "./samples.js";
import { CREATED_AT, type Draft, locatorOf, MOMENTS, type Scenario } from "./scenario.js";

const BASE: Draft = { text: `the ${LANDMARK} is here`, metadata: { a: 1, b: 2 }, sources: ["x", "y"] };

interface Retry {
  /** Written once, in order. */
  readonly first?: ReadonlyArray<Draft>;
  /** Sent at each moment: the calls at once, each with its documents. */
  readonly calls: ReadonlyArray<ReadonlyArray<Draft>>;
  readonly records: number;
  readonly live?: number;
  /** How many different versions the retries' receipts name. */
  readonly locators?: number;
}

const NEWER: Draft = { text: `the ${LANDMARK} has moved`, createdAt: CREATED_AT + 1 };

const retries = (): Readonly<Record<string, Retry>> => {
  const large = { kind: "tool-result", text: `${LANDMARK}\n${numberedLines(200_000)}` };
  return {
    "same-call": { first: [{}], calls: [[{}]], records: 1 },
    "twice-in-one-call": { calls: [[{}, {}]], records: 1 },
    "sixteen-at-once": { calls: times(16, () => [{}]), records: 1 },
    "large-result": { first: [large], calls: [[large], [large]], records: 1 },
    "time-spelled-otherwise": { first: [{}], calls: [[{ createdAt: new Date(CREATED_AT).toISOString() }]], records: 1 },
    "null-for-absent": { first: [{}], calls: [[{ author: null, expiresAt: null }]], records: 1 },
    "overlapping-batches": {
      calls: [
        [{}, { id: "b" }],
        [{ id: "b" }, { id: "c" }],
        [{ id: "c" }, {}],
      ],
      ...{ records: 3, live: 3, locators: 3 },
    },
    "old-version-after-new": { first: [{}, NEWER], calls: [[{}]], records: 2 },
    "whole-history-again": { first: [{}, NEWER], calls: [[{}, NEWER]], records: 2, locators: 2 },
    "replacement-again": {
      first: [{}],
      calls: [[{ id: "b", supersedes: "a" }], [{ id: "b", supersedes: "a" }]],
      records: 2,
    },
    "other-text-is-no-retry": { first: [{}], calls: [[NEWER]], records: 2 },
    "other-sources-are-no-retry": { first: [{}], calls: [[{ sources: ["y", "x"] }]], records: 2 },
    "other-id-is-no-retry": { first: [{}], calls: [[{ id: "b" }]], records: 2, live: 2 },
  };
};

export const retryScenarios = (): ReadonlyArray<Scenario> =>
  Object.entries(retries()).map(([id, { first = [], calls, records, live = 1, locators = 1 }]) => ({
    id,
    moments: MOMENTS,
    expected: { records, hits: live, locators },
    act: ({ client, document, put, exported, found }) =>
      Effect.as(
        Effect.forEach(first, (draft) => put({ ...BASE, ...draft })),
        Effect.gen(function* () {
          const sent = calls.map((drafts) => client.put(drafts.map((draft) => document({ ...BASE, ...draft }))));
          const receipts = yield* Effect.all(sent, { concurrency: "unbounded" });
          return {
            records: (yield* exported()).length,
            hits: (yield* found(LANDMARK)).length,
            locators: new Set(receipts.flat().map(locatorOf)).size,
          };
        }),
      ),
  }));
