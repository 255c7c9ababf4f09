/** Checking, repairing and copying a store. These work on its files, in this process, whether a daemon runs or not. */
import { resolve } from "node:path";
import { Effect } from "effect";
import { loadNative } from "../archive/store/native-module.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { BackedUp, Repaired, Restored, Verification } from "../schemas/archive/upkeep.js";

/** Reads every byte and every document, and changes nothing. */
export const verifyStore = (store: string): Effect.Effect<Verification, ArchiveError> =>
  Effect.flatMap(
    loadNative(store, () => import("../archive/upkeep/verify.js")),
    ({ verify }) => verify(resolve(store)),
  );

/** Saves every readable document into a new store at `to`, and leaves the old one as it is. */
export const repairStore = (store: string, to: string): Effect.Effect<Repaired, ArchiveError> =>
  Effect.flatMap(
    loadNative(store, () => import("../archive/upkeep/repair.js")),
    ({ repair }) => repair(resolve(store), resolve(to)),
  );

const loadBackup = (store: string): Effect.Effect<typeof import("../archive/upkeep/backup.js"), ArchiveError> =>
  loadNative(store, () => import("../archive/upkeep/backup.js"));

/** Makes a verified copy at `to`, with every write that was acknowledged before the call. */
export const backupStore = (store: string, to: string): Effect.Effect<BackedUp, ArchiveError> =>
  Effect.flatMap(loadBackup(store), ({ backup }) => backup(resolve(store), resolve(to)));

/** Stops the store's daemon and puts a verified copy of `backup` in its place. What it held is set aside. */
export const restoreStore = (backup: string, store: string): Effect.Effect<Restored, ArchiveError> =>
  Effect.flatMap(loadBackup(store), ({ restore }) => restore(resolve(backup), resolve(store)));
