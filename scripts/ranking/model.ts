/**
 * Fits the ranking's weights. Searches are run as users' are, with steps that also record what they measure. The features
 * are fitted on the whole pool, and then the rerankers on the shortlist that those weights give.
 */
import { Array as Arrays, Effect } from "effect";
import type {
  Candidates,
  CandidateWindow,
  RankingFeature,
  RankingSteps,
  Reranker,
} from "../../archive/search/steps.js";
import { HEAD, type RankingWeights } from "../../archive/search/weights.js";
import { Records } from "../../archive/store/records.js";
import type { ObservedHit } from "../../schemas/evaluation/records.js";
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

  placeOf(step: string, name: string): number {
    const column = `${step}.${name}`;
    if (!this.names.includes(column)) this.names.push(column);
    return this.names.indexOf(column);
  }
}

const MOST_COLUMNS = 96;

/** A window of a pool: what the steps measured of it, and what it would be as a hit. */
export interface RecordedWindow extends Omit<ObservedHit, "score"> {
  readonly row: Float32Array;
  /** What the rules gave it. */
  readonly grade: number;
}

interface RecordedCase {
  readonly question: SuiteCase;
  readonly windows: ReadonlyArray<RecordedWindow>;
  readonly pool: Choice;
  readonly shortlist: Choice;
}

export interface Recording {
  readonly dataset: StoredDataset;
  readonly cases: ReadonlyArray<RecordedCase>;
}

/** Each gold document is a target of its own. Of windows with an answer, or of a gold session, any will do. */
const targetOf = ({ answers = [], gold, goldSessions = [] }: SuiteCase, window: RecordedWindow): string | undefined => {
  if (answers.length > 0) return window.holdsAnswer ? "answer" : undefined;
  if (gold.length > 0) return gold.find(({ documentId }) => documentId === window.documentId)?.documentId;
  return goldSessions.some((session) => session === window.session) ? "session" : undefined;
};

const choiceOf = (question: SuiteCase, windows: ReadonlyArray<RecordedWindow>, weight: number): Choice => {
  const targets = new Map<string, Array<number>>();
  for (const [at, window] of windows.entries()) {
    const target = targetOf(question, window);
    if (target !== undefined) targets.set(target, [...(targets.get(target) ?? []), at]);
  }
  return { rows: windows.map(({ row }) => row), targets: [...targets.values()], weight };
};

interface FitChoices {
  /** The names of steps that get no weights. */
  readonly without?: ReadonlyArray<string>;
  readonly withRerankers?: boolean;
  /** Weights near those that are sought, which only saves time. */
  readonly start?: RankingWeights | undefined;
}

export class RankingFit {
  readonly columns = new Columns();

  /** With `reranksAll` the rerankers measure whole pools, so that a recording can be ranked by any weights. */
  constructor(
    readonly steps: RankingSteps,
    private readonly reranksAll = false,
  ) {}

  /** Without weights there is no shortlist worth measuring, so the rerankers do not run. */
  record(dataset: StoredDataset, weights?: RankingWeights): Effect.Effect<Recording, unknown> {
    const share = dataset.weight / dataset.cases.length;
    return Effect.forEach(dataset.cases, (question) =>
      Effect.map(this.recordCase(dataset, question, weights), ({ windows, head }) => ({
        question,
        windows,
        pool: choiceOf(question, windows, share),
        shortlist: choiceOf(question, head, share),
      })),
    ).pipe(Effect.map((cases) => ({ dataset, cases })));
  }

  private recordCase(
    dataset: StoredDataset,
    question: SuiteCase,
    weights: RankingWeights | undefined,
  ): Effect.Effect<Record<"windows" | "head", ReadonlyArray<RecordedWindow>>, unknown> {
    const { columns, steps, reranksAll } = this;
    const { answers = [] } = question;
    const rows = new Map<CandidateWindow, Float32Array>();
    const note = (
      candidates: Candidates,
      step: string,
      name: string,
      valueAt: (at: number) => number | undefined,
    ): void => {
      const column = columns.placeOf(step, name);
      for (const [at, candidate] of candidates.entries()) {
        const row = rows.get(candidate) ?? new Float32Array(MOST_COLUMNS);
        row[column] = valueAt(at) ?? 0;
        rows.set(candidate, row);
      }
    };
    const features = steps.features.map(
      ({ name, measure }): RankingFeature => ({
        name,
        measure: (context, pool) => {
          const measures = measure(context, pool);
          for (const [key, values] of Object.entries(measures)) note(pool.candidates, name, key, (at) => values[at]);
          return measures;
        },
      }),
    );
    const rerankers = (weights ? steps.rerankers : []).map(
      ({ name, measure }): Reranker => ({
        name,
        measure: (context, shortlist, pool) =>
          Effect.tap(measure(context, shortlist, pool), (all) => {
            for (const key of new Set(all.flatMap(Object.keys))) note(shortlist, name, key, (at) => all[at]?.[key]);
          }),
      }),
    );

    const hits = new Map<CandidateWindow, Omit<ObservedHit, "score">>();
    let head: Candidates = [];
    const judge: Reranker = {
      name: "judge",
      measure: (context, shortlist, pool) =>
        Effect.gen(function* () {
          const { candidates } = pool;
          const unmeasured = reranksAll && weights ? candidates.filter((one) => !shortlist.includes(one)) : [];
          yield* context.texts.read(answers.length > 0 ? candidates : unmeasured);
          for (const some of Arrays.chunksOf(unmeasured, HEAD))
            for (const { measure } of rerankers) yield* measure(context, some, pool);
          const records = yield* (yield* Records).get(candidates.map(({ sequence }) => sequence));
          for (const [at, candidate] of candidates.entries()) {
            const fields = records[at]?.fields;
            const text = answers.length > 0 ? (context.texts.get(candidate.address)?.text ?? "") : "";
            if (fields)
              hits.set(candidate, {
                documentId: fields.id,
                session: fields.session,
                holdsAnswer: holdsAnswer(text, answers),
              });
          }
          head = shortlist.slice(0, HEAD);
          return [];
        }),
    };
    const recording: RankingSteps = {
      ...steps,
      features,
      rerankers: [...rerankers, judge],
      weights: () => weights ?? {},
      passages: () => Effect.succeed([]),
    };
    const recorded = (candidates: Candidates): Array<RecordedWindow> =>
      candidates.flatMap((candidate) => {
        const [hit, row] = [hits.get(candidate), rows.get(candidate)];
        return hit && row ? [{ ...hit, row, grade: candidate.grade }] : [];
      });
    return Effect.map(ask(dataset, question, 1, recording), () => ({
      windows: recorded([...hits.keys()]),
      head: recorded(head),
    }));
  }

  /** The weights of these steps by column, with 0 for the others. */
  vectorOf(weights: RankingWeights, steps: ReadonlyArray<{ readonly name: string }>): Array<number> {
    return this.columns.names.map((column) => {
      const [step = "", name = ""] = column.split(".");
      return steps.some((one) => one.name === step) ? (weights[step]?.[name] ?? 0) : 0;
    });
  }

  weights(
    recordings: ReadonlyArray<Recording>,
    { without = [], withRerankers = true, start = {} }: FitChoices = {},
  ): RankingWeights {
    const { names } = this.columns;
    const columnsOf = (steps: ReadonlyArray<{ readonly name: string }>): Array<number> =>
      names.flatMap((column, at) =>
        steps.some(({ name }) => !without.includes(name) && column.startsWith(`${name}.`)) ? [at] : [],
      );
    const all = columnsOf(this.steps.features);
    const fitted = all.filter((at) => FIXED[names[at] ?? ""] === undefined);
    const cases = recordings.flatMap((recording) => recording.cases);
    const [pools, near] = [cases.map(({ pool }) => pool), this.vectorOf(start, this.steps.features)];
    const first = fitSoftmax(narrowed(pools, fitted), { penalty: PENALTY, start: fitted.map((at) => near[at] ?? 0) });
    const vector = names.map((name, at) => (all.includes(at) ? (FIXED[name] ?? first[fitted.indexOf(at)] ?? 0) : 0));

    const later = withRerankers ? columnsOf(this.steps.rerankers) : [];
    if (later.length > 0) {
      const shortlists = cases.map(({ shortlist }) => shortlist);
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
    const vector = this.vectorOf({ ...weights, [step]: {} }, this.steps.features);
    const own = parts.flatMap(([owner], at) => (owner === step ? [at] : []));
    const pools = recordings.flatMap(({ cases }) => cases.map(({ pool }) => pool));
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
