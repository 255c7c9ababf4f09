/** Exact search: the index proposes windows that have all of a literal's keys, and the canonical bytes decide. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Address } from "../index/view.js";
import type { Records } from "../store/records.js";
import { type Candidate, placeOf, type Searched } from "./candidate.js";
import { windowsWithAll } from "./conjunction.js";
import { BEST_GRADE, type Literal, type LiteralMatch, matcherFor } from "./literal.js";
import type { LiteralPlan } from "./plan.js";
import { WEIGHTS } from "./weights.js";
import type { WindowTexts } from "./window-texts.js";

const FIRST_BATCH = 16;
const LARGEST_BATCH = 256;
/** An anchor that no more documents hold than this is what the query is about, whatever words stand around it. */
const FEW_DOCUMENTS = 12;

/** How many proposed windows are read before the search for a literal gives up. */
const readsFor = ({ text, form }: Literal): number => {
  if (form === "phrase") return /^\p{L}+(\s+\p{L}+){1,2}$/u.test(text) ? 16 : 64;
  return { verbatim: 2048, anchor: 512, token: 32, folded: 16, middle: 16 }[form];
};

export interface Scoring {
  readonly literal: Pick<Literal, "text" | "form">;
  readonly rarity: number;
}

export interface Holding {
  readonly addresses: ReadonlyArray<Address>;
  /** No window in scope has all its keys, so no text need be looked at. */
  readonly isNowhere: boolean;
}

/** Windows that hold the literal. It stops once `enough` documents hold it exactly as written. */
export const windowsHolding = (
  searched: Searched,
  { literal, terms }: LiteralPlan,
  texts: WindowTexts,
  enough: number,
): Effect.Effect<Holding, StoreError, Records> =>
  Effect.gen(function* () {
    const proposed = terms
      ? windowsWithAll(searched.view, terms, searched.filters, Math.max(enough, readsFor(literal)))
      : [];
    if (proposed.length === 0) return { addresses: [], isNowhere: true };
    const match = matcherFor(literal);
    const holding: Array<Address> = [];
    const settled = new Set<number>();
    for (
      let from = 0, size = FIRST_BATCH;
      from < proposed.length && settled.size < enough;
      from += size, size = Math.min(2 * size, LARGEST_BATCH)
    ) {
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
    return { addresses: holding, isNowhere: false };
  });

/**
 * Adds the exact part of each candidate's score, and gives the best match in each that has one. One grade of a
 * decisive literal outweighs all other signals together, of which `ceiling` is the highest sum so far.
 */
export const addExact = (
  literals: ReadonlyArray<Scoring>,
  candidates: ReadonlyArray<Candidate>,
  texts: WindowTexts,
  ceiling: number,
): Map<Address, LiteralMatch> => {
  const matches = new Map<Address, LiteralMatch>();
  const decisiveStep = literals.reduce((sum, { rarity }) => sum + WEIGHTS.literal * rarity, ceiling + 1);
  for (const { literal, rarity } of literals) {
    const match = matcherFor(literal);
    const holders = candidates.flatMap((candidate) => {
      const found = match(texts.get(candidate.address)?.text ?? "");
      return found ? [{ candidate, found }] : [];
    });
    const isRare = new Set(holders.map(({ candidate }) => candidate.sequence)).size <= FEW_DOCUMENTS;
    const isDecisive = literal.form === "anchor" || literal.form === "folded" ? isRare : literal.form !== "token";
    for (const { candidate, found } of holders) {
      candidate.parts.exact += found.grade * (isDecisive ? decisiveStep : (WEIGHTS.literal * rarity) / BEST_GRADE);
      if (!matches.has(candidate.address)) matches.set(candidate.address, found);
    }
  }
  return matches;
};
