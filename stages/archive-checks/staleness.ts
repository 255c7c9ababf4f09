/** `archive.no-stale-evidence`: no search, recall or export of live documents offers what was superseded or has expired. */
import { Clock, Effect } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { numberedLines } from "./samples.js";
import { CREATED_AT, type Draft, MOMENTS, type Project, type Scenario } from "./scenario.js";

/** The stale text is the better match for every query, and the latest question. */
const STALE: Draft = { text: "Is the ledger still in src/old/ledger.ts?", createdAt: CREATED_AT + 9 };
const CONTROL: Draft = { id: "control", text: "Who reads the ledger?" };
const SOON_MS = 150;

const replacement = (draft: Draft): Draft => ({
  role: "assistant",
  text: "It has moved.",
  createdAt: CREATED_AT + 10,
  ...draft,
});

type Step = Effect.Effect<unknown, ArchiveError>;

/** Each stores the stale document, makes it stale, and gives its locator. */
type Retire = (project: Project) => Effect.Effect<string, ArchiveError>;

const then =
  (steps: (project: Project) => ReadonlyArray<Step>, stale: Draft = {}): Retire =>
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
