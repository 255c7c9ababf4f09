/**
 * Fits the ranking's weights. Searches are run as users' are, with steps that also record what they measure. The features
 * are fitted on the whole pool, and then the rerankers on the shortlist that those weights give.
 */
import { Effect, Record } from "effect";
import type {
  Candidates,
  CandidateWindow,
  RankingContext,
  RankingSteps,
  Searching,
  Values,
} from "../../archive/search/steps.js";
import { HEAD, type RankingWeights } from "../../archive/search/weights.js";
import { Records } from "../../archive/store/records.js";
import type { SuiteCase } from "../../schemas/evaluation/suite.js";
import { holdsAnswer } from "../../text/answers.js";
import { type Choice, dot, fitSoftmax } from "../fitting/softmax.js";
import { ask, type StoredDataset } from "./datasets.js";

/**
 * Real data has too few questions about the first or the last time to fit this weight. It is set so that the order
 * decides among matches that are otherwise alike.
 */
const FIXED: Readonly<Record<string, number>> = { "date.order": 3 };

const PENALTY = 0.05;

/** The names of the rows' columns, such as `text.bm25`. The first is for what is known before the fit. */
class Columns {
  readonly names: Array<string> = ["offset"];
  private readonly places = new Map<string, Map<string, number>>();

  write(row: Float32Array, step: string, values: Values): void {
    const places = this.places.get(step) ?? new Map<string, number>();
    this.places.set(step, places);
    for (const [name, value] of Object.entries(values)) {
      if (!places.has(name)) places.set(name, this.names.push(`${step}.${name}`) - 1);
      row[places.get(name) ?? 0] = value;
    }
  }
}

const MOST_COLUMNS = 96;

/** The windows of one data set's cases, and which of them are right. */
export interface Recording {
  readonly dataset: StoredDataset;
  readonly pools: ReadonlyArray<Choice>;
  readonly shortlists: ReadonlyArray<Choice>;
}

/** Each gold document is a target of its own. Of windows with an answer, or of a gold session, any will do. */
const labelled = (
  { answers = [], gold, goldSessions = [] }: SuiteCase,
  { texts }: RankingContext,
  candidates: Candidates,
): Searching<ReadonlyMap<CandidateWindow, string>> =>
  Effect.gen(function* () {
    if (answers.length > 0) yield* texts.read(candidates);
    const records = yield* (yield* Records).get(candidates.map(({ sequence }) => sequence));
    const targetOf = ({ address }: CandidateWindow, at: number): string | undefined => {
      const fields = records[at]?.fields;
      if (answers.length > 0) return holdsAnswer(texts.get(address)?.text ?? "", answers) ? "answer" : undefined;
      if (gold.length > 0) return gold.find(({ documentId }) => documentId === fields?.id)?.documentId;
      return goldSessions.some((session) => session === fields?.session) ? "session" : undefined;
    };
    return new Map(
      candidates.flatMap((candidate, at) => {
        const target = targetOf(candidate, at);
        return target === undefined ? [] : [[candidate, target] as const];
      }),
    );
  });

export class RankingFit {
  readonly columns = new Columns();

  constructor(readonly steps: RankingSteps) {}

  /** Without weights there is no shortlist worth measuring, so the rerankers do not run. */
  record(dataset: StoredDataset, weights?: RankingWeights): Effect.Effect<Recording, unknown> {
    const { columns } = this;
    const steps = weights ? this.steps : { ...this.steps, rerankers: [] };
    const [pools, shortlists]: [Array<Choice>, Array<Choice>] = [[], []];
    const recorded = (question: SuiteCase): RankingSteps => {
      const rows = new Map<CandidateWindow, Float32Array>();
      const note = (candidate: CandidateWindow, step: string, values: Values): Values => {
        const row = rows.get(candidate) ?? new Float32Array(MOST_COLUMNS);
        columns.write(row, step, values);
        rows.set(candidate, row);
        return values;
      };
      const choiceOf = (windows: Candidates, labels: ReadonlyMap<CandidateWindow, string>): Choice => {
        const targets = new Map<string, Array<number>>();
        for (const [at, window] of windows.entries()) {
          const label = labels.get(window);
          if (label !== undefined) targets.set(label, [...(targets.get(label) ?? []), at]);
        }
        const weight = dataset.weight / dataset.cases.length;
        return { rows: windows.map((window) => rows.get(window) ?? []), targets: [...targets.values()], weight };
      };
      return {
        ...steps,
        weights: () => weights ?? {},
        features: steps.features.map(({ name, measure }) => ({
          name,
          measure: (context, pool) => {
            const measures = measure(context, pool);
            for (const [at, candidate] of pool.candidates.entries())
              note(
                candidate,
                name,
                Record.map(measures, (values) => values[at] ?? 0),
              );
            return measures;
          },
        })),
        rerankers: [
          ...steps.rerankers.map(({ name, measure }): RankingSteps["rerankers"][number] => ({
            name,
            measure: (context, shortlist, pool) =>
              Effect.tap(measure(context, shortlist, pool), (all) => {
                for (const [at, candidate] of shortlist.entries()) note(candidate, name, all[at] ?? {});
              }),
          })),
          {
            name: "labels",
            measure: (context, shortlist, { candidates }) =>
              Effect.map(labelled(question, context, candidates), (labels) => {
                pools.push(choiceOf(candidates, labels));
                shortlists.push(choiceOf(shortlist.slice(0, HEAD), labels));
                return [];
              }),
          },
        ],
      };
    };
    const asked = Effect.forEach(dataset.cases, (question) => ask(dataset, question, 1, recorded(question)), {
      discard: true,
    });
    return Effect.as(asked, { dataset, pools, shortlists });
  }

  /** Without the steps that are named in `without`. The rerankers get weights only if `withRerankers`. */
  weights(
    recordings: ReadonlyArray<Recording>,
    {
      without = [],
      withRerankers = true,
    }: { readonly without?: ReadonlyArray<string>; readonly withRerankers?: boolean } = {},
  ): RankingWeights {
    const { names } = this.columns;
    const columnsOf = (steps: ReadonlyArray<{ readonly name: string }>): Array<number> =>
      names.flatMap((column, at) =>
        steps.some(({ name }) => !without.includes(name) && column.startsWith(`${name}.`)) ? [at] : [],
      );
    const all = columnsOf(this.steps.features);
    const fitted = all.filter((at) => FIXED[names[at] ?? ""] === undefined);
    const pools = recordings.flatMap((recording) => recording.pools);
    const first = fitSoftmax(narrowed(pools, fitted), { penalty: PENALTY });
    const vector = names.map((name, at) => (all.includes(at) ? (FIXED[name] ?? first[fitted.indexOf(at)] ?? 0) : 0));

    const later = withRerankers ? columnsOf(this.steps.rerankers) : [];
    if (later.length > 0) {
      const shortlists = recordings.flatMap((recording) => recording.shortlists);
      for (const [at, weight] of fitBeside(shortlists, vector, later).entries()) vector[later[at] ?? 0] = weight;
    }

    const table: Record<string, Record<string, number>> = {};
    for (const column of [...all, ...later]) {
      const [step = "", name = ""] = names[column]?.split(".") ?? [];
      table[step] = { ...table[step], [name]: Number(vector[column]?.toFixed(2)) };
    }
    return table;
  }

  /** Fits one feature on top of the other weights, which stay as they are. */
  withFeature(weights: RankingWeights, step: string, recordings: ReadonlyArray<Recording>): RankingWeights {
    const parts = this.columns.names.map((name) => name.split("."));
    const isFeature = (name: string): boolean => name !== step && this.steps.features.some((one) => one.name === name);
    const vector = parts.map(([owner = "", name = ""]) => (isFeature(owner) ? (weights[owner]?.[name] ?? 0) : 0));
    const own = parts.flatMap(([owner], at) => (owner === step ? [at] : []));
    const pools = recordings.flatMap((recording) => recording.pools);
    const fitted = fitBeside(pools, vector, own).map((weight, at) => [
      parts[own[at] ?? 0]?.[1],
      Number(weight.toFixed(2)),
    ]);
    return { ...weights, [step]: Object.fromEntries(fitted) };
  }
}

const narrowed = (choices: ReadonlyArray<Choice>, columns: ReadonlyArray<number>): Array<Choice> =>
  choices
    .filter(({ targets }) => targets.length > 0)
    .map((choice) => ({ ...choice, rows: choice.rows.map((row) => columns.map((column) => row[column] ?? 0)) }));

/** The score by the `known` weights gets a weight of its own, and those of the columns are then put on its scale. */
const fitBeside = (
  choices: ReadonlyArray<Choice>,
  known: ReadonlyArray<number>,
  columns: ReadonlyArray<number>,
): Array<number> => {
  for (const { rows } of choices) for (const row of rows) if (row instanceof Float32Array) row[0] = dot(known, row);
  const [scale = 1, ...fitted] = fitSoftmax(narrowed(choices, [0, ...columns]), { penalty: PENALTY });
  return fitted.map((weight) => weight / scale);
};
