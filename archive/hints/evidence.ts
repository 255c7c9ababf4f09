/**
 * How well the archive answers a message. Search always has a best hit, so fitted models look at what would be
 * shown: which source's excerpt most likely holds the answer, and how likely that is. These are their features, which
 * are the same for every project: no word of a message's subject has a weight.
 */
import { Number as Numbers, Record } from "effect";
import type { DocumentFields } from "../../schemas/document.js";
import { chanceOf, type Features, type Weights } from "../../text/linear-model.js";
import { isStopWord } from "../../text/stop-words.js";
import { countTokens } from "../../text/tokens.js";
import { RAW_WORD } from "../../text/words.js";
import {
  bestExcerpt,
  type ChosenExcerpt,
  CUES,
  countOf,
  isWithin,
  type Occurrence,
  occurrencesIn,
  within,
} from "../search/search.js";
import { holdsPhrase, holdsSibling, isEstablished, type Phrase } from "./phrases.js";
import { isToolOutput } from "./policy.js";
import type { Findings, Source } from "./retrieval.js";
import { type SubjectTerm, weightsOf } from "./subject.js";

export interface Evidence extends Source {
  readonly excerpt: ChosenExcerpt;
  /** The excerpt's words, in lower case. */
  readonly words: ReadonlySet<string>;
  /** The message's terms that stand nowhere in it, nor in the turn before. */
  readonly missing: ReadonlySet<string>;
  readonly features: Features;
}

/** What a default budget leaves for an excerpt. Evidence is weighed on that much, whatever the budget. */
const EXCERPT_TOKENS = 100;
/** Of the turn before, only the end lends its words. */
const LENDING_LENGTH = 400;

/** In UTF-16 units, of which a token of code or of Chinese has fewer than one of prose. */
export const excerptSize = (text: string): number =>
  Math.ceil((EXCERPT_TOKENS * text.length) / (countTokens(text) || 1));

/** What a question may be after: a cause, a failure that a tool printed, or the user's own words. */
const ASKS = {
  cause: /\b(?:why|caused?|wrong|problem|reason)\b/i,
  failure: /\b(?:error|fail|lint)/i,
  user: /\b(?:i|my)\b/i,
};
const VALUE = /\d+|`[^`]+`|(?<=[\p{Ll},] )\p{Lu}/gu;
const OWN_DEED = /^I(?:'ve| have)? \w+ed\b/;

/** The ways of weighing a term, each of which proves something else. */
const MEASURES = {
  weight: ({ weight }) => weight,
  /** Only a word that is rare both here and at large counts for much. */
  rare: ({ weight, rarity }) => weight * weight * rarity,
  /** A word that the project lacks is often the asker's synonym for one that it has. */
  known: ({ weight, isKnown }) => (isKnown ? weight : 0),
  names: ({ weight, isName }) => (isName ? weight : 0),
  /** A source may have the name of a thing, and nothing of what is asked about it. */
  loose: ({ weight }, bound) => weight * (1 - bound),
} satisfies Record<string, (term: SubjectTerm, bound: number) => number>;

type Measure = keyof typeof MEASURES;
type Counts = (term: string) => boolean;

/** Sums over the terms of a message. */
class Scales {
  private readonly terms: ReadonlyArray<{ readonly term: string; readonly by: Readonly<Record<string, number>> }>;

  constructor({ subject, phrases }: Findings) {
    this.terms = [...subject].map(([term, about]) => {
      const bound = Math.max(0, ...phrases.map(({ keys, cohesion }) => (keys.includes(term) ? cohesion : 0)));
      return { term, by: Record.map(MEASURES, (measure) => measure(about, bound)) };
    });
  }

  sum(measure: Measure, counts: Counts): number {
    let sum = 0;
    for (const { term, by } of this.terms) if (counts(term)) sum += by[measure] ?? 0;
    return sum;
  }

  share(measure: Measure, counts: Counts): number {
    return this.sum(measure, counts) / (this.sum(measure, () => true) || 1);
  }

  most(measure: Measure, counts: Counts): number {
    let most = 0;
    for (const { term, by } of this.terms) if (counts(term)) most = Math.max(most, by[measure] ?? 0);
    return most;
  }
}

const isAmong = (occurrences: ReadonlyArray<Occurrence>): Counts => {
  const terms = new Set(occurrences.map(({ term }) => term));
  return (term) => terms.has(term);
};

/** What a source has of the message, and where. */
const matchFeatures = (
  { subject, phrases }: Findings,
  scales: Scales,
  weights: ReadonlyMap<string, number>,
  { window: { text, record }, occurrences, before }: Source,
  excerpt: ChosenExcerpt,
): Pick<Evidence, "missing" | "features"> => {
  const inside = within(occurrences, excerpt);
  const lending = isToolOutput(record.fields) ? "" : (before?.text.slice(-LENDING_LENGTH) ?? "");
  const [lent, author] = [occurrencesIn(lending, weights), occurrencesIn(record.fields.author ?? "", weights)];
  const [isCovered, isInWindow, isLent] = [isAmong([...inside, ...author]), isAmong(occurrences), isAmong(lent)];
  const isMissing: Counts = (term) => !isCovered(term) && !isInWindow(term) && !isLent(term);
  const lentShare = scales.share("weight", (term) => isLent(term) && !isCovered(term));
  const isReply = before?.record.fields.role === "user" || /[?？]\W*$/.test(lending);
  const lacked = phrases.filter(
    (name) => isEstablished(name) && !holdsPhrase(text, occurrences, name) && !holdsPhrase(lending, lent, name),
  );
  const isReplaced: Counts = (term) =>
    isMissing(term) && phrases.some((one) => one.keys[0] === term && holdsSibling(text, inside, one));
  const isInPhrase = (term: string, counts: (phrase: Phrase) => boolean): boolean =>
    phrases.some((phrase) => phrase.keys.includes(term) && counts(phrase));
  const mostCohesion = Math.max(0, ...phrases.map(({ cohesion }) => cohesion));
  const missing = new Set([...subject.keys()].filter(isMissing));
  const features = {
    covered: scales.share("weight", isCovered),
    coveredOfKnown: scales.share("known", isCovered),
    coveredWeight: Math.log1p(scales.sum("weight", isCovered)),
    coveredBySentence: scales.share("weight", isAmong(within(occurrences, excerpt.core))),
    coveredElsewhere: scales.share("weight", (term) => isInWindow(term) && !isCovered(term)),
    lent: lentShare,
    lentByQuestion: isReply ? lentShare : 0,
    missingRare: scales.most("rare", isMissing),
    missingFromWhole: excerpt.end - excerpt.start < text.trim().length ? 0 : scales.share("rare", isMissing),
    replaced: Math.sign(scales.sum("rare", isReplaced)),
    missingName: scales.share("names", (term) => !isCovered(term)),
    missingBesideName: mostCohesion * scales.share("loose", isMissing) ** 2,
    phrasesHeld: Math.log1p(phrases.filter((phrase) => holdsPhrase(text, inside, phrase)).length),
    lacksPhrase: Math.max(0, ...lacked.map(({ cohesion }) => cohesion)),
    lacksWordOfPhrase: Math.max(0, ...lacked.map(({ keys, cohesion }) => (keys.some(isMissing) ? cohesion : 0))),
    namesAuthor: Number(author.length > 0),
    missingKnown: scales.share("known", isMissing),
    missingLoose: scales.share("loose", isMissing),
    missingRareShare: scales.share("rare", isMissing),
    foundLoose: Math.log1p(scales.sum("loose", (term) => !isMissing(term))),
    missingInPair: scales.most(
      "weight",
      (term) => isMissing(term) && isInPhrase(term, ({ keys }) => keys.some(isCovered)),
    ),
    missingInUsedPair: Math.sign(
      scales.most(
        "weight",
        (term) => isMissing(term) && isInPhrase(term, ({ keys, uses }) => uses > 0 && keys.length > 1),
      ),
    ),
    hasHalfOfPhrase: Math.max(0, ...lacked.map(({ keys, cohesion }) => (keys.some(isCovered) ? cohesion : 0))),
  };
  return { missing, features };
};

const speakerOf = (fields: DocumentFields): string => {
  if (isToolOutput(fields)) return fields.kind === "tool-call" ? "toolCall" : "toolResult";
  return fields.kind === "thinking" ? "thinking" : fields.role === "user" ? "user" : "reply";
};

/** What kind of text an excerpt is: an outcome, a plan, or a question like the one that is asked. */
const textFeatures = (message: string, { text, record }: Source["window"], excerpt: ChosenExcerpt): Features => {
  const [shown, core] = [text.slice(excerpt.start, excerpt.end), text.slice(excerpt.core.start, excerpt.core.end)];
  const cue = (name: keyof typeof CUES): number => Math.log1p(countOf(shown, CUES[name]));
  const asks = (about: keyof typeof ASKS): number => Number(ASKS[about].test(message));
  return {
    [speakerOf(record.fields)]: 1,
    hasAuthor: Number(record.fields.author !== undefined),
    isWhole: Number(shown.length === text.trim().length),
    length: Math.log1p(record.body.bytes / 500),
    shownLength: Math.log1p(shown.length / 100),
    values: Math.log1p(countOf(shown, VALUE)),
    asks: Number(/[?？]$/.test(core)),
    reportsDeed: Number(OWN_DEED.test(core)),
    plan: cue("plan"),
    causeIfAsked: cue("cause") * asks("cause"),
    failureIfAsked: cue("failure") * asks("failure"),
    userValues: record.fields.role === "user" ? Math.sign(countOf(shown, VALUE)) : 0,
    userIfAsked: Number(record.fields.role === "user") * asks("user"),
  };
};

export const evidenceIn = (findings: Findings, excerptWeights: Weights): ReadonlyArray<Evidence> => {
  const {
    message,
    subject,
    query: { periods },
    sources,
  } = findings;
  const [weights, scales] = [weightsOf(subject), new Scales(findings)];
  const bestScore = Math.max(...sources.map(({ score }) => score));
  return sources.map((source) => {
    const { window, occurrences, parts } = source;
    const { createdAt, role } = window.record.fields;
    const excerpt = bestExcerpt(window.text, occurrences, excerptSize(window.text), excerptWeights);
    const words = new Set(window.text.slice(excerpt.start, excerpt.end).toLowerCase().match(RAW_WORD));
    // An excerpt that has little but the question's own words tells nothing, and its reply may tell more.
    const telling = [...words].filter((word) => !isStopWord(word)).length;
    const echo = Math.min(
      1,
      new Set(within(occurrences, excerpt).map(({ position }) => position)).size / (telling || 1),
    );
    const hasReply = Number(role === "user" && sources.some((other) => other.before?.record === window.record));
    // A reply was found as well as the prompt that it answers.
    const prompt = sources.find(
      (other) => other.window.record === source.before?.record && other.window.record.fields.role === "user",
    );
    const partOf = (name: string): number =>
      Math.max(parts[name] ?? 0, prompt?.parts[name] ?? Number.NEGATIVE_INFINITY);
    const match = matchFeatures(findings, scales, weights, source, excerpt);
    const features = {
      excerptChance: Math.log(excerpt.chance),
      news: Math.log1p(telling * (1 - echo)),
      searchRank: Math.log1p(source.rank),
      searchGap: Math.log1p(bestScore - source.score),
      searchNeighbours: parts.neighbours ?? 0,
      searchSession: partOf("session"),
      promptProximity: partOf("proximity") - (parts.proximity ?? 0),
      proximityWithReply: hasReply * (parts.proximity ?? 0),
      searchProximity: parts.proximity ?? 0,
      foundAsReply: Number(source.foundAs === "reply"),
      foundAsHolder: Number(source.foundAs === "holder"),
      inPeriod: periods.length > 0 ? Number(isWithin(periods, createdAt)) - 0.5 : 0,
      older: sources.filter((other) => other.window.record.fields.createdAt > createdAt).length / sources.length,
      hasReply,
      echo,
      echoWithReply: echo * hasReply,
      ...match.features,
      ...textFeatures(message, window, excerpt),
    };
    return { ...source, excerpt, words, missing: match.missing, features };
  });
};

export interface RankedEvidence extends Evidence {
  /** That this source, of all, is the one with the answer. */
  readonly chance: number;
}

export const overlapOf = (one: ReadonlySet<string>, other: ReadonlySet<string>): number =>
  [...one].filter((word) => other.has(word)).length / Math.max(1, one.size, other.size);

/** Those of the first source, how far it stands above the others, and what the message is like. */
export const confidenceFeatures = (findings: Findings, [best, ...others]: ReadonlyArray<RankedEvidence>): Features => {
  if (best === undefined) return {};
  const [{ intent }, scales] = [findings, new Scales(findings)];
  const agreement = Numbers.sumAll(others.map(({ chance, words }) => chance * overlapOf(best.words, words)));
  const sessionOf = ({ window }: Evidence): string => window.record.fields.session;
  const isUnknown: Counts = (term) => !findings.subject.get(term)?.isKnown;
  return {
    ...best.features,
    bias: 1,
    chance: Math.log(best.chance),
    chanceOfAlike: Math.log(best.chance + agreement),
    chanceOfSession:
      best.chance + Numbers.sumAll(others.map((one) => (sessionOf(one) === sessionOf(best) ? one.chance : 0))),
    agreement,
    size: Math.log1p(scales.sum("weight", () => true)),
    missingFromAll: scales.share(
      "weight",
      (term) => best.missing.has(term) && others.every(({ missing }) => missing.has(term)),
    ),
    notHistory: -Math.log(chanceOf(intent.history)),
    onlyPresent: -Math.log(chanceOf(-intent.onlyPresent)),
    work: chanceOf(intent.work),
    unknown: scales.share("weight", isUnknown),
    unknownName: Math.log1p(scales.sum("names", isUnknown)),
  };
};
