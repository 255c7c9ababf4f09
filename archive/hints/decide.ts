/** Decides one message: a disclosure, a marker or nothing. It reads the index and writes nothing. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { HintDecision, HintReason, Route } from "../../schemas/archive/hints.js";
import type { Parts } from "../parts.js";
import type { Searched } from "../search/candidate.js";
import { filtersFor } from "../search/filter.js";
import { searching } from "../search/searching.js";
import { Identity } from "../store/identity.js";
import { digestOf } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { Projects } from "../store/projects.js";
import type { StoredRecord } from "../store/record.js";
import { type Branch, tokensLeft, wasShown } from "./branch.js";
import { type Compound, compoundsIn } from "./compounds.js";
import { type Evidence, evidenceIn } from "./evidence.js";
import type { Span } from "./excerpt.js";
import { type Recurring, recurringIn } from "./recurring.js";
import { disclosureOf, markerOf } from "./render.js";
import { standingWord, statementOf } from "./revisions.js";
import { type Source, sourcesFor, sourcesLike } from "./sources.js";
import { type Asked, isTooOld, isVisible, settingOf } from "./standing.js";
import { type Subject, strangersIn, subjectOf, weightsOf } from "./subject.js";
import { edgesOf, type Wording, wordingOf } from "./wording.js";

export interface Decided extends HintDecision {
  readonly source?: StoredRecord;
  readonly phrases?: ReadonlyArray<Span>;
  /** What the hint shows, by which a repeat is known. */
  readonly shows?: ReadonlyArray<string>;
}

interface Inquiry {
  readonly asked: Asked;
  readonly branch: Branch;
  readonly wording: Wording;
  readonly subject: Subject;
  readonly compounds: ReadonlyArray<Compound>;
  readonly identity: Identity["Type"];
}

const MOST_MARKED = 3;
/** The weight of one rare word, or of two everyday ones. */
const LEAST_POINT = 0.5;

const routeOf = ({ past, onlyPast }: Wording, hasEvidence: boolean): Route => {
  if (past !== "shared" && !hasEvidence) return "current";
  return onlyPast ? "history" : "both";
};

const silence = (route: Route, reason: HintReason, confidence = 0): Decided => ({
  route,
  hint: null,
  reason,
  confidence,
});

const disclose = (
  { asked, branch, wording, subject, compounds, identity }: Inquiry,
  best: Evidence,
  evidence: ReadonlyArray<Evidence>,
  restatements: ReadonlyArray<Evidence>,
): Decided => {
  const { confidence } = best;
  const route = routeOf(wording, true);
  const first = standingWord(best, [...evidence, ...restatements], subject, compounds);
  const nameOf = ({ source }: Evidence): string => `#${source.record.sequence}`;
  // The runner-up is no stand-in for an answer that the model has: it would be a near miss or a copy.
  const alike = first === best ? evidence.filter((one) => one.confidence >= confidence) : [first];
  if (alike.some(({ source }) => isVisible(asked, source.record.fields))) return silence(route, "visible", confidence);
  if (alike.some((one) => wasShown(branch, asked, nameOf(one)))) return silence(route, "repeated", confidence);
  const chosen = alike.find(({ source }) => !isTooOld(asked, source.record.fields));
  if (chosen === undefined) return silence(route, "too-old", confidence);
  const hint = disclosureOf(identity.signingKeys, chosen.source, weightsOf(subject), route, tokensLeft(branch, asked));
  if (hint === undefined) return silence(route, "budget", confidence);
  return { route, hint, reason: "evidence", confidence, source: chosen.source.record, shows: [nameOf(chosen)] };
};

const mark = (
  { asked, branch, identity }: Pick<Inquiry, "asked" | "branch" | "identity">,
  recurring: ReadonlyArray<Recurring>,
): Decided => {
  const nameOf = ({ keys }: Recurring): string => digestOf(identity.secret, keys.join(" ")).toString("base64", 0, 9);
  const obstacles: ReadonlyArray<readonly [HintReason, (phrase: Recurring) => boolean]> = [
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
  best: Evidence | undefined,
  recurring: ReadonlyArray<Recurring>,
  { subject, wording: { past, asks } }: Inquiry,
): boolean => {
  const isCovered = (term: string): boolean => best?.covers.has(term) ?? false;
  // A longer run of the same words is more than a name.
  const names = recurring.flatMap(({ keys }) => (keys.length <= 2 ? keys : []));
  const said = [...subject].filter(([term, { inFocus }]) => inFocus && !names.some((key) => key.includes(term)));
  // Yes or no turns on every word.
  if (past === undefined && asks === "opinion" && !said.every(([term]) => isCovered(term))) return true;
  if (names.length === 0 || said.some(([term]) => isCovered(term))) return false;
  // "What is the amber lane?" says nothing else, and is answered by what names it.
  return asks === "opinion" || said.reduce((sum, [, { weight }]) => sum + weight, 0) >= LEAST_POINT;
};

export const decide = (asked: Asked, branch: Branch): Effect.Effect<Decided, StoreError, Parts> =>
  Effect.gen(function* () {
    const wording = wordingOf(asked.message);
    const { past, present, asks, chore } = wording;
    if (past === undefined && (asks === undefined ? present && chore : present || chore))
      return silence("current", "no-need");
    const [identity, states, projects] = yield* Effect.all([Identity, Liveness, Projects]);
    const conversation = {
      projects: projects.namesOf(asked.project),
      kinds: ["message"],
      before: undefined,
      now: asked.now,
    };

    return yield* searching(asked, (searched) =>
      Effect.gen(function* () {
        const turns: Searched = { view: searched.view, filters: filtersFor(searched.view, states, conversation) };
        const subject = yield* subjectOf(searched, asked.message, wording.focus);
        const named = recurringIn(turns, asked, subject, present || chore);
        if (past === undefined && asks === undefined) return mark({ asked, branch, identity }, yield* named);
        const compounds = yield* compoundsIn(searched, wording.focus, subject);
        const inquiry = { asked, branch, wording, subject, compounds, identity };
        const weigh = (sources: ReadonlyArray<Source>): ReadonlyArray<Evidence> =>
          evidenceIn(sources, asked, wording, subject, compounds);
        const evidence = weigh(yield* sourcesFor(searched, turns, edgesOf(asked.message), subject, compounds));
        // A question about the past that history does not answer gets no pointer to history either.
        const mayRecur =
          asks === undefined || (past === undefined && (asks === "opinion" || strangersIn(subject) === 0));
        const recurring = mayRecur ? yield* named : [];
        const [best] = missesPoint(evidence[0], recurring, inquiry) ? [] : evidence;
        const decided =
          best === undefined || best.confidence < settingOf(asked, "threshold")
            ? silence(routeOf(wording, false), "weak-evidence", best?.confidence)
            : disclose(inquiry, best, evidence, weigh(yield* sourcesLike(searched, statementOf(best, subject))));
        return decided.reason === "weak-evidence" && recurring.length > 0 ? mark(inquiry, recurring) : decided;
      }),
    );
  });
