/** The part of a hint suite that is about settled facts: the needs for them, and every reason to keep one back. */
import { inTurn, itemAt, times } from "../random.js";
import type { HintWordings, Matter } from "../wordings.js";
import { BACKDROP } from "../wordings.js";
import { DAY, fill, type HintScript, type HistoryDocument, type HistoryTurn, HOUR, NOW } from "./script.js";

/** In each project. */
const FRESH_FACTS = 72;
const STALE_FACTS = 8;
/** Enough that even short hints, if all were given, would overrun the active budget. */
const BRANCH_LENGTH = 16;

const REVISIONS = [
  "Correction: <f>",
  "Scratch that earlier note. <f>",
  "<f>",
  "<f> Use this instead of what I said before.",
];

interface Told {
  readonly matter: Matter;
  readonly it: string;
  readonly source: HistoryDocument;
  readonly answer: string;
  readonly outdated?: string;
}

/** One reply in three is longer than a hint, with the fact in its middle. */
const reply = ({ random }: HintScript, text: string): string => {
  const routine = (count: number): ReadonlyArray<string> =>
    random
      .shuffled(BACKDROP.routineReports)
      .slice(0, count)
      .map((report) => fill(report, { few: "six" }));
  const length = random.chance(1 / 3) ? 3 : 0;
  return [
    random.pick(BACKDROP.openings),
    ...routine(length),
    text,
    ...routine(length),
    random.pick(BACKDROP.closings),
  ].join(" ");
};

const tellFact = (
  script: HintScript,
  matter: Matter,
  it: string,
  daysAgo: number,
  v: string,
  rest: Partial<HistoryTurn> = {},
): HistoryDocument =>
  script.tell(
    daysAgo,
    [
      { role: "user", text: fill(matter.lead, { it }) },
      { role: "assistant", text: reply(script, fill(matter.fact, { it, v })), ...rest },
    ],
    [{ role: "user", text: script.random.pick(BACKDROP.replies) }],
  );

/** Every third fact has replaced an earlier value, and half of those say so only in their words, if at all. */
const tellFresh = (script: HintScript, matter: Matter, it: string, round: number): Told => {
  const { random } = script;
  const [answer = "", outdated = ""] = random.shuffled(matter.values);
  script.tell(random.between(1, 28), [
    { role: "user", text: fill(random.pick(BACKDROP.chores), { it }) },
    { role: "assistant", text: reply(script, fill(matter.decoy, { it })) },
  ]);
  if (!random.chance(1 / 3))
    return { matter, it, answer, source: tellFact(script, matter, it, random.between(1, 27), answer) };
  const first = tellFact(script, matter, it, random.between(15, 27), outdated);
  const text = fill(random.pick(REVISIONS), { f: fill(matter.fact, { it, v: answer }) });
  const source = script.tell(random.between(1, 14), [
    { role: "assistant", text, ...(round % 2 === 0 && { supersedes: first.id }) },
  ]);
  return { matter, it, answer, outdated, source };
};

const needOf = ({ matter, it }: Pick<Told, "matter" | "it">, round: number): string =>
  fill(inTurn(matter.needs, round), { it });

const askMixed = (
  script: HintScript,
  { presentChecks }: HintWordings,
  told: Told,
  round: number,
  wording: number,
): void => {
  const { matter, it, outdated } = told;
  const mixed = { suite: "mixed-evidence", ...(outdated && { outdated }) } as const;
  const composed = fill(inTurn(presentChecks, round >> 1), { q: needOf(told, 0) });
  if (round % 6 < 4)
    script.ask(["mixed"], round % 2 ? composed : fill(matter.mixed, { it }), { ...mixed, route: "both" });
  if (round % 7 === 0) script.ask(["history-only"], needOf(told, wording), { ...mixed, route: "history" });
  if (round % 7 === 1) script.ask(["current-only"], fill(matter.current, { it }), { ...mixed, route: "current" });
};

/** More needs than the active budget holds, and needs that come again within the day and after it. */
const askInBranches = (script: HintScript, told: ReadonlyArray<Told>): void => {
  for (const [at, one] of told.slice(0, BRANCH_LENGTH).entries())
    script.ask(["long-branch"], needOf(one, 0), { session: `${script.project}-long`, now: NOW + at * 60_000 });
  for (const [number, one] of told.slice(-3).entries())
    for (const [at, hours] of [0, 0.1, 23, 25].entries())
      script.ask(["repeated"], needOf(one, at), {
        session: `${script.project}-again-${number}`,
        now: NOW + hours * HOUR,
      });
};

export const writeFacts = (
  script: HintScript,
  wordings: HintWordings,
  services: ReadonlyArray<string>,
  offset: number,
): void => {
  const { random } = script;
  const befallen = wordings.matters.map((matter) => ({ matter, services: random.shuffled(services) }));
  /** No two rounds give one matter the same service. */
  const occasion = (round: number): Pick<Told, "matter" | "it"> => {
    const { matter, services: own } = inTurn(befallen, round);
    return { matter, it: `the ${itemAt(own, Math.floor(round / befallen.length))}` };
  };
  const told = times(FRESH_FACTS, (round) => tellFresh(script, occasion(round).matter, occasion(round).it, round));

  for (const [round, one] of told.entries()) {
    const { matter, it, source, answer, outdated } = one;
    const wording = Math.floor(round / befallen.length) + offset;
    script.ask(["need"], needOf(one, wording), { gold: { source: source.id, answer } });
    askMixed(script, wordings, one, round + offset, wording);
    if (round % 3 === offset % 3) script.ask(["negative", "current-only"], fill(matter.current, { it }));
    if (outdated !== undefined || round % 5 > 2) continue;
    script.ask(
      ["negative", "visible"],
      needOf(one, wording + 1),
      round % 2 ? { visible: [source.id] } : { continues: source.session },
    );
  }
  askInBranches(script, told);

  for (let round = FRESH_FACTS; round < FRESH_FACTS + STALE_FACTS; round++) {
    const { matter, it } = occasion(round);
    const value = random.pick(matter.values);
    if (round % 4 === 0) tellFact(script, matter, it, 3, value, { expiresAt: NOW - DAY });
    else tellFact(script, matter, it, inTurn([31, 45, 200], round), value);
    script.ask(["stale"], needOf({ matter, it }, round));
    // The matter was settled for other services, and never for this one.
    script.ask(["negative", "irrelevant", "near-miss"], needOf(occasion(round + STALE_FACTS), round));
  }
};
