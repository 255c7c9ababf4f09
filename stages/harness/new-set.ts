/**
 * Puts a set into the ledger: from the reserve, from another seed over the frozen wordings, or from a user's file. Of
 * a user's cases and wordings it admits only what no frozen suite and no earlier set has asked.
 */

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Data, Effect, Record, Stream } from "effect";
import { FROZEN_HINTS, HintRecipe, hintSuite } from "../../corpus-gen/hints/suite.js";
import { RESERVE_GENERATORS, RESERVES, readReserve } from "../../corpus-gen/reserves.js";
import { type FrozenSuiteName, frozenEntry, SUITE_GENERATORS } from "../../corpus-gen/suites/frozen.js";
import { HintWordings } from "../../corpus-gen/wordings.js";
import { frozenDataset, openDataset } from "../../datasets/dataset.js";
import type { Dataset } from "../../datasets/reader.js";
import { ProjectId } from "../../schemas/document.js";
import { recordedSuite, type SetSuite, type StoredSet } from "../../schemas/evaluation/case-set.js";
import type { SuiteCase, SuiteLine } from "../../schemas/evaluation/suite.js";
import { InputError } from "../../schemas/input-error.js";
import {
  type FileError,
  hashFile,
  makeFolder,
  onDisk,
  readJson,
  remove,
  writeJson,
  writeJsonLines,
} from "../../text/files.js";
import {
  checkedPath,
  hintRosters,
  idOf,
  isShare,
  type LedgerEntry,
  type LedgerEvent,
  readLedger,
  record,
  rosterOf,
  setPath,
  setsOf,
  shareName,
} from "./ledger.js";
import { keyOf, plain, questionsIn, ShareFile } from "./questions.js";

/** With fewer, a rate says next to nothing. */
export const FEWEST_CASES = 30;

/** Short messages such as "thanks" recur in anyone's wordings. */
const MOST_SEEN_SHARE = 0.1;

const casesOf = ({ lines }: Dataset): Stream.Stream<SuiteCase, InputError> =>
  Stream.filter(lines, (line) => line.type === "case");

/** A suite's gates read one kind of case. */
const misfit = (suite: FrozenSuiteName, asked: SuiteCase): string | undefined => {
  const needs = { latest: suite === "structural-history", recall: suite === "chunk-targeting" };
  const field = (["latest", "recall"] as const).find((name) => needs[name] !== (asked[name] !== undefined));
  return field && `the case "${asked.id}" ${needs[field] ? "lacks" : "has"} "${field}", so it is no case of ${suite}`;
};

/** The data set without the cases that have been asked before. */
const freshCases = (
  suite: FrozenSuiteName,
  path: string,
  earlier: ReadonlyArray<StoredSet>,
): Effect.Effect<Stream.Stream<SuiteLine, InputError>, InputError> =>
  Effect.gen(function* () {
    const dataset = yield* openDataset(path);
    const known = yield* Effect.forEach(earlier, (set) => Effect.flatMap(checkedPath(set), openDataset));
    const seen = new Set<string>();
    for (const one of [yield* frozenDataset(suite), ...known])
      yield* Stream.runForEach(casesOf(one), (asked) => Effect.sync(() => seen.add(keyOf(asked))));
    const counts = { all: 0, fresh: 0 };
    yield* Stream.runForEach(casesOf(dataset), (asked) => {
      counts.all += 1;
      counts.fresh += Number(!seen.has(keyOf(asked)) && recordedSuite(suite, asked.tags) === suite);
      const reason = misfit(suite, asked);
      return reason === undefined ? Effect.void : new InputError({ path, reason });
    });
    if (counts.fresh < FEWEST_CASES) {
      const reason = `${counts.fresh} of its ${counts.all} cases are new to ${suite}, and a held-out set needs ${FEWEST_CASES}`;
      return yield* new InputError({ path, reason });
    }
    return Stream.filter(
      dataset.lines,
      (line): line is SuiteLine => line.type !== "left-out" && !(line.type === "case" && seen.has(keyOf(line))),
    );
  });

/** What a user would be taken to have typed. */
export const messagesOf = ({
  matters,
  conceptUses,
  chores,
  irrelevant,
  unanswered,
  presentChecks,
  failure,
}: HintWordings): ReadonlyArray<string> =>
  [
    ...matters.flatMap(({ needs, mixed, current }) => [...needs, mixed, current]),
    ...[conceptUses, chores, irrelevant, unanswered, presentChecks, failure.needs].flat(),
  ].map(plain);

const freshWordings = (path: string, earlier: ReadonlyArray<StoredSet>): Effect.Effect<HintWordings, InputError> =>
  Effect.gen(function* () {
    const wordings = yield* readJson(path, HintWordings, { strict: true });
    const known = yield* Effect.forEach(earlier, (set) =>
      Effect.flatMap(checkedPath(set), (file) => readJson(file, HintRecipe)),
    );
    const seen = new Set([...Object.values(FROZEN_HINTS), ...known].flatMap((recipe) => messagesOf(recipe.wordings)));
    const messages = messagesOf(wordings);
    const old = messages.filter((message) => seen.has(message));
    if (old.length <= MOST_SEEN_SHARE * messages.length) return wordings;
    const reason = `${old.length} of its ${messages.length} messages are in the frozen suites or an earlier set; write new ones`;
    return yield* new InputError({ path, reason });
  });

type Naming = Pick<StoredSet, "suite" | "name" | "source">;
type Content = Omit<HintRecipe, "name"> | ShareFile | Stream.Stream<SuiteLine, InputError>;

/** Sets share a store, so each gets projects and case ids of its own. */
const claimed = (name: string, line: SuiteLine): SuiteLine => {
  if (line.type === "suite") return line;
  const project = ProjectId.make(`${name}-${line.project}`);
  return line.type === "case" ? { ...line, project, id: `${name}-${line.id}` } : { ...line, project };
};

const write = (
  { suite, name }: Naming,
  content: Content,
  path: string,
): Effect.Effect<Pick<StoredSet, "cases" | "rosters">, InputError | FileError> =>
  Effect.gen(function* () {
    if ("questions" in content) {
      yield* writeJson(path, ShareFile, content);
      return { cases: content.cases, rosters: {} };
    }
    if ("wordings" in content) {
      const recipe = { ...content, name };
      const made = hintSuite(recipe);
      yield* writeJson(path, HintRecipe, recipe);
      return { cases: made.cases.length, rosters: hintRosters(made) };
    }
    const ids: Record<string, Array<string>> = {};
    const noted = Stream.map(content, (given) => {
      const line = claimed(name, given);
      if (line.type !== "case") return line;
      const recorded = recordedSuite(suite, line.tags);
      ids[recorded] ??= [];
      ids[recorded].push(line.id);
      return line;
    });
    yield* writeJsonLines(path, noted);
    return { cases: Object.values(ids).flat().length, rosters: Record.map(ids, rosterOf) };
  });

const add = (naming: Naming, content: Content, isExposed = false): Effect.Effect<StoredSet, InputError | FileError> =>
  Effect.gen(function* () {
    if ((yield* readLedger).some((entry) => idOf(entry) === idOf(naming)))
      return yield* new InputError({ reason: `the ledger already has ${idOf(naming)}` });
    const path = setPath(naming);
    if (existsSync(path)) {
      const remedy = "restore ledger.jsonl or, if the set has never run, delete this file";
      return yield* new InputError({
        path,
        reason: `is not in the ledger's log, so its exposure is unknown; ${remedy}`,
      });
    }
    yield* makeFolder(dirname(path));
    const draft = yield* Effect.acquireRelease(Effect.succeed(join(dirname(path), `${randomUUID()}.draft`)), (file) =>
      Effect.ignore(remove(file)),
    );
    const set = { ...naming, ...(yield* write(naming, content, draft)), fingerprint: yield* hashFile(draft) };
    yield* onDisk(() => rename(draft, path));
    const seen: Array<LedgerEvent> = isExposed ? [{ event: "inspected", suite: set.suite, name: set.name }] : [];
    yield* record([{ event: "added", ...set }, ...seen]);
    return set;
  }).pipe(Effect.scoped);

const untaken = (entries: ReadonlyArray<LedgerEntry>, suite: SetSuite): typeof RESERVES =>
  RESERVES.filter(({ name }) => !entries.some((entry) => entry.suite === suite && entry.name === name));

/** Those that can still be held out. */
export const reservesLeft = (entries: ReadonlyArray<LedgerEntry>, suite: SetSuite): typeof RESERVES =>
  untaken(entries, suite).filter(({ isSpent }) => !isSpent);

class ReservesSpentError extends Data.TaggedError("ReservesSpentError")<{ readonly message: string }> {}

/** Adds the next unspent reserve, after the spent ones that come before it. */
export const addReserve = (suite: SetSuite): Effect.Effect<StoredSet, InputError | FileError | ReservesSpentError> =>
  Effect.gen(function* () {
    for (const { name, seed, isSpent } of untaken(yield* readLedger, suite)) {
      const reserve = readReserve(name);
      const content =
        suite === "hints"
          ? { seed, wordings: reserve.hints }
          : Stream.fromIterable(RESERVE_GENERATORS[suite](reserve, seed));
      const set = yield* add({ suite, name, source: "reserve" }, content, isSpent);
      if (!isSpent) return set;
    }
    const remedy = `supply cases with: recallgate held-out new --suite ${suite} --from FILE`;
    return yield* new ReservesSpentError({
      message: `every packaged reserve of ${suite} is spent, and in the ledger as regression cases; ${remedy}`,
    });
  });

export const addReseeded = (suite: SetSuite, seed: number): Effect.Effect<StoredSet, InputError | FileError> =>
  Effect.gen(function* () {
    if (seed === (suite === "hints" ? FROZEN_HINTS.regression : yield* frozenEntry(suite)).seed)
      return yield* new InputError({ reason: `${seed} is the seed of the frozen suite; choose another` });
    const content =
      suite === "hints"
        ? { seed, wordings: FROZEN_HINTS.regression.wordings }
        : Stream.fromIterable(SUITE_GENERATORS[suite](seed));
    return yield* add({ suite, name: `seed-${seed}`, source: "reseeded" }, content);
  });

export const addSupplied = (suite: SetSuite, path: string): Effect.Effect<StoredSet, InputError | FileError> =>
  Effect.gen(function* () {
    const earlier = setsOf(yield* readLedger, suite);
    const content =
      suite === "hints"
        ? { seed: 1, wordings: yield* freshWordings(path, earlier) }
        : yield* freshCases(suite, path, earlier);
    const name = `supplied-${1 + earlier.filter(({ source }) => source === "supplied").length}`;
    return yield* add({ suite, name, source: "supplied" }, content);
  });

/**
 * Holds out `share` of a data set's cases: those with the lowest hashes among the questions that no earlier share has.
 * `hashes` has one for each case, so cases that ask the same go together.
 */
export const addShare = (
  dataset: string,
  hashes: ReadonlyArray<string>,
  share: number,
): Effect.Effect<StoredSet, InputError | FileError> =>
  Effect.gen(function* () {
    const earlier = (yield* readLedger).filter(isShare);
    const taken = yield* Effect.forEach(earlier, questionsIn);
    const fresh = hashes.filter((hash) => !taken.some((questions) => questions.has(hash))).sort();
    const questions = new Set(fresh.slice(0, Math.round(share * hashes.length)));
    const cases = fresh.filter((hash) => questions.has(hash)).length;
    const offer = `${dataset} has ${fresh.length} cases that no share has had, and a share of ${share}`;
    if (fresh.length === 0 || cases === fresh.length)
      return yield* new InputError({ reason: `${offer} would leave none of them; choose a smaller --share` });
    if (cases === 0) return yield* new InputError({ reason: `${offer} holds none; choose a larger --share` });
    const name = shareName(1 + earlier.filter(({ suite }) => suite === dataset).length);
    return yield* add({ suite: dataset, name, source: "share" }, { cases, questions: [...questions] });
  });
