/**
 * Fits text/relations/model.json on the coding history in the data set cache, and prints its cross-validated F1, which
 * it also leaves for the gate `real.relations` to show:
 *
 *   npm run fit:relations -- [FOLDER]
 *
 * FOLDER holds the transcripts that fixtures/relations/other-sessions.jsonl labels. They are measured, and never fitted on.
 */
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect, Stream } from "effect";
import { findCached } from "../../datasets/catalogue/cache.js";
import { codingDocuments, RelationLabel, readCodingLabels } from "../../datasets/coding-history.js";
import { decodeRecords } from "../../datasets/json-records.js";
import { transcriptDocuments } from "../../datasets/transcripts.js";
import { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { GATED_RELATIONS } from "../../stages/real/gates.js";
import { hashText } from "../../text/files.js";
import { classify, type Model, modelPath } from "../../text/relations/classifier.js";
import { CLASSIFIED } from "../../text/relations/forms.js";
import {
  type Example,
  exchangeExamples,
  isSure,
  labelledExamples,
  readSessions,
  suiteExamples,
  writtenExamples,
} from "./examples.js";
import { fitModel } from "./fit.js";
import { lexiconOf } from "./lexicon.js";

const FOLDS = 5;
const foldOf = (group: string): number => Number.parseInt(hashText(group).slice(0, 8), 16) % FOLDS;

interface Judged extends Example {
  readonly found: ReadonlyArray<string>;
}

const judge = (example: Example, model: Model): Judged => ({
  ...example,
  found: classify(example.text, example, model),
});

/** Over the messages whose labels are sure. */
const scoreOf = (judged: ReadonlyArray<Judged>, relation: string): { readonly f1: number; readonly counts: string } => {
  const counted = judged.filter(
    (one) => isSure(one) && (one.relations.includes(relation) || !one.mayBe.includes(relation)),
  );
  const labelled = counted.filter(({ relations }) => relations.includes(relation));
  const given = counted.filter(({ found }) => found.includes(relation));
  const right = labelled.filter((one) => given.includes(one)).length;
  return {
    f1: Number(((2 * right) / (labelled.length + given.length)).toFixed(3)),
    counts: `finds ${right} of ${labelled.length}, and ${given.length - right} others`,
  };
};

const f1Of = (judged: ReadonlyArray<Judged>): string => {
  const lines = CLASSIFIED.map((relation) => {
    const { f1, counts } = scoreOf(judged, relation);
    return `\n  ${relation} ${f1}: ${counts}`;
  });
  return `${judged.filter(isSure).length} messages${lines.join("")}`;
};

const wrongOf = (judged: ReadonlyArray<Judged>): ReadonlyArray<Judged> =>
  judged.filter(({ relations, mayBe, found }) =>
    CLASSIFIED.some((one) =>
      relations.includes(one) ? !found.includes(one) : found.includes(one) && !mayBe.includes(one),
    ),
  );

/** One feature a line, so that a new fit can be read as a difference. */
const fileOf = ({ verbs, verbsAndNouns, weights }: Model): string => {
  const joined = (words: ReadonlySet<string>): string => JSON.stringify([...words].sort().join(" "));
  const lines = [...weights].map(([feature, row]) => `${JSON.stringify(feature)}:${JSON.stringify(row)}`);
  return `{"verbs":${joined(verbs)},\n"verbsAndNouns":${joined(verbsAndNouns)},\n"weights":{\n${lines.join(",\n")}\n}}\n`;
};

const ownLabels = (name: string): Effect.Effect<ReadonlyArray<RelationLabel>, InputError> =>
  Effect.map(
    Stream.runCollect(decodeRecords(packagePath("fixtures", "relations", `${name}.jsonl`), RelationLabel)),
    (labels) => [...labels],
  );

const otherExamples = (folder: string): Effect.Effect<ReadonlyArray<Example>, InputError> => {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".jsonl"))
    .sort()
    .map((name) => ({
      name,
      path: join(folder, name),
      kind: "file" as const,
      bytes: statSync(join(folder, name)).size,
    }));
  const sessions = readSessions(Stream.map(transcriptDocuments(files), ({ document }) => document));
  return Effect.zipWith(sessions, ownLabels("other-sessions"), labelledExamples);
};

await Effect.runPromise(
  Effect.gen(function* () {
    const cached = yield* findCached("coding-history");
    if (!cached) return yield* new InputError({ reason: "run `recallgate datasets get coding-history` first" });
    const sessions = yield* readSessions(codingDocuments(cached.path));
    const gated = labelledExamples(sessions, (yield* readCodingLabels(cached.path)).relations);
    const further = labelledExamples(sessions, yield* ownLabels("coding-history"));
    const [written, exchanges, suites] = [writtenExamples(), exchangeExamples(), suiteExamples()];

    const fitWithout = (fold?: number): Model => {
      const isFitted = (group?: string): boolean => group === undefined || foldOf(group) !== fold;
      const uses = [...sessions.uses].flatMap(([session, used]) =>
        isFitted(sessions.groupOf(session)) ? [...used] : [],
      );
      const examples = [...gated, ...further, ...written, ...exchanges, ...suites].filter(({ group }) =>
        isFitted(group),
      );
      return fitModel(examples, lexiconOf(new Set(uses)));
    };
    const model = fitWithout();
    writeFileSync(modelPath(), fileOf(model));
    const fitted = (examples: ReadonlyArray<Example>): Array<Judged> => examples.map((one) => judge(one, model));
    console.log(`${model.weights.size} features, ${model.verbs.size + model.verbsAndNouns.size} verbs`);
    for (const { text, before, found } of wrongOf(fitted([...written, ...suites])))
      console.log(`Still wrong: ${JSON.stringify({ before: before.slice(-40), text: text.slice(0, 80), found })}`);
    console.log(`The gate's labels, which it was fitted on: ${f1Of(fitted(gated))}`);
    const [folder] = process.argv.slice(2);
    if (folder !== undefined) console.log(`Other sessions: ${f1Of(fitted(yield* otherExamples(folder)))}`);

    const models = Array.from({ length: FOLDS }, (_, fold) => fitWithout(fold));
    const leftOut = (examples: ReadonlyArray<Example>): Array<Judged> =>
      models.flatMap((one, fold) =>
        examples.flatMap((example) => (example.group && foldOf(example.group) === fold ? [judge(example, one)] : [])),
      );
    const unseen = leftOut(gated);
    const figures = Object.fromEntries(GATED_RELATIONS.map((relation) => [relation, scoreOf(unseen, relation).f1]));
    writeFileSync(packagePath("stages", "real", "cross-validated-f1.json"), `${JSON.stringify(figures, null, 2)}\n`);
    console.log(`The gate's labels, cross-validated: ${f1Of(unseen)}`);
    console.log(`The further labels, cross-validated: ${f1Of(leftOut(further))}`);
    const reserves = leftOut(suites);
    console.log(`The reserves' wordings, cross-validated: ${wrongOf(reserves).length} of ${reserves.length} wrong`);
    const reservesIn = (judged: ReadonlyArray<Judged>): number => new Set(judged.map(({ group }) => group)).size;
    console.log(`Reserves with a wrong wording: ${reservesIn(wrongOf(reserves))} of ${reservesIn(reserves)}`);
  }),
);
