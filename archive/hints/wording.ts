/**
 * What a message's English wording says about the time that it is concerned with. This only sets how much evidence a
 * hint needs, and what the hint warns of: no phrase brings a hint about.
 */
import { relationsOf } from "../../text/relations.js";

export interface Wording {
  /** `shared`: it points at earlier work ("we agreed"). `tense`: it only asks in the past tense. */
  readonly past: "shared" | "tense" | undefined;
  /** It asks how things stand now. */
  readonly present: boolean;
  /** `fact`: what, why, who. `opinion`: yes or no, or what ought to be. A proposal or a request is neither. */
  readonly asks: "fact" | "opinion" | undefined;
  /** A mechanical step, which no history changes. */
  readonly chore: boolean;
  /** The clauses that history could answer. */
  readonly focus: string;
}

const anyOf = (...alternatives: ReadonlyArray<string>): RegExp => new RegExp(alternatives.join("|"), "i");

const IRREGULAR =
  "said|told|chose|chosen|went|gave|took|made|found|saw|wrote|ran|had|got|kept|left|built|came|did|thought|spoke|hit|put|set|were|was";
const PAST_VERB = `(?:\\w{2,}[^e\\W]ed|agreed|used|${IRREGULAR})`;
const DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day";

const SHARED_PAST = anyOf(
  "\\b(?:did|didn't|had|hadn't|were|weren't|have|haven't) (?:we|you|i)\\b",
  `\\b(?:we|you)(?:'ve|'d| have| had)? (?:\\w+ly |already |once |first |ever |both )?${PAST_VERB}\\b`,
  "\\bi (?:\\w+ly |already |once )?(?:said|told|mentioned|asked|gave|chose|picked|decided|explained|described)\\b",
  "\\b(?:remind me|refresh my memory|(?:you|\\w+n't|\\w*not) (?:remember|recall)|i forg[eo]t|i've forgotten)\\b|^(?:remember|recall) (?:wh|how|the)",
  `\\b(?:earlier|previously|originally|ago|yesterday|back (?:then|when)|at the time|the other day|a while back|used to be|last (?:time|week|month|night|sprint|${DAY}))\\b`,
  "\\b(?:previous|prior|past|last|old|that) (?:session|conversation|discussion|chat)s?\\b",
  "\\b(?:was|were|as|been|the) (?:decided|agreed|discussed|chosen)\\b|\\bour (?:decision|conclusion|agreement|reasoning)\\b",
);
const PAST_TENSE = anyOf(
  "\\b(?:did|didn't|was|wasn't|were|weren't|had|how come)\\b",
  `\\b(?:what|who|which(?: (?!(?:is|are|be|gets?) )\\w+){0,3}) ${PAST_VERB}\\b`,
  "\\bagain\\W*$",
);

/** These ask whether something earlier holds now, so they point both ways. */
const CONTINUING = anyOf(
  "\\b(?:still|any ?more|no longer|since then|ever since|out ?of ?date|outdated|up[ -]to[ -]date|drifted)\\b",
  "\\b(?:changed|moved|touched|reverted|altered|happened)(?: \\w+){0,2} since\\b|\\bsince[?.]",
);
const PRESENT = anyOf(
  "\\b(?:current|currently|today|today's|tonight|nowadays|presently|these days|this (?:minute|morning|afternoon|instant))\\b",
  "\\bat (?:the|this) moment\\b|\\bat present\\b|\\bas (?:it|things) stands?\\b|\\bas of\\b|\\bthe present\\b|\\bas we speak\\b",
  "(?<!^|^(?:ok|okay|and|so|good|great),? |for )\\bnow\\b",
  "\\b(?:on disk|working (?:tree|copy|directory)|uncommitted|unstaged|checked out|(?:at|on|in|against) head|(?:on|in|against) (?:main|master)(?! \\w*[^\\Ws]\\b))\\b",
  "\\b(?:this|my) (?:file|branch|diff|function|checkout|output|screen)\\b|\\bthe (?:latest|live|running|deployed) \\w",
  "\\b(?:i|you|we)(?:'ve)? just \\w",
);
/** Beside a reference to the past, a look at the code is the present half. */
const INSPECTS = anyOf(
  "^(?:(?:then|and|also|please|now|go|go and|just|can you|could you|would you) )*(?:(?:double-|cross-|re-?|sanity-|spot-)?check|verify|confirm|compare|validate|audit|inspect|review|diff|grep|ensure|make (?:sure|certain)|(?:see|say|flag|shout|find out|(?:tell|warn) me|let me know) (?:if|whether|where)|(?:have a |take a )?look (?:at|in|whether|if))\\b",
  "^(?:does|do|is|are|has|have)(?:n't)?\\b.*\\b(?:match|matches|same|agree|reflect|follow|changed|in place|in effect|in force|hold|true|accurate|the case)\\b",
);

/** So is a question or an order about the code, in a clause that does not itself look back. */
const THE_CODE =
  /\b(?:the|our|this|my) (?:repo|repository|code|codebase|source|config|configuration|settings|implementation|deployment|tree|branch|files?)\b|\b(?:main|master|trunk|production|prod|staging|reality|practice|deployed|configured|committed|shipped)\b/i;
/** Someone else's decision, told as a fact. */
const REPORTED =
  /\b(?:signed off|advised|recommended|approved|asked for|requested|specified|proposed|suggested|mandated|insisted|picked|chose|decided|agreed|settled|wanted)\b/i;

const COMPARES = /\b(?:match|matches|same|compare|agrees?|differs?|as well|too)\b|^and what\b/i;

const OPENING =
  "^(?:(?:ok|okay|so|and|but|also|now|then|next|please|just|hey|go ahead and|can you|could you)\\b[ ,]*){0,4}";
const CHORE = anyOf(
  `${OPENING}(?:re-?run|run|open|cat|print|list|show|grep|count|commit|push|pull|stage|stash|rebase|merge|format|reformat|lint|rename|install|build|rebuild|restart|start|stop|kill|tail|undo|revert|bump|sort|indent|read|delete|close|squash|amend|cherry-pick|checkout|check out|clone|fetch|tag|regenerate|recompile|compile|reinstall|uninstall|reset|clear|clean|tidy|zip|unzip|download|upload|copy|redeploy)\\b`,
  "\\b(?:typos?|whitespace|indentation|unused (?:imports?|variables?)|docstrings?|lockfile|spelling|(?:update|upgrade) (?:the |its |all )?dependencies|line \\d+)\\b",
  "^[/!]\\w",
);
const PROPOSAL = anyOf(
  `${OPENING}(?:can|could|should|shall|would|will|might)(?:n't)? (?:we|you|i|it|this|that)\\b`,
  `${OPENING}(?:(?:how|what|where) (?:should|could|would) (?:we|i|you)|(?:how|what) about|what if|why not|why don't)\\b`,
);
const WANTS_TELLING = anyOf(`${OPENING}(?:tell me|explain|describe|recap|i (?:need|want) to know|any idea)\\b`);
const ASKS_FACT = /\b(?:what|why|how|when|where|who|whom|whose|which)\b/i;

const MODAL = /\b(?:should|could|would|might)\b/i;

const CLAUSE_END =
  /(?<=[.!?;])\s+|(?<=[。？！])|\n|\s[—–-]\s|,? (?:and|but|or|then) (?=(?:is|are|does|do|has|have|what|how|which|check|verify|confirm|compare|see|tell|then|whether|can)\b)/i;

/** What is asked stands near the ends of a long message. Between them is a pasted log, if anything. */
const EDGE = 1500;

export const edgesOf = (message: string): string =>
  message.length <= 2 * EDGE ? message : `${message.slice(0, EDGE)}\n${message.slice(-EDGE)}`;

const isQuestion = (clause: string): boolean =>
  WANTS_TELLING.test(clause) || (!PROPOSAL.test(clause) && relationsOf("user", clause).includes("question"));

export const wordingOf = (message: string): Wording => {
  const clauses = edgesOf(message)
    .replaceAll("’", "'")
    .split(CLAUSE_END)
    .map((clause) => clause.trim())
    .filter((clause) => clause !== "");
  const questions = clauses.filter(isQuestion);
  const shared = clauses.filter((clause) => SHARED_PAST.test(clause));
  const continuing = questions.filter((clause) => CONTINUING.test(clause));
  const inTense = questions.filter((clause) => PAST_TENSE.test(clause));
  // Of two clauses that are set against each other, one being the present, the other is history.
  const reported = questions.length > 0 ? clauses.filter((one) => !questions.includes(one) && REPORTED.test(one)) : [];
  const contrasts =
    reported.length > 0 ||
    (questions.some((clause) => !PRESENT.test(clause)) &&
      clauses.some((clause) => PRESENT.test(clause) && COMPARES.test(clause)));
  const past = shared.length > 0 ? "shared" : inTense.length + continuing.length > 0 || contrasts ? "tense" : undefined;
  const asksFact = questions.some((clause) => ASKS_FACT.test(clause) && !MODAL.test(clause));
  const earlier = [...shared, ...inTense, ...reported];
  const asksOfCode = (clause: string): boolean =>
    !earlier.includes(clause) &&
    THE_CODE.test(clause) &&
    (questions.includes(clause) || relationsOf("user", clause).includes("request"));
  const isPresent = (clause: string): boolean =>
    PRESENT.test(clause) ||
    (past !== undefined && (CONTINUING.test(clause) || INSPECTS.test(clause) || asksOfCode(clause)));
  const looksBack = [...earlier, ...questions.filter((clause) => !isPresent(clause))];
  const focus = [looksBack, continuing, clauses].find((some) => some.length > 0) ?? [];
  return {
    past,
    present: clauses.some(isPresent),
    asks: asksFact ? "fact" : questions.length > 0 ? "opinion" : undefined,
    chore: (questions.length > 0 ? clauses.slice(0, 1) : clauses).some((clause) => CHORE.test(clause)),
    focus: [...new Set(focus)].join("\n"),
  };
};
