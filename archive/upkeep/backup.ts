/** A backup is a store: the files of a snapshot, copied and then verified. Restoring is the same the other way. */
import { mkdtemp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { Clock, Effect, type Scope } from "effect";
import { type ArchiveError, StoreError } from "../../schemas/archive/errors.js";
import { type BackedUp, damageError, type Restored } from "../../schemas/archive/upkeep.js";
import { InputError } from "../../schemas/input-error.js";
import { stopDaemon } from "../daemon/client.js";
import { holdLock } from "../store/database.js";
import { copySnapshot, type DatabaseSnapshot } from "../store/files/snapshot.js";
import { databaseFolder, diskBytes, storeExists, syncFolder } from "../store/folder.js";
import { attemptOn, claimInProcess, loadBinding, snapshotOf, storeError } from "../store/rocks.js";
import { buildStore, draftIn, isWithin, publishDraft } from "./new-store.js";
import { existingSnapshot, verifySnapshot } from "./verify.js";

/** It is the copy that is verified, so this fails too if the disk that took it is at fault. */
const copyAndVerify = (
  source: string,
  snapshot: DatabaseSnapshot,
  draft: string,
): Effect.Effect<BackedUp, StoreError> =>
  Effect.gen(function* () {
    yield* Effect.tryPromise({
      try: (signal) => copySnapshot(snapshot, databaseFolder(draft), signal),
      catch: (error) => storeError(draft, error),
    });
    const { findings, documents = 0 } = yield* verifySnapshot(source, yield* snapshotOf(draft));
    return yield* damageError(source, findings) ?? Effect.map(diskBytes(draft), (bytes) => ({ documents, bytes }));
  }).pipe(Effect.scoped);

export const backup = (store: string, to: string): Effect.Effect<BackedUp, StoreError | InputError> =>
  Effect.scoped(
    Effect.flatMap(existingSnapshot(store), (snapshot) =>
      buildStore(store, to, (draft) => copyAndVerify(store, snapshot, draft)),
    ),
  );

/** Ends the daemon and keeps any other from starting. A client may start one in between, so it tries a few times. */
const takeOver = (store: string): Effect.Effect<void, ArchiveError, Scope.Scope> =>
  Effect.gen(function* () {
    const [Binding, folder] = [yield* loadBinding(store), databaseFolder(store)];
    yield* claimInProcess(store, folder);
    const lock = Effect.zipRight(
      stopDaemon(store),
      attemptOn(store, () => holdLock(Binding, folder)),
    );
    yield* Effect.acquireRelease(
      Effect.retry(lock, { times: 3, while: (error) => error instanceof StoreError && error.reason === "locked" }),
      (release) => Effect.promise(release),
    );
  });

/** Beside the store, where `forget` promises nothing. Inside it only if it is a disk of its own, or its parent is closed. */
const setAside = async (store: string, now: number): Promise<string> => {
  const name = `replaced-${new Date(now).toISOString().slice(0, 10)}-`;
  const moveTo = async (prefix: string): Promise<string> => {
    const place = await mkdtemp(prefix);
    await rename(databaseFolder(store), databaseFolder(place)).catch((error) =>
      rm(place, { recursive: true }).then(() => Promise.reject(error)),
    );
    return place;
  };
  return moveTo(`${store}.${name}`).catch(() => moveTo(join(store, name)));
};

/** What the store held is kept, as a store of its own. */
export const restore = (from: string, store: string): Effect.Effect<Restored, ArchiveError> =>
  Effect.gen(function* () {
    if (isWithin(from, store))
      return yield* new InputError({ path: store, reason: "is in the backup itself; name another store" });
    const snapshot = yield* existingSnapshot(from);
    const draft = yield* draftIn(store);
    const copied = yield* copyAndVerify(from, snapshot, draft);
    const isTaken = storeExists(store);
    if (isTaken) yield* takeOver(store);
    const now = yield* Clock.currentTimeMillis;
    return yield* attemptOn(store, async () => {
      const replaced = isTaken ? await setAside(store, now) : null;
      await publishDraft(draft, store);
      if (replaced) await syncFolder(replaced);
      return { ...copied, replaced };
    });
  }).pipe(Effect.scoped);
