/**
 * What the archive's cases are made of: a real daemon that may be stopped or killed, scenarios that act on it, and
 * documents that are easy to store or give back wrongly. A scenario acts once on a project of its own, and says how to
 * look at the result, as often as it is asked.
 */

import { Chunk, Effect, Schedule, type Scope, Stream } from "effect";
import { type Archive, archiveOver, connectArchive, connectCalls } from "../../api/archive.js";
import { stopDaemon } from "../../archive/daemon/client.js";
import { ownDaemon } from "../../backends/archive.js";
import { times } from "../../corpus-gen/random.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Call } from "../../schemas/archive/protocol.js";
import type { Receipt, Status } from "../../schemas/archive/results.js";
import type { Document, DocumentInput } from "../../schemas/document.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { messageOf } from "../../schemas/message.js";
import { hashText, remove } from "../../text/files.js";
import { type DaemonFailure, MeasurementError } from "../harness/stage.js";

export interface RawClient extends Archive {
  /** The protocol itself, with none of the client's own checks. */
  readonly call: Call;
}

/** Stands between the checks and the daemon, as a planted fault does. */
export type WrapClient = (client: RawClient) => RawClient;

export interface DaemonUnderTest {
  /** It starts no daemon and repeats no call, so an unplanned crash fails the check that met it. */
  readonly client: RawClient;
  readonly start: Effect.Effect<void, DaemonFailure>;
  readonly stop: Effect.Effect<void, DaemonFailure>;
  /** Its status, and the means to send it SIGKILL with nothing in between. That waits until it has gone. */
  readonly aim: Effect.Effect<
    { readonly status: Status; readonly kill: Effect.Effect<void, DaemonFailure> },
    DaemonFailure
  >;
}

export const daemonUnderTest = (
  store: string,
  wrap: WrapClient,
): Effect.Effect<DaemonUnderTest, DaemonFailure, Scope.Scope> =>
  Effect.gen(function* () {
    yield* remove(store);
    const owner = yield* ownDaemon(store);
    const call = yield* connectCalls({ store, start: false });
    const watcher = yield* connectArchive({ store, start: false });

    const untilGone = Effect.ignore(Effect.retry(Effect.flip(watcher.status()), Schedule.spaced("5 millis")));
    const kill = (pid: number): Effect.Effect<void, DaemonFailure> =>
      Effect.zipRight(
        Effect.try({
          try: () => process.kill(pid, "SIGKILL"),
          catch: (cause) => new MeasurementError({ message: messageOf(cause) }),
        }),
        untilGone,
      );
    const start = Effect.gen(function* () {
      yield* owner.status();
      // A connection to the last daemon is found closed by its first use.
      yield* Effect.all([Effect.ignore(call("status", null)), Effect.ignore(watcher.status())]);
    });
    yield* start;
    return {
      client: wrap({ ...archiveOver(call), call }),
      start,
      stop: Effect.asVoid(stopDaemon(store)),
      aim: Effect.map(watcher.status(), (status) => ({ status, kill: kill(status.pid) })),
    };
  });

/** What has just happened to the daemon: nothing, a compaction and a new index, `kill -9`, or an orderly stop. */
export const MOMENTS = ["running", "rebuilt", "killed", "stopped"] as const;
export type Moment = (typeof MOMENTS)[number];

type Result<A> = Effect.Effect<A, ArchiveError>;

export type DocumentDraft = Partial<DocumentInput>;

export interface ScenarioProject {
  readonly client: RawClient;
  readonly project: string;
  /** A user's message of this project, in which the draft's fields replace the usual ones. */
  readonly document: (draft?: DocumentDraft) => DocumentInput;
  /** Stores one, and gives the receipt's locator. */
  readonly put: (draft?: DocumentDraft) => Result<string>;
  /** Every version, in the order of admission. */
  readonly exported: (options?: { readonly liveOnly: true }) => Result<ReadonlyArray<Document>>;
  /** The ids of a search's hits, sorted. */
  readonly found: (query: string) => Result<ReadonlyArray<string>>;
}

export interface Scenario {
  readonly id: string;
  /** When it is looked at, each time as a case. It acts just before the first. */
  readonly moments: ReadonlyArray<Moment>;
  readonly expected: Facts;
  readonly act: (project: ScenarioProject) => Result<Result<Facts>>;
}

export const CREATED_AT: number = Date.UTC(2025, 0, 1);

export const locatorOf = (receipt: Receipt | undefined): string =>
  receipt === undefined || receipt.status === "forgotten" ? "" : receipt.locator;

export const projectOf = (client: RawClient, project: string): ScenarioProject => {
  const usual = { id: "a", project, session: "s", kind: "message", role: "user", createdAt: CREATED_AT };
  const document = (draft: DocumentDraft = {}): DocumentInput => ({
    ...usual,
    text: "Where is the ledger kept?",
    ...draft,
  });
  return {
    client,
    project,
    document,
    put: (draft) => Effect.map(client.put([document(draft)], { inParts: true }), ([receipt]) => locatorOf(receipt)),
    exported: (options) => Effect.map(Stream.runCollect(client.export({ project, ...options })), Chunk.toReadonlyArray),
    found: (query) =>
      Effect.map(client.search({ query, project, limit: 1000, waitMs: 60_000 }), ({ hits }) =>
        hits.map(({ documentId }) => documentId).sort(),
      ),
  };
};

export type SampleDocument = DocumentDraft & { readonly text: string };

export const LANDMARK = "landmark";

/** No two lines are alike, so that a piece that is out of place changes the hash. */
export const numberedLines = (bytes: number, words = "step done"): string =>
  times(
    Math.ceil(bytes / (Buffer.byteLength(words) + 8)),
    (line) => `${String(line).padStart(6, "0")} ${words}\n`,
  ).join("");

const around = (text: string): string => `${text} ${LANDMARK} ${text}`;

export const nested = (depth: number): Readonly<Record<string, unknown>> =>
  depth > 1 ? { in: nested(depth - 1) } : {};

export const samples = (): Readonly<Record<string, SampleDocument>> => ({
  plain: { text: around("plain words") },
  "white-space": { text: around(" \t\r\n\r\n \n") },
  "byte-order-mark": { text: around("\ufeff") },
  "control-characters": { text: around("\0\x01\x1b[31m\x7f\u2028\u0085") },
  "unnormalised-unicode": { text: around("e\u0301 é Å Å ﬁ 👩‍👩‍👧 \ufffd \u{10ffff} שלום") },
  "json-escapes": { text: around('"\\n" \\u0000 \\\\ </script>') },
  "10-kib": { kind: "tool-result", text: around(numberedLines(5 * 1024)) },
  "1-mib": { kind: "tool-result", text: around(numberedLines(512 * 1024, "compiled the module and linked it")) },
  "wide-characters": { kind: "tool-result", text: around(numberedLines(100_000, "検証に失敗しました🙂é")) },
  "repeated-chunks": { kind: "tool-result", text: around("0123456789abcde\n".repeat(16_384)) },
  "ordered-sources": { text: around("sources"), sources: ["z", "a", { path: "b.ts", line: 9 }, "a", "10", "9", ""] },
  "most-sources": { text: around("many"), sources: times(LIMITS.references, (at) => `key-${(at * 7919) % 4099}`) },
  "odd-metadata": {
    text: around("meta"),
    metadata: { b: [null, 1.5, "é\0"], a: nested(30), constructor: { "": false } },
  },
  "large-metadata": { text: around("large"), metadata: { note: numberedLines(200_000) } },
  "odd-keys": { text: around("keys"), id: "../a/b:c\n🙂", session: "é".repeat(LIMITS.keyBytes / 2), author: "Zoë" },
});

/** Lists keep their order, and objects do not have one. */
export const hashJson = (value: unknown): string =>
  hashText(
    JSON.stringify(value ?? null, (_, member: unknown) =>
      typeof member === "object" && member !== null && !Array.isArray(member)
        ? Object.fromEntries(Object.entries(member).sort(([one], [other]) => (one < other ? -1 : 1)))
        : member,
    ),
  );
