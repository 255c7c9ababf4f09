/** Writes and forgets documents, and remembers what was sent and what was acknowledged, to hold a store to it later. */
import { Effect } from "effect";
import type { Random } from "../../corpus-gen/random.js";
import { toolResult } from "../../corpus-gen/tools.js";
import { projectTopic, type Topic } from "../../corpus-gen/topic.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { DocumentInput } from "../../schemas/document.js";
import { hashText } from "../../text/files.js";
import type { Project } from "../archive-checks/scenario.js";

type Step = Effect.Effect<void, ArchiveError>;

/** Each names versions, by their id and the start of their text's hash. */
export type Faults = Readonly<
  Record<"lost" | "doubled" | "revived" | "neverSent" | "wronglyLive", ReadonlyArray<string>>
>;

const SENT_AGAIN = 3;

const nameOf = ({ id, text }: Pick<DocumentInput, "id" | "text">): string => `${id}@${hashText(text).slice(0, 12)}`;

export class Ledger {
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
    private readonly place: Project,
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
  audit(): Effect.Effect<Faults, ArchiveError> {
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
