/** What history says of each file: how much it has been changing, and whether commits like the task touched it. */
import type { History } from "../repository/history.js";
import type { Snapshot } from "../snapshot.js";
import { raise, rarity, saturated } from "./matches.js";
import type { Query } from "./query.js";

/** In commits: after so many, a change counts half. */
const HALF_LIFE = { activity: 300, precedent: 3000 };
const PRECEDENTS = 30;
const USUAL_MESSAGE_TERMS = 12;

export interface PastChanges {
  readonly activity: Float64Array;
  readonly precedent: Float64Array;
}

export const pastChanges = (history: History, { files, byPath }: Snapshot, query: Query): PastChanges => {
  const weights = new Map(query.keys.map((key, at) => [key, query.weights[at] ?? 0]));
  const shared = history.map(({ keys }) => keys.filter((key) => weights.has(key)));
  const holders = new Map<number, number>();
  for (const keys of shared) for (const key of keys) holders.set(key, (holders.get(key) ?? 0) + 1);
  const worth = new Map([...holders].map(([key, n]) => [key, (weights.get(key) ?? 0) * rarity(n, history.length)]));

  const activity = new Float64Array(files.length);
  const precedent = new Float64Array(files.length);
  const credit = (totals: Float64Array, paths: ReadonlyArray<string>, amount: number): void => {
    for (const path of paths) {
      const file = byPath.get(path);
      if (file !== undefined) raise(totals, file, amount / Math.sqrt(paths.length));
    }
  };
  const alike = history.map(({ keys, paths }, age) => {
    credit(activity, paths, 0.5 ** (age / HALF_LIFE.activity));
    const sum = (shared[age] ?? []).reduce((total, key) => total + (worth.get(key) ?? 0), 0);
    return {
      paths,
      likeness: sum * saturated(1, keys.length / USUAL_MESSAGE_TERMS, 0.5) * 0.5 ** (age / HALF_LIFE.precedent),
    };
  });
  for (const { paths, likeness } of alike.sort((a, b) => b.likeness - a.likeness).slice(0, PRECEDENTS)) {
    credit(precedent, paths, likeness ** 2);
  }
  return { activity: activity.map(Math.log1p), precedent: precedent.map(Math.sqrt) };
};
