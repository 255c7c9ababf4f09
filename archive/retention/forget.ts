/**
 * Forgetting: finds what a request removes, and erases it a page to a commit. If it is cut short, asking again ends it.
 * A plain document stands for itself. A message of a transcript is judged with all its versions in all projects, which
 * a second pass over the records gathers.
 */
import { Array as Arrays, Chunk, Effect, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { ForgetRequest } from "../../schemas/archive/requests.js";
import type { Forgotten } from "../../schemas/archive/results.js";
import type { SessionId } from "../../schemas/document.js";
import { type Prepared, prepare } from "../store/commit-plan.js";
import { type Head, headsOf, isClosed, tracesOf } from "../store/head.js";
import { jsonBytes } from "../store/json-value.js";
import { type Change, detailsKey, headKey, recordKey, retryKey, type Sequence, tombstoneKey } from "../store/keys.js";
import { Liveness, stateChange } from "../store/liveness.js";
import type { Projects } from "../store/projects.js";
import { contentDigest, type StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import { Rocks } from "../store/rocks.js";
import { replayName, tombstonesOf } from "../store/tombstones.js";
import { Uploads } from "../store/uploads.js";
import { Writer } from "../store/writer.js";
import { agentInId } from "../transcripts/format.js";
import { MARK_COMPACTION_DUE } from "./compactor.js";
import {
  type ForgetSelection,
  type Held,
  heirOf,
  isOnlyReplayed,
  judge,
  messagesAmong,
  type SessionEnds,
  selector,
  sightingsOf,
  type Verdict,
} from "./ownership.js";

// The commit that forgets: the records go at once, and leave only the traces and tombstones by which a later import
// knows them. Their chunks and postings go at the next compaction, which the same commit marks as due.

interface Erasure {
  readonly record: StoredRecord;
  /** For a message of a transcript. Its record stays if its session does, and only the head changes. */
  readonly verdict?: Verdict;
}

const goes = ({ record, verdict }: Erasure): boolean => verdict?.leaving.has(record.fields.session) ?? true;

const tombstoneChanges = ({ record: { fields, body }, verdict }: Erasure): ReadonlyArray<Change> =>
  [fields.id, replayName(fields, body)].flatMap((name) =>
    verdict && name ? [[tombstoneKey(name), jsonBytes(verdict.tombstone)] as const] : [],
  );

/** `bySession`: the project is not closed to these messages, so that their tombstones alone decide who may bring them. */
const erase = (
  erasures: ReadonlyArray<Erasure>,
  bySession: boolean,
): Effect.Effect<void, StoreError, Rocks | Records | Liveness | Writer> =>
  Effect.gen(function* () {
    const [rocks, records, states, writer] = yield* Effect.all([Rocks, Records, Liveness, Writer]);
    yield* writer.exclusively((commit) =>
      Effect.gen(function* () {
        const stored = yield* headsOf(
          rocks,
          erasures.map(({ record }) => record.fields),
        );
        const heads = new Map<string, Head>();
        const changes: Array<Change> = [MARK_COMPACTION_DUE];
        for (const [at, erasure] of erasures.entries()) {
          const { record, verdict } = erasure;
          const { sequence, version, body } = record;
          const fields = yield* records.fields(record);
          if (fields === undefined || states.isForgotten(sequence)) continue;
          const key = headKey(fields.project, fields.id).toString("hex");
          const head = heads.get(key) ?? stored[at] ?? { v: version, s: sequence };
          const others = head.also?.filter(({ session }) => verdict && !verdict.leaving.has(session));
          const also = others?.length ? others : undefined;
          changes.push(...tombstoneChanges(erasure));
          if (!goes(erasure)) {
            heads.set(key, { ...head, also });
            continue;
          }
          heads.set(key, {
            ...head,
            also,
            d: head.s === sequence ? undefined : head.d,
            forgotten: [...new Set([...(head.forgotten ?? []), ...tracesOf(fields, body)])],
            open: (verdict !== undefined && bySession && !isClosed(head)) || undefined,
          });
          changes.push(
            [recordKey(sequence), null],
            [retryKey(contentDigest(fields, body)), null],
            stateChange(sequence, { is: "forgotten" }),
          );
          if (record.detailsApart) changes.push([detailsKey(sequence), null]);
        }
        yield* commit([
          ...changes,
          ...[...heads].map(([key, head]): Change => [Buffer.from(key, "hex"), jsonBytes(head)]),
        ]);
      }),
    );
  });

type Needs = Rocks | Records | Liveness | Projects | Writer | Uploads;

/** The ids and times in memory at once. Each such round costs a pass over the records. */
const ROUND_CLUES = 200_000;
const PAGE_BUNDLES = 512;
const NO_ENDS: SessionEnds = new Map();

const isMessage = ({ fields, detailsApart }: StoredRecord): boolean => {
  const agent = agentInId(fields.id);
  return agent !== undefined && (detailsApart || fields.metadata?.agent === agent);
};

const withHeads = (records: ReadonlyArray<StoredRecord>): Effect.Effect<ReadonlyArray<Held>, StoreError, Rocks> =>
  Effect.gen(function* () {
    const heads = yield* headsOf(
      yield* Rocks,
      records.map(({ fields }) => fields),
    );
    return records.map((record, at) => ({ record, head: heads[at] }));
  });

const withTombstones = (records: ReadonlyArray<StoredRecord>): Effect.Effect<ReadonlyArray<Held>, StoreError, Rocks> =>
  Effect.gen(function* () {
    const [rocks, versions] = [yield* Rocks, yield* withHeads(records)];
    const names = versions.map((held) => {
      const { fields, body } = held.record;
      return [fields.id, (isOnlyReplayed([held]) && replayName(fields, body)) || fields.id];
    });
    const tombstones = yield* tombstonesOf(rocks, names.flat());
    return versions.map((held, at) => ({ ...held, tombstone: tombstones[2 * at] ?? tombstones[2 * at + 1] }));
  });

/** The versions that the selection may concern, going by each alone. */
const suspectsAmong = (
  versions: ReadonlyArray<StoredRecord>,
  selection: ForgetSelection,
): Effect.Effect<ReadonlyArray<StoredRecord>, StoreError, Rocks> =>
  // Rules run every hour, and name no session, so they are spared the lookups.
  selection.byRule
    ? Effect.succeed(versions.filter(({ fields }) => selection.selects(fields)))
    : Effect.map(withTombstones(versions), (all) =>
        all.filter((held) => judge([held], selection, NO_ENDS)).map(({ record }) => record),
      );

/** Every other version of a message has its id or, in Claude Code, at least its time. */
const cluesTo = ({ fields: { id, createdAt } }: StoredRecord): ReadonlyArray<string | number> =>
  agentInId(id) === "claude-code" ? [id, createdAt] : [id];

interface Gathered {
  /** All the versions of a message are in one bundle. */
  readonly bundles: ReadonlyArray<ReadonlyArray<Sequence>>;
  readonly ends: SessionEnds;
}

const gather = (clues: ReadonlySet<string | number>): Effect.Effect<Gathered, StoreError, Needs> =>
  Effect.gen(function* () {
    const [records, states] = yield* Effect.all([Records, Liveness]);
    const bundles = new Map<string | number, Array<Sequence>>();
    const ends = new Map<SessionId, number>();
    const bundle = (record: StoredRecord): void => {
      const own = cluesTo(record);
      if (!own.some((clue) => clues.has(clue))) return;
      const sequences = own.map((clue) => bundles.get(clue)).find(Boolean) ?? [];
      sequences.push(record.sequence);
      for (const clue of own) if (!bundles.has(clue)) bundles.set(clue, sequences);
    };
    yield* Stream.runForEachChunk(records.between(0, states.last), (page) =>
      Effect.map(withHeads(Chunk.toReadonlyArray(page).filter(isMessage)), (versions) => {
        for (const { session, at } of versions.flatMap(sightingsOf))
          ends.set(session, Math.max(at, ends.get(session) ?? at));
        for (const { record } of versions) bundle(record);
      }),
    );
    return { bundles: [...new Set(bundles.values())], ends };
  });

const verdictsOn = (
  sequences: ReadonlyArray<Sequence>,
  selection: ForgetSelection,
  ends: SessionEnds,
): Effect.Effect<ReadonlyArray<Verdict>, StoreError, Needs> =>
  Effect.gen(function* () {
    const stored = (yield* (yield* Records).get(sequences)).filter((record) => record !== undefined);
    return messagesAmong(yield* withTombstones(stored)).flatMap((message) => judge(message, selection, ends) ?? []);
  });

/** Stores a message again under a session that keeps it, before the version of the session that leaves is erased. */
const handOver = (verdicts: ReadonlyArray<Verdict>, ends: SessionEnds): Effect.Effect<void, StoreError, Needs> =>
  Effect.gen(function* () {
    const [records, writer] = yield* Effect.all([Records, Writer]);
    const heirs: Array<Prepared> = [];
    for (const verdict of verdicts) {
      for (const held of verdict.versions) {
        const sighting = heirOf(held, verdict, ends);
        const fields = sighting && (yield* records.fields(held.record));
        if (sighting === undefined || fields === undefined) continue;
        const { parentSession: _, ...kept } = fields;
        const { session, at: createdAt, parent } = sighting;
        const inherited = { ...kept, session, createdAt, ...(parent && { parentSession: parent }) };
        heirs.push({ ...prepare(inherited, held.record.body, []), sighting, inherits: held.record.sequence });
      }
    }
    if (heirs.length > 0) yield* writer.put(heirs);
  });

const forgetSelection = (selection: ForgetSelection, dryRun: boolean): Effect.Effect<Forgotten, StoreError, Needs> =>
  Effect.gen(function* () {
    const [records, states] = yield* Effect.all([Records, Liveness]);
    const total = { forgotten: 0, bytes: 0 };
    let shared = 0;
    const clues = new Set<string | number>();
    const judged = new Uint8Array(states.last + 1);

    const remove = (erasures: ReadonlyArray<Erasure>): Effect.Effect<void, StoreError, Needs> => {
      for (const { record } of erasures.filter(goes)) {
        total.forgotten++;
        total.bytes += record.body.bytes;
      }
      return dryRun || erasures.length === 0 ? Effect.void : erase(erasures, selection.session !== undefined);
    };

    const round = Effect.gen(function* () {
      const { bundles, ends } = yield* gather(clues);
      clues.clear();
      for (const page of Arrays.chunksOf(bundles, PAGE_BUNDLES)) {
        for (const sequence of page.flat()) judged[sequence] = 1;
        const verdicts = yield* verdictsOn(page.flat(), selection, ends);
        shared += verdicts.filter(({ stays }) => stays).length;
        if (!dryRun) yield* handOver(verdicts, ends);
        yield* remove(verdicts.flatMap((verdict) => verdict.versions.map(({ record }) => ({ record, verdict }))));
      }
    });

    yield* Stream.runForEachChunk(records.between(0, states.last), (page) =>
      Effect.gen(function* () {
        const unjudged = Chunk.toReadonlyArray(page).filter(({ sequence }) => !judged[sequence]);
        const [plain, messages] = Arrays.partition(unjudged, isMessage);
        yield* remove(plain.filter(({ fields }) => selection.selects(fields)).map((record) => ({ record })));
        for (const clue of (yield* suspectsAmong(messages, selection)).flatMap(cluesTo)) clues.add(clue);
        if (clues.size >= ROUND_CLUES) yield* round;
      }),
    );
    if (clues.size > 0) yield* round;
    return shared > 0 ? { ...total, shared } : total;
  });

export const forget = (request: ForgetRequest): Effect.Effect<Forgotten, StoreError, Needs> =>
  Effect.gen(function* () {
    const { session, documents, dryRun = false } = request;
    // An import that was cut short leaves parts of a text that no record names, so no request can select them.
    if (!dryRun) {
      yield* (yield* Uploads).settle;
      yield* (yield* Writer).exclusively((commit) => commit([MARK_COMPACTION_DUE]), { origin: "upkeep" });
    }
    const byId = documents !== undefined && session === undefined;
    return yield* forgetSelection({ selects: yield* selector(request), session, byId }, dryRun);
  });

/** Forgets what any of the retention rules selects. */
export const forgetByRules = (rules: ReadonlyArray<ForgetRequest>): Effect.Effect<void, StoreError, Needs> =>
  Effect.gen(function* () {
    const selectors = yield* Effect.forEach(rules, selector);
    const selection: ForgetSelection = {
      selects: (fields) => selectors.some((selects) => selects(fields)),
      byRule: true,
    };
    if ((yield* forgetSelection(selection, false)).forgotten > 0) yield* (yield* Uploads).settle;
  });
