/**
 * The hint preflight, which decides one message: a disclosure of an excerpt, a marker of recurring names, or nothing.
 * The intent says whether history is wanted, the subject what to look for, and the evidence whether it was found.
 */
import { Effect } from "effect";
import type { HintDecision, HintReason, HintRequest, Route } from "../../schemas/archive/hints.js";
import { chanceOf } from "../../text/linear-model.js";
import { bestExcerpt, occurrencesIn, type Searcher, type Searching, withSearcher } from "../search/search.js";
import { evidenceIn, excerptSize } from "./evidence.js";
import { type DecidedHint, decideOnce, type Preflight } from "./frozen.js";
import { type Intent, intentOf } from "./intent.js";
import { type Judgement, judged, opinionsOn, rejudged, withOpinions } from "./judgement.js";
import { HINT_MODEL, type HintModel } from "./model.js";
import { mayHaveNames, namesIn, type RecurringName } from "./names.js";
import { isTooOld, isVisible, settingOf, tokensLeft, wasShown } from "./policy.js";
import { disclosureOf, markerOf } from "./render.js";
import { type Findings, findingsFor, inquiryInto, sourcesWith } from "./retrieval.js";
import { latestRevision, marksOf, type Statement, termsIn } from "./revisions.js";

const MOST_MARKED = 3;
/** A needless warning costs a few tokens, and a missing one passes history off as the present. */
const SURELY_PAST = 0.85;

const routeOf = ({ onlyPast }: Intent): Route => (chanceOf(onlyPast) >= SURELY_PAST ? "history" : "both");

const silence = (route: Route, reason: HintReason, confidence = 0): DecidedHint => ({
  route,
  hint: null,
  reason,
  confidence,
});

/** If the model already has the best answer, the runner-up is not shown instead: it would be a near miss or a copy. */
const disclose = (
  searcher: Searcher,
  { asked, branch }: Preflight,
  chosen: Statement,
  route: Route,
  confidence: number,
): DecidedHint => {
  const { record } = chosen.window;
  const name = `#${record.sequence}`;
  if (isVisible(asked, record.fields)) return silence(route, "visible", confidence);
  if (wasShown(branch, asked, name)) return silence(route, "repeated", confidence);
  if (isTooOld(asked, record.fields)) return silence(route, "too-old", confidence);
  const hint = disclosureOf(searcher, chosen, route, tokensLeft(branch, asked));
  if (hint === undefined) return silence(route, "budget", confidence);
  return { route, hint, reason: "evidence", confidence, source: record, shows: [name] };
};

const mark = ({ asked, branch, digest }: Preflight, recurring: ReadonlyArray<RecurringName>): DecidedHint => {
  const nameOf = ({ keys }: RecurringName): string => digest(keys.join(" "));
  const obstacles: ReadonlyArray<readonly [HintReason, (phrase: RecurringName) => boolean]> = [
    ["visible", ({ holders }) => holders.some(({ record }) => isVisible(asked, record.fields))],
    ["too-old", ({ holders }) => holders.every(({ record }) => isTooOld(asked, record.fields))],
    ["repeated", (phrase) => wasShown(branch, asked, nameOf(phrase))],
  ];
  let phrases = recurring;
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

/** Of the message's weight, a source that has this much only through its prompt owes its place to that. */
const OWED_TO_PROMPT = 0.2;

/** The best source, or what revises it. That is a hit too, unless the best has few of the message's words itself. */
const statementToShow = (
  searcher: Searcher,
  { asked }: Preflight,
  { subject }: Findings,
  { order }: Judgement,
  best: Statement,
): Searching<Statement> => {
  const lent = order.find(({ window }) => window === best.window)?.features.lentByQuestion ?? 0;
  if (lent < OWED_TO_PROMPT) return Effect.succeed(latestRevision(subject, best, order));
  const terms = new Map([...termsIn(best)].map((term) => [term, 1]));
  return Effect.map(sourcesWith(searcher, asked, marksOf(subject, best)), (windows) => {
    const alike = windows.map((window) => ({
      window,
      excerpt: bestExcerpt(window.text, occurrencesIn(window.text, terms), excerptSize(window.text)),
    }));
    return latestRevision(subject, best, [...order, ...alike]);
  });
};

const decideBySearch: (
  searcher: Searcher,
  preflight: Preflight,
  intent: Intent,
  model: HintModel,
) => Searching<DecidedHint> = Effect.fnUntraced(function* (searcher, preflight, intent, model) {
  const { asked } = preflight;
  const inquiry = yield* inquiryInto(searcher, asked, intent);
  if (!intent.mayAsk && !mayHaveNames(inquiry, model.marker)) return silence("current", "no-need");
  const findings = yield* findingsFor(searcher, asked, inquiry);
  const plain = judged(findings, intent.mayAsk ? evidenceIn(findings, model.excerpt) : [], model);
  const opinions = yield* opinionsOn(asked.message, plain);
  const { order, confidence } = opinions
    ? rejudged(findings, withOpinions(findings, plain, opinions, model), model.withModels)
    : plain;
  const [best] = order;
  if (best && confidence >= settingOf(asked, "threshold")) {
    const chosen = yield* statementToShow(searcher, preflight, findings, plain, best);
    return disclose(searcher, preflight, chosen, routeOf(intent), confidence);
  }
  const names = namesIn(findings, model.marker);
  if (names.length > 0) return mark(preflight, names);
  return intent.history > 0
    ? silence(routeOf(intent) === "history" ? "history" : "current", "weak-evidence", confidence)
    : silence("current", "no-need", confidence);
});

/** From cheap to costly: the wording, the index's counts, the search, and the texts of its hits. */
const decide = (preflight: Preflight, model: HintModel): Searching<DecidedHint> => {
  const intent = intentOf(preflight.asked.message, model.intent);
  if (!intent.mayAsk && !intent.mayBeWork) return Effect.succeed(silence("current", "no-need"));
  return withSearcher(preflight.asked, (searcher) => decideBySearch(searcher, preflight, intent, model));
};

export const hint = (request: HintRequest, model: HintModel = HINT_MODEL): Searching<HintDecision> =>
  decideOnce(request, (preflight) => decide(preflight, model));
