/**
 * The cases of `archive.damage-detected`. A real daemon writes small template stores, with every kind of file in them.
 * Each case damages one file in a copy of a template, and then opens it. This knows just enough of each format to tell
 * where a block ends, and shares no code with the store's own readers, which it is there to judge.
 */

import { appendFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { Array as Arrays, Effect, type Scope } from "effect";
import { workPath } from "../../analysis/layout.js";
import { archiveOver } from "../../api/archive.js";
import { listFiles } from "../../api/import/files.js";
import { importFiles } from "../../api/import/import.js";
import { repairStore, verifyStore } from "../../api/upkeep.js";
import { openInProcess } from "../../archive/handlers.js";
import { itemAt, Random, times } from "../../corpus-gen/random.js";
import type { ArchiveError, StoreError } from "../../schemas/archive/errors.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { makeFolder, onDisk, remove } from "../../text/files.js";
import type { MakeChecks } from "../harness/cases.js";
import type { DaemonFailure } from "../harness/stage.js";
import { differingFiles, type FolderImage, fileKindOf, inFolder, readImage, writeImage } from "./disk.js";
import type { DAMAGE_SUITES } from "./gates.js";
import {
  AT_THE_END,
  alteredAmong,
  audit,
  exportAll,
  findingsOf,
  inTurn,
  markedText,
  markerOf,
  markersOf,
  NO_FINDINGS,
  PROJECT,
  promisedAt,
  type SentVersion,
  smallCalls,
  WORD_LETTERS,
  WriteHistory,
} from "./history.js";
import { CREATED_AT, daemonUnderTest, hashJson, type RawClient } from "./scenario.js";

export const DAMAGES = ["flipped", "cut", "zeroed", "deleted"] as const;
type DamageKind = (typeof DAMAGES)[number];

const KIB = 1024;

/** Nothing is lost with them, so their damage must be mended. That of any other file may be named instead. */
const DERIVED_KINDS: ReadonlyArray<string> = [
  "index-table",
  "index-blob",
  "import-note",
  "IDENTITY",
  "OPTIONS",
  "SESSION_ID",
  "LOCK",
  "LOG",
  "LOG.old",
  "daemon.log",
];

export const kindOf = (path: string, bytes: Buffer): string => {
  const kind = fileKindOf(path);
  // A table names its column family among its properties, and a blob file numbers it in its header.
  if (kind === "sst") return bytes.includes("nameindex") ? "index-table" : "record-table";
  if (kind === "blob") return bytes.readUInt32LE(8) > 0 ? "index-blob" : "record-blob";
  return path.startsWith("/transcripts/") ? "import-note" : kind;
};

/** The length without the zeros at the end, which are most of the journal. */
export const usedBytes = (bytes: Buffer): number => bytes.findLastIndex((byte) => byte !== 0) + 1;

type Span = readonly [start: number, end: number];

interface DamagedFile {
  /** Undefined if the file is gone. */
  readonly bytes: Buffer | undefined;
  readonly span: Span;
}

/** A byte that is not zero: anywhere, in the file's header, or in its last write or its footer. */
const aimAt = (bytes: Buffer, random: Random): number => {
  const used = usedBytes(bytes);
  const near = (reach: number): number => random.below(Math.min(used, reach));
  let at = random.pick([near(used), near(used), near(used), near(16), used - 1 - near(48), used - 1 - near(KIB)]);
  while (bytes[at] === 0) at++;
  return at;
};

/** Unless the damage is `deleted`, the file must have bytes in use. */
export const inflict = (damage: DamageKind, pristine: Buffer, random: Random): DamagedFile => {
  if (damage === "deleted") return { bytes: undefined, span: [0, pristine.length] };
  const isWhole = damage !== "flipped" && random.chance(0.1);
  const at = isWhole ? 0 : aimAt(pristine, random);
  if (damage === "cut") return { bytes: pristine.subarray(0, at), span: [at, pristine.length] };
  const bytes = Buffer.from(pristine);
  if (damage === "flipped") {
    bytes.writeUInt8(bytes.readUInt8(at) ^ (1 << random.below(8)), at);
    return { bytes, span: [at, at + 1] };
  }
  const size = isWhole ? bytes.length : random.pick([16, 512, 4 * KIB]);
  const span = [at - (at % size), Math.min(bytes.length, at - (at % size) + size)] as const;
  return { bytes: bytes.fill(0, ...span), span };
};

/** A block is closed once it has 8 KiB, and an entry in it has a key and less than 2 KiB. */
const TABLE_BLOCK = 10 * KIB + 128;
const LOG_BLOCK = 32 * KIB;
/** The keys and digests of a document may lie this far from its nearest word. */
const UNMARKED_BYTES = 256;
const BLOB_FILE = { header: 30, recordHeader: 32, footer: 32 };
const JOURNAL_SALT = 4;

/** Widens a span to the whole records that it meets, of those that follow each other from `first` on. */
const toRecords = ([start, end]: Span, first: number, last: number, lengthAt: (at: number) => number): Span => {
  const met: Array<number> = [];
  for (let at = first; at < Math.min(end, last); ) {
    const next = at + Math.max(1, lengthAt(at));
    if (next > start) met.push(at, next);
    at = next;
  }
  return [met.at(0) ?? 0, met.at(-1) ?? 0];
};

const damagedBlocks = (kind: string, bytes: Buffer, span: Span): Span => {
  const [start, end] = span;
  if (kind === "record-table") return [start - TABLE_BLOCK, end + TABLE_BLOCK];
  if (kind === "log")
    return [start - (start % LOG_BLOCK) - UNMARKED_BYTES, Math.ceil(end / LOG_BLOCK) * LOG_BLOCK + UNMARKED_BYTES];
  if (kind === "JOURNAL") return toRecords(span, JOURNAL_SALT, usedBytes(bytes), (at) => bytes.readUInt32LE(at + 4));
  if (kind !== "record-blob") return [0, 0];
  const recordBytes = (at: number): number =>
    BLOB_FILE.recordHeader + bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 8);
  return toRecords(span, BLOB_FILE.header, bytes.length - BLOB_FILE.footer, recordBytes);
};

const wordsIn = (text: string): ReadonlyArray<string> => text.match(new RegExp(`[a-z]{${WORD_LETTERS}}`, "g")) ?? [];

/** The versions that have a word of their record or their chunks in the blocks that the damage meets. */
export const touchedBy = (
  span: Span,
  kind: string,
  pristine: Buffer,
  versions: ReadonlyArray<SentVersion>,
): ReadonlyArray<SentVersion> => {
  const [start, end] = damagedBlocks(kind, pristine, span);
  const words = new Set(wordsIn(pristine.toString("latin1", Math.max(0, start), end)));
  if (words.size === 0) return [];
  return versions.filter(({ document: { author, text, metadata } }) =>
    wordsIn(`${author} ${text} ${metadata?.note}`).some((word) => words.has(word)),
  );
};

const TRANSCRIPT_LINES = 3;

type Ending = "stopped" | "killed";

interface TemplateStore {
  readonly ending: Ending;
  readonly image: FolderImage;
  readonly versions: ReadonlyArray<SentVersion>;
  /** It has grown since the store imported it. */
  readonly transcript: string;
  /** What `importAgain` gives for the undamaged store. */
  readonly afterImport: string;
}

const openClient = (store: string): Effect.Effect<RawClient, ArchiveError, Scope.Scope> =>
  Effect.map(openInProcess(store), (call) => ({ ...archiveOver(call), call }));

const importInto = ({ call }: RawClient, store: string, transcript: string): Effect.Effect<unknown, ArchiveError> =>
  importFiles(call, listFiles([transcript]), { store, project: PROJECT, redact: false });

/** Imports the transcript, and gives a hash of the messages that the store then has. */
const importAgain = (client: RawClient, store: string, transcript: string): Effect.Effect<string, ArchiveError> =>
  Effect.map(Effect.zipRight(importInto(client, store, transcript), exportAll(client)), (documents) =>
    hashJson(documents.filter(({ kind }) => kind === "message")),
  );

/** In Claude Code's format. */
const transcriptLines = (random: Random, first: number): string =>
  times(TRANSCRIPT_LINES, (at) => {
    const [uuid, timestamp] = [`u${first + at}`, new Date(CREATED_AT + first + at).toISOString()];
    const message = { role: "user", content: markedText(random, 100) };
    return `${JSON.stringify({ type: "user", uuid, sessionId: "imported", timestamp, message })}\n`;
  }).join("");

/** By its seed, a compaction or a restart makes its first tables, and its last write is small or too large for the journal. */
export const makeTemplate = (
  folder: string,
  ending: Ending,
  seed: number,
): Effect.Effect<TemplateStore, DaemonFailure> =>
  Effect.gen(function* () {
    const random = new Random(seed, `template-${ending}`);
    const [store, transcript] = [join(folder, "store"), join(folder, "transcript.jsonl")];
    const history = new WriteHistory(random, () => 0);
    const mixed = inTurn([
      smallCalls(history, random, 15),
      history.put([{ text: random.between(33 * KIB, 40 * KIB) }, { text: 100, metadata: 9 * KIB }]),
      smallCalls(history, random, 10),
      (client) => client.settle(),
    ]);
    const [large, small] = [history.put([{ text: 3 * KIB, metadata: 130 * KIB }]), smallCalls(history, random, 6)];
    yield* Effect.zipRight(remove(folder), makeFolder(folder));

    const imported = yield* Effect.gen(function* () {
      const { client, start, stop, aim } = yield* daemonUnderTest(store, (real) => real);
      yield* onDisk(() => appendFile(transcript, transcriptLines(random, 0)));
      yield* importInto(client, store, transcript);
      const documents = yield* exportAll(client);
      yield* onDisk(() => appendFile(transcript, transcriptLines(random, TRANSCRIPT_LINES)));
      yield* mixed(client);
      yield* seed % 2 === 0 ? client.compact() : Effect.zipRight(stop, start);
      const { kill } = yield* aim;
      yield* inTurn([mixed, ...(seed % 4 < 2 ? [large, small] : [small, large])])(client);
      yield* ending === "killed" ? kill : stop;
      return documents.map((document): SentVersion => ({ document, put: { sent: 0, answered: 0 } }));
    }).pipe(Effect.scoped);

    const image = yield* readImage(store);
    const afterImport = yield* Effect.scoped(
      Effect.flatMap(openClient(store), (client) => importAgain(client, store, transcript)),
    );
    return { ending, image, versions: [...imported, ...history.versions], transcript, afterImport };
  });

/** The facts of both right outcomes. A case observes those of the one that it met, and leaves the others as they are. */
const EXPECTED: Facts = {
  ...NO_FINDINGS,
  importsAsUndamaged: true,
  changedFiles: [],
  namesTheFile: true,
  verifyNamesTheFile: true,
  unsaved: [],
  unlisted: 0,
  listedInVain: 0,
  countsWhatItSaved: true,
  findingsAfterwards: [],
};

/** What is under test, for a planted fault to stand in for. */
export interface UpkeepUnderTest {
  readonly open: (store: string) => Effect.Effect<RawClient, DaemonFailure, Scope.Scope>;
  readonly verify: typeof verifyStore;
  readonly repair: typeof repairStore;
}

/** One kind of file in one template, and one kind of damage. */
interface Cell {
  readonly template: TemplateStore;
  readonly kind: string;
  readonly damage: DamageKind;
  readonly files: ReadonlyArray<readonly [path: string, bytes: Buffer]>;
}

const cellsOf = (template: TemplateStore): ReadonlyArray<Cell> => {
  const all = [...template.image].flatMap(([path, bytes]) => (bytes ? [[path, bytes] as const] : []));
  return Object.entries(Arrays.groupBy(all, (file) => kindOf(...file))).flatMap(([kind, ofKind]) => {
    const inUse = ofKind.filter(([, bytes]) => usedBytes(bytes) > 0);
    return DAMAGES.map((damage) => ({ template, kind, damage, files: damage === "deleted" ? ofKind : inUse })).filter(
      ({ files }) => files.length > 0,
    );
  });
};

export const isCorrupt = (error: DaemonFailure): error is StoreError => "reason" in error && error.reason === "corrupt";

const afterRepair = (
  upkeep: UpkeepUnderTest,
  store: string,
  versions: ReadonlyArray<SentVersion>,
  touched: ReadonlyArray<SentVersion>,
): Effect.Effect<Facts, DaemonFailure> =>
  Effect.gen(function* () {
    const repaired = `${store}-repaired`;
    const { documents, lost } = yield* upkeep.repair(store, repaired);
    const findingsAfterwards = yield* findingsOf(upkeep.verify(repaired));
    const client = yield* openClient(repaired);
    const stored = yield* exportAll(client);
    const exported = new Set(stored.map(({ text }) => markerOf(text)));
    const isMissing = ({ document }: SentVersion): boolean => !exported.has(markerOf(document.text));
    const owed = versions.filter((version) => promisedAt(version, AT_THE_END).present);
    // Export leaves out a version whose replacement is gone, so it cannot show whether that one was saved.
    const isHidden = ({ successor }: SentVersion): boolean => successor !== undefined && isMissing(successor);
    const [hidden, shown] = [owed.filter(isHidden), owed.filter((version) => !isHidden(version))];
    const missing = shown.filter(isMissing);
    const forgotten = versions.length - owed.length;
    const namesAnotherText = ({ locator = "", document }: SentVersion): Effect.Effect<boolean, ArchiveError> =>
      Effect.map(client.recall({ locator, whole: true }), ({ text }) => text !== null && text !== document.text);
    return {
      findingsAfterwards,
      altered: alteredAmong(stored, versions),
      wrongLocators: markersOf(yield* Effect.filter(versions, namesAnotherText)),
      unsaved: markersOf(missing.filter((version) => !touched.includes(version))),
      unlisted: Math.max(0, missing.length - lost.length),
      // The damage may have taken the only sign that a document was forgotten.
      listedInVain: Math.max(0, lost.length - missing.length - hidden.length - forgotten),
      countsWhatItSaved: documents >= stored.length && documents + lost.length <= versions.length,
      touched: touched.length,
      saved: documents,
      listed: lost.length,
    };
  }).pipe(Effect.scoped);

const trial = (upkeep: UpkeepUnderTest, cell: Cell, store: string, seed: number): Effect.Effect<Facts, DaemonFailure> =>
  Effect.gen(function* () {
    const { template, kind, damage, files } = cell;
    const { versions } = template;
    const random = new Random(seed, "damage");
    const [path, pristine] = random.pick(files);
    const { bytes, span } = inflict(damage, pristine, random);
    const image = new Map(template.image);
    if (bytes) image.set(path, bytes);
    else image.delete(path);
    yield* writeImage(store, image);
    const changes = Effect.map(readImage(store), (now) => differingFiles(image, now));
    const findings = yield* findingsOf(upkeep.verify(store));
    const changedByVerify = yield* changes;

    const opened = Effect.gen(function* () {
      const client = yield* upkeep.open(store);
      const faults = yield* audit(client, versions, AT_THE_END);
      const afterImport = yield* importAgain(client, store, template.transcript);
      return { ...faults, importsAsUndamaged: afterImport === template.afterImport };
    }).pipe(
      Effect.scoped,
      Effect.bind("findingsAfterwards", () => findingsOf(upkeep.verify(store))),
      Effect.map((facts): Facts => ({ ...facts, named: false, changedFiles: changedByVerify })),
    );
    const named = ({ message }: StoreError): Effect.Effect<Facts, DaemonFailure> =>
      Effect.gen(function* () {
        const repair = yield* afterRepair(upkeep, store, versions, touchedBy(span, kind, pristine, versions));
        return {
          ...repair,
          named: true,
          namesTheFile: message.includes(posix.basename(path)),
          verifyNamesTheFile: findings.includes(path.slice(1)),
          changedFiles: yield* changes,
          message,
        };
      });
    const seen = yield* Effect.catchIf(opened, isCorrupt, named);
    return { ...EXPECTED, ...seen, file: path, fileBytes: pristine.length, span };
  });

interface DamageMatrix {
  readonly trials: number;
  /** Of each ending. */
  readonly templates: number;
  readonly endings?: ReadonlyArray<Ending>;
  /** Chooses among the cells, each written as `killed/JOURNAL/flipped`. */
  readonly cells?: RegExp;
}

const tagsOf = ({ template, kind, damage }: Cell): ReadonlyArray<string> => [template.ending, kind, damage];

/** The cells take their turns in a seeded order. A kind of file whose damage can lose documents gets three turns. */
export const damageChecks =
  (
    { trials, templates, endings = ["stopped", "killed"], cells = /./ }: DamageMatrix,
    wrap: (upkeep: UpkeepUnderTest) => UpkeepUnderTest = (upkeep) => upkeep,
  ): MakeChecks =>
  ({ run, key }) =>
    Effect.gen(function* () {
      const folder = workPath(run, "stores", key);
      const upkeep = wrap({ open: openClient, verify: verifyStore, repair: repairStore });
      const made = yield* Effect.forEach(Arrays.cartesian(endings, Arrays.range(0, templates - 1)), ([ending, seed]) =>
        makeTemplate(join(folder, `${ending}-${seed}`), ending, seed),
      );
      const chosen = new Random(1, "cells").shuffled(
        made.flatMap(cellsOf).filter((cell) => cells.test(tagsOf(cell).join("/"))),
      );
      const vital = chosen.filter(({ kind }) => !DERIVED_KINDS.includes(kind));
      const turns = [...chosen, ...vital, ...vital];
      return times(trials, (at) => {
        const cell = itemAt(turns, at % turns.length);
        return {
          suite: "archive-damage-detected" satisfies keyof typeof DAMAGE_SUITES,
          id: `damage-${String(at + 1).padStart(4, "0")}`,
          tags: tagsOf(cell),
          expected: DERIVED_KINDS.includes(cell.kind) ? { ...EXPECTED, named: false } : EXPECTED,
          observe: inFolder(join(folder, `damaged-${at}`), (own) => trial(upkeep, cell, join(own, "store"), at + 1)),
        };
      });
    });

export const damageSample: MakeChecks = damageChecks({
  trials: 4,
  templates: 1,
  endings: ["killed"],
  cells: /\/(JOURNAL|log|record-|index-)/,
});
export const damageInFull: MakeChecks = damageChecks({ trials: 2000, templates: 4 });
