/** One ranking for every query and all data, from cheap signals on many windows to costly ones on a few. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Address } from "../index/view.js";
import type { Records } from "../store/records.js";
import type { Rocks } from "../store/rocks.js";
import { rivalsOf, windowAround, withBestPassage } from "./best-window.js";
import { type Candidate, candidatesAt, placeOf, ranked, type Searched, scoreOf } from "./candidate.js";
import { addContext, neighboursOf } from "./context.js";
import { addExact, type Holding, windowsHolding } from "./exact.js";
import { topWindows } from "./max-score.js";
import { densestStretch, type Occurrence, occurrencesIn, proximityOf, snippetOf } from "./passage.js";
import { type LiteralPlan, planQuery } from "./plan.js";
import type { Query } from "./query.js";
import { pastedIn } from "./shared-run.js";
import { WEIGHTS } from "./weights.js";
import { type WindowText, WindowTexts } from "./window-texts.js";

export interface Ranked extends WindowText {
  readonly candidate: Candidate;
  readonly snippet: string;
}

/** How many documents BM25 proposes, at least. */
const POOL = 200;
/** How many of the best have their neighbours considered, and later their text read. */
const HEAD = 20;
/** How many of the first hits have other windows of their document read, in search of a better passage. */
const REFINED = 3;

const firstOfEachDocument = (candidates: ReadonlyArray<Candidate>): Array<Candidate> => {
  const seen = new Set<number>();
  return candidates.filter(({ sequence }) => !seen.has(sequence) && seen.add(sequence));
};

export const rank = (
  searched: Searched,
  query: Query,
  limit: number,
): Effect.Effect<ReadonlyArray<Ranked>, StoreError, Rocks | Records> =>
  Effect.gen(function* () {
    const { view, filters } = searched;
    const plan = yield* planQuery(view, query, filters);
    const texts = new WindowTexts();
    const occurrences = new Map<Address, ReadonlyArray<Occurrence>>();
    const occurrencesAt = (address: Address): ReadonlyArray<Occurrence> => {
      const found = occurrences.get(address) ?? occurrencesIn(texts.get(address)?.text ?? "", plan.weights);
      occurrences.set(address, found);
      return found;
    };

    const literals = plan.literals.filter(({ literal }) => literal.form !== "middle");
    const find = (literal: LiteralPlan): Effect.Effect<Holding, StoreError, Records> =>
      windowsHolding(searched, literal, texts, Math.max(HEAD, limit));
    const holding = yield* Effect.forEach(literals, find);
    const exact = new Set(holding.flatMap(({ addresses }) => addresses));
    const holders = new Set([...exact].map((address) => placeOf(view, address).sequence)).size;
    // Where the query is one literal and texts hold it, those come first, and the rest only fills the list.
    const isPhrase = literals.length === 1 && literals[0]?.literal.form === "phrase";
    const isAnswered =
      holders >= (query.isOneLiteral ? 1 : isPhrase ? Math.max(HEAD, limit) : Number.POSITIVE_INFINITY);
    const wanted = isAnswered ? (holders < limit ? limit : 0) : Math.max(POOL, limit);
    const proposed = wanted > 0 ? topWindows(view, plan.clauses, filters, wanted).map(({ address }) => address) : [];
    const beside = isAnswered ? [] : proposed.slice(0, HEAD).flatMap((address) => neighboursOf(searched, address));
    const middles = isAnswered ? [] : plan.literals.filter((one) => !literals.includes(one));
    const partial = (yield* Effect.forEach(middles, find)).flatMap(({ addresses }) => addresses);
    const pool = candidatesAt(view, plan.clauses, [...proposed, ...exact, ...partial, ...beside]);
    // Surroundings lift a window, but do not make a hit of one that matches nothing itself.
    for (const [address, candidate] of pool) if (scoreOf(candidate) === 0 && !exact.has(address)) pool.delete(address);
    addContext(searched, plan.clauses, pool);

    const read = ranked(pool.values()).filter(
      ({ address }, at) => at < HEAD || exact.has(address) || partial.includes(address),
    );
    yield* texts.read(read);
    if (query.words.length > 1 && !isAnswered) {
      for (const { address, parts } of read.slice(0, HEAD)) {
        parts.proximity = WEIGHTS.proximity * proximityOf(occurrencesAt(address), query.words);
      }
    }
    const possible = literals.filter((_, at) => !holding[at]?.isNowhere);
    const likely = [...read.slice(0, HEAD).map(({ address }) => address), ...partial].map(
      (one) => texts.get(one)?.text ?? "",
    );
    const pasted = isAnswered ? [] : pastedIn(literals, likely);
    const matches = addExact([...possible, ...pasted], read, texts, Math.max(0, ...read.slice(0, HEAD).map(scoreOf)));

    const best = firstOfEachDocument(ranked(pool.values())).slice(0, limit);
    yield* texts.read(best);
    const passageScore = (address: Address): number =>
      densestStretch(occurrencesAt(address)).weight +
      WEIGHTS.proximity * proximityOf(occurrencesAt(address), query.words);
    const rivals = best.map((candidate, at) =>
      at < REFINED && !isAnswered && !matches.has(candidate.address) && query.words.length > 1
        ? rivalsOf(view, plan.clauses, candidate)
        : [],
    );
    yield* texts.read(rivals.flat());
    const shown = best.flatMap((candidate, at) => {
      const place = withBestPassage(candidate, rivals[at] ?? [], passageScore);
      const window = texts.get(place.address);
      if (window === undefined) return [];
      const stretch = matches.get(candidate.address) ?? densestStretch(occurrencesAt(place.address));
      const snippet = snippetOf(window.text, stretch);
      return [{ candidate, window, snippet, around: windowAround(view, place, window, stretch) }];
    });
    yield* texts.read(shown.map(({ around }) => around));
    return shown.map(({ window, around, ...hit }) => ({ ...(texts.get(around.address) ?? window), ...hit }));
  });
