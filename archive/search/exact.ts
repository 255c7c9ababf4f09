/** Exact search: the index proposes windows that have all of a literal's keys, and the canonical bytes decide. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Address } from "../index/view.js";
import type { Records } from "../store/records.js";
import { placeOf, type Searched } from "./candidate.js";
import { windowsWithAll } from "./conjunction.js";
import { BEST_GRADE, type Literal, matcherFor } from "./literal.js";
import type { LiteralPlan } from "./plan.js";
import type { WindowTexts } from "./window-texts.js";

const FIRST_BATCH = 16;

/** How many proposed windows are read before the search for a literal gives up. */
const patience = ({ text, plain, decisive }: Literal): number => {
  if (!decisive) return 256;
  if (!plain) return 2048;
  // Two or three ordinary words are more often keywords than a phrase, and occur together in very many windows.
  return text.split(/\s+/).length > 3 ? 512 : 64;
};

/** Windows that hold the literal. It stops once `enough` documents hold it exactly as written. */
export const windowsHolding = (
  searched: Searched,
  { literal, terms }: LiteralPlan,
  texts: WindowTexts,
  enough: number,
): Effect.Effect<ReadonlyArray<Address>, StoreError, Records> =>
  Effect.gen(function* () {
    if (terms === undefined) return [];
    const proposed = windowsWithAll(searched.view, terms, searched.filters, Math.max(enough, patience(literal)));
    const match = matcherFor(literal);
    const holding: Array<Address> = [];
    const settled = new Set<number>();
    for (let from = 0, size = FIRST_BATCH; from < proposed.length && settled.size < enough; from += size, size *= 2) {
      const places = proposed
        .slice(from, from + size)
        .map(({ address }) => placeOf(searched.view, address))
        .filter(({ sequence }) => !settled.has(sequence));
      yield* texts.read(places);
      for (const { address, sequence } of places) {
        const grade = match(texts.get(address)?.text ?? "")?.grade;
        if (grade !== undefined) holding.push(address);
        if (grade === BEST_GRADE) settled.add(sequence);
      }
    }
    return holding;
  });
