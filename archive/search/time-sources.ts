/**
 * Sources for a query that speaks of time. Where a subject comes up again and again, its best matches overall need not
 * include those of the period that is named, nor the first or the last one.
 */
import { Effect } from "effect";
import { DAY_MS } from "../../schemas/time.js";
import type { Address } from "../index/catalog.js";
import { END, PostingsCursor } from "../index/postings.js";
import { sessionOf, startAt, timeAt } from "../index/segment.js";
import { isWithin } from "./dates.js";
import { type TurnKind, turnKindOf } from "./exchanges.js";
import type { Clause } from "./plan.js";
import { rangesBetween } from "./ranges.js";
import { type ScopedView, type WindowPlace, windowsIn } from "./scope.js";
import {
  type CandidatePool,
  type CandidateWindow,
  measureEach,
  type RankingContext,
  type RankingFeature,
  type RankingRule,
  type RankingSource,
} from "./steps.js";
import { nextWithAll, topWindows } from "./top-k.js";

/** How many documents each period gives. */
const IN_PERIOD = 50;
const MOST_PERIODS = 8;

/** A view of each period in which anything happened. */
const periodViews = ({ query, visible, within }: RankingContext): Array<ScopedView> => {
  const views: Array<ScopedView> = [];
  for (const { after, before } of query.periods) {
    const view = within({
      after: Math.max(after, visible.after ?? after),
      before: Math.min(before, visible.before ?? before),
    });
    if (view.filters.some((filter) => filter.next(0) < END) && views.push(view) === MOST_PERIODS) break;
  }
  return views;
};

/** Of a busier period, the windows after these are not looked at. */
const MOST_WINDOWS = 200_000;

/** The user's prompts say best what a session was about, and tool calls worst. */
const TIERS: Readonly<Record<TurnKind, number>> = {
  prompt: 0,
  brief: 1,
  speech: 1,
  answer: 2,
  thinking: 3,
  call: 3,
  result: 3,
  other: 3,
};

const timeOf = ({ columns, window }: WindowPlace): number => timeAt(columns, window);

/** What happened in a period: the first prompt of each session, the newest session first, then the second, and so on. */
const overview = (period: ScopedView, limit: number): Array<Address> => {
  const turns = new Map<string, number>();
  const found: Array<{ readonly place: WindowPlace; readonly tier: number; readonly turn: number }> = [];
  let seen = 0;
  for (const place of windowsIn(period)) {
    if (++seen > MOST_WINDOWS) break;
    if (startAt(place.columns, place.window) !== 0) continue;
    const tier = TIERS[turnKindOf(place.columns, place.window)];
    const key = `${sessionOf(place.columns, place.window)} ${tier}`;
    const turn = turns.get(key) ?? 0;
    turns.set(key, turn + 1);
    if (turn < limit) found.push({ place, tier, turn });
  }
  return found
    .sort((one, other) => one.tier - other.tier || one.turn - other.turn || timeOf(other.place) - timeOf(one.place))
    .slice(0, limit)
    .map(({ place }) => place.address);
};

/** The best matches within the periods that the query names or, if it is only a date, what happened then. */
export const periodSource: RankingSource = {
  name: "period",
  propose: (context) =>
    Effect.sync(() => {
      const { query, plan, limit } = context;
      const periods = periodViews(context);
      if (!query.isOnlyDate) {
        const best = periods.flatMap((period) => topWindows(period, plan.clauses, Math.max(IN_PERIOD, limit)));
        return { addresses: best.map(({ address }) => address) };
      }
      // A third of the list is left to texts that hold the date as a word.
      const room = limit - topWindows(context, plan.clauses, Math.floor(limit / 3) || 1).slice(0, limit / 3).length;
      const addresses = periods.flatMap((period) => overview(period, room)).slice(0, room);
      return { addresses, areHits: true, areShortlisted: true };
    }),
};

/** What happened in a period is listed in the order of its overview. */
export const overviewRule: RankingRule = {
  name: "date",
  grade: ({ query, proposals }, shortlist) => {
    const listed = query.isOnlyDate ? (proposals.get(periodSource)?.addresses ?? []) : [];
    const grades = new Map(listed.map((address, at) => [address, listed.length - at]));
    return shortlist.map(({ address }) => grades.get(address) ?? 0);
  },
};

/** How many of the earliest or the latest matches are proposed. */
const AT_THE_END = 20;
/** A match holds the weightiest terms, up to this many. */
const MOST_REQUIRED = 4;

/** Windows are mostly in the order of time. So they are searched in parts, from the wanted end, and most parts are skipped. */
const PART = 4096;

/** The earliest (1) or the latest (-1) windows that hold all of some terms. */
const outermost = (
  { view, filters, query }: RankingContext,
  terms: ReadonlyArray<Clause>,
  sign: 1 | -1,
): Array<Address> => {
  let found: Array<{ readonly address: Address; readonly rank: number }> = [];
  let cutoff = Number.POSITIVE_INFINITY;
  const prune = (): void => {
    found = found.sort((one, other) => one.rank - other.rank || sign * (one.address - other.address));
    found = found.slice(0, AT_THE_END);
    cutoff = found[AT_THE_END - 1]?.rank ?? cutoff;
  };
  for (const [at, filter] of sign > 0 ? filters.entries() : [...filters.entries()].reverse()) {
    const { columns } = filter;
    const lists = terms.map(({ lists }) => lists[at]);
    if (filter.isEmpty || !lists.every((list) => list !== undefined)) continue;
    const starts = Array.from({ length: Math.ceil(columns.count / PART) }, (_, part) => part * PART);
    for (const start of sign > 0 ? starts : starts.reverse()) {
      const part = { starts: [start], ends: [Math.min(start + PART, columns.count)] };
      const [after, before] = sign > 0 ? [Number.NEGATIVE_INFINITY, cutoff + 1] : [-cutoff, Number.POSITIVE_INFINITY];
      const [first = END] = rangesBetween(columns, part, after, before).starts;
      const cursors = first === END ? [] : lists.map((list) => new PostingsCursor(list));
      for (let window = first; window < start + PART; window++) {
        window = nextWithAll(cursors, filter, window);
        if (window >= start + PART) break;
        const time = timeAt(columns, window);
        if (sign * time > cutoff || (query.periods.length > 0 && !isWithin(query.periods, time))) continue;
        found.push({ address: (view.bases[at] ?? 0) + window, rank: sign * time });
      }
      if (found.length > AT_THE_END) prune();
    }
  }
  prune();
  return found.map(({ address }) => address);
};

/** The first or the last windows that hold as many of the query's weightiest terms as any does. */
export const orderSource: RankingSource = {
  name: "order",
  propose: (context) =>
    Effect.sync(() => {
      const { query, plan } = context;
      const terms = plan.clauses.filter(({ isSubject }) => isSubject).slice(0, MOST_REQUIRED);
      for (; query.order !== undefined && terms.length > 0; terms.pop()) {
        const addresses = outermost(context, terms, query.order === "first" ? 1 : -1);
        if (addresses.length > 0) return { addresses };
      }
      return { addresses: [] };
    }),
};

const HOUR = 3_600_000;

/** A match competes for being the first or the last if it has this share of the weight that the fullest one has. */
const FULL_ENOUGH = 0.85;

/** 1 for the first or the last of the full matches, about ½ for those of the hour next to it, ⅓ for the next, and so on. */
const placesInOrder = (
  { query, plan }: RankingContext,
  { candidates, frequencies }: CandidatePool,
): Map<Address, number> => {
  if (query.order === undefined) return new Map();
  const sign = query.order === "first" ? 1 : -1;
  const weightOf = ({ row }: CandidateWindow): number =>
    plan.clauses.reduce(
      (sum, { weight, isSubject }, at) => (frequencies[row + at] && isSubject ? sum + weight : sum),
      0,
    );
  const inTime = candidates.filter((one) => query.periods.length === 0 || isWithin(query.periods, timeOf(one)));
  const fullest = inTime.reduce((most, one) => Math.max(most, weightOf(one)), 0);
  const rivals = inTime
    .filter((one) => weightOf(one) >= FULL_ENOUGH * fullest)
    .sort((one, other) => sign * (timeOf(one) - timeOf(other) || one.sequence - other.sequence));
  const places = new Map<Address, number>();
  let [hours, inHour, opened] = [0, 0, Number.NaN];
  for (const rival of rivals) {
    if (!(Math.abs(timeOf(rival) - opened) < HOUR)) [hours, inHour, opened] = [hours + 1, 0, timeOf(rival)];
    places.set(rival.address, 1 / (hours + inHour / (inHour + 4)));
    inHour++;
  }
  return places;
};

/** Whoever asks for "the last time" wants that match, though an earlier one may be worded more like the question. */
const SURE_ORDER = 2.5;

export const dateFeature: RankingFeature = {
  name: "date",
  measure: (context, pool) => {
    const { periods, order } = context.query;
    if (periods.length === 0 && order === undefined) return {};
    const places = placesInOrder(context, pool);
    return measureEach(pool, (candidate) => {
      const time = timeOf(candidate);
      const days = periods.reduce(
        (least, { after, before }) => Math.min(least, Math.max(0, after - time, time - before) / DAY_MS),
        Number.POSITIVE_INFINITY,
      );
      return {
        within: Number(isWithin(periods, time)),
        // People tell of a day on the days after it, and misremember it.
        near: 1 / (1 + days / 3),
        order: (places.get(candidate.address) ?? 0) * (context.query.isOrderSure ? SURE_ORDER : 1),
      };
    });
  },
};
