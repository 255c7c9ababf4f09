/**
 * What all benchmarks take their samples with: the clock, the two ways to reach a store, new documents to write, and
 * readings of memory and disk that come from the system rather than from the store.
 */

import { readFile } from "node:fs/promises";
import { Effect, Either, Schedule, type Scope } from "effect";
import { type Archive, openArchive } from "../../api/archive.js";
import { ownDaemon } from "../../backends/archive.js";
import { CORPUS_END } from "../../corpus-gen/corpus.js";
import { assistantMessage, userMessage } from "../../corpus-gen/prose.js";
import { Random } from "../../corpus-gen/random.js";
import { toolResult } from "../../corpus-gen/tools.js";
import { narrowed, projectTopic, type Topic } from "../../corpus-gen/topic.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { type Document, DocumentId, ProjectId, SessionId } from "../../schemas/document.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { type FileError, onDisk } from "../../text/files.js";
import { type DaemonFailure, MeasurementError } from "../harness/stage.js";

export const timed = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<readonly [number, A], E, R> =>
  Effect.suspend(() => {
    const start = performance.now();
    return Effect.map(work, (result) => [performance.now() - start, result]);
  });

export const sampleOf = (operation: string, backend: string, seen: Partial<Sample>): Sample => ({
  operation,
  backend,
  round: 0,
  milliseconds: 0,
  bytes: 0,
  correct: true,
  ...seen,
});

type OpenStore = (store: string) => Effect.Effect<Archive, ArchiveError | FileError, Scope.Scope>;

export interface StoreAccess {
  readonly daemon: OpenStore;
  readonly inProcess: OpenStore;
}

export const DIRECT: StoreAccess = { daemon: ownDaemon, inProcess: openArchive };

const BENCH_PROJECT: ProjectId = ProjectId.make("benchmark");

const ID_DIGITS = 24;
const SESSION_DOCUMENTS = 100;

export class Payloads {
  readonly topic: Topic;
  private count = 0;
  private session = "";

  /** With the count of the store's versions as the seed, a stage that is run again writes other documents. */
  constructor(seed: number) {
    this.topic = projectTopic(new Random(seed, "payloads"), BENCH_PROJECT);
  }

  /** The text starts with the id, which is how a search finds this document alone. */
  document(kind: string, role: string, body: string): Document {
    const id = DocumentId.make(this.topic.random.hex(ID_DIGITS));
    if (this.count++ % SESSION_DOCUMENTS === 0) this.session = id;
    const [session, createdAt] = [SessionId.make(this.session), CORPUS_END + 1000 * this.count];
    // A flat string, so that neither arm pays for joining its pieces.
    const text = Buffer.from(`${id}\n${body}`).toString();
    return { id, project: BENCH_PROJECT, session, kind, role, createdAt, text };
  }

  message(): Document {
    const passage = narrowed(this.topic, 16);
    return this.topic.random.chance(0.3)
      ? this.document("message", "user", userMessage(passage))
      : this.document("message", "assistant", assistantMessage(passage));
  }

  /** A text of exactly `bytes` bytes, from what `write` gives for the room that the id leaves. */
  sized(kind: string, role: string, bytes: number, write: (room: number) => string): Document {
    const body = Buffer.alloc(bytes - ID_DIGITS - 1, "\n");
    body.write(write(body.length));
    return this.document(kind, role, body.toString());
  }

  result(bytes: number): Document {
    return this.sized("tool-result", "tool", bytes, (room) => toolResult(narrowed(this.topic, 150), room));
  }
}

export const KERNEL_TELLS: boolean = process.platform === "linux";

/** A process's resident set, now or at its peak. Only where `KERNEL_TELLS`. */
export const kernelBytes = (
  pid: number,
  field: "VmRSS" | "VmHWM",
): Effect.Effect<number, FileError | MeasurementError> =>
  onDisk(() => readFile(`/proc/${pid}/status`, "utf8")).pipe(
    Effect.flatMap((status) =>
      Either.fromNullable(
        new RegExp(`^${field}:\\s*(\\d+) kB`, "m").exec(status),
        () => new MeasurementError({ message: `process ${pid} has no ${field}` }),
      ),
    ),
    Effect.map(([, kib]) => 1024 * Number(kib)),
  );

export const residentBytes = (daemon: Archive): Effect.Effect<number, DaemonFailure> =>
  Effect.flatMap(daemon.status(), ({ pid, rssBytes }) =>
    KERNEL_TELLS ? kernelBytes(pid, "VmRSS") : Effect.succeed(rssBytes),
  );

/** Gives the reading of the peak. Linux keeps a process's peak exactly; elsewhere the daemon is asked often. */
export const watchPeak = (
  daemon: Archive,
): Effect.Effect<Effect.Effect<number, DaemonFailure>, DaemonFailure, Scope.Scope> =>
  Effect.gen(function* () {
    const { pid } = yield* daemon.status();
    if (KERNEL_TELLS) return kernelBytes(pid, "VmHWM");
    let peak = 0;
    const look = Effect.map(daemon.status(), ({ rssBytes }) => {
      peak = Math.max(peak, rssBytes);
      return peak;
    });
    yield* Effect.forkScoped(Effect.repeat(look, Schedule.spaced("20 millis")));
    return look;
  });
