/** `archive.admission-limits`: each kind of bad input is refused by the client and by the daemon, and nothing is stored. */
import { Effect } from "effect";
import { times } from "../../corpus-gen/random.js";
import type { AdmissionError, ArchiveError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { DocumentInput } from "../../schemas/document.js";
import { type DocumentDraft, nested, type RawClient, type Scenario, type ScenarioProject } from "./scenario.js";

type Reason = AdmissionError["reason"];
type Send = (project: ScenarioProject) => Effect.Effect<unknown, ArchiveError>;
type Refusal = readonly [name: string, reason: Reason, draft: DocumentDraft];

const KEYS = ["id", "project", "session", "kind", "role", "author", "parentSession", "supersedes"] as const;
const UNSAFE_KEYS = { long: `${"é".repeat(LIMITS.keyBytes / 2)}x`, nul: "a\0b", surrogate: "a\ud800" };

const names = (count: number): Array<string> => times(count, (at) => `n${at}`);
const marks = (count: number): NonNullable<DocumentDraft["annotations"]> => times(count, () => ({ start: 0, end: 1 }));

const refusals = (): ReadonlyArray<Refusal> => {
  const large = "x".repeat(LIMITS.metadataBytes);
  return [
    ["text", "text-too-large", { text: "x".repeat(LIMITS.textBytes + 1) }],
    ["text-in-bytes", "text-too-large", { text: "語".repeat(LIMITS.textBytes / 3 + 1) }],
    ["metadata", "metadata-too-large", { metadata: { large } }],
    ["metadata-when-escaped", "metadata-too-large", { metadata: { a: "\x01".repeat(LIMITS.metadataBytes / 5) } }],
    ["source-size", "metadata-too-large", { sources: [large] }],
    ["source-count", "too-many-sources", { sources: names(LIMITS.references + 1) }],
    ["supersedes-count", "too-many-sources", { supersedes: names(LIMITS.references + 1) }],
    ["supersedes-size", "metadata-too-large", { supersedes: names(2000).map((name) => name.padEnd(600, "x")) }],
    ["annotation-count", "too-many-annotations", { annotations: marks(LIMITS.annotations + 1) }],
    ["annotation-size", "metadata-too-large", { annotations: [{ start: 0, end: 1, role: large }] }],
    ["annotation-past-text", "malformed", { annotations: [{ start: 0, end: 10_000 }] }],
    ["annotation-reversed", "malformed", { annotations: [{ start: 2, end: 1 }] }],
    ["nested-metadata", "too-deep", { metadata: nested(LIMITS.jsonDepth + 1) }],
    ["nested-metadata-far", "too-deep", { metadata: nested(1000) }],
    ["nested-source", "too-deep", { sources: [nested(LIMITS.jsonDepth)] }],
    ...KEYS.flatMap((field) =>
      Object.entries(UNSAFE_KEYS).map(([name, key]): Refusal => [`${field}-${name}`, "unsafe-key", { [field]: key }]),
    ),
  ];
};

/** The daemon meets these while it decodes the request, before admission. */
const MALFORMED: Readonly<Record<string, DocumentDraft>> = {
  "empty-id": { id: "" },
  "empty-session": { session: "" },
  "impossible-date": { createdAt: "2025-02-30" },
  "expiry-out-of-range": { expiresAt: 9e15 },
  "negative-annotation": { annotations: [{ start: -1, end: 1 }] },
};

/** Without these, refusing everything would pass. */
const atTheLimits = (): Readonly<Record<string, DocumentDraft>> => ({
  text: { text: " ".repeat(LIMITS.textBytes), kind: "tool-result" },
  metadata: { metadata: { a: "x".repeat(LIMITS.metadataBytes - '{"a":""}'.length) } },
  sources: { sources: names(LIMITS.references) },
  annotations: { annotations: marks(LIMITS.annotations) },
  depth: { metadata: nested(LIMITS.jsonDepth) },
  key: { id: "é".repeat(LIMITS.keyBytes / 2) },
});

const putRaw = ({ call }: RawClient, documents: ReadonlyArray<DocumentInput>): Effect.Effect<unknown, ArchiveError> =>
  call(
    "put",
    documents.map(({ text, ...fields }) => ({ fields, size: Buffer.byteLength(text) })),
    Buffer.from(documents.map(({ text }) => text).join("")),
  );

const versionsIn = (client: RawClient): Effect.Effect<number, ArchiveError> =>
  Effect.map(client.status(), (counts) => counts.documents + counts.superseded + counts.expired + counts.forgotten);

const sending = (id: string, outcome: string, send: Send, stored = 0): Scenario => ({
  id,
  moments: ["running"],
  expected: { outcome, newVersions: stored, exported: stored },
  act: (project) =>
    Effect.succeed(
      Effect.gen(function* () {
        const before = yield* versionsIn(project.client);
        const outcome = yield* Effect.match(send(project), {
          onSuccess: () => "accepted",
          onFailure: (error) => (error._tag === "InputError" ? error._tag : `${error._tag}:${error.reason}`),
        });
        const newVersions = (yield* versionsIn(project.client)) - before;
        return { outcome, newVersions, exported: (yield* project.exported()).length };
      }),
    ),
});

/** A good document goes first in the same call, and must not be stored either. */
const bothWays = (name: string, draft: DocumentDraft, byClient: string, byDaemon: string): ReadonlyArray<Scenario> => {
  const batch = ({ document }: ScenarioProject): ReadonlyArray<DocumentInput> => [
    document({ id: "good" }),
    document(draft),
  ];
  return [
    sending(`${name}/client`, byClient, (project) => project.client.put(batch(project))),
    sending(`${name}/raw`, byDaemon, (project) => putRaw(project.client, batch(project))),
  ];
};

const refused = (reason: Reason): string => `AdmissionError:${reason}`;

const withBytes =
  (size: number, bytes: ReadonlyArray<number>): Send =>
  ({ client, document }) => {
    const { text: _, ...fields } = document();
    return client.call("put", [{ fields, size }], Buffer.from(bytes));
  };

const PART = Buffer.alloc(1024 * 1024, " ");

const inParts =
  (draft: DocumentDraft): Send =>
  ({ client, document, project: upload }) => {
    const { text: _, ...fields } = document(draft);
    return Effect.zipRight(
      client.call("stagePart", { upload, offset: 0 }, PART),
      client.call("putParts", { upload, fields, size: PART.length }),
    );
  };

export const admissionScenarios = (): ReadonlyArray<Scenario> => [
  ...refusals().flatMap(([name, reason, draft]) => bothWays(name, draft, refused(reason), refused(reason))),
  ...Object.entries(MALFORMED).flatMap(([name, draft]) => bothWays(name, draft, refused("malformed"), "InputError")),
  sending("text-surrogate/client", refused("malformed"), ({ put }) => put({ text: "half \ud83d" })),
  sending("metadata-not-json/client", refused("malformed"), ({ put }) => put({ metadata: { n: Number.NaN } })),
  sending("text-not-utf-8/raw", refused("malformed"), withBytes(2, [0xc3, 0x28])),
  sending("text-cut-short/raw", refused("malformed"), withBytes(9, [0x61])),
  sending("unsafe-key/parts", refused("unsafe-key"), inParts({ id: UNSAFE_KEYS.nul })),
  sending("nested-metadata/parts", refused("too-deep"), inParts({ metadata: nested(LIMITS.jsonDepth + 1) })),
  sending("text/parts", refused("text-too-large"), ({ client, project: upload }) =>
    client.call("stagePart", { upload, offset: LIMITS.joinedTextBytes }, PART),
  ),
  ...Object.entries(atTheLimits()).map(([name, draft]) =>
    sending(`${name}/at-the-limit`, "accepted", ({ client, document }) => client.put([document(draft)]), 1),
  ),
];
