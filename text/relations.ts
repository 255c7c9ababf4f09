/**
 * What a message does in a conversation, from its role and its English wording. A message either is a question or is
 * not: there are no degrees, so among questions the latest always wins.
 */
import type { Annotation, Relation } from "../schemas/document.js";

/** A pattern that matches any item of a list with commas. */
const oneOf = (words: string): string =>
  `(?:${words
    .trim()
    .split(/\s*,\s*/)
    .join("|")})`;

/** The verbs with which people order work on software. */
const VERB = oneOf(`
  abort, accept, add, adjust, align, allocate, allow, analy[sz]e, annotate, announce, append, apply, approve, archive,
  ask, assert, assign, attach, audit, avoid, await, back up, backfill, backport, begin, benchmark, bisect, boost, bring,
  build, bump, cache, calculate, call, cancel, capture, carry, catch, change, check, cherry-pick, chop, clamp, clarify,
  clean, clear, clone, close, collapse, collect, combine, comment, commit, compare, compile, compress, compute,
  configure, confirm, connect, consider, consolidate, continue, convert, copy, count, cover, create, crop, cross-check,
  cut, debounce, debug, declare, decode, decouple, dedupe, deduplicate, defer, define, delete, deploy, deprecate,
  describe, design, detect, diagnose, dig, disable, discard, disconnect, display, document, double-check, downgrade,
  download, draft, drain, draw, drop, dump, edit, embed, emit, enable, encode, encrypt, enforce, ensure, escape,
  estimate, evaluate, evict, exclude, execute, expand, expire, explain, explore, export, expose, extend, extract,
  fall back, feed, fetch, figure, fill, filter, find, finish, fix, flatten, flip, flush, fold, follow, force, format,
  freeze, gather, generate, get, give, go, grab, grep, guard, halve, handle, harden, help, hide, highlight, hoist, hold,
  hook, identify, ignore, implement, import, improve, include, increase, indent, inject, inline, insert, inspect,
  install, instrument, integrate, introduce, invalidate, invert, investigate, invoke, isolate, join, jot, keep, kick,
  kill, launch, leave, lift, limit, lint, list, load, log, look, loosen, lower, make, mark, mask, measure, memoi[sz]e,
  mention, merge, migrate, minify, mirror, mock, modify, monitor, mount, move, mute, narrow, normali[sz]e, notify, omit,
  open, optimi[sz]e, outline, override, overwrite, pad, paginate, parse, paste, patch, pause, persist, pick up, pin,
  ping, plan, polish, poll, populate, port, prefer, preload, prepare, prevent, print, proceed, profile, promote,
  propose, protect, provide, prune, publish, pull, purge, push, put, quote, raise, rank, re-?run, read, rebase, reboot,
  rebuild, redact, redeploy, redirect, redo, reduce, refactor, reformat, refresh, regenerate, register, reinstall,
  reject, relax, release, reload, remember to, remind, remove, rename, render, reopen, reorder, repair, repeat,
  rephrase, replace, replay, reply, report, reproduce, require, reset, resize, resolve, restart, restore, restrict,
  restructure, resume, rethrow, retry, return, reuse, reverse, revert, review, revisit, revoke, reword, rework, rewrite,
  rip, roll, rotate, run, saniti[sz]e, save, scaffold, scan, scrap, scrub, search, select, send, separate, seriali[sz]e,
  set, ship, shorten, show, shrink, shut, silence, simplify, simulate, sketch, skip, snap, sort, speed, spell, spin,
  split, squash, start, stash, stop, strip, stub, submit, subscribe, suggest, summari[sz]e, suppress, swap, sweep,
  switch, sync, tag, take, teach, tear, tell, test, throttle, throw, tidy, tighten, toggle, trace, translate, treat,
  trim, truncate, try, tune, turn, tweak, unblock, uncomment, undo, unify, uninstall, unpin, unwrap, update, upgrade,
  upload, use, validate, verify, wait (?:for|until), walk, warn, watch, whip, widen, wipe, wire,
  work (?:out|on|through), wrap, write, zip`);

/** These open a statement as often as an order, so they count only before an object that is plainly one. */
const VERB_OR_NOUN = oneOf(`
  answer, back, batch, block, break, bundle, cap, correct, default, diff, double, fail, file, flag, fork, forward, gate,
  group, hand, hash, index, label, link, lock, map, match, name, order, pass, place, point, post, prefix, query, queue,
  record, request, round, route, sample, scale, schedule, seed, share, shift, sign, slow, stage, stem, store, stream, surface,
  time, track, trigger, vendor, warm`);

/** Stands in for code, an address, a path or an identifier, each of which is a noun. */
const NAME = "_name_";

const FILLER = oneOf(
  "ok, okay, right, sure, um+, uh+, ah, er, hm, oops, whoops, ugh, please, lastly, afterwards, after that, meanwhile, for now, out of curiosity, one question, question, hang on, hold on, so, and, but, also, now, then, next, first, finally, well, hmm+, oh, hey, hi, yes, yeah, no, nope, wait, actually, sorry, great, good, cool, nice, perfect, alright, thanks, thank you, btw, anyway, just, instead, again, one more thing, quick question, quick one, by the way",
);
/** As in "good catch", such a word may describe the next one. */
const DESCRIBING = new RegExp(
  `^(?:great|good|nice|cool|perfect|right|first|next|no) (?:${VERB}|${VERB_OR_NOUN})(?:[.!,]|$| (?:on|with|from|by|there|so far)\\b)`,
);
const OPENING = `^(?:${FILLER}\\b[\\s,:;!–—-]*){0,4}`;
const SUBJECT = oneOf(
  `i, you, we, they, he, she, it, there, this, that, these, those, the, an?, my, our, your, their, any\\w*, every\\w*, some\\w*, all, both, ${NAME}`,
);
const PERSON = oneOf("i, you, we, they");

/** After one of these, the first word was a noun: "build failed", "test is green". */
const PREDICATE = oneOf(
  "is, are, was, were, has, have, looks, seems, feels, sounds, works, worked, failed, fails, passed, passes, succeeded, finished, went, took, takes, ran, of, enough",
);

const DETERMINER = oneOf(
  "the, this, that, these, those, an?, all, any, every, each, both, my, our, your, its, it, them",
);
const PREPOSITION = oneOf("in, at, for, on, to, from, by, with, under, as, into, after, before, of, until, since, per");
const PLURAL = "(?!(?:this|its|his|as|is|was|has|does)\\b)[\\w-]+[^\\Wsu]s";
const WH = oneOf("what, why, how, where, who, whom, whose, which");
const AUXILIARY = oneOf("is, are, was, were, do, does, did, has, have, can, could, should, would, will, shall");
/** What opens a sentence before "the" without being an order: grammar, a past tense, an adverb, or a verb of feeling. */
const NO_ORDER = oneOf(`
  ${FILLER}, ${WH}, ${AUXILIARY}, \\w+(?:ed|ing|ly|[^s]s), about, above, across, after, against, all, almost, although, among,
  around, at, because, before, behind, below, between, both, by, despite, either, even, except, for, from, half, here, if, in,
  inside, into, like, maybe, meanwhile, neither, nor, not, of, on, once, only, or, otherwise, outside, over, overall, per, since,
  still, than, that, there, though, through, to, today, under, unlike, until, via, when, whenever, whether, while, with, within,
  without, yesterday, yet, however, sure, right, yep, wow, may, might, must, had, am, got, saw, found, made, ran, sent, took,
  wrote, broke, built, forgot, lost, left, thought, said, meant, love, hate, hope, think, guess, appreciate, glad, note, wish,
  as, being, been, be, quite, such, rather, what, almost, nearly, ever, never, always, also, now, sounds, turns, funny, odd,
  weird, shame, pity, lucky, sad, happy, gave, hit, kept, knew, met, spent, told, went, came, felt, heard, caught`);
/** An imperative: a known verb that is not the start of a noun phrase, or any other plain word before its object. */
const ORDER = oneOf(`
  (?:default|round|scale) to\\b,
  (?:order|group|index) by\\b,
  (?:un|re)?${VERB}(?: (?!${PREDICATE}\\b|(?!(?:${DETERMINER}|${WH}|sure|if|whether)\\b)\\w+ (?!of\\b)${PREDICATE}\\b)|[.!]?$),
  (?:${VERB_OR_NOUN}|[a-z]+(?:i[sz]e|ify|[a-z]ate)(?<!surprise|otherwise|likewise|unfortunate)) (?:${DETERMINER}|everything|me|us|up|out|off|down)\\b(?! ${PREDICATE}\\b),
  (?!${NO_ORDER} )[a-z-]+ (?:(?:up|out|off|down) )?(?:the|these|those|all|every|each|an?|our|them) (?!(?:same|lot|bit|few|little)\\b)`);

/** With these objects, and no predicate after them, a word that may be a noun is a verb: "store dates in UTC". */
const BARE_ORDER = `(?:${VERB_OR_NOUN} (?:${NAME}|(?:[\\w-]+ )?${PLURAL} (?:${PREPOSITION}|\\w+ly))|re${VERB_OR_NOUN} \\w+|have ${NAME} ${VERB})\\b(?!.{0,80} ${PREDICATE}\\b)`;

type Test = (sentence: string) => boolean;

/**
 * V8 compiles each copy of a list of words to machine code of its own, and to more of it where case is ignored. So the
 * patterns share what they can, and read sentences in lower case.
 */
const wording = (opensWith: ReadonlyArray<string>, holds: ReadonlyArray<string> = []): Test => {
  const start = new RegExp(`${OPENING}(?:${opensWith.join("|")})`);
  const anywhere = holds.length > 0 ? new RegExp(holds.join("|")) : undefined;
  return (sentence) => (start.test(sentence) && !DESCRIBING.test(sentence)) || (anywhere?.test(sentence) ?? false);
};

const QUESTION_MARK = /[?？]["')\]!*_]*$/;

const asks = wording(
  [
    `(?:${PREPOSITION} )?(?!which (?:means|explains|(?:is|was) (?:why|what|fine|ok|okay|good|great|odd|weird|not)\\b))${WH}(?:'?s)?\\b(?! an? | ${PERSON}\\b| (?:possible|needed|necessary|odd|strange|annoying|embarrassing|nice|lovely)\\b| ever\\b| knew\\b)`,
    "(?:since |until |by )?when (?:is|are|was|were|do|does|did|will|would|should|can|could|has|have)\\b",
    `(?:when'?s|(?:(?:is|are|was|were|does|did|has|had|can|could|should|would|will|shall|may|might|must|am)(?:n'?t)?|can'?t|won'?t) ${SUBJECT})\\b`,
    "(?:was|were|has)(?:n'?t)? (?!(?:\\w+(?:ing|ed|ly)|just|able|about|going|not|been|to|no|on|in|at|out|off|away)\\b)\\S+ \\S+ \\S",
    "(?:do|have)(?:n'?t)? (?!an(?:other)? |a )(?:(?:the|these|those|any|all|both|our|my|your)\\b)?[^,]{1,40}? (?:still|ever|already|really|need|have|get|been|pass|run|work|support|share|use|count|matter|look)\\b",
    `(?:(?:is|are|does|did)(?:n'?t)? \\S+ \\S|(?:do|have)(?:n'?t)? ${PERSON}\\b|any (?:idea|ideas|reason|chance|thoughts|clue)\\b)`,
    `(?:can|could|should|would|will) (?!(?:${VERB}|be|do|have|not|need|see|work|love|like|also|just|still|\\w+ly)\\b)\\w+ \\S+ \\S`,
    `(?:do|have)(?:n'?t)? (?!(?:an?|not|it|that|this|so|what\\w*)\\b)(?:(?!${PREPOSITION} )[\\w-]+ ){0,3}${PLURAL} (?!(?:${PREPOSITION}|${DETERMINER}|first|next|last|now|later|again|too|and|or|then|today|tomorrow|ready|please|\\w+ly)\\b)\\w`,
    "(?:any(?:one|body) (?:know|remember|seen)|anything (?:left|else))\\b",
    `(?:curious|wondering) (?:${WH}|if|whether)\\b`,
  ],
  [
    `[,;:—–] ?(?:${FILLER} )?(?:${WH}(?: \\w+){0,2} (?:do|does|did|should|would|can|could) ${SUBJECT}|(?:is|are|was|were|does|did|do|should|can|could)(?:n'?t)? (?:i|we|you|there|it))\\b(?! (?:again|now|first|later|anyway)\\b|[.!]?$)`,
    `[,;] (?:but|and|so) (?:why|how|where|what) ${AUXILIARY}\\b`,
    "\\b(?:i wonder|(?:i'm|i am|i was) (?:wondering|curious)|i(?:'d| would) like to know|my question is)\\b",
  ],
);

const WANT = "(?:i (?:want|need)|i(?:'d| would) like)";
/** A request if it opens the message. Later it gives the reason for what was asked. */
const wishes = wording([`${WANT} ${DETERMINER}\\b`]);

/** A request unless it is a question, as "do the tests pass" is. */
const saysDoThe = wording(["do the\\b"]);

/** The lookahead before `ORDER` keeps V8 from compiling it once for each way of reaching it. */
const requests = wording(
  [
    "(?:any chance you|(?:can|could|may) i (?:get|have|ask you)|would it be possible to)\\b",
    `(?:never|always) (?!${NO_ORDER}\\b|(?:mind|seen|done|again|an?|the|good|nice|fun|too|so)\\b)[a-z]+ \\w`,
    "(?:can|could|would|will) (?:you|u)\\b",
    `(?:can|could) we (?:${VERB}|have)\\b`,
    `(?:${WANT} you to|(?:do you )?mind \\w+ing|let me (?:see|have) the|have (?:a|another) (?:look|go|try))\\b`,
    `(?:go ahead|do (?:it|that|this|an?|not)|be sure|don'?t(?! (?:${PERSON}|know|think|remember|recall|care|mind|see|understand|worry)\\b)|let'?s ${VERB}(?! with))\\b`,
    `(?:(?:if|when|once|after|while|because|unless|${PREPOSITION}) [^,]{1,120}, (?:then )?)?(?:never |always )?(?=${ORDER}|${BARE_ORDER})`,
  ],
  [
    "\\b(?:please|pls|kindly)\\b",
    ", (?:can|could|would) you\\b",
    "\\b(?:great|nice|good|helpful|grateful|appreciate it) if you (?:could|can|would)\\b",
  ],
);

const corrects = wording(
  [
    "(?:(?:no[\\s,]+no|nah|not so|not really|not exactly|negative)\\s*(?:[,.:;!–—-]|$)|(?:no|nope|nah) ?[,.:;!–—-] ?(?:i|it|that|the|not)\\b|not [^,]{1,60}[,;:–—] |i mean\\b|other \\w+,)",
    "actually\\b",
    "(?:typo\\b|wrong \\w)",
  ],
  [
    `^(?:no|nope|wrong|incorrect|untrue|correction)\\s*[,.:;!–—-](?!\\s*(?:thanks|thank you|problem|worries))`,
    "^(?:no|nope) (?:that'?s|it'?s|i|you|the|not)\\b|\\bi (?:didn'?t|did not|never) (?:ask|say|said|mean)",
    "\\b(?:what i meant|i(?:'d| had) meant|i mean(?:t)? (?:the|to say)|i (?:mis-?typed|misread|misremembered|mixed (?:\\w+ )?up)|i stand corrected|i take (?:that|it) back|(?:small|quick|one|minor) correction|i should have said|i asked for|my (?:error|fault)|strike that)\\b",
    "\\b(?:you|i)(?:'re|'m|'ve| are| am| have)? (?:\\w+ ){1,3}(?:the|a) wrong\\b|\\byou(?:'re| are) (?:mistaken|confusing)\\b|\\byou(?:'ve| have)? (?:mixed up|confused|misheard|misinterpreted)\\b",
    "\\bgot (?:it|that|this|them) (?:backwards?|wrong|reversed)\\b|\\bthe other way a?round\\b",
    "\\bactually[,.]|\\b(?:it|that|this)(?:'s| is| was| should) actually\\b",
    "\\b(?:i meant|i said|i told you|i misspoke|i was wrong|my mistake|my bad|scratch that|to correct|rather than|we already)\\b",
    "\\bnot (?:quite|what i|(?:the|that|this) one|like that)\\b",
    "\\bthat(?:'?s| is) (?:false|untrue)\\b|\\b(?:that|this|it)(?:'?s| is| was) (?:not (?:right|correct|true|it|how|what|the)|(?:the )?wrong|incorrect)\\b|\\b(?:that|this) isn'?t (?:right|correct|true|it|so|quite|how|what|where|why|the)\\b|\\bthat(?:'s| is) a mistake\\b",
    "\\byou(?:'re| are) wrong\\b|\\byou(?:'ve| have)? (?:missed|forgot|forgotten|misunderstood|misread|overlooked|ignored|broke|\\w+ (?:the |it |that )?wrong)\\b",
    "\\bshould (?:be|have been) [^,]{1,80}, not\\b",
  ],
);

const decides = wording(
  [
    `[\\w.-]+(?: [\\w.-]+)?(?<!\\b(?:here|there|yes|no|so|think|guess|hope|sure|if|as|maybe|${WH})|ly) it is(?:,? then)?[.!]?$`,
  ],
  [
    "\\b(?:decided|agreed|opting|settled on|ruled out|the decision is|final (?:decision|call))\\b|\\bdecision:",
    "\\b(?:(?:it|that|this)(?:'s| is) (?:settled|final)|that settles it|(?:our|my) (?:decision|choice|verdict|pick) is|decision (?:made|taken))\\b|^(?:settled|verdict)\\b",
    `\\b(?:i|we|they|team|everyone)(?:'ve|'m|'re|'ll| have| has| am| are| will)?(?: (?:\\w+ly|all|now|just|hereby))? (?:decid(?:e|ing)|choos(?:e|ing)|pick(?:ing)?(?! (?:\\w+ )?up)|opt|settl(?:e|ed|ing) (?:on|for)|land(?:ed|ing) on|(?:commit(?:ted|ting)?|resolved|elected|voted?) (?:to|for|against)(?! (?:main|master|the branch))|rul(?:e|ing) out|concluded|adopt(?:ed|ing)?|standardi[sz](?:ed|ing) on|go(?:ing)? for(?! an? (?:walk|run|coffee)| lunch)|lock(?:ed|ing) in)\\b`,
    "\\blet'?s (?:settle (?:on|for)|go for|opt|choose|pick(?! (?:\\w+ )?up)|commit to|agree|rule out)\\b|\\b(?:was|is|been) (?:chosen|picked) (?:over|as|for)\\b",
    // Programs choose things too.
    "(?:^|\\b(?:i|we|you|they|he|she|team)(?:'ve| have)?(?: \\w+ly)? )(?:chose|opted)\\b",
    "\\bmade up (?:my|our) minds?\\b",
    "\\b(?:go|going|went|stick|sticking|stay|staying) with\\b",
    "\\b(?:we(?:'ll| will|(?:'re| are) going to)|let'?s) (?:use|keep|adopt|switch to|move to|standardi[sz]e on)\\b",
    "\\b(?:we|i)(?:'ve| have)? (?:rejected|deferred|picked|chosen)\\b",
  ],
);
const UNDECIDED =
  /(?:\bnot|n't|\bnever|\bonce|\buntil|\bif|\bwhether|\bcould|\bmight|\bmaybe|\bbefore|\bwhen|\bunless|\bnobody|\bno one|\byet to)\b(?: \w+){0,2} (?:decided?|agreed?|chose|choose|chosen|settled?|pick|picked|ruled|go|stick|stay)\b/;

/** Code, quoted lines and addresses hold question marks and verbs that the writer is not saying. */
const NOT_PROSE = /```[\s\S]*?(?:```|(?![\s\S]))|`[^`\n]*`|\bhttps?:\/\/\S*[^\s.,?!]|^>.*| \? [^\n?:]{1,80} : /gm;

const IDENTIFIER = /(?<![\w./-])(?:[\w.-]{1,80}[/_][\w./-]*\w|[a-z]{2,40}[A-Z]\w*)/g;

const sentencesOf = (text: string): ReadonlyArray<string> =>
  text
    .replace(NOT_PROSE, NAME)
    .replace(IDENTIFIER, NAME)
    .replaceAll("’", "'")
    .toLowerCase()
    .split(/(?<=[.!?])\s+|(?<=[。？！])|\n/)
    .map((sentence) => sentence.replace(/^[\s*-]+/, "").trimEnd());

/** Whether one sentence of a message by this role has a relation. Without a role, it may be a user's. */
const testsFor = (
  role: string | undefined,
): ReadonlyArray<readonly [Relation, (sentence: string, at: number) => boolean]> => {
  const decision = [
    "decision",
    (sentence: string): boolean =>
      decides(sentence) && !QUESTION_MARK.test(sentence) && !UNDECIDED.test(sentence) && !asks(sentence),
  ] as const;
  if (role === "assistant") return [["answer", (sentence) => sentence !== ""], decision];
  if (role !== undefined && role !== "user" && role !== "human") return [];
  return [
    ["question", (sentence) => QUESTION_MARK.test(sentence) || asks(sentence)],
    [
      "request",
      (sentence, at) =>
        requests(sentence) ||
        (at === 0 && wishes(sentence)) ||
        (saysDoThe(sentence) && !QUESTION_MARK.test(sentence) && !asks(sentence)),
    ],
    ["correction", corrects],
    decision,
  ];
};

export const relationsOf = (role: string | undefined, text: string): ReadonlyArray<Relation> => {
  const tests = testsFor(role?.toLowerCase());
  const sentences = tests.length > 0 ? sentencesOf(text) : [];
  return tests.flatMap(([relation, holds]) => (sentences.some(holds) ? [relation] : []));
};

/** The relations of a long message show near its ends. Between them there is a pasted log, if anything. */
const EDGE_BYTES = 4096;

const edgesOf = (text: Uint8Array): string => {
  const bytes = Buffer.from(text.buffer, text.byteOffset, text.length);
  if (bytes.length <= 2 * EDGE_BYTES) return bytes.toString();
  return `${bytes.toString("utf8", 0, EDGE_BYTES)} … ${bytes.toString("utf8", bytes.length - EDGE_BYTES)}`;
};

/** The relations of one message, marked or whole, in a text that starts at `offset` of its document. */
export const relationsOfMessage = (
  { start, end, role, relations }: Annotation,
  text: Uint8Array,
  offset: number,
): ReadonlyArray<Relation> =>
  relations ?? relationsOf(role, edgesOf(text.subarray(Math.max(0, start - offset), Math.max(0, end - offset))));

/** The messages of a document: those that are marked, else the whole of it if someone said it. */
export const messagesOf = (
  {
    annotations,
    kind,
    role,
  }: {
    readonly annotations?: ReadonlyArray<Annotation> | undefined;
    readonly kind: string;
    readonly role?: string | undefined;
  },
  bytes: number,
): ReadonlyArray<Annotation> => {
  if (annotations !== undefined && annotations.length > 0) return annotations;
  if (kind.startsWith("decision")) return [{ start: 0, end: bytes, relations: ["decision"] }];
  if (kind.startsWith("tool") || kind === "thinking" || (role === undefined && kind !== "message")) return [];
  return [{ start: 0, end: bytes, ...(role !== undefined && { role }) }];
};
