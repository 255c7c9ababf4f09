/**
 * What a message's English wording says about the time that it is concerned with. This only sets how much evidence a
 * hint needs, and what the hint warns of: no phrase brings a hint about.
 */
import { relationsOf } from "../../text/relations.js";

export interface Wording {
  /** `shared`: it points at earlier work ("we agreed"). `tense`: it only asks in the past tense. */
  readonly past: "shared" | "tense" | undefined;
  /** It says that it is about how things stand now. */
  readonly present: boolean;
  /**
   * All that it asks is what was said or done. The ways of also asking about the present have no end, and a needless
   * warning costs little, so this is what must be shown.
   */
  readonly onlyPast: boolean;
  /** `fact`: what, why, who. `opinion`: yes or no, or what ought to be. A proposal or a request is neither. */
  readonly asks: "fact" | "opinion" | undefined;
  /** A mechanical step, which no history changes. */
  readonly chore: boolean;
  /** The clauses that history could answer. */
  readonly focus: string;
}

const anyOf = (...alternatives: ReadonlyArray<string>): RegExp => new RegExp(alternatives.join("|"), "i");

const IRREGULAR =
  "said|told|chose|chosen|went|gave|took|made|found|saw|wrote|ran|had|got|kept|left|built|came|did|thought|spoke|hit|put|set|cut|won|lost|broke|sent|led|held|became|began|brought|caught|threw|were|was";
const PAST_VERB = `(?:\\w{2,}[^e\\W]ed|agreed|used|${IRREGULAR})`;
const DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day";

const WHEN = `the other day|last (?:time|week|month|night|sprint|${DAY})`;

const SHARED_PAST = anyOf(
  "\\b(?:did|didn't|had|hadn't|were|weren't|have|haven't) (?:we|you|i)\\b",
  `(?<!\\b(?:if|suppose|supposing|say|imagine|unless|wish) )\\b(?:we|you)(?:'ve|'d| have| had)? (?:\\w+ly |already |once |first |ever |both )?${PAST_VERB}\\b`,
  "\\bi (?:\\w+ly |already |once )?(?:said|told|mentioned|asked|gave|chose|picked|decided|explained|described)\\b",
  "\\b(?:remind me|recap|(?:refresh|jog) my memory|i (?:remember|recall)|(?:you|\\w+n't|\\w*not) (?:remember|recall)|i forg[eo]t|i've forgotten)\\b|^(?:remember|recall) (?:wh|how|the)",
  `\\b(?:earlier|previously|originally|ago|yesterday|back (?:then|when)|at the time|that time|from (?:the time|when)|a while back|used to be|${WHEN})\\b`,
  "\\b(?:previous|prior|past|last|old|that) (?:session|conversation|discussion|chat)s?\\b",
  "\\b(?:was|were|as|been|the) (?:decided|agreed|discussed|chosen|planned|designed|intended|specified)\\b|\\b(?:supposed|meant) to\\b|\\bour (?:decision|conclusion|agreement|reasoning|discussion|talk|chat|notes)\\b",
  "\\b(?:picked|chosen|selected) for\\b|\\blost track\\b|^(?:wasn't|weren't|didn't|hadn't)\\b",
);
const PAST_TENSE = anyOf(
  "\\b(?:did|didn't|was|wasn't|were|weren't|had|how come)\\b",
  `\\b(?:who|(?:what|which)(?: (?!(?:is|are|be|gets?|if|do|does|has|have|would|could|should|will|can) )\\w+){0,3}) ${PAST_VERB}\\b(?! \\w+ (?:is|are|do|does|has|have)\\b)`,
  "\\bagain\\W*$",
);

/** Work of this very conversation, whoever did it. */
const JUST_DONE = anyOf(
  "\\b(?:i|you|we|it)(?:'ve)? just \\w|^did\\b.* just\\b|\\bjust now\\b|\\b(?:second|moment)s? ago\\b",
  "^did (?:my|i (?:break|forget|miss|leave|push|commit))\\b",
);
/** So recent that the past tense is about the present. */
const RECENT = anyOf(
  JUST_DONE.source,
  "\\b(?:so far|this (?:run|build|deploy)|(?:last|past) (?:\\w+ )?(?:second|minute|hour)s?)\\b|\\byet\\W*$",
);

/** These ask whether something earlier holds now, so they point both ways. */
const CONTINUING = anyOf(
  "\\b(?:still|any ?more|no longer|since then|ever since|out ?of ?date|outdated|up[ -]to[ -]date|drifted)\\b",
  "\\b(?:changed|moved|touched|reverted|altered|happened)(?: \\w+){0,2} since\\b|\\bsince[?.]",
);
const UNDER_WAY = /\bstill (?:running|going|building|queued|pending|in progress|open|up|down)\W*$/i;
const PRESENT = anyOf(
  "\\b(?:current|currently|today|today's|tonight|nowadays|presently|these days|this (?:minute|morning|afternoon|week|instant))\\b",
  "\\bat (?:the|this) moment\\b|\\bat present\\b|\\bas (?:it|things) stands?\\b|\\bas of\\b|\\bthe present\\b|\\bas we speak\\b",
  "(?<!^|^(?:ok|okay|and|so|good|great),? |for )\\bnow\\b",
  "\\b(?:on disk|working (?:tree|copy|directory)|uncommitted|unstaged|checked out|(?:at|on|in|against) head|(?:on|in|against) (?:main|master)(?! \\w*[^\\Ws]\\b))\\b",
  "\\b(?:i|we) have (?:here|open)\\b|\\b(?:which|what) (?:branch|commit)\\b(?!.* (?:did|was|were) ).* (?:on|at)\\W*$",
  "\\b(?:this|my) (?:file|branch|diff|function|checkout|output|screen)\\b|\\bthe (?:latest|live|running|deployed) \\w",
);
/** A question about a state that changes by the minute. */
const STATUS = anyOf(
  UNDER_WAY.source,
  "\\b(?:is|are)(?:n't)? (?!(?:we|you|it) going\\b).* (?<!\\b(?:the|an?|of|for|to|by|in|on|about|with) )(?:do|work|runn|pass|fail|fir|throw|happen|respond|listen|hang|crash|wait|serv)ing\\b",
  "^(?:is|are|has|have|which|how long)\\b.* (?:up|down|broken|healthy|green|red|live|busy|idle|stuck|finished|ready|reachable|available)\\W*$",
);
/** These set the past against something else, even within one clause. */
const COMPARES = anyOf(
  "\\b(?:match\\w*|same|compar\\w+|agrees|differ\\w*|versus|vs|against|opposed|contrast|in line|in place|consistent|as well|too|afterwards|since|now)\\b",
  "\\b(?:(?:double-|cross-|re-?)?check|verify|confirm|validate|ensure|make sure|see) (?:that|if|whether|it|the)\\b",
);
/** Before a question, it doubts that the answer holds. */
const DOUBTS = /\b(?:might|may|could|maybe|perhaps|possibly|probably|suspect|doubt|not sure|unsure|stale|changed?)\b/i;
/** What someone else did, told as a fact. */
const REPORTED = new RegExp(`^(?!i\\b)(?:(?!(?:is|are|be|if|has|have)\\b)[\\w']+ ){1,12}${PAST_VERB}\\b`, "i");

const OPENING =
  "^(?:(?:ok|okay|so|and|but|or|also|now|then|next|please|just|hey|go ahead and|can you|could you)\\b[ ,]*){0,4}";
const CHORE = anyOf(
  `${OPENING}(?:re-?run|run|open|cat|print|list|show|grep|count|commit|push|pull|stage|stash|rebase|merge|format|reformat|lint|rename|install|build|rebuild|restart|start|stop|kill|tail|undo|revert|bump|sort|indent|read|delete|close|squash|amend|cherry-pick|checkout|check out|clone|fetch|tag|regenerate|recompile|compile|reinstall|uninstall|reset|clear|clean|tidy|zip|unzip|download|upload|copy|redeploy)\\b`,
  "\\b(?:typos?|whitespace|indentation|unused (?:imports?|variables?)|docstrings?|lockfile|spelling|(?:update|upgrade) (?:the |its |all )?dependencies|line \\d+)\\b",
  "^[/!]\\w",
);
const PROPOSAL = anyOf(
  `${OPENING}(?:can|could|should|shall|would|will|might)(?:n't)? (?:we|you|i|it|this|that)\\b`,
  `${OPENING}(?:(?:how|what|where) (?:should|could|would) (?:we|i|you)|(?:how|what) about|what if|why not|why don't)\\b`,
);
const WANTS_TELLING = anyOf(
  `${OPENING}(?:tell me|explain|describe|recap|summari[sz]e|(?:dig|look) up|i (?:need|want) to know|any idea)\\b`,
  // A question inside a statement or a task.
  "\\b(?:ask\\w*|know|wonder\\w*|of|up|out|down|tell \\w+(?: \\w+)?) (?:why|what|which|how|when|where|who)\\b|, (?:what|which|why|who) (?:was|were)\\b",
);
const YES_OR_NO = anyOf(
  `${OPENING}(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should)(?:n?'t)?\\b`,
);
/** Any other question of that form may be answered by how things turned out. */
const WHETHER_SAID = anyOf(
  "^\\w+(?:n't)? (?:we|you|i) (?:\\w+ )?(?:remember|recall|remind|know|tell|told|say|said|(?:decid|agre|settl|discuss|talk|mention|pick|cho)\\w*)\\b(?! (?:if|whether)\\b)",
);
/** Too short to have a tense of its own. */
const FOLLOWS_UP = /^(?:why|how(?: many| much| long| often)?|which(?: one)?|where|when|who|thanks)\W*$/i;
const ASKS_FACT = /\b(?:what|why|how|when|where|who|whom|whose|which)\b/i;

const MODAL = /\b(?:should|could|would|might)\b/i;

const REFERENCE = anyOf(
  `\\b(?:the|that|whatever|whichever) (?:(?!the )[\\w-]+ ){1,4}(?:we|you)(?:'ve|'d| had)? ${PAST_VERB}\\b`,
  "\\b(?:the|our) (?:agreed|chosen) ",
);

const OWN_TARGET = /\b(?:we|you)\b.* (?:for|in|of) (?!(?:its?|their|them|this|that|these|those)\b)\w/i;
const NAMED = /\bthe [\w-]+(?: [\w-]+)?/gi;

const CLAUSE_END =
  /(?<=[.!?;])\s+|(?<=[。？！])|\n|\s[—–-]\s|,? (?:and|but|or|then) (?=(?:is|are|does|do|did|was|has|have|what|how|which|who|where|check|verify|confirm|compare|see|tell|then|whether|can)\b)|, (?:and|but|so|then) |, (?=(?:is|are|does|do|has|have|can)(?:n't)? |(?:what|why|how|remind|it's) |(?:which|who|where|when)(?: \w+){1,3} (?:did|was|were) )/i;

/** What is asked stands near the ends of a long message. Between them is a pasted log, if anything. */
const EDGE = 1500;

export const edgesOf = (message: string): string =>
  message.length <= 2 * EDGE ? message : `${message.slice(0, EDGE)}\n${message.slice(-EDGE)}`;

const isQuestion = (clause: string): boolean =>
  WANTS_TELLING.test(clause) || (!PROPOSAL.test(clause) && relationsOf("user", clause).includes("question"));

/**
 * In "give refunds the format we chose for orders", history knows nothing of what comes before "the format". Without
 * the "for orders", it is about the last thing named before.
 */
const fromReference = (clause: string): string => {
  const at = Math.max(0, clause.search(REFERENCE));
  const reference = clause.slice(at);
  const named = OWN_TARGET.test(reference) ? undefined : clause.slice(0, at).match(NAMED)?.at(-1);
  return named === undefined ? reference : `${named}: ${reference}`;
};

const pointsBack = (clause: string): boolean => SHARED_PAST.test(clause) && !JUST_DONE.test(clause);

/** "Did the mail arrive?" is about how things stand. */
const asksInPast = (clause: string): boolean =>
  PAST_TENSE.test(clause) && !RECENT.test(clause) && !YES_OR_NO.test(clause);

const asksFact = (question: string): boolean =>
  !MODAL.test(question) && (ASKS_FACT.test(question) || !YES_OR_NO.test(question) || WANTS_TELLING.test(question));

const namesPresent = (clause: string): boolean => PRESENT.test(clause) || RECENT.test(clause) || STATUS.test(clause);

/** Statements may lead up to the first clause that looks back. Every later one must look back too, and one may ask. */
const isOnlyPast = (clauses: ReadonlyArray<string>, earlier: ReadonlyArray<string>): boolean => {
  const asking = clauses.filter((one) => isQuestion(one) && !FOLLOWS_UP.test(one) && !WHETHER_SAID.test(one));
  const first = clauses.findIndex((clause) => earlier.includes(clause));
  const leadsUp = (clause: string): boolean => !DOUBTS.test(clause) && relationsOf("user", clause).length === 0;
  const recalls = (clause: string): boolean =>
    FOLLOWS_UP.test(clause) || (earlier.includes(clause) && (!YES_OR_NO.test(clause) || WHETHER_SAID.test(clause)));
  return (
    first >= 0 &&
    asking.length < 2 &&
    clauses.every((clause, at) => (at < first ? leadsUp(clause) : recalls(clause))) &&
    !clauses.some((clause) => namesPresent(clause) || CONTINUING.test(clause) || COMPARES.test(clause))
  );
};

export const wordingOf = (message: string): Wording => {
  const clauses = edgesOf(message)
    .replaceAll("’", "'")
    .split(CLAUSE_END)
    .map((clause) => clause.trim())
    .filter((clause) => clause !== "");
  const questions = clauses.filter(isQuestion);
  const shared = clauses.filter(pointsBack);
  const continuing = questions.filter((clause) => CONTINUING.test(clause) && !UNDER_WAY.test(clause));
  const inTense = questions.filter(asksInPast);
  const reported = questions.length > 0 ? clauses.filter((one) => !questions.includes(one) && REPORTED.test(one)) : [];
  // Of two clauses that are set against each other, one being the present, the other is history.
  const contrasts =
    questions.some((clause) => !namesPresent(clause)) &&
    clauses.some((clause) => namesPresent(clause) && (COMPARES.test(clause) || /^and what\b/i.test(clause)));
  const earlier = [...shared, ...inTense, ...reported];
  const isInTense = inTense.length + continuing.length > 0 || contrasts;
  const timeless = questions.filter((clause) => !namesPresent(clause) && !CONTINUING.test(clause));
  // Beside a statement about the past, the question holds what is wanted. Beside a question about it, it is the check.
  const looksBack = questions.some((clause) => earlier.includes(clause)) ? earlier : [...earlier, ...timeless];
  const focus = [looksBack, continuing, clauses].find((some) => some.length > 0) ?? [];
  return {
    past: shared.length + reported.length > 0 ? "shared" : isInTense ? "tense" : undefined,
    present: clauses.some(namesPresent),
    onlyPast: isOnlyPast(clauses, earlier),
    asks: questions.some(asksFact) ? "fact" : questions.length > 0 ? "opinion" : undefined,
    chore: (questions.length > 0 ? clauses.slice(0, 1) : clauses).some((clause) => CHORE.test(clause)),
    focus: [...new Set(focus)]
      .map((clause) => (questions.includes(clause) ? clause : fromReference(clause)))
      .join("\n")
      .replace(new RegExp(`\\b(?:${WHEN})\\b`, "gi"), ""),
  };
};
