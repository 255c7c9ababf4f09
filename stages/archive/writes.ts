/**
 * The scenarios of what a write leaves behind: it survives a restart, a retry of it stores nothing, and a document
 * that is too costly to index is marked so.
 */
import { Effect } from "effect";
import { Random, times } from "../../corpus-gen/random.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { hashText } from "../../text/files.js";
import {
  CREATED_AT,
  type DocumentDraft,
  hashJson,
  LANDMARK,
  locatorOf,
  MOMENTS,
  type Moment,
  numberedLines,
  type SampleDocument,
  type Scenario,
  samples,
} from "./scenario.js";

// `archive.restart-durability`: what was acknowledged just before the daemon ended is there afterwards.

const WRITERS = 64;

const written = (moment: Moment, name: string, sample: SampleDocument): Scenario => ({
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

// `archive.idempotent-retry`: a write that is sent again, at any later moment, leaves one record.

const BASE: DocumentDraft = { text: `the ${LANDMARK} is here`, metadata: { a: 1, b: 2 }, sources: ["x", "y"] };

interface Retry {
  /** Written once, in order. */
  readonly first?: ReadonlyArray<DocumentDraft>;
  /** Sent at each moment: the calls at once, each with its documents. */
  readonly calls: ReadonlyArray<ReadonlyArray<DocumentDraft>>;
  readonly records: number;
  readonly live?: number;
  /** How many different versions the retries' receipts name. */
  readonly locators?: number;
}

const NEWER: DocumentDraft = { text: `the ${LANDMARK} has moved`, createdAt: CREATED_AT + 1 };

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
      records: 3,
      live: 3,
      locators: 3,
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

// `archive.bounded-index`: a document that is too costly to index says so for good, stays whole and holds up no other.

const LETTERS = "abcdefghijklmnopqrstuvwxyz";

/** Minified code at its worst: each few bytes bring several terms that their window does not have yet. */
const denseIdentifiers = (): string => {
  const random = new Random(1, "dense-identifiers");
  const pair = (): string => LETTERS.charAt(random.below(26)) + LETTERS.charAt(random.below(26));
  const block = times(4096, () => `${pair()}${pair().toUpperCase()}`).join(".");
  return block.repeat(Math.floor((LIMITS.textBytes - 64) / block.length));
};

const binary = (bytes: number): string => {
  const random = new Random(bytes, "binary");
  return Buffer.from(times(bytes, () => random.below(9))).toString();
};

const scenario = (id: string, outcome: string, body: string, moments: ReadonlyArray<Moment>): Scenario => {
  const text = `${LANDMARK} ${body}`;
  return {
    id,
    moments,
    expected: {
      outcome,
      backlog: 0,
      text: hashText(text),
      labelsOfOthers: 0,
      found: outcome === "skipped" ? ["after", "before"] : ["after", "before", "costly"],
    },
    act: ({ client, project, put, found }) =>
      Effect.gen(function* () {
        yield* put({ id: "before", text: LANDMARK });
        const locator = yield* put({ id: "costly", kind: "tool-result", text });
        yield* put({ id: "after", text: LANDMARK });
        return Effect.gen(function* () {
          yield* client.settle();
          const { backlog, shortfalls } = yield* client.status();
          const labels = shortfalls.filter((shortfall) => shortfall.project === project);
          const own = labels.find(({ documentId }) => documentId === "costly");
          const recalled = yield* client.recall({ locator: own?.locator ?? locator, whole: true });
          return {
            outcome: own?.outcome ?? "complete",
            indexedBytes: own?.indexedBytes ?? null,
            backlog,
            text: hashText(recalled.text ?? ""),
            labelsOfOthers: labels.length - (own ? 1 : 0),
            found: yield* found(LANDMARK),
          };
        });
      }),
  };
};

export const boundedIndexScenarios = (): ReadonlyArray<Scenario> => [
  scenario("small-binary", "skipped", binary(5000), MOMENTS),
  scenario("large-binary", "skipped", binary(300_000), MOMENTS),
  scenario("zeros", "skipped", "\0".repeat(100_000), MOMENTS),
  scenario("ordinary-log", "complete", numberedLines(100_000), MOMENTS),
  scenario("coloured-log", "complete", numberedLines(20_000, "\x1b[32mok\x1b[0m"), MOMENTS),
  // The daemon is killed before it can have indexed these, so the outcome comes from the replay.
  scenario("binary-replayed", "skipped", binary(50_000), ["killed", "stopped"]),
  scenario("dense-identifiers-replayed", "partial", denseIdentifiers(), ["killed", "stopped"]),
];
