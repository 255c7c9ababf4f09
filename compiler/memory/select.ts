/** The memories that bear on a task: those that share its words, and those that cite its first files. */
import type { StoredMemory, Withheld } from "../../schemas/compiler/memory.js";
import { rarity } from "../ranking/matches.js";
import type { Ranking } from "../ranking/rank.js";
import { keysOf, TEXT } from "../symbols/keys.js";
import { reasonsToWithhold } from "./screening.js";

const CITED_FILES = 5;
/** About what one rare word of the task's first line is worth. */
const CITATION = 5;
const MOST_SHOWN = 20;

export interface Selection {
  /** Best first. */
  readonly admitted: ReadonlyArray<StoredMemory>;
  /** One for each relevant memory that is left out. */
  readonly withheld: ReadonlyArray<Withheld | "budget">;
}

export const selectMemories = (
  memories: ReadonlyArray<StoredMemory>,
  { query, files }: Ranking,
  include: ReadonlyArray<Withheld>,
  now: number,
): Selection => {
  const weights = new Map(query.keys.map((key, at) => [key, query.weights[at] ?? 0]));
  const shared = memories.map(({ text, links }) => {
    const words = [text, ...links.map(({ symbol }) => symbol.qualifiedName)].join(" ");
    return [...new Set(keysOf(TEXT, words).filter((key) => weights.has(key)))];
  });
  const holders = new Map<number, number>();
  for (const key of shared.flat()) holders.set(key, (holders.get(key) ?? 0) + 1);
  const first = new Set(files.slice(0, CITED_FILES).map(({ file }) => file.path));
  const relevant = memories
    .map((memory, at) => ({
      memory,
      score: (shared[at] ?? []).reduce(
        (sum, key) => sum + (weights.get(key) ?? 0) * rarity(holders.get(key) ?? 0, memories.length),
        memory.links.some(({ symbol }) => first.has(symbol.path)) ? CITATION : 0,
      ),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || b.memory.createdAt - a.memory.createdAt)
    .map(({ memory }) => ({
      memory,
      reason: reasonsToWithhold(memory, now).find((reason) => !include.includes(reason)),
    }));
  const admitted = relevant.flatMap(({ memory, reason }) => (reason ? [] : [memory]));
  return {
    admitted: admitted.slice(0, MOST_SHOWN),
    withheld: [
      ...relevant.flatMap(({ reason }) => reason ?? []),
      ...admitted.slice(MOST_SHOWN).map(() => "budget" as const),
    ],
  };
};
