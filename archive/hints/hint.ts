/**
 * The hint preflight, which decides one message: a disclosure of an excerpt, a marker of recurring names, or nothing.
 * The wording says whether history is wanted, the subject what to look for, and the evidence whether it was found.
 */
import { Effect } from "effect";
import type { HintDecision, HintReason, HintRequest, Route } from "../../schemas/archive/hints.js";
import { type Searcher, type Searching, withSearcher } from "../search/search.js";
import { evidenceIn, type HintEvidence, latestRevision, statementOf } from "./evidence.js";
import { type DecidedHint, decideOnce, type Preflight } from "./frozen.js";
import { compoundsIn, type RecurringName, recurringIn } from "./names.js";
import { isTooOld, isVisible, settingOf, tokensLeft, wasShown } from "./policy.js";
import { disclosureOf, markerOf } from "./render.js";
import { type Inquiry, sourcesFor, sourcesLike } from "./retrieval.js";
import { subjectOf, unknownNameCount, weightsOf } from "./subject.js";
import { type Wording, wordingOf } from "./wording.js";

const MOST_MARKED = 3;
/** The weight of one rare word, or of two everyday ones. */
const LEAST_POINT = 0.5;

const routeOf = ({ past, onlyPast }: Wording, hasEvidence: boolean): Route => {
  if (past !== "shared" && !hasEvidence) return "current";
  return onlyPast ? "history" : "both";
};

const silence = (route: Route, reason: HintReason, confidence = 0): DecidedHint => ({
  route,
  hint: null,
  reason,
  confidence,
});

const disclose = (
  searcher: Searcher,
  inquiry: Inquiry & Preflight,
  best: HintEvidence,
  evidence: ReadonlyArray<HintEvidence>,
  restatements: ReadonlyArray<HintEvidence>,
): DecidedHint => {
  const { asked, branch, wording, subject } = inquiry;
  const { confidence } = best;
  const route = routeOf(wording, true);
  const first = latestRevision(inquiry, best, [...evidence, ...restatements]);
  const nameOf = ({ source }: HintEvidence): string => `#${source.record.sequence}`;
  // If the model already has the best answer, the runner-up is not shown instead: it would be a near miss or a copy.
  const alike = first === best ? evidence.filter((one) => one.confidence >= confidence) : [first];
  if (alike.some(({ source }) => isVisible(asked, source.record.fields))) return silence(route, "visible", confidence);
  if (alike.some((one) => wasShown(branch, asked, nameOf(one)))) return silence(route, "repeated", confidence);
  const chosen = alike.find(({ source }) => !isTooOld(asked, source.record.fields));
  if (chosen === undefined) return silence(route, "too-old", confidence);
  const hint = disclosureOf(searcher, chosen.source, weightsOf(subject), route, tokensLeft(branch, asked));
  if (hint === undefined) return silence(route, "budget", confidence);
  return { route, hint, reason: "evidence", confidence, source: chosen.source.record, shows: [nameOf(chosen)] };
};

const mark = ({ asked, branch, digest }: Preflight, recurring: ReadonlyArray<RecurringName>): DecidedHint => {
  const nameOf = ({ keys }: RecurringName): string => digest(keys.join(" "));
  const obstacles: ReadonlyArray<readonly [HintReason, (phrase: RecurringName) => boolean]> = [
    ["visible", ({ holders }) => holders.some(({ record }) => isVisible(asked, record.fields))],
    ["too-old", ({ holders }) => holders.every(({ record }) => isTooOld(asked, record.fields))],
    ["repeated", (phrase) => wasShown(branch, asked, nameOf(phrase))],
  ];
  let phrases = recurring;
  if (phrases.length === 0) return silence("current", "no-need");
  for (const [reason, applies] of obstacles) {
    phrases = phrases.filter((phrase) => !applies(phrase));
    if (phrases.length === 0) return silence("current", reason);
  }
  for (let kept = phrases.slice(0, MOST_MARKED); kept.length > 0; kept = kept.slice(0, -1)) {
    const hint = markerOf(asked.message, kept);
    if (hint.tokens <= tokensLeft(branch, asked))
      return { route: "both", hint, reason: "recurring", confidence: 0, phrases: kept, shows: kept.map(nameOf) };
  }
  return silence("current", "budget");
};

/** The best source is about the same thing as the message, and has nothing on what the message says of it. */
const missesPoint = (
  best: HintEvidence | undefined,
  recurring: ReadonlyArray<RecurringName>,
  { subject, wording: { past, asks } }: Inquiry,
): boolean => {
  const isCovered = (term: string): boolean => best?.covers.has(term) ?? false;
  // A longer run of the same words is more than a name.
  const names = recurring.flatMap(({ keys }) => (keys.length <= 2 ? keys : []));
  const said = [...subject].filter(([term, { inFocus }]) => inFocus && !names.some((key) => key.includes(term)));
  // The answer to a yes-or-no question depends on every word of it.
  if (past === undefined && asks === "opinion" && !said.every(([term]) => isCovered(term))) return true;
  if (names.length === 0 || said.some(([term]) => isCovered(term))) return false;
  // "What is the amber lane?" says nothing else, and is answered by what names it.
  return asks === "opinion" || said.reduce((sum, [, { weight }]) => sum + weight, 0) >= LEAST_POINT;
};

const decide = (preflight: Preflight): Searching<DecidedHint> =>
  Effect.gen(function* () {
    const { asked } = preflight;
    const wording = wordingOf(asked.message);
    const { past, present, asks, chore } = wording;
    if (past === undefined && (asks === undefined ? present && chore : present || chore))
      return silence("current", "no-need");

    return yield* withSearcher(asked, (searcher) =>
      Effect.gen(function* () {
        const turns = searcher.narrowed(["message"], asked.now);
        const subject = yield* subjectOf(searcher, asked.message, wording.focus);
        const named = recurringIn(turns, asked, subject, present || chore);
        if (past === undefined && asks === undefined) return mark(preflight, yield* named);
        const compounds = yield* compoundsIn(searcher, wording.focus, subject);
        const inquiry = { ...preflight, wording, subject, compounds };
        const evidence = evidenceIn(inquiry, yield* sourcesFor(searcher, turns, inquiry));
        // A question about the past that history does not answer gets no pointer to history either.
        const mayRecur =
          asks === undefined || (past === undefined && (asks === "opinion" || unknownNameCount(subject) === 0));
        const recurring = mayRecur ? yield* named : [];
        const [best] = missesPoint(evidence[0], recurring, inquiry) ? [] : evidence;
        if (best === undefined || best.confidence < settingOf(asked, "threshold")) {
          const weak = silence(routeOf(wording, false), "weak-evidence", best?.confidence);
          return recurring.length > 0 ? mark(preflight, recurring) : weak;
        }
        const restatements = evidenceIn(inquiry, yield* sourcesLike(searcher, statementOf(best, subject)));
        return disclose(searcher, inquiry, best, evidence, restatements);
      }),
    );
  });

export const hint = (request: HintRequest): Searching<HintDecision> => decideOnce(request, decide);
