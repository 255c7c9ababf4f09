/** From examples to the weights of the ranking's three steps, and from issues to the words that all of them use. */
import { Array as Arrays, Record as Records } from "effect";
import { SIGNALS, type Signal, type Step, type Weights } from "../../../compiler/ranking/weights.js";
import type { RepositoryTask } from "../../../schemas/evaluation/suite.js";
import { isStopWord } from "../../../text/stop-words.js";
import { type Choice, fitSoftmax } from "../softmax.js";
import type { Example } from "./examples.js";

const PENALTY = 0.05;
/** A message is written after its fix and names it, so all commits together count only as much as all issues. */
const COMMITS_SHARE = 1;
/** Every example's answer is source code, so this weight cannot be fitted. It puts other files after nearly all source. */
const SOURCE = 10;
const LEAST_SHARE_OF_REPOSITORIES = 0.6;

/** No answer is looked at. Each word of a left-out repository's issues is listed or not by the other repositories alone. */
export const issueWordsOf = (issues: ReadonlyArray<RepositoryTask>): Array<string> => {
  const repositories = Object.values(Arrays.groupBy(issues, ({ repo }) => repo));
  const counts = new Map<string, number>();
  for (const own of repositories)
    for (const word of new Set(own.flatMap((task) => task.problem_statement.toLowerCase().match(/[a-z]+/g) ?? [])))
      counts.set(word, (counts.get(word) ?? 0) + 1);
  const least = repositories.length * LEAST_SHARE_OF_REPOSITORIES;
  return [...counts].flatMap(([word, count]) => (count >= least && !isStopWord(word) ? word : [])).sort();
};

/** A repository counts as the square root of its number of tasks, and a task's choices share its weight. */
const choicesOf = (examples: ReadonlyArray<Example>, step: Step): Array<Choice> =>
  [false, true].flatMap((isCommit) => {
    const teaching = examples.filter((example) => example.isCommit === isCommit && example.choices[step].length > 0);
    const repositories = Object.values(Arrays.groupBy(teaching, ({ repo }) => repo));
    const share = (isCommit ? COMMITS_SHARE : 1) / repositories.reduce((sum, own) => sum + Math.sqrt(own.length), 0);
    return repositories.flatMap((own) =>
      own.flatMap(({ choices }) =>
        choices[step].map((choice) => ({ ...choice, weight: share / Math.sqrt(own.length) / choices[step].length })),
      ),
    );
  });

/** `start` only saves time. */
export const fitWeights = (examples: ReadonlyArray<Example>, start?: Weights): Weights => {
  const fitted = <S extends Step>(step: S): Record<Signal<S>, number> => {
    const names: ReadonlyArray<Signal<S>> = SIGNALS[step];
    const from = names.map((name) => (name === "source" ? 0 : (start?.[step][name] ?? 0)));
    const weights = fitSoftmax(choicesOf(examples, step), { penalty: PENALTY, start: from });
    const entries = names.map((name, at) => [name, Math.round((weights[at] ?? 0) * 100) / 100] as const);
    return Records.fromEntries(entries) as Record<Signal<S>, number>;
  };
  return { file: { ...fitted("file"), source: SOURCE, titled: SOURCE }, unit: fitted("unit"), line: fitted("line") };
};
