/**
 * What the loaded stores cost: the time of the bulk load, their size on disk, and how much of it is freed by
 * forgetting half the bytes.
 */

import { createHash, type Hash } from "node:crypto";
import { cp } from "node:fs/promises";
import { Array as Arrays, Effect, Stream } from "effect";
import type { Archive } from "../../api/archive.js";
import { ARCHIVE } from "../../backends/registry.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { DocumentId } from "../../schemas/document.js";
import type { LoadedStore } from "../../schemas/evaluation/artifact.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { sum } from "../../scoring/statistics.js";
import { type FileError, folderBytes, onDisk, remove } from "../../text/files.js";
import type { Sampler } from "../harness/benchmark.js";
import { DIRECT, type StoreAccess, sampleOf, timed } from "./sampling.js";

const slices = (operation: string, { backend, sliceMs }: LoadedStore): ReadonlyArray<Sample> =>
  sliceMs.map((milliseconds, round) => sampleOf(operation, backend, { round, milliseconds }));

/** The ingest stage timed the load, and nothing has changed the stores since. */
export const load: Sampler = ({ archive, sqlite, tuned, smaller }) =>
  Effect.gen(function* () {
    const samples = [sampleOf("source-text", ARCHIVE, { bytes: archive.textBytes })];
    for (const store of tuned ? [archive, sqlite, tuned] : [archive, sqlite]) {
      samples.push(...slices("bulk-load", store));
      samples.push(sampleOf("disk", store.backend, { bytes: yield* folderBytes(store.folder) }));
    }
    return smaller ? [...samples, ...slices("smaller-load", smaller)] : samples;
  });

interface Session {
  readonly ids: Array<DocumentId>;
  readonly hash: Hash;
  bytes: number;
}

const readSessions = (archive: Archive): Effect.Effect<ReadonlyMap<string, Session>, ArchiveError> =>
  Stream.runFold(archive.export({ liveOnly: true }), new Map<string, Session>(), (sessions, document) => {
    const { id, project, session, text } = document;
    const key = `${project}\0${session}`;
    const known = sessions.get(key) ?? { ids: [], hash: createHash("sha256"), bytes: 0 };
    known.ids.push(id);
    known.hash.update(`${id}\0`).update(text);
    known.bytes += Buffer.byteLength(text);
    return sessions.set(key, known);
  });

/**
 * The largest first, each to the lighter side, so that the sides end up all but equal. Each call to forget reads the
 * whole store, so it names ids of many projects at once, and a session that shares an id with another is kept.
 */
const halve = (sessions: ReadonlyMap<string, Session>): { doomed: Array<Session>; kept: Map<string, Session> } => {
  const sides = { doomed: [] as Session[], kept: new Map<string, Session>() };
  const uses = new Map<DocumentId, number>();
  for (const { ids } of sessions.values()) for (const id of ids) uses.set(id, 1 + (uses.get(id) ?? 0));
  let lead = 0;
  for (const [key, session] of [...sessions].sort(([, a], [, b]) => b.bytes - a.bytes)) {
    const isDoomed = lead < 0 && session.ids.every((id) => uses.get(id) === 1);
    if (isDoomed) sides.doomed.push(session);
    else sides.kept.set(key, session);
    lead += isDoomed ? session.bytes : -session.bytes;
  }
  return sides;
};

const IDS_PER_CALL = 200_000;

/** The store is compacted beforehand too, so that only what forgetting frees is counted. */
export const sampleReclaim = (
  archive: Archive,
  store: string,
): Effect.Effect<ReadonlyArray<Sample>, ArchiveError | FileError> =>
  Effect.gen(function* () {
    const before = yield* Effect.zipRight(archive.compact(), folderBytes(store));
    const sessions = yield* readSessions(archive);
    const { doomed, kept } = halve(sessions);
    const ids = doomed.flatMap((session) => session.ids);
    const calls = Arrays.chunksOf(ids, IDS_PER_CALL).map((documents) => archive.forget({ documents }));
    const [forgetting] = yield* timed(Effect.all(calls));
    const [compacting] = yield* timed(archive.compact());
    const after = yield* folderBytes(store);
    const left = yield* readSessions(archive);
    const correct =
      left.size === kept.size &&
      [...kept].every(([key, { hash }]) => left.get(key)?.hash.digest("hex") === hash.digest("hex"));
    const sizeOf = (some: ReadonlyArray<Session>): Partial<Sample> => ({
      bytes: sum(some.map(({ bytes }) => bytes)),
      documents: sum(some.map((session) => session.ids.length)),
    });
    return [
      sampleOf("text-before", ARCHIVE, sizeOf([...sessions.values()])),
      sampleOf("text-forgotten", ARCHIVE, { milliseconds: forgetting, ...sizeOf(doomed) }),
      sampleOf("text-kept", ARCHIVE, sizeOf([...left.values()])),
      sampleOf("disk-before", ARCHIVE, { bytes: before }),
      sampleOf("disk-freed", ARCHIVE, { milliseconds: compacting, bytes: before - after, correct }),
    ];
  });

export const reclaim =
  (access: StoreAccess = DIRECT): Sampler =>
  ({ archive }) =>
    Effect.gen(function* () {
      // A copy, so that this comes before the benchmarks whose writes would outweigh a small corpus.
      const copy = `${archive.folder}-halved`;
      yield* Effect.acquireRelease(remove(copy), () => Effect.ignore(remove(copy)));
      yield* onDisk(() => cp(archive.folder, copy, { recursive: true }));
      return yield* sampleReclaim(yield* access.daemon(copy), copy);
    });
