/**
 * The hint preflight, which decides one message: a disclosure of an excerpt, a marker of recurring names, or nothing.
 * The intent says whether history is wanted, the subject what to look for, and the evidence whether it was found.
 */
import { Effect } from "effect";
import type { HintDecision, HintReason, HintRequest, Route } from "../../schemas/archive/hints.js";
import { chanceOf } from "../../text/linear-model.js";
import {
  bestExcerpt,
  occurrencesIn,
  parseQuery,
  type Searcher,
  type Searching,
  withSearcher,
} from "../search/search.js";
import { evidenceIn, excerptSize } from "./evidence.js";
import { type DecidedHint, decideOnce, type Preflight } from "./frozen.js";
import { type Intent, intentOf, mayNeedHistory } from "./intent.js";
import { judged, opinionsOn, rejudged, withOpinions } from "./judgement.js";
import { HINT_MODEL, type HintModel } from "./model.js";
import { namesIn, type RecurringName } from "./names.js";
import { isTooOld, isVisible, settingOf, tokensLeft, wasShown } from "./policy.js";
import { disclosureOf, markerOf } from "./render.js";
import { findingsFor, sourcesLike } from "./retrieval.js";
import { latestRevision, type Statement, sentenceOf } from "./revisions.js";
import { withoutFraming } from "./subject.js";

const MOST_MARKED = 3;
/** A needless warning costs a few tokens, and a missing one passes history off as the present. */
const SURELY_PAST = 0.8;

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

/** The windows that have a statement's words, each with its sentence that has most of them. */
const statementsLike = (
  searcher: Searcher,
  { asked }: Preflight,
  statement: Statement,
): Searching<ReadonlyArray<Statement>> => {
  const sentence = sentenceOf(statement);
  const { terms } = parseQuery(withoutFraming(sentence));
  return Effect.map(sourcesLike(searcher, asked, sentence), (windows) =>
    windows.map((window) => ({
      window,
      excerpt: bestExcerpt(window.text, occurrencesIn(window.text, terms), excerptSize(window.text)),
    })),
  );
};

const decide = (preflight: Preflight, model: HintModel): Searching<DecidedHint> => {
  const { asked } = preflight;
  const intent = intentOf(asked.message, model.intent);
  if (!mayNeedHistory(intent)) return Effect.succeed(silence("current", "no-need"));

  return withSearcher(asked, (searcher) =>
    Effect.gen(function* () {
      const findings = yield* findingsFor(searcher, asked, model.intent);
      const plain = judged(findings, intent, evidenceIn(findings, model.excerpt), model);
      const opinions = yield* opinionsOn(asked.message, plain);
      const { order, confidence } = opinions
        ? rejudged(withOpinions(findings, intent, plain, opinions, model), model.withModels)
        : plain;
      const [best] = order;
      if (best && confidence >= settingOf(asked, "threshold")) {
        // What restates a source has its words, and so is a hit too, unless the source owes its place to its prompt.
        const isLent = plain.order.find(({ window }) => window === best.window)?.features.lentByQuestion;
        const others = isLent ? yield* statementsLike(searcher, preflight, best) : [];
        const chosen = latestRevision(findings.subject, best, [...plain.order, ...others]);
        return disclose(searcher, preflight, chosen, routeOf(intent), confidence);
      }
      const names = namesIn(findings, intent, model.marker);
      if (names.length > 0) return mark(preflight, names);
      return intent.history > 0
        ? silence(routeOf(intent) === "history" ? "history" : "current", "weak-evidence", confidence)
        : silence("current", "no-need", confidence);
    }),
  );
};

export const hint = (request: HintRequest, model: HintModel = HINT_MODEL): Searching<HintDecision> =>
  decideOnce(request, (preflight) => decide(preflight, model));
