/** `archive.locator-version`: a locator gives the version that it was made for, or nothing. */
import { Effect } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { hashText } from "../../text/files.js";
import { CREATED_AT, MOMENTS, type Project, type Scenario } from "./scenario.js";

type Result<A> = Effect.Effect<A, ArchiveError>;

const TEXT = "Is the ledger limit 100?";
const SAME_LENGTH = "Is the ledger limit 200?";

const firstLocator = ({ hits }: { readonly hits: ReadonlyArray<{ readonly locator: string }> }): string =>
  hits[0]?.locator ?? "";

const SOURCES: Readonly<Record<string, (project: Project, receipt: string) => Result<string>>> = {
  receipt: (_, receipt) => Effect.succeed(receipt),
  search: ({ client, project }) =>
    Effect.map(client.search({ query: "ledger", project, waitMs: 60_000 }), firstLocator),
  latest: ({ client, project }) =>
    Effect.map(client.latest({ relation: "latest-question", session: "s", project, waitMs: 60_000 }), firstLocator),
};

const KEPT: Facts = { status: "resolved", version: 1, text: hashText(TEXT) };
const SUPERSEDED: Facts = { status: "superseded", version: 1, text: null };

const CHANGES: ReadonlyArray<readonly [id: string, expected: Facts, change: (project: Project) => Result<unknown>]> = [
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

const recalled = ({ client }: Project, locator: string): Result<Facts> =>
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
