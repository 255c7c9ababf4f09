/**
 * The scenarios of what a read gives: the stored bytes, nothing stale, and the very version that a locator was made
 * for.
 */
import { Clock, Effect } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { hashText } from "../../text/files.js";
import {
  CREATED_AT,
  type DocumentDraft,
  hashJson,
  LANDMARK,
  MOMENTS,
  type Moment,
  numberedLines,
  type SampleDocument,
  type Scenario,
  type ScenarioProject,
  samples,
} from "./scenario.js";

// `archive.recall-fidelity`: recall gives the stored bytes, whole or around a hit, with the sources in their order.

const whole = (name: string, sample: SampleDocument, moments: ReadonlyArray<Moment>): Scenario => ({
  id: `${name}/whole`,
  moments,
  expected: {
    text: hashText(sample.text),
    range: [0, Buffer.byteLength(sample.text)],
    sources: hashJson(sample.sources ?? []),
    metadata: hashJson(sample.metadata),
    identity: hashJson([sample.id ?? "a", sample.session ?? "s", sample.author]),
  },
  act: ({ client, put }) =>
    Effect.map(put(sample), (locator) =>
      Effect.map(client.recall({ locator, whole: true }), ({ text, provenance: of }) => ({
        text: text === null ? null : hashText(text),
        range: of && [of.start, of.end],
        sources: hashJson(of?.sources),
        metadata: hashJson(of?.metadata),
        identity: hashJson([of?.documentId, of?.session, of?.author]),
      })),
    ),
});

const aroundHit = (name: string, sample: SampleDocument): Scenario => ({
  id: `${name}/window`,
  moments: ["running", "stopped"],
  expected: { sameAsSource: true, holdsMatch: true, sources: hashJson(sample.sources ?? []) },
  act: ({ client, project, put }) =>
    Effect.as(
      put(sample),
      Effect.gen(function* () {
        const [hit] = (yield* client.search({ query: LANDMARK, project, waitMs: 60_000 })).hits;
        const { text, provenance: of } = yield* client.recall({ locator: hit?.locator ?? "" });
        if (text === null || of === null) return {};
        return {
          range: [of.start, of.end],
          sameAsSource: Buffer.from(sample.text).subarray(of.start, of.end).equals(Buffer.from(text)),
          holdsMatch: text.includes(LANDMARK),
          sources: hashJson(of.sources),
        };
      }),
    ),
});

export const fidelityScenarios = (): ReadonlyArray<Scenario> => [
  ...Object.entries(samples()).flatMap(([name, sample]) => [whole(name, sample, MOMENTS), aroundHit(name, sample)]),
  whole("empty", { text: "" }, MOMENTS),
  whole("in-parts", { kind: "tool-result", text: numberedLines(LIMITS.textBytes + 70_000, `é${" ".repeat(500)}`) }, [
    "stopped",
  ]),
];

// `archive.no-stale-evidence`: no search, recall or export of live documents offers what was superseded or has
// expired.

/** The stale text is the better match for every query, and the latest question. */
const STALE: DocumentDraft = { text: "Is the ledger still in src/old/ledger.ts?", createdAt: CREATED_AT + 9 };
const CONTROL: DocumentDraft = { id: "control", text: "Who reads the ledger?" };
const SOON_MS = 150;

const replacement = (draft: DocumentDraft): DocumentDraft => ({
  role: "assistant",
  text: "It has moved.",
  createdAt: CREATED_AT + 10,
  ...draft,
});

type Step = Effect.Effect<unknown, ArchiveError>;

/** Each stores the stale document, makes it stale, and gives its locator. */
type Retire = (project: ScenarioProject) => Effect.Effect<string, ArchiveError>;

const then =
  (steps: (project: ScenarioProject) => ReadonlyArray<Step>, stale: DocumentDraft = {}): Retire =>
  (project) =>
    Effect.tap(project.put({ ...STALE, ...stale }), () => Effect.all(steps(project)));

const WAYS: ReadonlyArray<readonly [id: string, status: string, retire: Retire]> = [
  ["new-version", "superseded", then(({ put }) => [put(replacement({}))])],
  ["new-version-once-indexed", "superseded", then(({ put, client }) => [client.settle(), put(replacement({}))])],
  ["replaced", "superseded", then(({ put }) => [put(replacement({ id: "b", supersedes: "a" }))])],
  ["replaced-in-a-list", "superseded", then(({ put }) => [put(replacement({ id: "b", supersedes: ["x", "a"] }))])],
  [
    "replaced-from-another-session",
    "superseded",
    then(({ put }) => [put(replacement({ id: "b", session: "t", supersedes: "a" }))]),
  ],
  [
    "replaced-twice",
    "superseded",
    then(({ put }) => [put(replacement({ id: "b", supersedes: "a" })), put(replacement({ id: "c", supersedes: "b" }))]),
  ],
  [
    "replacement-came-first",
    "superseded",
    ({ put }) => Effect.zipRight(put(replacement({ id: "b", supersedes: "a" })), put(STALE)),
  ],
  [
    "replacement-expired",
    "superseded",
    then(({ put }) => [put(replacement({ id: "b", supersedes: "a", expiresAt: CREATED_AT }))]),
  ],
  [
    "replacement-forgotten",
    "superseded",
    then(({ put, client, project }) => [
      put(replacement({ id: "b", supersedes: "a" })),
      client.forget({ project, documents: ["b"] }),
    ]),
  ],
  ["old-version-sent-again", "superseded", then(({ put }) => [put(replacement({})), put(STALE)])],
  [
    "many-windows",
    "superseded",
    then(({ put }) => [put(replacement({}))], { text: numberedLines(30_000, "ledger src/old/ledger.ts?") }),
  ],
  ["expired-on-arrival", "expired", then(() => [], { expiresAt: CREATED_AT + 10 })],
  [
    "expired-once-indexed",
    "expired",
    (project) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) =>
        then(({ found }) => [found("ledger"), Effect.sleep(SOON_MS + 5)], { expiresAt: now + SOON_MS })(project),
      ),
  ],
  [
    "forgotten",
    "missing",
    then(({ client, project }) => [client.settle(), client.forget({ project, documents: ["a"] })]),
  ],
];

export const stalenessScenarios = (): ReadonlyArray<Scenario> =>
  WAYS.map(([id, status, retire]) => ({
    id,
    moments: MOMENTS,
    expected: {
      status,
      recalledBytes: 0,
      byWords: ["control"],
      byPath: ["control"],
      latest: ["control"],
      live: ["control"],
    },
    act: (place) =>
      Effect.map(Effect.zipRight(place.put(CONTROL), retire(place)), (locator) =>
        Effect.gen(function* () {
          const { client, project, found, exported } = place;
          const recalled = yield* client.recall({ locator });
          const byWords = yield* found("is the ledger still in the old place");
          const latest = yield* client.latest({ relation: "latest-question", session: "s", project, limit: 5 });
          return {
            status: recalled.status,
            recalledBytes: Buffer.byteLength(recalled.text ?? ""),
            byWords,
            byPath: yield* found("src/old/ledger.ts"),
            latest: latest.hits.map(({ documentId }) => documentId),
            live: (yield* exported({ liveOnly: true })).flatMap(({ id, text }) =>
              text.includes("ledger") ? [id] : [],
            ),
          };
        }),
      ),
  }));

// `archive.locator-version`: a locator gives the version that it was made for, or nothing.

type Result<A> = Effect.Effect<A, ArchiveError>;

const TEXT = "Is the ledger limit 100?";
const SAME_LENGTH = "Is the ledger limit 200?";

const firstLocator = ({ hits }: { readonly hits: ReadonlyArray<{ readonly locator: string }> }): string =>
  hits[0]?.locator ?? "";

const SOURCES: Readonly<Record<string, (project: ScenarioProject, receipt: string) => Result<string>>> = {
  receipt: (_, receipt) => Effect.succeed(receipt),
  search: ({ client, project }) =>
    Effect.map(client.search({ query: "ledger", project, waitMs: 60_000 }), firstLocator),
  latest: ({ client, project }) =>
    Effect.map(client.latest({ relation: "latest-question", session: "s", project, waitMs: 60_000 }), firstLocator),
};

const KEPT: Facts = { status: "resolved", version: 1, text: hashText(TEXT) };
const SUPERSEDED: Facts = { status: "superseded", version: 1, text: null };

const CHANGES: ReadonlyArray<
  readonly [id: string, expected: Facts, change: (project: ScenarioProject) => Result<unknown>]
> = [
  ["other-documents", KEPT, ({ put }) => put({ id: "b", text: SAME_LENGTH })],
  ["same-id-in-another-project", KEPT, ({ put, project }) => put({ project: `${project}-2`, text: SAME_LENGTH })],
  ["version-of-the-same-length", SUPERSEDED, ({ put }) => put({ text: SAME_LENGTH })],
  ["version-with-the-same-text", SUPERSEDED, ({ put }) => put({ text: TEXT, metadata: { edited: true } })],
  [
    "changed-and-changed-back",
    SUPERSEDED,
    ({ put }) => Effect.all([put({ text: SAME_LENGTH }), put({ text: TEXT, createdAt: CREATED_AT + 1 })]),
  ],
  [
    "forgotten-and-written-anew",
    { status: "missing", version: null, text: null },
    ({ client, project, put }) =>
      Effect.all([client.forget({ project }), put({ text: SAME_LENGTH, createdAt: CREATED_AT + 1 })]),
  ],
];

const recalled = ({ client }: ScenarioProject, locator: string): Result<Facts> =>
  Effect.map(client.recall({ locator }), ({ status, text, provenance }) => ({
    status,
    version: provenance?.version ?? null,
    text: text === null ? null : hashText(text),
  }));

/** Each character changed, each pair of neighbours swapped, and one character more or fewer. */
const slips = (locator: string): ReadonlyArray<string> =>
  [...locator]
    .flatMap((character, at) => [
      locator.slice(0, at) + (character === "1" ? "2" : "1") + locator.slice(at + 1),
      locator.slice(0, at) + locator.charAt(at + 1) + character + locator.slice(at + 2),
    ])
    .concat(locator.slice(0, -1), `${locator}0`)
    .filter((slip) => slip !== locator);

const ALTERED: Scenario = {
  id: "altered",
  moments: ["running", "stopped"],
  expected: { statuses: ["invalid"] },
  act: ({ client, put }) =>
    Effect.map(Effect.zipLeft(put({ text: TEXT }), put({ text: SAME_LENGTH })), (locator) =>
      Effect.map(
        Effect.forEach(slips(locator), (slip) => client.recall({ locator: slip })),
        (answers) => ({ tried: answers.length, statuses: [...new Set(answers.map(({ status }) => status))] }),
      ),
    ),
};

const SECOND_VERSION: Scenario = {
  id: "second-version",
  moments: MOMENTS,
  expected: { ...KEPT, version: 2 },
  act: (project) =>
    Effect.map(Effect.zipRight(project.put({ text: SAME_LENGTH }), project.put({ text: TEXT })), (locator) =>
      recalled(project, locator),
    ),
};

export const locatorScenarios = (): ReadonlyArray<Scenario> => [
  ...Object.entries(SOURCES).flatMap(([source, locate]) =>
    CHANGES.map(
      ([id, expected, change]): Scenario => ({
        id: `${id}/${source}`,
        moments: MOMENTS,
        expected,
        act: (project) =>
          Effect.gen(function* () {
            const locator = yield* locate(project, yield* project.put({ text: TEXT }));
            yield* change(project);
            return recalled(project, locator);
          }),
      }),
    ),
  ),
  SECOND_VERSION,
  ALTERED,
];
