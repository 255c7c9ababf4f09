/**
 * Picks the hits one by one, so that a window gives way when it repeats an earlier hit or comes from a session that has
 * several already. It only moves down, and never below a window of a lower grade.
 */
import { Effect } from "effect";
import { isWordByte } from "../../text/windows.js";
import { sessionOf } from "../index/segment.js";
import { addPart, type Candidates, type CandidateWindow, type RankingContext, type Searching } from "./steps.js";

const BUCKETS = 64;
const EMPTY = 0x7fffffff;

/**
 * The least hash of the text's pairs of words in each of some buckets: one-permutation MinHash (Li, Owen and Zhang,
 * 2012). Case and digits are ignored, since the repeats of a log differ in their numbers.
 */
const sketchOf = (text: string): Int32Array => {
  const sketch = new Int32Array(BUCKETS).fill(EMPTY);
  let previous = 0;
  let word = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    if (isWordByte(code)) {
      if (code > 0x39) word = Math.imul(word ^ (code | 0x20), 0x01000193) | 1;
    } else if (word !== 0) {
      const mixed = Math.imul(word ^ Math.imul(previous, 0x85ebca6b), 0x9e3779b1);
      const hash = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35);
      sketch[hash >>> 26] = Math.min(sketch[hash >>> 26] ?? EMPTY, hash & 0x3ffffff);
      previous = word;
      word = 0;
    }
  }
  return sketch;
};

/** Estimates the share of two texts' pairs of words that both have. */
const similarityOf = (one: Int32Array, other: Int32Array): number => {
  let same = 0;
  let used = 0;
  for (let bucket = 0; bucket < BUCKETS; bucket++) {
    if (one[bucket] === EMPTY && other[bucket] === EMPTY) continue;
    used++;
    if (one[bucket] === other[bucket]) same++;
  }
  return used > 0 ? same / used : 0;
};

/** What a window loses for each earlier hit that it repeats: nothing at one similarity, and all from another on. */
const REPEAT = { loss: 2, from: 0.5, fully: 0.8 };
/** What a window loses for each earlier hit of its session, after the first few. */
const CROWD = { loss: 0.15, free: 2 };
/** A window is compared with so many of the first hits. */
const COMPARED = 20;
/** A score stays above zero. */
const MOST_LOST = 0.9;
/** Beyond the limit, so many windows are read in search of other hits, in batches. */
const SPARE = { most: 64, batch: 16 };

interface Contender {
  readonly candidate: CandidateWindow;
  readonly sketch: Int32Array;
  readonly session: number;
  repeats: number;
  crowd: number;
}

/** `ranked` has the best first. `scoreOfGrade` is what one grade has added to a score. */
export const varied: (context: RankingContext, ranked: Candidates, scoreOfGrade: number) => Searching<Candidates> =
  Effect.fnUntraced(function* ({ texts, limit }, ranked, scoreOfGrade) {
    const lossOf = ({ candidate, repeats, crowd }: Contender): number =>
      Math.min(
        REPEAT.loss * repeats + CROWD.loss * Math.max(0, crowd - CROWD.free),
        MOST_LOST * (candidate.score - candidate.grade * scoreOfGrade),
      );
    const scoreOf = (contender: Contender): number => Math.fround(contender.candidate.score - lossOf(contender));
    const chosen: Array<Contender> = [];
    const follow = (contender: Contender, earlier: Contender, position: number): void => {
      if (contender.session === earlier.session) contender.crowd++;
      if (position >= COMPARED) return;
      const excess = (similarityOf(contender.sketch, earlier.sketch) - REPEAT.from) / (REPEAT.fully - REPEAT.from);
      contender.repeats += Math.min(1, Math.max(0, excess));
    };

    const unread = ranked.slice(0, limit + SPARE.most);
    const waiting: Array<Contender> = [];
    while (chosen.length < limit && waiting.length + unread.length > 0) {
      let [best] = waiting;
      for (const other of waiting) if (best !== undefined && scoreOf(other) > scoreOf(best)) best = other;
      if (best !== undefined && scoreOf(best) >= Math.fround(unread[0]?.score ?? 0)) {
        waiting.splice(waiting.indexOf(best), 1);
        for (const contender of waiting) follow(contender, best, chosen.length);
        chosen.push(best);
        continue;
      }
      const batch = unread.splice(0, Math.max(SPARE.batch, limit - chosen.length - waiting.length));
      yield* texts.read(batch);
      for (const candidate of batch) {
        const sketch = sketchOf(texts.get(candidate.address)?.text ?? "");
        const contender = {
          candidate,
          sketch,
          session: sessionOf(candidate.columns, candidate.window),
          repeats: 0,
          crowd: 0,
        };
        for (const [position, earlier] of chosen.entries()) follow(contender, earlier, position);
        waiting.push(contender);
      }
    }
    for (const contender of chosen) addPart(contender.candidate, "variety", -lossOf(contender));
    return chosen.map(({ candidate }) => candidate);
  });
