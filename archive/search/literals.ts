/**
 * Exact search, for the stretches of a query that are looked for as they are written. The index finds the windows that
 * have all of a literal's keys, and the canonical text decides which of them hold it. Two sources propose those
 * windows. A rule puts first those that hold a decisive literal, and a reranker measures the other literals.
 */

import { Effect } from "effect";
import { HASH_LIKE, HASH_PREFIX, RAW_WORD, UNSPACED } from "../../text/words.js";
import type { Address } from "../index/catalog.js";
import { Attached } from "./attached.js";
import type { ScoredWindow } from "./collector.js";
import type { Stretch } from "./occurrences.js";
import type { LiteralPlan } from "./plan.js";
import { type Literal, singleSpaced } from "./query.js";
import { placeOf, type ScopedView } from "./scope.js";
import type { Candidates, RankingContext, RankingRule, RankingSource, Reranker, Searching } from "./steps.js";
import { windowsWithAll } from "./top-k.js";
import { HEAD } from "./weights.js";

type Written = Pick<Literal, "text" | "form">;
type WeighedLiteral = { readonly literal: Written; readonly idf: number; readonly isCommon?: boolean };

interface LiteralMatch extends Stretch {
  /** 4: as written. 3: in another case, or a hash cut short. 2 and 1: the same, but as a part of a longer path or name. */
  readonly grade: number;
}

const BEST_GRADE = 4;

const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{N}_]`;
const STARTS_IN_WORD = new RegExp(`^${LETTER}`, "u");
const ENDS_IN_WORD = new RegExp(`${LETTER}$`, "u");
const JOINED_BEFORE = /\w[./\\-]$/;
const JOINED_AFTER = /^[./\\-]\w/;

/** A hash and its abbreviation name one commit. A number and its first digits are different numbers. */
const isSameHash = (one: string, other: string): boolean => {
  const [short = "", long = ""] = [one, other].map((hash) => hash.toLowerCase()).sort();
  return long === short || (long.startsWith(short) && /[a-f]/.test(long));
};

type Matcher = (texts: ScopedView["texts"], address: Address) => LiteralMatch | undefined;

/**
 * Finds the best match of a literal in a text. Any run of white space matches any other. Compiling and running the
 * pattern costs far more than `indexOf`, so it is left to texts that have the literal's words but not the literal itself.
 */
const newMatcher = ({ text: literal, form }: Written): Matcher => {
  const written = singleSpaced(literal);
  const isHash = HASH_LIKE.test(written);
  const anyCase = form === "phrase" && /^[\p{Ll} ]+$/u.test(written);
  const [opensWord, closesWord] = [STARTS_IN_WORD.test(written), ENDS_IN_WORD.test(written)];
  const sought = isHash ? written.slice(0, HASH_PREFIX) : written;
  const pieces = (sought.match(/[!-~]+/g) ?? []).map((piece) => piece.toLowerCase());
  pieces.sort((one, other) => other.length - one.length);
  let pattern: RegExp | undefined;

  const gradeOf = (text: string, at: number, found: string): number => {
    if ((isHash && !isSameHash(found, written)) || (form === "folded" && !/[a-z][A-Z]/.test(found))) return 0;
    const before = text.slice(Math.max(0, at - 2), at);
    const after = text.slice(at + found.length, at + found.length + 2);
    if ((opensWord && ENDS_IN_WORD.test(before)) || (closesWord && STARTS_IN_WORD.test(after))) return 0;
    const isPart = (opensWord && JOINED_BEFORE.test(before)) || (closesWord && JOINED_AFTER.test(after));
    const isAsWritten = isHash ? found.length >= written.length : anyCase || singleSpaced(found) === written;
    return BEST_GRADE - (isPart ? 2 : 0) - (isAsWritten ? 0 : 1);
  };

  return (texts, address) => {
    const text = texts.get(address)?.text ?? "";
    const lowerCase = texts.lowerCase(address);
    if (!pieces.every((piece) => lowerCase.includes(piece))) return undefined;
    const first = text.indexOf(written);
    if (first >= 0 && gradeOf(text, first, written) === BEST_GRADE)
      return { grade: BEST_GRADE, at: first, length: written.length };
    pattern ??= new RegExp(
      sought.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "\\s+") + (isHash ? "[0-9a-f]*" : ""),
      "giu",
    );
    let best: LiteralMatch | undefined;
    for (const { 0: found, index: at } of text.matchAll(pattern)) {
      const grade = gradeOf(text, at, found);
      if (grade > (best?.grade ?? 0)) best = { grade, at, length: found.length };
      if (grade === BEST_GRADE) break;
    }
    return best;
  };
};

const matchers = new Attached<Written, Matcher>();

/** One for each literal, since the source and the reranker both ask. */
const matcherFor = (literal: Written): Matcher => {
  const matcher = matchers.get(literal) ?? newMatcher(literal);
  matchers.set(literal, matcher);
  return matcher;
};

const LARGEST_BATCH = 256;

/** How many proposed windows are read before the search for a literal gives up. */
const readsFor = ({ text, form }: Literal): number => {
  if (form === "phrase") return /^\p{L}+(\s+\p{L}+){1,2}$/u.test(text) ? 16 : 128;
  return { verbatim: 2048, anchor: 512, token: 32, folded: 16, middle: 16 }[form];
};

/** The search for a literal ends once this many documents hold it exactly as written. */
const enoughFor = ({ limit }: RankingContext): number => Math.max(HEAD, limit);

interface WindowsWithKeys {
  /** The densest first. */
  readonly windows: ReadonlyArray<ScoredWindow>;
  /** A few of them, evenly spread, if the literal is a name among other words and may be common. */
  readonly sample: ReadonlyArray<ScoredWindow>;
}

const NO_WINDOWS: WindowsWithKeys = { windows: [], sample: [] };
const COMMON = { documents: 32, sample: 4 };

const knownWithKeys = new Attached<LiteralPlan, WindowsWithKeys>();

/** The windows that have all of a literal's keys. They are kept, since the source and the reranker both ask. */
const windowsWithKeys = (context: RankingContext, plan: LiteralPlan): WindowsWithKeys => {
  const { literal, terms } = plan;
  const known = knownWithKeys.get(plan);
  if (known || terms === undefined) return known ?? NO_WINDOWS;
  const windows = windowsWithAll(context, terms, Math.max(enoughFor(context), readsFor(literal)));
  const mayBeCommon =
    (literal.form === "anchor" || literal.form === "token") &&
    new Set(windows.map(({ address }) => placeOf(context.view, address).sequence)).size >= COMMON.documents;
  const step = Math.ceil(windows.length / COMMON.sample);
  const found = { windows, sample: mayBeCommon ? windows.filter((_, at) => at % step === 0) : [] };
  knownWithKeys.set(plan, found);
  return found;
};

/** A name that many documents hold tells no more than its words do, so BM25 is left to find its windows. */
const isCommon = (context: RankingContext, plan: LiteralPlan): boolean => {
  const { sample } = windowsWithKeys(context, plan);
  return sample.length > 0 && sample.every(({ address }) => matcherFor(plan.literal)(context.texts, address));
};

const windowsHolding: (context: RankingContext, literals: ReadonlyArray<LiteralPlan>) => Searching<Array<Address>> =
  Effect.fnUntraced(function* (context, literals) {
    const { view, texts } = context;
    const holding: Array<Address> = [];
    const firstBatches = literals.flatMap((plan) => {
      const { windows, sample } = windowsWithKeys(context, plan);
      return sample.length > 0 ? sample : windows.slice(0, enoughFor(context));
    });
    yield* texts.read(firstBatches.map(({ address }) => placeOf(view, address)));
    for (const plan of literals) {
      const proposed = windowsWithKeys(context, plan).windows;
      if (proposed.length === 0 || isCommon(context, plan)) continue;
      const match = matcherFor(plan.literal);
      const settled = new Set<number>();
      const unread = [...proposed];
      // Most windows with the keys hold the literal, so the first batch is no larger than needed if all do.
      for (let spare = 0; unread.length > 0 && settled.size < enoughFor(context); spare = 4 * spare + 4) {
        const batch = unread.splice(0, Math.min(enoughFor(context) - settled.size + spare, LARGEST_BATCH));
        const places = batch.map(({ address }) => placeOf(view, address)).filter((one) => !settled.has(one.sequence));
        yield* texts.read(places);
        for (const { address, sequence } of places) {
          const grade = match(texts, address)?.grade;
          if (grade !== undefined) holding.push(address);
          if (grade === BEST_GRADE) settled.add(sequence);
        }
      }
    }
    return holding;
  });

const isMiddle = ({ literal }: LiteralPlan): boolean => literal.form === "middle";

const scoredLiterals = ({ plan }: RankingContext): ReadonlyArray<LiteralPlan> =>
  plan.literals.filter((one) => !isMiddle(one));

/** The windows that hold a literal. They answer a query that is one literal, or one phrase that many documents hold. */
export const literalSource: RankingSource = {
  name: "literals",
  propose: (context) => {
    const literals = scoredLiterals(context);
    const isPhrase = literals.length === 1 && literals[0]?.literal.form === "phrase";
    return Effect.map(windowsHolding(context, literals), (addresses) => {
      const holders = new Set(addresses.map((address) => placeOf(context.view, address).sequence)).size;
      const isAnswered = context.query.isOneLiteral || (isPhrase && holders >= enoughFor(context));
      return { addresses, areHits: true, areShortlisted: true, answers: isAnswered ? holders : 0 };
    });
  },
};

/** The windows that hold the middle of a phrase, from which a part of the query may have been pasted. */
export const pasteSource: RankingSource = {
  name: "paste",
  propose: (context) => {
    const middles = context.answers() > 0 ? [] : context.plan.literals.filter(isMiddle);
    return Effect.map(windowsHolding(context, middles), (addresses) => ({ addresses, areShortlisted: true }));
  },
};

/** A shorter run of words is shared by chance, or is the name of what the query asks about. */
const LEAST_WORDS = 5;

/** The longest run of the query's words, with what parts them, that one of the texts has too. */
const longestRun = (query: string, texts: ReadonlyArray<string>): string | undefined => {
  const words = [...query.matchAll(RAW_WORD)];
  let longest: string | undefined;
  // Each step looks only for a run of one word more than the longest so far.
  for (let first = 0, last = LEAST_WORDS - 1; last < words.length; last++) {
    const run = query.slice(words[first]?.index, (words[last]?.index ?? 0) + (words[last]?.[0].length ?? 0));
    if (texts.some((text) => text.includes(run))) longest = run;
    else first++;
  }
  return longest;
};

/** Whether some stretch of the text has just these words, in whatever order. */
const shuffles = (text: string, words: ReadonlyArray<string>): boolean => {
  if (!words.every((word) => text.includes(word))) return false;
  const owed = new Map<string, number>();
  const owe = (word: string, count: number): unknown => {
    const left = (owed.get(word) ?? 0) + count;
    return left === 0 ? owed.delete(word) : owed.set(word, left);
  };
  for (const word of words) owe(word, 1);
  return (text.match(RAW_WORD) ?? []).some((word, at, all) => {
    owe(word, -1);
    if (at >= words.length) owe(all[at - words.length] ?? "", 1);
    return owed.size === 0;
  });
};

/** The longest run, if another text has its words in another order. Otherwise BM25 already tells the texts apart. */
const sharedRun = (query: string, texts: ReadonlyArray<string>): string | undefined => {
  const run = longestRun(query, texts);
  if (run === undefined) return undefined;
  const words = run.match(RAW_WORD) ?? [];
  return texts.some((text) => !text.includes(run) && shuffles(text, words)) ? run : undefined;
};

/** A message pasted into a phrase without quotes, as an anchor. Only the texts tell where it starts and ends. */
const pastedIn = (context: RankingContext, head: Candidates): ReadonlyArray<WeighedLiteral> => {
  const likely = [...head.map(({ address }) => address), ...(context.proposals.get(pasteSource)?.addresses ?? [])];
  const texts = likely.map((address) => context.texts.get(address)?.text ?? "");
  return context.plan.literals.flatMap(({ literal, idf }) => {
    const text = literal.form === "phrase" ? sharedRun(literal.text, texts) : undefined;
    return text === undefined || text === literal.text ? [] : [{ literal: { text, form: "anchor" }, idf }];
  });
};

/** An anchor that no more documents hold than this is what the query is about, whatever words stand around it. */
const FEW_DOCUMENTS = 12;

/** A longer query is a pasted text. It names many things in passing, and none of them decides. */
const MOST_WORDS_AROUND = 100;

interface ExactMatches {
  /** By position in the shortlist: the sum of its grades for decisive literals, and the IDF of all that it holds. */
  readonly grades: ReadonlyArray<number>;
  readonly weights: ReadonlyArray<number>;
}

const knownMatches = new Attached<Candidates, ExactMatches>();

/** They are kept, since the reranker and the rule both ask. */
const exactMatches = (context: RankingContext, shortlist: Candidates): ExactMatches => {
  const known = knownMatches.get(shortlist);
  if (known) return known;
  const literals: ReadonlyArray<WeighedLiteral> = [
    ...scoredLiterals(context)
      .filter((plan) => windowsWithKeys(context, plan).windows.length > 0)
      .map((plan) => ({ literal: plan.literal, idf: plan.idf, isCommon: isCommon(context, plan) })),
    ...(context.answers() > 0 ? [] : pastedIn(context, shortlist.slice(0, HEAD))),
  ];
  const isPasted = context.query.words.length > MOST_WORDS_AROUND;
  const [grades, weights] = [shortlist.map(() => 0), shortlist.map(() => 0)];
  for (const { literal, idf, isCommon } of literals) {
    const match = matcherFor(literal);
    const matches = shortlist.map(({ address }) => match(context.texts, address));
    const holders = new Set(shortlist.filter((_, at) => matches[at]).map(({ sequence }) => sequence)).size;
    const { form } = literal;
    const isTelling = form === "anchor" || form === "folded" ? holders <= FEW_DOCUMENTS : form !== "token";
    const isDecisive = form === "phrase" || (isTelling && !isCommon && !isPasted);
    for (const [at, candidate] of shortlist.entries()) {
      const grade = matches[at]?.grade ?? 0;
      weights[at] = (weights[at] ?? 0) + (idf * grade) / BEST_GRADE;
      if (!isDecisive) continue;
      grades[at] = (grades[at] ?? 0) + grade;
      candidate.match ??= matches[at];
    }
  }
  knownMatches.set(shortlist, { grades, weights });
  return { grades, weights };
};

export const exactReranker: Reranker = {
  name: "exact",
  measure: (context, shortlist, { unit }) =>
    Effect.sync(() => exactMatches(context, shortlist).weights.map((weight) => ({ literals: weight / unit }))),
};

export const exactRule: RankingRule = {
  name: "exact",
  grade: (context, shortlist) => exactMatches(context, shortlist).grades,
};
