/**
 * The soak: one store lives through many `kill -9`, and each is a case. The daemon is kept busy in one way, and killed
 * at a seeded moment when it is seen to be doing just that. After the restart the store is held to a log of what was
 * sent and what was acknowledged.
 */

import { Array as Arrays, Clock, Effect, Record } from "effect";
import { workPath } from "../../analysis/layout.js";
import { itemAt, Random, times } from "../../corpus-gen/random.js";
import { toolResult } from "../../corpus-gen/tools.js";
import { projectTopic, type Topic } from "../../corpus-gen/topic.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Status } from "../../schemas/archive/results.js";
import type { DocumentInput } from "../../schemas/document.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { hashText } from "../../text/files.js";
import {
  type DaemonUnderTest,
  daemonUnderTest,
  projectOf,
  type ScenarioProject,
  type WrapClient,
} from "../archive/scenario.js";
import type { MakeChecks } from "../harness/cases.js";
import type { DaemonFailure } from "../harness/stage.js";
import { ACTIVITIES, type Activity, type SOAK_SUITES } from "./gates.js";

type Step = Effect.Effect<void, ArchiveError>;

/** Each names versions, by their id and the start of their text's hash. */
type Discrepancies = Readonly<
  Record<"lost" | "doubled" | "revived" | "neverSent" | "wronglyLive", ReadonlyArray<string>>
>;

const SENT_AGAIN = 3;

const nameOf = ({ id, text }: Pick<DocumentInput, "id" | "text">): string => `${id}@${hashText(text).slice(0, 12)}`;

class WriteLog {
  /** The acknowledged versions of each document that has not been forgotten, oldest first. */
  private readonly kept = new Map<string, ReadonlyArray<DocumentInput>>();
  private readonly forgotten = new Set<string>();
  private lastForgotten: ReadonlyArray<DocumentInput> = [];
  /** Calls that have no answer yet. A document is in at most one of them, so their order does not matter. */
  private readonly putting = new Set<ReadonlyArray<DocumentInput>>();
  private readonly forgetting = new Set<ReadonlyArray<string>>();
  private readonly topic: Topic;
  private written = 0;
  acknowledged = 0;

  constructor(
    private readonly place: ScenarioProject,
    random: Random,
  ) {
    this.topic = projectTopic(random, place.project);
  }

  get isWriting(): boolean {
    return this.putting.size > 0;
  }

  /** One call with new documents and, now and then, a new version of an old one. */
  write(random: Random, count: number, bytes: number): Step {
    return Effect.suspend(() => {
      const idle = this.idle();
      const documents = Array.from({ length: count }, (_, at) => {
        const number = ++this.written;
        const id = at === 0 && idle.length > 0 && random.chance(0.3) ? random.pick(idle) : `d${number}`;
        const text = `write${number}\n${toolResult({ ...this.topic, random }, random.between(1, bytes))}`;
        return this.place.document({ id, text, kind: "tool-result", session: `s${number % 7}` });
      });
      return this.put(documents);
    });
  }

  /** Forgets the oldest documents: at least `least`, and enough that no more than `most` stay. */
  forgetOldest(least: number, most = Number.POSITIVE_INFINITY): Step {
    return Effect.suspend(() => {
      const ids = this.idle().slice(0, Math.max(least, this.kept.size - most));
      return ids.length > 0 ? this.forget(ids) : Effect.void;
    });
  }

  /** As clients would after a crash: every unanswered call again. Also some that were answered, or forgotten since. */
  sendAgain(): Step {
    return Effect.gen(this, function* () {
      for (const documents of [...this.putting]) yield* this.put(documents);
      for (const ids of [...this.forgetting]) yield* this.forget(ids);
      yield* this.place.client.put([...[...this.kept.values()].slice(-SENT_AGAIN).flat(), ...this.lastForgotten]);
    });
  }

  /** An unanswered call may or may not have taken effect. All else is certain. */
  audit(): Effect.Effect<Discrepancies, ArchiveError> {
    return Effect.gen(this, function* () {
      const stored = yield* this.place.exported();
      const names = stored.map(nameOf);
      const live = yield* this.place.exported({ liveOnly: true });
      const mayBeGone = new Set([...this.forgetting].flat());
      const unanswered = [...this.putting].flat();
      const acknowledged = [...this.kept.values()].flat();
      const [present, sent] = [new Set(names), new Set([...acknowledged, ...unanswered].map(nameOf))];
      const latest = [...this.kept.values()].flatMap((versions) => versions.slice(-1));
      const mayBeLive = new Set([...latest, ...unanswered].map(nameOf));
      return {
        lost: acknowledged.filter((one) => !mayBeGone.has(one.id) && !present.has(nameOf(one))).map(nameOf),
        doubled: names.filter((name, at) => names.indexOf(name) !== at),
        revived: stored.filter(({ id }) => this.forgotten.has(id)).map(nameOf),
        neverSent: stored.filter((one) => !this.forgotten.has(one.id) && !sent.has(nameOf(one))).map(nameOf),
        wronglyLive: live.map(nameOf).filter((name) => !mayBeLive.has(name)),
      };
    });
  }

  /** Those of the newest documents that a search for their first word does not find. */
  unsearchable(): Effect.Effect<ReadonlyArray<string>, ArchiveError> {
    const newest = [...this.kept.values()].slice(-SENT_AGAIN).flatMap((versions) => versions.slice(-1));
    const isMissed = ({ id, text }: DocumentInput): Effect.Effect<boolean, ArchiveError> =>
      Effect.map(this.place.found(text.slice(0, text.indexOf("\n"))), (ids) => !ids.includes(id));
    return Effect.map(Effect.filter(newest, isMissed), (missed) => missed.map(nameOf));
  }

  private idle(): ReadonlyArray<string> {
    const busy = new Set([...[...this.putting].flat().map(({ id }) => id), ...[...this.forgetting].flat()]);
    return [...this.kept.keys()].filter((id) => !busy.has(id));
  }

  private put(documents: ReadonlyArray<DocumentInput>): Step {
    this.putting.add(documents);
    return Effect.map(this.place.client.put(documents), () => {
      this.putting.delete(documents);
      this.acknowledged += documents.length;
      for (const document of documents) this.kept.set(document.id, [...(this.kept.get(document.id) ?? []), document]);
    });
  }

  private forget(ids: ReadonlyArray<string>): Step {
    const { client, project } = this.place;
    this.forgetting.add(ids);
    return Effect.map(client.forget({ project, documents: ids }), () => {
      this.forgetting.delete(ids);
      this.lastForgotten = ids.slice(-SENT_AGAIN).flatMap((id) => this.kept.get(id) ?? []);
      for (const id of ids) {
        this.kept.delete(id);
        this.forgotten.add(id);
      }
    });
  }
}

/** What the daemon was doing, by its last status and by the calls that it had not answered. Several may hold. */
type Doing = Readonly<Record<Activity, boolean>>;

/** About how long each lasts. The kill comes a seeded share of this after it is first seen. */
const SPAN_MS: Readonly<Record<Activity, number>> = { writing: 150, publishing: 60, merging: 25, compacting: 120 };
/** After this long the daemon is killed whatever it is doing, and the record shows the miss. */
const PATIENCE_MS = 30_000;
const WRITERS = 4;
const KIB = 1024;

const killWhileBusy = (
  daemon: DaemonUnderTest,
  { client, found }: ScenarioProject,
  log: WriteLog,
  aim: Activity,
  seed: number,
): Effect.Effect<Doing, DaemonFailure> =>
  Effect.gen(function* () {
    const random = new Random(seed, "strike");
    const delayMs = random.next() * SPAN_MS[aim];
    const state = { isSearching: false, isKilled: false };
    const searching = (isSearching: boolean): Effect.Effect<void> =>
      Effect.sync(() => {
        state.isSearching = isSearching;
      });
    const doingOf = ({ backlog, activity }: Status): Doing => ({
      writing: log.isWriting,
      // A waiting search makes the indexer seal and publish a segment at once.
      publishing: state.isSearching && backlog > 0,
      // Compaction rewrites segments too, and that is no merge of neighbours.
      merging: activity.includes("merging") && !activity.includes("compacting"),
      compacting: activity.includes("compacting"),
    });

    const writer = (own: Random): Effect.Effect<void, DaemonFailure> =>
      Effect.suspend(() =>
        own.chance(0.1)
          ? log.forgetOldest(2)
          : log.write(own, own.between(1, 4), own.chance(0.05) ? 200 * KIB : 4 * KIB),
      );
    const publisher = Effect.all([log.write(random, 3, 24 * KIB), searching(true), found("write"), searching(false)]);
    const work: Readonly<Record<Activity, ReadonlyArray<Effect.Effect<unknown, DaemonFailure>>>> = {
      writing: times(WRITERS, (at) => writer(new Random(seed, `writer-${at}`))),
      publishing: [publisher],
      merging: [publisher],
      compacting: [
        Effect.all([log.forgetOldest(5), client.compact()]),
        Effect.delay(writer(new Random(seed, "beside-compaction")), "10 millis"),
      ],
    };
    // A failure before the kill is the daemon's own.
    const load = Effect.forEach(
      work[aim],
      (step) =>
        Effect.catchIf(
          Effect.forever(step),
          () => state.isKilled,
          () => Effect.void,
        ),
      { concurrency: "unbounded" },
    );

    const killer = Effect.gen(function* () {
      const deadline = (yield* Clock.currentTimeMillis) + PATIENCE_MS;
      for (let isArmed = false; ; ) {
        const isLate = (yield* Clock.currentTimeMillis) > deadline;
        const { status, kill } = yield* daemon.aim;
        const doing = doingOf(status);
        if (isLate || (isArmed && doing[aim])) {
          state.isKilled = true;
          return yield* Effect.as(kill, doing);
        }
        if (doing[aim]) {
          isArmed = true;
          yield* Effect.sleep(delayMs);
        }
      }
    });
    return yield* Effect.zipRight(load, killer, { concurrent: true });
  });

const SUITE: keyof typeof SOAK_SUITES = "kill-recovery";
const KILLS = 200;
/** Older documents are forgotten, so that the last kill costs no more than the first. */
const DOCUMENTS_KEPT = 80;

const SOUND: Facts = {
  lost: [],
  doubled: [],
  revived: [],
  neverSent: [],
  wronglyLive: [],
  unsearchable: [],
  indexAsRebuilt: true,
};

const killAndRecover = (
  daemon: DaemonUnderTest,
  project: ScenarioProject,
  log: WriteLog,
  aim: Activity,
  seed: number,
): Effect.Effect<Facts, DaemonFailure> =>
  Effect.gen(function* () {
    const { client } = daemon;
    // After a case that failed, the daemon may be down and calls may be unanswered.
    yield* Effect.all([daemon.start, log.sendAgain(), log.forgetOldest(0, DOCUMENTS_KEPT)]);
    const before = log.acknowledged;
    const doing = yield* killWhileBusy(daemon, project, log, aim, seed);
    const acknowledged = log.acknowledged - before;
    yield* daemon.start;
    // The first look comes before anything is sent again, which would mend a loss.
    const [first, , second] = yield* Effect.all([log.audit(), log.sendAgain(), log.audit()]);
    const unsearchable = yield* log.unsearchable();
    const [recovered, , rebuilt] = yield* Effect.all([client.indexDigest(), client.reindex(), client.indexDigest()]);
    return {
      ...doing,
      acknowledged,
      ...Record.map(first, (names, fault) => Arrays.union(names, second[fault])),
      unsearchable,
      digests: [recovered, rebuilt],
      indexAsRebuilt: recovered === rebuilt,
    };
  });

/** The kills take the `aims` in turn. */
export const soakChecks =
  (
    kills: number = KILLS,
    wrap: WrapClient = (client) => client,
    aims: ReadonlyArray<Activity> = ACTIVITIES,
  ): MakeChecks =>
  ({ run, key }) =>
    Effect.map(daemonUnderTest(workPath(run, "stores", key), wrap), (daemon) => {
      const project = projectOf(daemon.client, "soak");
      const log = new WriteLog(project, new Random(1, "soak"));
      return times(run.tiny ? aims.length : kills, (at) => {
        const aim = itemAt(aims, at % aims.length);
        return {
          suite: SUITE,
          id: `kill-${String(at + 1).padStart(3, "0")}`,
          tags: [aim],
          expected: { ...SOUND, [aim]: true },
          observe: killAndRecover(daemon, project, log, aim, at + 1),
          timeout: "2 minutes",
        };
      });
    });
