/**
 * The indexer under strain: a burst of writes that it cannot follow, whose backlog must drain by itself, and the
 * daemon's peak memory on the documents that cost it most.
 */

import { Effect, Option, Schedule, type Scope } from "effect";
import type { Archive } from "../../api/archive.js";
import { ARCHIVE } from "../../backends/registry.js";
import { assistantMessage, userMessage } from "../../corpus-gen/prose.js";
import { times } from "../../corpus-gen/random.js";
import { narrowed } from "../../corpus-gen/topic.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Document } from "../../schemas/document.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { sum } from "../../scoring/statistics.js";
import type { Sampler } from "../harness/benchmark.js";
import type { DaemonFailure } from "../harness/stage.js";
import { MIB, REPLAY, WORST_PLANS, type WorstPlan } from "./gates.js";
import { DIRECT, type Payloads, type StoreAccess, sampleOf, timed, watchPeak } from "./sampling.js";
import { findsById, payloadsFor } from "./writes.js";

const BURSTS = { bursts: 3, results: 12 };
const TINY_BURSTS = { bursts: 1, results: 3 };
const PATIENCE = "60 seconds";

/** The sample's time is that from the last acknowledgement to an empty backlog. */
const sampleBurst = (archive: Archive, documents: ReadonlyArray<Document>): Effect.Effect<Sample, ArchiveError> =>
  Effect.gen(function* () {
    const backlog = Effect.map(archive.status(), (status) => status.backlog);
    const backlogs = yield* Effect.forEach(documents, (document) => Effect.zipRight(archive.put([document]), backlog));
    // A write was acknowledged while an earlier one was still unindexed, so it did not wait for the index.
    const overtook = backlogs.some((count) => count > 1);
    const drain = Effect.repeat(backlog, { until: (count) => count === 0, schedule: Schedule.spaced("20 millis") });
    const [milliseconds, drained] = yield* timed(Effect.timeoutOption(drain, PATIENCE));
    const found = yield* Effect.every(documents, (document) => findsById(archive, document));
    const bytes = sum(documents.map(({ text }) => Buffer.byteLength(text)));
    return sampleOf("burst", ARCHIVE, { milliseconds, bytes, correct: overtook && Option.isSome(drained) && found });
  });

export const burst =
  (access: StoreAccess = DIRECT, size?: typeof BURSTS): Sampler =>
  ({ corpus, archive }) =>
    Effect.gen(function* () {
      const { bursts, results } = size ?? (corpus.scale === "tiny" ? TINY_BURSTS : BURSTS);
      const daemon = yield* access.daemon(archive.folder);
      const payloads = yield* payloadsFor(daemon);
      const samples: Array<Sample> = [];
      for (let round = 0; round < bursts; round++) {
        const documents = times(results, () => [payloads.result(MIB), payloads.message()]).flat();
        samples.push({ ...(yield* sampleBurst(daemon, documents)), round });
      }
      return samples;
    });

const repeated =
  (piece: () => string) =>
  (room: number): string => {
    let text = "";
    while (text.length < room) text += piece();
    return text;
  };

const output = (payloads: Payloads, piece: () => string): Document =>
  payloads.sized("tool-result", "tool", LIMITS.textBytes, repeated(piece));

const letters = ({ topic }: Payloads, count: number): string =>
  String.fromCharCode(...times(count, () => 97 + topic.random.below(26)));

const conversation = (payloads: Payloads): Document => {
  const exchange = (): string => {
    const passage = narrowed(payloads.topic, 16);
    return `[user] ${userMessage(passage)}\n[assistant] ${assistantMessage(passage)}\n`;
  };
  return payloads.sized("message", "user", LIMITS.textBytes, repeated(exchange));
};

/** Each is as long as one write may be. */
const HARD_DOCUMENTS: Readonly<Record<WorstPlan, (payloads: Payloads) => Document>> = {
  // Over a million terms, nearly none of which comes twice.
  "distinct-identifiers": (payloads) =>
    output(payloads, () => `${letters(payloads, 6)}_${letters(payloads, 6)} ${payloads.topic.random.hex(12)}\n`),
  // So many postings that indexing stops early.
  "dense-identifiers": (payloads) =>
    output(payloads, () => `${letters(payloads, 2)}${letters(payloads, 2).toUpperCase()}.`),
  "thousands-of-windows": (payloads) => payloads.result(LIMITS.textBytes),
  "missing-annotations": conversation,
  "most-annotations": (payloads) => {
    const step = LIMITS.textBytes / LIMITS.annotations;
    const annotations = times(LIMITS.annotations, (at) => ({
      start: at * step,
      end: (at + 1) * step,
      role: at % 2 === 0 ? "user" : "assistant",
    }));
    return { ...conversation(payloads), annotations };
  },
};

const SUITE = "worst-plans";
const TINY_PLANS: ReadonlyArray<WorstPlan> = ["thousands-of-windows"];

type NewDaemon = Effect.Effect<Archive, DaemonFailure, Scope.Scope>;

/** A new daemon stores `fresh` and indexes all that is due. After that, each of `expected` must be found. */
const indexing = (
  open: NewDaemon,
  fresh: ReadonlyArray<Document>,
  expected: ReadonlyArray<Document>,
): Effect.Effect<Pick<Sample, "milliseconds" | "bytes" | "correct">, DaemonFailure> =>
  Effect.gen(function* () {
    const daemon = yield* open;
    const peak = yield* watchPeak(daemon);
    const [milliseconds] = yield* timed(Effect.zipRight(daemon.put(fresh), daemon.settle()));
    const bytes = yield* peak;
    return { milliseconds, bytes, correct: yield* Effect.every(expected, (one) => findsById(daemon, one)) };
  }).pipe(Effect.scoped);

/** Gives the backlog that the daemon had just before it was killed. */
const storeAndKill = (open: NewDaemon, documents: ReadonlyArray<Document>): Effect.Effect<number, DaemonFailure> =>
  Effect.gen(function* () {
    const daemon = yield* open;
    yield* daemon.put(documents);
    const { pid, backlog } = yield* daemon.status();
    process.kill(pid, "SIGKILL");
    const isAlive = Effect.isSuccess(Effect.try(() => process.kill(pid, 0)));
    yield* Effect.repeat(isAlive, { while: (alive) => alive, schedule: Schedule.spaced("10 millis") });
    return backlog;
  }).pipe(Effect.scoped);

export const worstPlans =
  (access: StoreAccess = DIRECT, only?: ReadonlyArray<WorstPlan>): Sampler =>
  ({ corpus, archive: { folder } }, progress) =>
    Effect.gen(function* () {
      const plans = only ?? (corpus.scale === "tiny" ? TINY_PLANS : WORST_PLANS);
      const open = access.daemon(folder);
      const payloads = yield* Effect.scoped(Effect.flatMap(open, payloadsFor));
      const samples: Array<Sample> = [];
      for (const plan of plans) {
        progress(samples.length, plans.length + 1);
        const documents = [HARD_DOCUMENTS[plan](payloads)];
        samples.push(sampleOf(plan, ARCHIVE, yield* indexing(open, documents, documents)));
      }
      const unindexed = plans.map((plan) => HARD_DOCUMENTS[plan](payloads));
      const backlog = yield* storeAndKill(open, unindexed);
      const replay = yield* indexing(open, [], unindexed);
      samples.push(sampleOf(REPLAY, ARCHIVE, { ...replay, correct: replay.correct && backlog > 0 }));
      return [...samples, ...samples.map((sample, round) => ({ ...sample, operation: SUITE, round }))];
    });
