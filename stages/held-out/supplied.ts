/** Reads a user's cases or wordings, and admits only what no frozen suite and no earlier set has asked. */
import { Effect, Stream } from "effect";
import { FROZEN_HINTS, HintRecipe } from "../../corpus-gen/hints/suite.js";
import type { FrozenSuiteName } from "../../corpus-gen/suites/frozen.js";
import { HintWordings } from "../../corpus-gen/wordings.js";
import { frozenDataset, openDataset } from "../../datasets/dataset.js";
import type { Dataset } from "../../datasets/reader.js";
import { recordedSuite, type StoredSet } from "../../schemas/evaluation/case-set.js";
import type { SuiteCase, SuiteLine } from "../../schemas/evaluation/suite.js";
import { InputError } from "../../schemas/input-error.js";
import { readJson } from "../../text/files.js";
import { checkedPath } from "./ledger.js";

/** With fewer, a rate says next to nothing. */
export const FEWEST_CASES = 30;

/** Short messages such as "thanks" recur in anyone's wordings. */
const MOST_SEEN_SHARE = 0.1;

const plain = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

/** A structural case has no query of its own, so it is known by what it asks of which session. */
const keyOf = ({ query, latest, gold }: SuiteCase): string =>
  latest ? JSON.stringify([latest.relation, latest.session, gold[0].documentId]) : plain(query);

const casesOf = ({ lines }: Dataset): Stream.Stream<SuiteCase, InputError> =>
  Stream.filter(lines, (line) => line.type === "case");

/** A suite's gates read one kind of case. */
const misfit = (suite: FrozenSuiteName, asked: SuiteCase): string | undefined => {
  const needs = { latest: suite === "structural-history", recall: suite === "chunk-targeting" };
  const field = (["latest", "recall"] as const).find((name) => needs[name] !== (asked[name] !== undefined));
  return field && `the case "${asked.id}" ${needs[field] ? "lacks" : "has"} "${field}", so it is no case of ${suite}`;
};

/** The data set without the cases that have been asked before. */
export const freshCases = (
  suite: FrozenSuiteName,
  path: string,
  earlier: ReadonlyArray<StoredSet>,
): Effect.Effect<Stream.Stream<SuiteLine, Error>, Error> =>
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

export const freshWordings = (path: string, earlier: ReadonlyArray<StoredSet>): Effect.Effect<HintWordings, Error> =>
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
