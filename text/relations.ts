/**
 * What a message does in a conversation, from its role and its English wording. A message either is a question or is
 * not: there are no degrees, so among questions the latest always wins.
 */
import type { Relation } from "../schemas/document.js";

const oneOf = (words: string): string =>
  `(?:${words
    .trim()
    .split(/\s*,\s*/)
    .join("|")})`;

const FILLER = oneOf(
  "ok, okay, so, and, but, also, now, then, next, first, finally, well, hmm+, oh, hey, hi, yes, yeah, no, nope, wait, actually, sorry, great, good, cool, nice, perfect, alright, thanks, thank you, btw, anyway, just, instead, again, one more thing, quick question, by the way",
);
const OPENING = `^(?:${FILLER}\\b[\\s,:;!–—-]*){0,4}`;
const SUBJECT = oneOf(
  "i, you, we, they, he, she, it, there, this, that, these, those, the, an?, my, our, your, their, any\\w*, every\\w*, some\\w*, all, both",
);
const PERSON = oneOf("i, you, we, they");

const VERB = oneOf(`
  add, adjust, align, allow, analy[sz]e, append, apply, archive, audit, avoid, back up, benchmark, bring, build, bump, cache,
  calculate, call, cancel, change, check, clean, clear, clone, close, collect, combine, comment, commit, compare, compile,
  compute, configure, confirm, connect, continue, convert, copy, count, cover, create, cut, debug, define, delete, deploy,
  deprecate, describe, design, disable, display, document, double-check, downgrade, download, draft, drop, dump, edit, enable,
  ensure, execute, expand, explain, explore, export, expose, extend, extract, fetch, figure, fill, filter, find, finish, fix,
  format, generate, get, give, go, grep, handle, help, hide, hook, ignore, implement, import, improve, include, increase,
  inline, insert, inspect, install, integrate, investigate, keep, kill, launch, leave, limit, lint, list, load, log, look,
  lower, make, mark, measure, merge, migrate, mock, modify, move, open, optimi[sz]e, parse, patch, pin, plan, port, prepare,
  print, proceed, profile, publish, pull, push, put, raise, re-?run, read, rebase, rebuild, redo, reduce, refactor,
  regenerate, release, remind, remove, rename, reorder, replace, report, reproduce, reset, resolve, restart, restore, retry,
  return, revert, review, rewrite, roll, run, save, scan, search, send, set, ship, shorten, show, simplify, skip, sort, speed,
  split, squash, start, stop, strip, suggest, summari[sz]e, swap, switch, sync, tag, take, tell, test, tidy, trace, translate,
  trim, try, tune, turn, tweak, undo, uninstall, update, upgrade, upload, use, validate, verify, walk, wire, wrap, write`);
/** After one of these, the first word was a noun: "build failed", "test is green". */
const PREDICATE = oneOf(
  "is, are, was, were, has, have, looks, seems, works, worked, failed, fails, passed, passes, succeeded, finished, of",
);

const DETERMINER = oneOf(
  "the, this, that, these, those, an?, all, any, every, each, both, my, our, your, its, it, them",
);
const WH = oneOf("what, why, how, where, who, whom, whose, which");
const AUXILIARY = oneOf("is, are, was, were, do, does, did, has, have, can, could, should, would, will, shall");
/** What opens a sentence before "the" without being an order: grammar, a past tense, an adverb, or a verb of feeling. */
const NO_ORDER = oneOf(`
  ${FILLER}, ${WH}, ${AUXILIARY}, \\w+(?:ed|ing|ly|[^s]s), about, above, across, after, against, all, almost, although, among,
  around, at, because, before, behind, below, between, both, by, despite, either, even, except, for, from, half, here, if, in,
  inside, into, like, maybe, meanwhile, neither, nor, not, of, on, once, only, or, otherwise, outside, over, overall, per, since,
  still, than, that, there, though, through, to, today, under, unlike, until, via, when, whenever, whether, while, with, within,
  without, yesterday, yet, however, sure, right, yep, wow, may, might, must, had, am, got, saw, found, made, ran, sent, took,
  wrote, broke, built, forgot, lost, left, thought, said, meant, love, hate, hope, think, guess, appreciate, glad, note, wish`);
/** An imperative: a known verb that is not the start of a noun phrase, or any other plain word before its object. */
const ORDER = oneOf(`
  ${VERB}(?: (?!${PREDICATE}\\b|(?!(?:${DETERMINER}|${WH}|sure|if|whether)\\b)\\w+ (?!of\\b)${PREDICATE}\\b)|[.!]?$),
  (?!${NO_ORDER} )[a-z]+ (?:the|these|those|all|every|each) (?!same\\b)`);

const pattern = (...alternatives: ReadonlyArray<string>): RegExp => new RegExp(alternatives.join("|"), "i");

const QUESTION_MARK = /[?？]["')\]!*_]*$/;

const QUESTION = pattern(
  `${OPENING}(?:(?:in|at|for|on|to|from) )?(?!which (?:means|explains|(?:is|was) (?:why|what|fine|ok|okay|good|great|odd|weird|not)\\b))${WH}(?:'?s)?\\b(?! an? | ${PERSON}\\b)`,
  `${OPENING}when (?:is|are|was|were|do|does|did|will|would|should|can|could|has|have)\\b`,
  `${OPENING}(?:is|are|was|were|does|did|has|can|could|should|would|will|shall|may|am)(?:n'?t)? ${SUBJECT}\\b`,
  `${OPENING}(?:(?:is|are|does|did)(?:n'?t)? \\S+ \\S|(?:do|have)(?:n'?t)? ${PERSON}\\b|any (?:idea|ideas|reason|chance|thoughts|clue)\\b)`,
  `${OPENING}(?:can|could|should|would|will) (?!(?:${VERB}|be|do|have|not|need|see|work|love|like|also|just|still|\\w+ly)\\b)\\w+ \\S+ \\S`,
  `[,;] (?:but|and|so) (?:why|how|where|what) ${AUXILIARY}\\b`,
  `${OPENING}(?:curious|wondering) (?:${WH}|if|whether)\\b`,
  "\\b(?:i wonder|(?:i'm|i am|i was) (?:wondering|curious)|i(?:'d| would) like to know|my question is)\\b",
);

const REQUEST = pattern(
  "\\b(?:please|pls|kindly)\\b",
  `${OPENING}(?:can|could|would|will) (?:you|u)\\b|${OPENING}(?:can|could) we (?:${VERB}|have)\\b`,
  "\\b(?:great|nice|good|helpful) if you (?:could|can|would)\\b",
  `${OPENING}(?:i (?:want|need)|i(?:'d| would) like) (?:you to|${DETERMINER})\\b`,
  `${OPENING}(?:go ahead|do (?:it|that|this|the|an?|not)|be sure|don'?t(?! (?:${PERSON}|know|think|remember|recall|care|mind|see|understand|worry)\\b)|let'?s ${VERB}(?! with))\\b`,
  `${OPENING}(?:(?:if|when|once|after|before|while|in|for|on) [^,]{1,120}, (?:then )?)?(?:never |always )?${ORDER}`,
);

const CORRECTION = pattern(
  `^(?:no|nope|wrong|incorrect|correction)\\s*[,.:;!–—-](?!\\s*(?:thanks|thank you|problem|worries))`,
  "^(?:no|nope) (?:that'?s|it'?s|i|you|the|not)\\b|^(?:oops\\W+)?typo\\b|\\bi (?:didn'?t|did not|never) (?:ask|say|said|mean)",
  "\\bgot (?:it|that|this|them) (?:backwards?|wrong|reversed)\\b|\\bthe other way a?round\\b",
  `${OPENING}actually\\b|\\bactually[,.]|\\b(?:it|that|this)(?:'s| is| was| should) actually\\b`,
  "\\b(?:i meant|i said|i told you|i misspoke|i was wrong|my mistake|my bad|scratch that|to correct|rather than|we already)\\b",
  "\\bnot (?:quite|what i|(?:the|that|this) one|like that)\\b",
  "\\b(?:that|this|it)(?:'s| is| was) (?:not (?:right|correct|true|it|how|what|the)|(?:the )?wrong|incorrect)\\b|\\b(?:that|this) isn'?t\\b",
  "\\byou(?:'re| are) wrong\\b|\\byou(?:'ve| have)? (?:missed|forgot|forgotten|misunderstood|misread|overlooked|ignored|broke|\\w+ (?:the |it |that )?wrong)\\b",
  "^wrong \\w|\\bshould (?:be|have been) [^,]{1,80}, not\\b",
);

const DECISION = pattern(
  "\\b(?:decided|agreed|opting|settled on|ruled out|the decision is|final (?:decision|call))\\b|\\bdecision:",
  // Programs choose things too.
  "(?:^|\\b(?:i|we|you|they|he|she|team)(?:'ve| have)?(?: \\w+ly)? )(?:chose|opted)\\b",
  `\\bmade up (?:my|our) minds?\\b|${OPENING}[\\w.-]+(?: [\\w.-]+)?(?<!\\b(?:here|there|yes|no|so|think|guess|hope|sure|if|as|maybe|${WH})|ly) it is(?:,? then)?[.!]?$`,
  "\\b(?:go|going|went|stick|sticking|stay|staying) with\\b",
  "\\b(?:we(?:'ll| will|(?:'re| are) going to)|let'?s) (?:use|keep|adopt|switch to|move to|standardi[sz]e on)\\b",
  "\\b(?:we|i)(?:'ve| have)? (?:rejected|deferred|picked|chosen)\\b",
);
const UNDECIDED =
  /(?:\bnot|n't|\bnever|\bonce|\buntil|\bif|\bwhether|\bcould|\bmight|\bmaybe)\b(?: \w+){0,2} (?:decided|agreed|chose|chosen|settled|go|stick|stay)\b/i;

/** Code, quoted lines and addresses hold question marks and verbs that the writer is not saying. */
const NOT_PROSE = /```[\s\S]*?(?:```|(?![\s\S]))|`[^`\n]*`|\bhttps?:\/\/\S*[^\s.,?!]|^>.*| \? [^\n?:]{1,80} : /gm;

const sentencesOf = (text: string): ReadonlyArray<string> =>
  text
    .replace(NOT_PROSE, "code")
    .replaceAll("’", "'")
    .split(/(?<=[.!?])\s+|(?<=[。？！])|\n/)
    .map((sentence) => sentence.replace(/^[\s*-]+/, "").trimEnd());

/** Whether one sentence of a message by this role has a relation. Without a role, it may be a user's. */
const testsFor = (role: string | undefined): ReadonlyArray<readonly [Relation, (sentence: string) => boolean]> => {
  const decision = [
    "decision",
    (sentence: string): boolean =>
      DECISION.test(sentence) && !QUESTION_MARK.test(sentence) && !UNDECIDED.test(sentence) && !QUESTION.test(sentence),
  ] as const;
  if (role === "assistant") return [["answer", (sentence) => sentence !== ""], decision];
  if (role !== undefined && role !== "user" && role !== "human") return [];
  return [
    ["question", (sentence) => QUESTION_MARK.test(sentence) || QUESTION.test(sentence)],
    ["request", (sentence) => REQUEST.test(sentence)],
    ["correction", (sentence) => CORRECTION.test(sentence)],
    decision,
  ];
};

export const relationsOf = (role: string | undefined, text: string): ReadonlyArray<Relation> => {
  const tests = testsFor(role?.toLowerCase());
  const sentences = tests.length > 0 ? sentencesOf(text) : [];
  return tests.flatMap(([relation, holds]) => (sentences.some(holds) ? [relation] : []));
};
