/** Words an error about an unknown name so that it leads to the right one. */
import { levensteinDistance } from "@effect/cli/AutoCorrect";
import { defaultConfig } from "@effect/cli/CliConfig";

const LONGEST_NAME = 100;
const MOST_LISTED = 12;

const folded = (name: string): string =>
  name
    .slice(0, LONGEST_NAME)
    .toLowerCase()
    .replace(/[\s_-]/g, "");

/** A name that begins or ends another is nearer than its length makes it seem: `timeout` for `timeoutSeconds`. */
const distance = (given: string, known: string): number => {
  const edits = levensteinDistance(given, known, defaultConfig);
  const isPart = (part: string, whole: string): boolean =>
    part.length > 2 && (whole.startsWith(part) || whole.endsWith(part));
  return isPart(given, known) || isPart(known, given) ? Math.min(edits, 1.5) : edits;
};

/** The end of a sentence: the nearest known name if one is near, and otherwise those to choose from. */
export const suggestion = (given: string, known: ReadonlyArray<string>): string => {
  const typed = folded(given);
  const [nearest] = known
    .map((name) => ({ name, away: distance(typed, folded(name)) }))
    .sort((a, b) => a.away - b.away);
  if (nearest === undefined) return "none is defined";
  if (nearest.away <= Math.max(2, typed.length / 3)) return `did you mean "${nearest.name}"?`;
  return `choose from ${known.slice(0, MOST_LISTED).join(", ")}${known.length > MOST_LISTED ? " and others" : ""}`;
};
