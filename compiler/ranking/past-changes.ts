/** What a repository's history says of each file. */
import type { History } from "../repository/history.js";
import type { Modules } from "../repository/modules.js";
import type { RepositorySnapshot } from "../snapshot.js";
import { keysOf, TEXT } from "../symbols/keys.js";
import { addTo, idf, placesOfBest, saturatedTf } from "./bm25.js";
import type { TaskQuery } from "./query.js";

/** In commits: after so many, a change counts half. */
const HALF_LIFE = { recent: 30, activity: 300, fixes: 1000, precedent: 3000 };
const PRECEDENTS = 30;
const USUAL_COMMITS = 20;
const USUAL_MESSAGE_TERMS = 12;

/** A history in terms of one snapshot's files. Commits are given by their age. */
export class PastChanges {
  /** How much each file has changed, as weights.ts says. */
  readonly activity: Float64Array;
  readonly churn: Float64Array;
  readonly fixes: Float64Array;
  readonly recent: Float64Array;
  private readonly filesOf: ReadonlyArray<ReadonlyArray<number>>;
  private readonly commitsOf: ReadonlyArray<Array<number>>;
  private readonly byKey = new Map<number, Array<number>>();

  constructor(
    readonly history: History,
    { files, byPath }: RepositorySnapshot,
  ) {
    this.activity = new Float64Array(files.length);
    this.churn = new Float64Array(files.length);
    this.fixes = new Float64Array(files.length);
    this.recent = new Float64Array(files.length);
    const fix = keysOf(TEXT, "fix bug");
    this.commitsOf = files.map(() => []);
    this.filesOf = history.map(({ paths }) => paths.flatMap((path) => byPath.get(path) ?? []));
    for (const [age, { keys }] of history.entries()) {
      this.credit(this.activity, age, 0.5 ** (age / HALF_LIFE.activity));
      this.credit(this.recent, age, 0.5 ** (age / HALF_LIFE.recent));
      this.credit(this.churn, age, 1);
      if (keys.some((key) => fix.includes(key))) this.credit(this.fixes, age, 0.5 ** (age / HALF_LIFE.fixes));
      for (const file of this.filesOf[age] ?? []) this.commitsOf[file]?.push(age);
      for (const key of keys) this.byKey.get(key)?.push(age) ?? this.byKey.set(key, [age]);
    }
  }

  private credit(totals: Float64Array, age: number, amount: number): void {
    const files = this.filesOf[age] ?? [];
    for (const file of files) addTo(totals, file, amount / Math.sqrt(files.length));
  }

  /** For each file, how like the title the commits are that touched it. */
  precedents({ keys, parts }: TaskQuery): Float64Array {
    const sums = new Float64Array(this.history.length);
    for (const [place, key] of keys.entries()) {
      const commits = (parts.title[place] && this.byKey.get(key)) || [];
      const value = (parts.title[place] ?? 0) * idf(commits.length, sums.length);
      for (const age of commits) addTo(sums, age, value);
    }
    const alike = sums.map(
      (sum, age) =>
        sum *
        saturatedTf(1, (this.history[age]?.keys.length ?? 0) / USUAL_MESSAGE_TERMS, 0.5) *
        0.5 ** (age / HALF_LIFE.precedent),
    );
    const totals = new Float64Array(this.activity.length);
    for (const age of placesOfBest(alike, PRECEDENTS)) this.credit(totals, age, (alike[age] ?? 0) ** 2);
    return totals.map(Math.sqrt);
  }

  /** For each file, the BM25 of all the messages of its commits, as one text, for the title. */
  messages({ keys, parts }: TaskQuery): Float64Array {
    const [scores, counts] = [new Float64Array(this.activity.length), new Float64Array(this.activity.length)];
    for (const [place, key] of keys.entries()) {
      const commits = (parts.title[place] && this.byKey.get(key)) || [];
      const value = (parts.title[place] ?? 0) * idf(commits.length, this.history.length);
      for (const age of commits) this.credit(counts, age, 1);
      for (const age of commits)
        for (const file of this.filesOf[age] ?? []) {
          addTo(scores, file, value * saturatedTf(counts[file] ?? 0, (this.churn[file] ?? 0) / USUAL_COMMITS, 0.5));
          counts[file] = 0;
        }
    }
    return scores;
  }

  /** For each file, the share of some other files' commits that touched it too, as a weighted mean over those files. */
  companions(others: ReadonlyArray<number>, weights: Float64Array): Float64Array {
    const total = others.reduce((sum, file) => sum + (weights[file] ?? 0), 0);
    const shares = new Float64Array(this.activity.length);
    for (const file of others) {
      const weight = (weights[file] ?? 0) / total;
      const commits = this.commitsOf[file] ?? [];
      for (const age of commits)
        for (const other of this.filesOf[age] ?? [])
          if (other !== file) addTo(shares, other, weight / (commits.length + 1));
    }
    return shares;
  }
}

/** Snapshots with the same paths share their modules, so an edit does not cost a new reading of the history. */
const known = new WeakMap<Modules, PastChanges>();

export const pastChanges = (history: History, snapshot: RepositorySnapshot): PastChanges => {
  const last = known.get(snapshot.modules);
  const past = last?.history === history ? last : new PastChanges(history, snapshot);
  known.set(snapshot.modules, past);
  return past;
};
