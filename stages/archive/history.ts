/**
 * Writes, replaces and forgets seeded documents, and notes when each call was sent and when it was answered. An audit
 * then holds an open store to what had been promised at any moment, through export, old locators and search.
 */

import { createHash, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { Chunk, Effect, Stream } from "effect";
import type { Archive } from "../../api/archive.js";
import { checkDocument } from "../../api/transfer.js";
import { CHUNK_BYTES } from "../../archive/store/record.js";
import { type Random, times } from "../../corpus-gen/random.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Receipt } from "../../schemas/archive/results.js";
import type { Verification } from "../../schemas/archive/upkeep.js";
import type { Document, DocumentInput } from "../../schemas/document.js";
import { CREATED_AT, LANDMARK, locatorOf, type RawClient } from "./scenario.js";

export const PROJECT = "disk-faults";
export const WORD_LETTERS = 12;
const PART_BYTES = 2 * CHUNK_BYTES;

/** A call that has no answer has `answered` at infinity. */
interface CallTimes {
  readonly sent: number;
  answered: number;
}

export interface SentVersion {
  readonly document: DocumentInput;
  readonly put: CallTimes;
  locator?: string;
  successor?: SentVersion;
  forget?: CallTimes;
}

/** The bytes of a document's text, and of its metadata, which fill the same files and cost no indexing. */
interface DocumentSize {
  readonly text: number;
  readonly metadata?: number;
}

export type HistoryStep = (client: RawClient) => Effect.Effect<unknown, ArchiveError>;

/** Words of random letters. Each occurs once in a store, and LZ4 leaves most of them as they are. */
const uniqueWords = (random: Random, bytes: number): string => {
  const outputLength = Math.ceil(bytes / (WORD_LETTERS + 1)) * (WORD_LETTERS + 1) - 1;
  const noise = createHash("shake256", { outputLength }).update(random.hex(24)).digest();
  for (let at = 0; at < noise.length; at++)
    noise[at] = at % (WORD_LETTERS + 1) === WORD_LETTERS ? 0x20 : 0x61 + ((noise[at] ?? 0) % 26);
  return noise.toString("latin1");
};

/** Its first word tells it from every other, and its second finds them all. */
export const markedText = (random: Random, bytes: number): string =>
  `${uniqueWords(random, 1)} ${LANDMARK} ${uniqueWords(random, bytes)}`;

export const markerOf = (text: string): string => text.slice(0, WORD_LETTERS);

const sendInParts = (
  { call }: RawClient,
  document: DocumentInput,
): Effect.Effect<ReadonlyArray<Receipt>, ArchiveError> =>
  Effect.gen(function* () {
    const { fields, size } = yield* checkDocument(document);
    const [upload, bytes] = [randomUUID(), Buffer.from(document.text)];
    for (let offset = 0; offset < size; offset += PART_BYTES)
      yield* call("stagePart", { upload, offset }, bytes.subarray(offset, offset + PART_BYTES));
    return [(yield* call("putParts", { upload, fields, size })).result];
  });

export class WriteHistory {
  readonly versions: Array<SentVersion> = [];
  /** Each is a live version, last, after those that it replaced. None is in a call, so calls may come in any order. */
  private readonly idle: Array<ReadonlyArray<SentVersion>> = [];
  private readonly unanswered = new Set<HistoryStep>();

  constructor(
    private readonly random: Random,
    private readonly now: () => number,
  ) {}

  /** One call. Now and then a document replaces an earlier one, under the same id or by naming it. */
  put(sizes: ReadonlyArray<DocumentSize>): HistoryStep {
    return this.write(sizes, (client, versions) => client.put(versions.map(({ document }) => document)));
  }

  putInParts(size: DocumentSize): HistoryStep {
    return this.write([size], (client, versions) =>
      Effect.map(
        Effect.forEach(versions, ({ document }) => sendInParts(client, document)),
        (receipts) => receipts.flat(),
      ),
    );
  }

  /** Forgets some documents, with all that they replaced. */
  forget(count: number): HistoryStep {
    return (client) =>
      Effect.suspend(() => {
        const versions = times(count, () => this.takeIdle()).flat();
        if (versions.length === 0) return Effect.void;
        const timing = this.sentNow();
        for (const version of versions) version.forget = timing;
        const documents = [...new Set(versions.map(({ document }) => document.id))];
        return this.send(timing, ({ forget }) => forget({ project: PROJECT, documents }))(client);
      });
  }

  /** As clients would after a kill. The store may answer that it has the write already, which is a promise too. */
  readonly sendAgain: HistoryStep = (client) =>
    Effect.suspend(() => Effect.forEach([...this.unanswered], (step) => step(client)));

  private write(
    sizes: ReadonlyArray<DocumentSize>,
    deliver: (
      client: RawClient,
      versions: ReadonlyArray<SentVersion>,
    ) => Effect.Effect<ReadonlyArray<Receipt>, ArchiveError>,
  ): HistoryStep {
    return (client) =>
      Effect.suspend(() => {
        const timing = this.sentNow();
        const chains = sizes.map((size) =>
          this.extended(this.random.chance(0.15) ? this.takeIdle() : [], size, timing),
        );
        const versions = chains.flatMap((chain) => chain.slice(-1));
        return this.send(timing, (current) =>
          Effect.map(deliver(current, versions), (receipts) => {
            for (const [at, version] of versions.entries()) version.locator = locatorOf(receipts[at]);
            this.idle.push(...chains);
          }),
        )(client);
      });
  }

  private extended(chain: ReadonlyArray<SentVersion>, size: DocumentSize, put: CallTimes): ReadonlyArray<SentVersion> {
    const { random } = this;
    const [number, replaced] = [this.versions.length + 1, chain.at(-1)];
    const id = replaced && random.chance(0.5) ? replaced.document.id : `d${number}`;
    const document = {
      id,
      project: PROJECT,
      session: `s${number % 7}`,
      kind: "tool-result",
      createdAt: CREATED_AT + number,
      // This word marks the record, since a long text is stored apart from it.
      author: uniqueWords(random, 1),
      text: markedText(random, size.text),
      ...(size.metadata && { metadata: { note: uniqueWords(random, size.metadata) } }),
      ...(replaced && replaced.document.id !== id && { supersedes: [replaced.document.id] }),
    };
    const version = { document, put };
    if (replaced) replaced.successor = version;
    this.versions.push(version);
    return [...chain, version];
  }

  private takeIdle(): ReadonlyArray<SentVersion> {
    return this.idle.splice(this.random.below(this.idle.length), 1).flat();
  }

  private sentNow(): CallTimes {
    return { sent: this.now(), answered: Number.POSITIVE_INFINITY };
  }

  private send(timing: CallTimes, call: HistoryStep): HistoryStep {
    const step: HistoryStep = (client) =>
      Effect.map(call(client), () => {
        timing.answered = this.now();
        this.unanswered.delete(step);
      });
    this.unanswered.add(step);
    return step;
  }
}

/** The calls sent by the one time may have taken effect, and those answered by the other must have. */
export interface CutOff {
  readonly sentBy: number;
  readonly answeredBy: number;
}

export const AT_THE_END: CutOff = { sentBy: Number.MAX_VALUE, answeredBy: Number.MAX_VALUE };

/** What a store owes for a version. Where none holds, a call that had no answer leaves it open. */
interface Promised {
  readonly present: boolean;
  readonly live: boolean;
  readonly absent: boolean;
  readonly notLive: boolean;
}

export const promisedAt = ({ put, forget, successor }: SentVersion, { sentBy, answeredBy }: CutOff): Promised => {
  const isSent = (call?: CallTimes): boolean => call !== undefined && call.sent <= sentBy;
  const isAnswered = (call?: CallTimes): boolean => call !== undefined && call.answered <= answeredBy;
  const present = isAnswered(put) && !isSent(forget);
  const absent = !isSent(put) || isAnswered(forget);
  return { present, live: present && !isSent(successor?.put), absent, notLive: absent || isAnswered(successor?.put) };
};

/** Each lists versions by their markers. */
type AuditFindings = Readonly<
  Record<"lost" | "altered" | "doubled" | "revived" | "wrongLocators" | "unsearchable", ReadonlyArray<string>>
>;

export const NO_FINDINGS: AuditFindings = {
  lost: [],
  altered: [],
  doubled: [],
  revived: [],
  wrongLocators: [],
  unsearchable: [],
};

export const markersOf = (versions: ReadonlyArray<SentVersion>): ReadonlyArray<string> =>
  versions.map(({ document }) => markerOf(document.text));

/** Empty for a sound store. */
export const findingsOf = (
  verification: Effect.Effect<Verification, ArchiveError>,
): Effect.Effect<ReadonlyArray<string>, ArchiveError> =>
  Effect.map(verification, ({ sound, findings }) => (sound ? [] : ["unsound", ...findings.map(({ file }) => file)]));

export const exportAll = (archive: Archive): Effect.Effect<ReadonlyArray<Document>, ArchiveError> =>
  Effect.map(Stream.runCollect(archive.export()), Chunk.toReadonlyArray);

/** The markers of stored documents that were never sent as they now are. */
export const alteredAmong = (stored: ReadonlyArray<Document>, versions: ReadonlyArray<SentVersion>): Array<string> => {
  const sent = new Map(versions.map(({ document }) => [markerOf(document.text), document]));
  return stored.flatMap((one) => (isDeepStrictEqual(one, sent.get(markerOf(one.text))) ? [] : [markerOf(one.text)]));
};

export const audit = (
  archive: Archive,
  versions: ReadonlyArray<SentVersion>,
  cutOff: CutOff,
): Effect.Effect<AuditFindings, ArchiveError> =>
  Effect.gen(function* () {
    const where = (holds: (promised: Promised) => boolean): ReadonlyArray<SentVersion> =>
      versions.filter((version) => holds(promisedAt(version, cutOff)));
    const stored = yield* exportAll(archive);
    const exported = stored.map(({ text }) => markerOf(text));
    const { hits } = yield* archive.search({ query: LANDMARK, project: PROJECT, limit: LIMITS.hits, waitMs: 60_000 });
    const found = new Set(hits.map(({ snippet }) => markerOf(snippet)));

    const recallsWrongly = (version: SentVersion): Effect.Effect<boolean, ArchiveError> => {
      const { locator, document, put } = version;
      if (locator === undefined || put.answered > cutOff.answeredBy) return Effect.succeed(false);
      const { present, live, absent, notLive } = promisedAt(version, cutOff);
      return Effect.map(archive.recall({ locator, whole: true }), ({ status, text }) => {
        if (status === "resolved") return notLive || text !== document.text;
        return status === "superseded" ? live || absent : status !== "missing" || present;
      });
    };
    return {
      lost: markersOf(where(({ present }) => present)).filter((marker) => !exported.includes(marker)),
      altered: alteredAmong(stored, versions),
      doubled: exported.filter((marker, at) => exported.indexOf(marker) !== at),
      revived: [
        ...markersOf(where(({ absent }) => absent)).filter((marker) => exported.includes(marker)),
        ...markersOf(where(({ notLive }) => notLive)).filter((marker) => found.has(marker)),
      ],
      wrongLocators: markersOf(yield* Effect.filter(versions, recallsWrongly)),
      unsearchable: markersOf(where(({ live }) => live)).filter((marker) => !found.has(marker)),
    };
  });

const KIB = 1024;

export const inTurn =
  (steps: ReadonlyArray<HistoryStep>): HistoryStep =>
  (client) =>
    Effect.forEach(steps, (step) => step(client), { discard: true });

/** Most texts lie in their record, and some in a chunk. */
const shortSize = (random: Random): DocumentSize => ({ text: random.between(20, random.chance(0.8) ? 700 : 6 * KIB) });

export const smallCalls = (history: WriteHistory, random: Random, count: number): HistoryStep =>
  inTurn(
    times(count, () =>
      random.chance(0.12) ? history.forget(1) : history.put(times(random.between(1, 3), () => shortSize(random))),
    ),
  );
