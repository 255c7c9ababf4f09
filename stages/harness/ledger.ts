/**
 * The exposure ledger: the sets of held-out cases, and a log of which release candidate has run each and which have
 * been looked at. The log only grows.
 */

import { existsSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Array as Arrays, Clock, Effect, Either, Record, Schema, Stream } from "effect";
import envPaths from "env-paths";
import { fileNameOf } from "../../analysis/layout.js";
import type { HintSuite } from "../../corpus-gen/hints/suite.js";
import { type Exposure, type Roster, StoredSet } from "../../schemas/evaluation/case-set.js";
import { InputError, inputDecoder } from "../../schemas/input-error.js";
import { type FileError, hashFile, hashText, makeFolder, onDisk } from "../../text/files.js";
import { parseJsonLine, readLines } from "../../text/lines.js";

/** Format 2 adds shares. Any other line is still written as format 1, which earlier versions read. */
const formatOf = ({ name }: SetName): 1 | 2 => (isShare({ name }) ? 2 : 1);

const ofSet = StoredSet.pick("suite", "name").fields;
const Event = Schema.Union(
  Schema.Struct({ event: Schema.Literal("added"), ...StoredSet.fields }),
  Schema.Struct({ event: Schema.Literal("ran"), ...ofSet, revision: Schema.String }),
  Schema.Struct({ event: Schema.Literal("inspected"), ...ofSet }),
);
export type LedgerEvent = typeof Event.Type;

const decodeFormat = inputDecoder(Schema.Struct({ format: Schema.Literal(1, 2) }));
const decodeEvent = inputDecoder(Event);

export interface LedgerEntry extends StoredSet {
  /** The release candidates that have run it, each once. */
  readonly revisions: ReadonlyArray<string>;
  readonly inspected: boolean;
}

type SetName = Pick<StoredSet, "suite" | "name">;

export const ledgerFolder = (): string =>
  resolve(process.env.RECALLGATE_LEDGER || join(envPaths("recallgate", { suffix: "" }).data, "ledger"));

const logPath = (): string => join(ledgerFolder(), "ledger.jsonl");

export const idOf = ({ suite, name }: SetName): string => `${suite}/${name}`;

export const shareName = (number: number): string => `share-${number}`;

export const isShare = ({ name }: Pick<SetName, "name">): boolean => name.startsWith("share-");

export const setPath = ({ suite, name }: SetName): string =>
  join(
    ledgerFolder(),
    "sets",
    `${fileNameOf([suite])}.${name}.${suite === "hints" || isShare({ name }) ? "json" : "jsonl"}`,
  );

/** Fails if the file is not what was added, since its exposure would then be unknown. */
export const checkedPath = (set: StoredSet): Effect.Effect<string, InputError> =>
  Effect.flatMap(hashFile(setPath(set)), (found) =>
    found === set.fingerprint
      ? Effect.succeed(setPath(set))
      : new InputError({ path: setPath(set), reason: "has changed since it entered the ledger; restore it" }),
  );

/** In the order in which they were added. */
export const readLedger: Effect.Effect<ReadonlyArray<LedgerEntry>, InputError> = Effect.gen(function* () {
  const path = logPath();
  const entries = new Map<string, LedgerEntry>();
  for (const line of existsSync(path) ? yield* Stream.runCollect(readLines(path)) : []) {
    const place = { path, line: line.number };
    const value = yield* parseJsonLine(path, line);
    const found = yield* Either.flatMap(decodeFormat(value, place), () => decodeEvent(value, place));
    const [id, known] = [idOf(found), entries.get(idOf(found))];
    if (found.event === "added") {
      const { event: _, ...set } = found;
      entries.set(id, known ?? { ...set, revisions: [], inspected: false });
    } else if (known === undefined) return yield* new InputError({ ...place, reason: `no earlier line adds ${id}` });
    else if (found.event === "inspected") entries.set(id, { ...known, inspected: true });
    else entries.set(id, { ...known, revisions: [...new Set([...known.revisions, found.revision])] });
  }
  return [...entries.values()];
});

/** One append, so that processes need no lock. Its first line break ends a last line that an editor left open. */
export const record = (events: ReadonlyArray<LedgerEvent>): Effect.Effect<void, FileError> =>
  Effect.gen(function* () {
    if (events.length === 0) return;
    const at = new Date(yield* Clock.currentTimeMillis).toISOString();
    const lines = events.map((event) => JSON.stringify({ format: formatOf(event), at, ...event }));
    yield* makeFolder(ledgerFolder());
    yield* onDisk(() => appendFile(logPath(), `\n${lines.join("\n")}\n`, { mode: 0o600, flush: true }));
  });

/** To a release candidate, a set that another revision has run is exposed, since the code may have learnt from it. */
export const exposureOf = ({ source, inspected, revisions }: LedgerEntry, revision?: string): Exposure => {
  if (source === "reseeded") return "reseeded";
  const runners = new Set([...revisions, ...(revision === undefined ? [] : [revision])]);
  return inspected || runners.size > 1 ? "regression" : "held-out";
};

/** The sets of a built-in suite. A data set of the same name has only shares. */
export const setsOf = (entries: ReadonlyArray<LedgerEntry>, suite: string): ReadonlyArray<LedgerEntry> =>
  entries.filter((entry) => entry.suite === suite && !isShare(entry));

/** The one of these sets that a candidate runs. It keeps the set that it has run, so that it cannot try one after another. */
export const heldOutFor = (entries: ReadonlyArray<LedgerEntry>, revision: string): LedgerEntry | undefined => {
  const unexposed = entries.filter((entry) => exposureOf(entry, revision) === "held-out");
  return unexposed.find(({ revisions }) => revisions.length > 0) ?? unexposed[0];
};

export const rosterOf = (ids: ReadonlyArray<string>): Roster => ({
  cases: ids.length,
  order: hashText(JSON.stringify(ids)),
});

/** Hint cases are asked branch by branch. */
export const hintRosters = ({ cases }: HintSuite): Readonly<Record<string, Roster>> => {
  const asked = Object.values(Arrays.groupBy(cases, ({ session }) => session)).flat();
  const suites: Record<string, ReadonlyArray<{ readonly id: string }>> = {
    ...Arrays.groupBy(asked, ({ suite }) => suite),
    "hints-after-append": asked,
  };
  return Record.map(suites, (some) => rosterOf(some.map(({ id }) => id)));
};
