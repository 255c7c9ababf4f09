/** Where the text of a stored run's suite can be read today: in the package, the ledger, or the user's data set. */
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { Array as Arrays, Effect, Schema, Stream } from "effect";
import type { NamedRun } from "../analysis/history.js";
import { runPath } from "../analysis/layout.js";
import { FROZEN_HINTS, HintRecipe, hintSuite } from "../corpus-gen/hints/suite.js";
import { frozenRepositories } from "../corpus-gen/repositories.js";
import { FROZEN_SUITES, frozenEntry } from "../corpus-gen/suites/frozen.js";
import { findCached } from "../datasets/catalogue/cache.js";
import { commandToGet } from "../datasets/catalogue/catalogue.js";
import { readCodingLabels } from "../datasets/coding-history.js";
import { frozenDataset, openDataset, openOrigin } from "../datasets/dataset.js";
import { repositoryTasks } from "../datasets/repository-tasks.js";
import { recordedAs, setsOfRun } from "../pipelines/inspection.js";
import { type DatasetSource, sourceOf } from "../pipelines/plan/choices.js";
import { emptyConfig, findConfig } from "../pipelines/plan/config.js";
import { hashFiles, hashValue } from "../pipelines/plan/fingerprints.js";
import { type CaseSet, HINT_SUITES, wholeName } from "../schemas/evaluation/case-set.js";
import { type NamedOrigin, namedOrigin } from "../schemas/evaluation/origin.js";
import { Plan } from "../schemas/evaluation/plan.js";
import { SuiteCase, SuiteDocument, type SuiteLine } from "../schemas/evaluation/suite.js";
import { InputError } from "../schemas/input-error.js";
import { taskDigest } from "../stages/compiler/repository-tasks.js";
import { checkedPath, idOf } from "../stages/harness/ledger.js";
import { CODING_HISTORY, HINT_SUITE } from "../stages/real/gates.js";
import { hashText, onDisk, readJson } from "../text/files.js";
import type { TextSource } from "./texts.js";

export interface Origin {
  /** The same for origins that give the same lines. */
  readonly key: string;
  /** As a message names it. */
  readonly title: string;
  /** Its text is known to be what the run read. */
  readonly isFixed?: boolean;
  /** Nothing but its name speaks for it. */
  readonly isGuess?: boolean;
  readonly open: Effect.Effect<TextSource, InputError>;
}

const asCase = Schema.decodeUnknownSync(SuiteCase);
const asDocument = Schema.decodeUnknownSync(SuiteDocument);

/** A case that is only a question, such as a task for the compiler. */
const question = (id: string, query: string): SuiteCase =>
  asCase({ type: "case", id, query, project: "none", gold: [] });

const hintLines = (recipe: HintRecipe): ReadonlyArray<SuiteLine> => {
  const { documents, cases } = hintSuite(recipe);
  return [
    ...documents.map((document) => asDocument({ type: "document", ...document })),
    ...cases.map(({ id, message, project, gold }) => {
      const labels = gold ? { gold: [{ documentId: gold.source }], answers: [gold.answer] } : { gold: [] };
      return asCase({ type: "case", id, query: message, project, ...labels });
    }),
  ];
};

const fixed = (title: string, lines: Effect.Effect<ReadonlyArray<SuiteLine>, InputError>): Origin => ({
  key: title,
  title,
  isFixed: true,
  open: Effect.succeed({ lines: Stream.fromIterableEffect(lines) }),
});

const packaged = (suite: string): Origin | undefined => {
  const frozen = FROZEN_SUITES.find((name) => name === suite);
  if (frozen) return { key: frozen, title: `the packaged suite ${frozen}`, open: frozenDataset(frozen) };
  if (HINT_SUITES.some((name) => name === suite))
    return fixed(
      "the packaged hint suites",
      Effect.sync(() => Object.values(FROZEN_HINTS).flatMap(hintLines)),
    );
  if (suite !== "compiler-tasks") return undefined;
  const tasks = Effect.mapBoth(frozenRepositories, {
    onSuccess: (all) => all.flatMap(({ tasks }) => tasks.map(({ id, text }) => question(id, text))),
    onFailure: ({ message }) => new InputError({ reason: message }),
  });
  return fixed("the packaged compiler tasks", tasks);
};

const ofSet = (set: CaseSet): Origin => ({
  key: set.fingerprint,
  title: `the ledger's set ${idOf(set)}`,
  isFixed: true,
  open: Effect.flatMap(
    checkedPath(set),
    (path): Effect.Effect<TextSource, InputError> =>
      set.suite === "hints"
        ? Effect.map(readJson(path, HintRecipe), (recipe) => ({ lines: Stream.fromIterable(hintLines(recipe)) }))
        : openDataset(path),
  ),
});

const taskLines = (path: string): Effect.Effect<TextSource, InputError> =>
  Effect.map(Stream.runCollect(repositoryTasks(path)), (tasks) => ({
    lines: Stream.fromIterable(Array.from(tasks, (task) => question(task.instance_id, task.problem_statement))),
    fingerprint: hashText(Array.from(tasks, (task) => `${JSON.stringify(task)}\n`).join("")),
    digests: new Map(Array.from(tasks, (task) => [task.instance_id, taskDigest(task)])),
  }));

const ofData = ({ holdsTasks, name: _, ...origin }: NamedOrigin): Origin => ({
  key: JSON.stringify([origin.path, origin.documents, origin.columns, origin.protocol]),
  title: origin.path,
  open: holdsTasks ? taskLines(origin.path) : openOrigin(origin),
});

/** The messages for which the `real.*` gates ask a hint. `asked` is the fingerprint of the run's copy of them. */
const realHints = (asked: string | undefined): Effect.Effect<ReadonlyArray<Origin>, InputError> =>
  Effect.map(findCached(CODING_HISTORY), (cached) => {
    const title = `the labels of ${CODING_HISTORY}`;
    if (cached === undefined)
      return [
        fixed(
          title,
          new InputError({
            reason: `${CODING_HISTORY} is not in the cache; get it with ${commandToGet(CODING_HISTORY)}`,
          }),
        ),
      ];
    const lines = Effect.map(readCodingLabels(cached.path), ({ questions, negatives }) => [
      ...questions.map(({ id, question: text, answers }) => ({ ...question(id, text), answers })),
      ...negatives.map(({ id, prompt }) => question(id, prompt)),
    ]);
    return [{ ...fixed(title, lines), isFixed: cached.fingerprint === asked }];
  });

/** What the user said of the data sets' places. */
export interface Whereabouts {
  /** Paths, or names in the configuration or the catalogue. */
  readonly datasets: ReadonlyArray<string>;
  readonly documents?: string | undefined;
  readonly config?: string | undefined;
}

const Planned = Schema.partial(Plan.pick("origins", "fingerprints", "policy"));

const planOf = ({ out, run }: NamedRun): Effect.Effect<typeof Planned.Type, InputError> => {
  const path = runPath({ out, id: run.runId }, "plan.json");
  return existsSync(path) ? readJson(path, Planned) : Effect.succeed({});
};

/**
 * Records of format 1 have no digests, and a reader may since have changed the lines that it gives. But a run of one
 * data set has the hash of its files.
 */
const hasHash = (origin: NamedOrigin, hash: string | undefined): Effect.Effect<boolean> =>
  Effect.flatMap(openOrigin(origin), ({ files }) => hashFiles(files)).pipe(
    Effect.map((found) => hashValue([[found], [origin.name]]) === hash),
    Effect.orElseSucceed(() => false),
  );

const namesakes = (folder: string, names: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>> =>
  onDisk(() => readdir(folder)).pipe(
    Effect.map((files) => files.filter((file) => names.some((name) => file === name || file.startsWith(`${name}.`)))),
    Effect.map((files) => files.map((file) => resolve(folder, file))),
    Effect.orElseSucceed(() => []),
  );

/** The likeliest first. None for a suite whose cases have no text, such as the checks of durability. */
type OriginsOf = (named: NamedRun, suite: string) => Effect.Effect<ReadonlyArray<Origin>, InputError>;

/** Fails at once for a place that the user named and that is not there. */
export const originFinder = ({
  datasets,
  documents,
  config: file,
}: Whereabouts): Effect.Effect<OriginsOf, InputError> =>
  Effect.gen(function* () {
    // A configuration that is being edited must not keep old runs from being read.
    const config = yield* file === undefined ? Effect.orElseSucceed(findConfig(file), emptyConfig) : findConfig(file);
    const given = yield* Effect.forEach(datasets, (word) => sourceOf(config, word, { reading: { documents } }));
    const lost = [...given.map(({ path }) => path), ...(documents === undefined ? [] : [documents])].find(
      (path) => !existsSync(path),
    );
    if (lost !== undefined) return yield* new InputError({ path: lost, reason: "no such file or folder" });

    return (named, suite) =>
      Effect.gen(function* () {
        const taken = yield* setsOfRun(named.out, named.run.runId);
        const sets = taken.filter((set) => set.source !== "share" && recordedAs(set).includes(suite));
        if (sets.length > 0) return sets.map(ofSet);
        const own = packaged(suite);
        const frozen = FROZEN_SUITES.find((name) => name === suite);
        const { origins, fingerprints = {}, policy } = yield* planOf(named);
        if (own && frozen)
          return [{ ...own, isFixed: fingerprints[frozen] === (yield* frozenEntry(frozen)).fingerprint }];
        if (own) return [own];
        if (suite === HINT_SUITE) return yield* realHints(policy?.copies?.[CODING_HISTORY]?.fingerprint);
        if (!named.run.suites.some(({ name }) => name === suite)) return [];

        const name = wholeName(suite);
        const found = origins?.find((one) => one.name === name);
        const recorded = found?.documents && documents ? { ...found, documents: resolve(documents) } : found;
        // A data set that has moved keeps the columns and the protocol that the run read it with.
        const at = (source: DatasetSource): Effect.Effect<Origin> => {
          const origin = { ...recorded, ...namedOrigin(source, name) };
          const isSame = origins ? Effect.succeed(false) : hasHash(origin, fingerprints.datasets);
          return Effect.map(isSame, (isFixed) => ({ ...ofData(origin), isFixed }));
        };
        const names = [name, ...(recorded ? [basename(recorded.path)] : [])];
        const files = yield* Effect.forEach([process.cwd(), named.out], (folder) => namesakes(folder, names));
        const guesses = yield* Effect.allSuccesses([name, ...files.flat()].map((word) => sourceOf(config, word, {})));
        const all = [
          ...(yield* Effect.forEach(given, at)),
          ...(recorded ? [ofData(recorded)] : []),
          ...(yield* Effect.forEach(guesses, at)).map((origin) => ({ ...origin, isGuess: true })),
        ];
        return Arrays.dedupeWith(all, (a, b) => a.key === b.key);
      });
  });
