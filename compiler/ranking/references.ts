/**
 * From the symbols that a task names to those that their code uses: an issue names the function that its author called,
 * and the fault often lies one call further in. Names are not resolved, so symbols of one name share a use equally.
 */
import { perSnapshot, type RepositorySnapshot } from "../snapshot.js";
import { usesOf } from "../symbols/analysis.js";
import { DEFINITION, definitionKey } from "../symbols/keys.js";
import { addTo, idf } from "./bm25.js";
import type { TaskQuery } from "./query.js";

interface Name {
  /** The source symbols that have it. */
  readonly definers: Array<{ readonly file: number; readonly unit: number }>;
  /** How many units use it. */
  users: number;
}

interface Names {
  readonly byKey: ReadonlyMap<number, Name>;
  readonly units: number;
}

const namesIn = perSnapshot(({ files }): Names => {
  const byKey = new Map<number, Name>();
  let units = 0;
  for (const [file, { role, analysis }] of files.entries()) {
    units += analysis.lengths.length;
    for (const [unit, { name }] of role === "source" ? analysis.symbols.entries() : []) {
      const key = definitionKey(name);
      byKey.get(key)?.definers.push({ file, unit }) ?? byKey.set(key, { definers: [{ file, unit }], users: 0 });
    }
  }
  for (const { analysis } of files)
    for (let at = 0; at < analysis.uses.length; at++) {
      const name = byKey.get(analysis.uses[at] ?? 0);
      if (name) name.users++;
    }
  return { byKey, units };
});

/** A name that more symbols have stands for none of them: in the task, and in code. */
const MOST_DEFINERS = { named: 4, used: 12 };
/** Less than this is a plain word that happens to be a name. */
const LEAST_WEIGHT = 0.45;
/** The named symbols share one vote, of which each gets at most a third. */
const LEAST_TOTAL = 3;
const USUAL_USES = 20;

/** By file, how much each of its units is used. A name that is used everywhere counts for little. */
export const usedByNamed = (snapshot: RepositorySnapshot, query: TaskQuery): ReadonlyMap<number, Float64Array> => {
  const { byKey, units } = namesIn(snapshot);
  const named = query.keys.flatMap((key, place) => {
    const [weight = 0, definers = []] = [query.weights[place], byKey.get(key)?.definers];
    return query.fields[place] === DEFINITION && weight > LEAST_WEIGHT && definers.length <= MOST_DEFINERS.named
      ? definers.map((definer) => ({ ...definer, weight: weight / definers.length }))
      : [];
  });
  const total = Math.max(
    LEAST_TOTAL,
    named.reduce((sum, { weight }) => sum + weight, 0),
  );
  const used = new Map<number, Float64Array>();
  for (const user of named) {
    const analysis = snapshot.files[user.file]?.analysis;
    const keys = analysis ? usesOf(analysis, user.unit) : [];
    const lent = user.weight / total / Math.sqrt(1 + keys.length / USUAL_USES);
    for (const key of keys) {
      const { definers = [], users = 1 } = byKey.get(key) ?? {};
      const own = definers.filter(({ file }) => file === user.file);
      const meant = own.length > 0 ? own : definers.length > MOST_DEFINERS.used ? [] : definers;
      for (const { file, unit } of meant) {
        const amounts = used.get(file) ?? new Float64Array(snapshot.files[file]?.analysis.lengths.length ?? 0);
        used.set(file, amounts);
        addTo(amounts, unit, (lent * (idf(users, units) / idf(1, units)) ** 2) / meant.length);
      }
    }
  }
  return used;
};
