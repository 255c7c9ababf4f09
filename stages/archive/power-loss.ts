/**
 * The cases of `archive.power-loss`. The real daemon does seeded work under recorder.c, which is compiled on the spot
 * and traces its writes and syncs; each kind of work takes another way to the disk. A workload is recorded once, and
 * each case opens what a power loss during it might leave.
 */

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { Array as Arrays, Effect, type Scope } from "effect";
import { workPath } from "../../analysis/layout.js";
import { archiveOver, connectCalls, openArchive } from "../../api/archive.js";
import { verifyStore } from "../../api/upkeep.js";
import { stopDaemon } from "../../archive/daemon/client.js";
import { itemAt, Random, times } from "../../corpus-gen/random.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { packagePath } from "../../schemas/package.js";
import { makeFolder, onDisk, remove } from "../../text/files.js";
import type { MakeChecks } from "../harness/cases.js";
import { type DaemonFailure, MeasurementError } from "../harness/stage.js";
import {
  afterCrash,
  Disk,
  differingFiles,
  FATES,
  type Fate,
  fileKindOf,
  type Inode,
  inFolder,
  readImage,
  readTrace,
  type TraceEvent,
  writeImage,
} from "./disk.js";
import type { POWER_LOSS_SUITES } from "./gates.js";
import {
  audit,
  type CutOff,
  findingsOf,
  type HistoryStep,
  inTurn,
  markersOf,
  NO_FINDINGS,
  PROJECT,
  promisedAt,
  type SentVersion,
  smallCalls,
  WriteHistory,
} from "./history.js";
import { LANDMARK, type RawClient } from "./scenario.js";

/** A daemon ends by itself after this long without a call, should this process be killed. */
const IDLE_MS = 60_000;

const cc = (...args: ReadonlyArray<string>): Effect.Effect<unknown, DaemonFailure> =>
  onDisk(() => promisify(execFile)("cc", args));

/** Whether this is Linux, with a C compiler and the C library's headers. */
export const canRecord: Effect.Effect<boolean> = Effect.suspend(() =>
  process.platform === "linux"
    ? Effect.isSuccess(cc("-fsyntax-only", "-include", "pthread.h", "-x", "c", "/dev/null"))
    : Effect.succeed(false),
);

const compileRecorder = (folder: string): Effect.Effect<unknown, DaemonFailure> =>
  cc("-shared", "-fPIC", "-pthread", "-o", join(folder, "recorder.so"), packagePath("stages/archive/recorder.c"));

interface RecordedDaemon {
  readonly client: RawClient;
  readonly stop: Effect.Effect<void, DaemonFailure>;
  /** Has the daemon killed at its next write, sync or reply, and waits until it has gone. */
  readonly kill: Effect.Effect<void, DaemonFailure>;
}

interface Recorder {
  /** The folder whose changes are traced. It starts empty, and the store is made in it. */
  readonly root: string;
  readonly trace: string;
  /** The trace's length, which serves as the time. */
  readonly now: () => number;
  /** Each daemon goes on with the same store and the same trace. */
  readonly start: Effect.Effect<RecordedDaemon, DaemonFailure, Scope.Scope>;
}

const STORE = "store";

/** `folder` holds the compiled recorder, and one recording at a time. */
const newRecorder = (folder: string, nodeFlags: ReadonlyArray<string>): Effect.Effect<Recorder, DaemonFailure> =>
  Effect.gen(function* () {
    const real = yield* onDisk(() => realpath(folder));
    const [root, trace, killFile] = [join(real, "recorded"), join(real, "trace"), join(real, "kill")];
    const store = join(root, STORE);
    yield* Effect.all([remove(root), makeFolder(root), onDisk(() => writeFile(trace, ""))]);
    const env = {
      ...process.env,
      // Relative, since the loader splits the value at spaces and colons.
      LD_PRELOAD: "./recorder.so",
      // Writes through io_uring would pass the C library by.
      UV_USE_IO_URING: "0",
      RECORDER_ROOT: root,
      RECORDER_TRACE: trace,
      RECORDER_KILL: killFile,
    };
    const argv = [...nodeFlags, packagePath("dist", "daemon.js"), store, String(IDLE_MS)];

    const start = Effect.gen(function* () {
      yield* remove(killFile);
      const { child, ended } = yield* Effect.acquireRelease(
        Effect.sync(() => {
          const started = spawn(process.execPath, argv, { cwd: real, env, stdio: ["ignore", "pipe", "ignore"] });
          return { child: started, ended: once(started, "exit") };
        }),
        (daemon) => Effect.ignore(onDisk(() => Promise.all([daemon.child.kill("SIGKILL"), daemon.ended]))),
      );
      const [said] = yield* onDisk(() => Promise.race([once(child.stdout, "data"), ended]));
      const call = yield* connectCalls({ store, start: false });
      yield* Effect.mapError(
        call("status", null),
        () => new MeasurementError({ message: `the recorded daemon did not start: ${said}` }),
      );
      const untilGone = Effect.asVoid(onDisk(() => ended));
      const condemn = onDisk(() => writeFile(killFile, ""));
      return {
        client: { ...archiveOver(call), call },
        stop: Effect.zipRight(stopDaemon(store), untilGone),
        // The call gives an idle daemon something to record.
        kill: Effect.all([condemn, Effect.ignore(call("status", null)), untilGone], { discard: true }),
      };
    });
    return { root, trace, now: () => statSync(trace).size, start };
  });

const KIB = 1024;

const together =
  (steps: ReadonlyArray<HistoryStep>): HistoryStep =>
  (client) =>
    Effect.forEach(steps, (step) => step(client), { concurrency: "unbounded", discard: true });

/** It makes the indexer read, which moves the journal's frames into RocksDB's log without a sync. */
const search: HistoryStep = (client) => client.search({ query: LANDMARK, project: PROJECT, limit: 1, waitMs: 60_000 });

type Work = (history: WriteHistory, random: Random) => HistoryStep;

const WORK = {
  small: (history, random) => inTurn(times(3, () => inTurn([smallCalls(history, random, 4), search]))),
  concurrent: (history, random) => together([...times(4, () => smallCalls(history, random, 5)), search]),
  /** Too large for the journal, between calls that are not. */
  large: (history, random) =>
    inTurn(
      times(2, () =>
        inTurn([
          history.put([{ text: random.between(2, 70) * KIB, metadata: 130 * KIB }]),
          smallCalls(history, random, 2),
        ]),
      ),
    ),
  parts: (history, random) =>
    together([history.putInParts({ text: random.between(70 * KIB, 140 * KIB) }), smallCalls(history, random, 3)]),
  /** The journal goes round three times or more, and RocksDB fills its memory, starts a new log and flushes. */
  laps: (history, random) =>
    inTurn(times(72, () => inTurn([history.put([{ text: 100, metadata: random.between(70, 120) * KIB }]), search]))),
  compaction: (history, random) =>
    inTurn([history.forget(8), together([(client) => client.compact(), smallCalls(history, random, 10)])]),
} satisfies Record<string, Work>;

/** What one daemon does, from its start to its end. */
interface DaemonSession {
  readonly work: ReadonlyArray<keyof typeof WORK>;
  readonly ending: "stopped" | "killed";
}

type PowerWorkload = (random: Random) => ReadonlyArray<DaemonSession>;

export const SHORT_WORKLOAD: PowerWorkload = () => [{ work: ["small", "large", "concurrent"], ending: "stopped" }];

/** Every kind of work in a seeded order, over three daemons, of which one is killed. */
const FULL_WORKLOAD: PowerWorkload = (random) => {
  const work = random.shuffled(["small", "concurrent", "large", "large", "parts", "laps", "compaction"] as const);
  const endings = [...random.shuffled(["killed", "stopped"] as const), "stopped"] as const;
  return endings.map((ending, at) => ({ work: work.filter((_, index) => index % endings.length === at), ending }));
};

const runSession = (
  { work, ending }: DaemonSession,
  recorder: Recorder,
  history: WriteHistory,
  random: Random,
): Effect.Effect<void, DaemonFailure> =>
  Effect.gen(function* () {
    const { client, stop, kill } = yield* recorder.start;
    yield* inTurn([history.sendAgain, ...work.map((name) => WORK[name](history, random))])(client);
    if (ending === "stopped") return yield* stop;
    const cutOff = WORK[random.pick(["concurrent", "large", "compaction"] as const)](history, random);
    const killed = Effect.delay(kill, random.between(2, 40));
    yield* Effect.all([Effect.catchTag(cutOff(client), "DaemonError", () => Effect.void), killed], { concurrency: 2 });
  }).pipe(Effect.scoped);

/** Where the power fails: just after a reply, in a state of each kind alike, between two logs, or after any event. */
const AIMS = ["reply", "rare-state", "two-logs", "rare-state", "anywhere"] as const;
type CrashPoint = (typeof AIMS)[number];

/** How the daemon is started. A planted fault loads a module that takes a sync out of it. */
export interface DaemonBuild {
  readonly nodeFlags: ReadonlyArray<string>;
}

interface Recording {
  readonly events: ReadonlyArray<TraceEvent>;
  readonly versions: ReadonlyArray<SentVersion>;
  /** Indexes of events, in groups. A crash point is drawn from a group that is drawn first. */
  readonly points: Readonly<Record<CrashPoint, ReadonlyArray<ReadonlyArray<number>>>>;
}

const nameOf = (event: TraceEvent): string => (event.kind === "reply" ? "reply" : `${event.kind}:${event.inode.path}`);

const isLog = (path: string): boolean => fileKindOf(path) === "log";

const crashPoints = (events: ReadonlyArray<TraceEvent>): Recording["points"] => {
  const disk = new Disk();
  const removed = new Set<string>();
  const points = events.map((event, index) => {
    disk.add(event);
    for (const [path, named] of event.kind === "entries" ? event.entries : [])
      named ? removed.delete(path) : removed.add(path);
    const unsynced = [...disk.unsynced.keys()].map(({ path }) => path).filter((path) => !removed.has(path));
    const last = event.kind === "reply" ? "" : fileKindOf(event.inode.path);
    const state = [event.kind, last, ...unsynced.map(fileKindOf).sort()].join();
    return { index, state, isReply: event.kind === "reply", logs: unsynced.filter(isLog).length };
  });
  const byState = (chosen: typeof points): ReadonlyArray<ReadonlyArray<number>> =>
    Object.values(Arrays.groupBy(chosen.length > 0 ? chosen : points, ({ state }) => state)).map((group) =>
      group.map(({ index }) => index),
    );
  return {
    reply: [points.flatMap(({ index, isReply }) => (isReply ? [index] : []))],
    "rare-state": byState(points),
    "two-logs": byState(points.filter(({ logs }) => logs > 1)),
    anywhere: [points.map(({ index }) => index)],
  };
};

const record = (
  folder: string,
  build: DaemonBuild,
  workload: PowerWorkload,
  seed: number,
): Effect.Effect<Recording, DaemonFailure> =>
  Effect.gen(function* () {
    const random = new Random(seed, "workload");
    const recorder = yield* newRecorder(folder, build.nodeFlags);
    const history = new WriteHistory(new Random(seed, "history"), recorder.now);
    for (const session of workload(random)) yield* runSession(session, recorder, history, random);
    const events = readTrace(yield* onDisk(() => readFile(recorder.trace)));

    // RocksDB writes its diagnostic log through stdio, whose writes stay inside the C library. Nothing reads it back.
    const replayed = afterCrash(new Disk(events), () => "kept", random).files;
    const missed = differingFiles(replayed, yield* readImage(recorder.root)).filter((path) => !/\/LOG\b/.test(path));
    if (missed.length > 0)
      return yield* new MeasurementError({ message: `the recorder missed changes to ${missed.join(", ")}` });
    return { events, versions: history.versions, points: crashPoints(events) };
  });

/** A client that held its answer before the next reply was recorded had been sent it before the crash. */
const cutOffAfter = (events: ReadonlyArray<TraceEvent>, index: number): CutOff => ({
  sentBy: itemAt(events, index).time,
  answeredBy: (events.find(({ kind }, at) => at > index && kind === "reply")?.time ?? Number.MAX_VALUE) - 1,
});

const chooseFates = (aim: CrashPoint, disk: Disk, random: Random): ((inode: Inode) => Fate) => {
  const newestLog = [...disk.unsynced.keys()].findLast(({ path }) => isLog(path));
  const losesAll = aim !== "two-logs" && random.chance(0.25);
  return (inode) => {
    if (aim === "two-logs" && (inode.isFolder || inode === newestLog)) return "kept";
    return losesAll || random.chance(0.2) ? "dropped" : random.pick(FATES);
  };
};

const hasGapBetweenLogs = (fates: ReadonlyMap<string, Fate>): boolean => {
  const logs = [...fates].flatMap(([path, fate]) => (isLog(path) ? [fate] : []));
  return logs.slice(0, Math.max(0, logs.lastIndexOf("kept"))).some((fate) => fate !== "kept");
};

const loseThePower = (
  recording: Recording,
  folder: string,
  aim: CrashPoint,
  seed: number,
): Effect.Effect<Facts, DaemonFailure> =>
  Effect.gen(function* () {
    const { events, versions, points } = recording;
    const random = new Random(seed, "power-loss");
    const index = random.pick(random.pick(points[aim]));
    const disk = new Disk(events.slice(0, index + 1));
    const { files, fates } = afterCrash(disk, chooseFates(aim, disk, random), random);
    const cutOff = cutOffAfter(events, index);
    const owed = markersOf(versions.filter((version) => promisedAt(version, cutOff).present));
    yield* writeImage(folder, files);
    const store = join(folder, STORE);
    const findings = findingsOf(verifyStore(store)).pipe(
      // The power may have failed before there was a store.
      Effect.catchIf(
        (error) => owed.length === 0 && error._tag === "InputError",
        () => Effect.succeed([]),
      ),
    );
    const findingsBefore = yield* findings;
    const seen = yield* Effect.flatMap(openArchive(store), (archive) => audit(archive, versions, cutOff)).pipe(
      Effect.scoped,
      Effect.map((faults) => ({ ...faults, refusal: null })),
      Effect.catchTag("StoreError", ({ reason, detail }) =>
        Effect.succeed({ ...NO_FINDINGS, lost: owed, refusal: `${reason}: ${detail}` }),
      ),
    );
    return {
      ...seen,
      findings: [...findingsBefore, ...(yield* findings)],
      acknowledged: owed.length,
      after: nameOf(itemAt(events, index)),
      fates: Array.from(fates, ([path, fate]) => `${path}:${fate}`),
      gapBetweenLogs: hasGapBetweenLogs(fates),
    };
  });

interface PowerLosses {
  readonly workload: PowerWorkload;
  readonly recordings: number;
  readonly lossesEach: number;
}

export const powerLossChecks =
  (
    { workload, recordings, lossesEach }: PowerLosses,
    wrap: (build: DaemonBuild) => DaemonBuild = (build) => build,
  ): MakeChecks =>
  ({ run, key }) =>
    Effect.gen(function* () {
      if (!(yield* canRecord)) return [];
      const folder = workPath(run, "stores", key);
      yield* Effect.zipRight(makeFolder(folder), compileRecorder(folder));
      // Only the latest recording is held, so that memory does not grow with their number.
      let latest: { readonly seed: number; readonly recording: Effect.Effect<Recording, DaemonFailure> } | undefined;
      const recorder = yield* Effect.makeSemaphore(1);
      const recordingOf = (seed: number): Effect.Effect<Recording, DaemonFailure> =>
        Effect.gen(function* () {
          if (latest?.seed !== seed)
            latest = { seed, recording: yield* Effect.exit(record(folder, wrap({ nodeFlags: [] }), workload, seed)) };
          return yield* latest.recording;
        }).pipe(recorder.withPermits(1));
      return times(recordings * lossesEach, (at) => {
        const aim = itemAt(AIMS, at % AIMS.length);
        return {
          suite: "archive-power-loss" satisfies keyof typeof POWER_LOSS_SUITES,
          id: `loss-${String(at + 1).padStart(4, "0")}`,
          tags: [aim],
          expected: { ...NO_FINDINGS, refusal: null, findings: [] },
          observe: Effect.flatMap(recordingOf(Math.floor(at / lossesEach) + 1), (recording) =>
            inFolder(join(folder, `crashed-${at}`), (crashed) => loseThePower(recording, crashed, aim, at + 1)),
          ),
          timeout: "5 minutes",
        };
      });
    });

export const powerLossSample: MakeChecks = powerLossChecks({ workload: SHORT_WORKLOAD, recordings: 1, lossesEach: 4 });
export const powerLossInFull: MakeChecks = powerLossChecks({
  workload: FULL_WORKLOAD,
  recordings: 10,
  lossesEach: 100,
});
