/**
 * Checks the files of a database, and changes none. RocksDB would take many kinds of damage for the traces of a crash,
 * go on without what they hide, and delete the evidence, so this comes before every opening.
 */
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { DamageFinding } from "../../schemas/archive/upkeep.js";
import { damageInBlobFile } from "./files/blob.js";
import { extentOf, mayBeTorn } from "./files/log.js";
import { RECORDS_FAMILY, type RocksManifest, readManifest } from "./files/manifest.js";
import { CURRENT, type DatabaseSnapshot, fileName, filesOf, type HeldFile, numberOf } from "./files/snapshot.js";
import { damageInTable, entriesOf } from "./files/table.js";
import { allFrames, JOURNAL, leadingFrames } from "./journal.js";
import { DATABASE } from "./witness.js";

export interface Inspection {
  readonly damage: ReadonlyArray<DamageFinding>;
  /** A power cut has kept later writes of the index and dropped earlier ones. That is no damage, but ends the index. */
  readonly isIndexTorn: boolean;
  /** The manifest in force; undefined if there is none, or if it may list the wrong files. */
  readonly manifest: (RocksManifest & { readonly file: HeldFile }) | undefined;
}

const MISSING = "is missing";
const FIRST_MANIFEST = fileName("MANIFEST", 1);

const damaged = (file: string, cause: string, derived: boolean = false): DamageFinding => ({
  file: `${DATABASE}/${file}`,
  cause,
  derived,
});

const failsAt = (offset: number): string => `fails its checksum at byte ${offset}`;

/** Nothing was ever stored: RocksDB has not got as far as naming its first manifest. */
const isUnused = ({ files, small }: DatabaseSnapshot): boolean =>
  small.size === 0 && [...files.keys()].every((name) => name === FIRST_MANIFEST);

const findManifest = (snapshot: DatabaseSnapshot): HeldFile | DamageFinding => {
  const text = snapshot.small.get(CURRENT)?.toString("latin1");
  if (text === undefined) return damaged(CURRENT, MISSING);
  const name = /^(MANIFEST-\d+)\n$/.exec(text)?.[1];
  if (name === undefined) return damaged(CURRENT, "does not name a manifest");
  const [file, witnessed] = [snapshot.files.get(name), snapshot.testimony?.manifest ?? 0];
  if (numberOf(name) < witnessed) return damaged(CURRENT, `names ${name}, which is not the latest manifest`);
  if (file) return file;
  const hasOther = filesOf(snapshot, "MANIFEST").length > 0 && numberOf(name) !== witnessed;
  return hasOther ? damaged(CURRENT, `names ${name}, which does not exist`) : damaged(name, MISSING);
};

/** Each table and blob file in use must have its size. The smallest are read whole, as far as `budget` bytes go. */
const checkTables = async (
  { files }: DatabaseSnapshot,
  { families }: RocksManifest,
  budget: number,
): Promise<Array<DamageFinding>> => {
  const listed = [...families]
    .flatMap(([family, { sizes }]) => [...sizes].map(([name, size]) => ({ family, name, size })))
    .sort((one, other) => one.size - other.size);
  const found: Array<DamageFinding> = [];
  let spent = 0;
  for (const { family, name, size } of listed) {
    const [file, derived] = [files.get(name), family !== RECORDS_FAMILY];
    spent += size;
    if (file === undefined) found.push(damaged(name, MISSING, derived));
    else if (file.size !== size) found.push(damaged(name, `has ${file.size} bytes, and should have ${size}`, derived));
    else if (spent <= budget) {
      const at = name.endsWith(".sst") ? damageInTable(file) : damageInBlobFile(file, family);
      if (at !== undefined) found.push(damaged(name, failsAt(at), derived));
      await setImmediate();
    }
  }
  return found;
};

interface Logs {
  readonly damage: ReadonlyArray<DamageFinding>;
  readonly isIndexTorn: boolean;
  /** RocksDB's number of the newest change that the manifest or the logs know. */
  readonly lastSequence: number;
}

/**
 * A log must be sound as far as the witness says that it was synced. What lies beyond was not acknowledged, or is in
 * the journal too, or belongs to the index, which is whole only if no later log goes on without it.
 */
const checkLogs = (
  snapshot: DatabaseSnapshot,
  { families, lastSequence = 0 }: RocksManifest,
  manifest: HeldFile,
): Logs => {
  const { files, testimony } = snapshot;
  const firstOfRecords = families.get(RECORDS_FAMILY)?.firstLog ?? 0;
  const first = Math.min(...[...families.values()].map(({ firstLog }) => firstLog));
  const synced = new Map(testimony?.logs);
  const logs = filesOf(snapshot, "log").filter(({ name }) => numberOf(name) >= first);
  const damage = [...synced]
    .filter(([number, bytes]) => number >= first && bytes > 0 && !files.has(fileName("log", number)))
    .map(([number]) => damaged(fileName("log", number), MISSING, number < firstOfRecords));
  // RocksDB starts a log just before a manifest, and names each later one that it still needs.
  const latestStart = Math.max(firstOfRecords, numberOf(manifest.name));
  const lacksFirst = !logs.some(({ name }) => numberOf(name) >= firstOfRecords && numberOf(name) <= latestStart);
  if (testimony === undefined && lacksFirst) {
    const name = fileName("log", latestStart > firstOfRecords ? latestStart - 1 : latestStart);
    // A new database gets its first log while the first manifest, which names none, is still in force.
    const isNew = lastSequence === 0 && logs.every(({ size }) => size === 0 && manifest.name === FIRST_MANIFEST);
    return { damage: isNew ? [] : [damaged(name, MISSING)], isIndexTorn: false, lastSequence };
  }

  let before: { readonly name: string; readonly next: number } | undefined;
  let isIndexTorn = false;
  for (const log of logs) {
    const { soundBytes, sequences, hasHole } = extentOf(log);
    const needed = synced.get(numberOf(log.name)) ?? 0;
    const derived = numberOf(log.name) < firstOfRecords;
    const isBroken = soundBytes < log.size;
    const gapAfter = before && sequences && sequences[0] > before.next ? before.name : undefined;
    if (log.size < needed)
      damage.push(damaged(log.name, `has ${log.size} bytes, and should have at least ${needed}`, derived));
    else if (soundBytes < needed || (isBroken && testimony === undefined && !mayBeTorn(log, soundBytes)))
      damage.push(damaged(log.name, failsAt(soundBytes), derived));
    else if (gapAfter && testimony === undefined && !damage.some(({ file }) => basename(file) === gapAfter))
      damage.push(damaged(gapAfter, `ends before ${log.name} begins`, numberOf(log.name) <= firstOfRecords));
    isIndexTorn ||= hasHole || gapAfter !== undefined || (isBroken && log !== logs.at(-1));
    if (sequences) before = { name: log.name, next: sequences[1] };
  }
  return { damage, isIndexTorn, lastSequence: Math.max(lastSequence, (before?.next ?? 0) - 1) };
};

const checkJournal = ({ small, testimony }: DatabaseSnapshot, manifest: HeldFile): Array<DamageFinding> => {
  const file = small.get(JOURNAL);
  const { last, end } = leadingFrames(file);
  // A later manifest is that of an opening which has taken the journal in.
  if (testimony && (last >= testimony.frame || numberOf(manifest.name) > testimony.manifest)) return [];
  if (testimony === undefined && allFrames(file).every(({ number }) => number <= last)) return [];
  return [damaged(JOURNAL, file === undefined ? MISSING : `lacks acknowledged writes from byte ${end} on`)];
};

/** Whether a table that the manifest does not list holds changes that nothing else knows of. */
const hasNewerTable = (snapshot: DatabaseSnapshot, { families }: RocksManifest, lastSequence: number): boolean =>
  filesOf(snapshot, "sst").some((table) => {
    if ([...families.values()].some(({ sizes }) => sizes.has(table.name))) return false;
    for (const { sequence } of entriesOf(table)) if (sequence > lastSequence) return true;
    return false;
  });

const withoutManifest = (damage: ReadonlyArray<DamageFinding>): Inspection => ({
  damage,
  isIndexTorn: false,
  manifest: undefined,
});

/** `budget` bounds the bytes of tables and blob files that are read. All else is read whole. */
export const inspect = async (
  snapshot: DatabaseSnapshot,
  budget: number = Number.POSITIVE_INFINITY,
): Promise<Inspection> => {
  if (isUnused(snapshot)) return withoutManifest([]);
  const file = findManifest(snapshot);
  if ("cause" in file) return withoutManifest([file]);

  const { testimony } = snapshot;
  const manifest = readManifest(file);
  const logs = checkLogs(snapshot, manifest, file);
  const damage = [...(await checkTables(snapshot, manifest, budget)), ...logs.damage];
  const isBroken = manifest.soundBytes < file.size;
  const hasLostEdits =
    manifest.lastSequence === undefined ||
    (isBroken && damage.some(({ cause, derived }) => cause.startsWith(MISSING) && !derived)) ||
    (testimony
      ? testimony.retiredLog > 0 && (manifest.families.get(RECORDS_FAMILY)?.firstLog ?? 0) <= testimony.retiredLog
      : (isBroken && !mayBeTorn(file, manifest.soundBytes)) || hasNewerTable(snapshot, manifest, logs.lastSequence));
  const ofJournal = checkJournal(snapshot, file);
  if (!hasLostEdits)
    return { damage: [...damage, ...ofJournal], isIndexTorn: logs.isIndexTorn, manifest: { ...manifest, file } };
  const cause = isBroken
    ? `is cut or altered from byte ${manifest.soundBytes} on`
    : `ends too early, at byte ${file.size}`;
  return withoutManifest([damaged(file.name, cause), ...ofJournal]);
};
