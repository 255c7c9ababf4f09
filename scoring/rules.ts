/** The metrics of cases that are no rankings: how to name one, and what a case scores on it. */
import type { CheckRecord, Fact, Measure, Rule, Total } from "../schemas/evaluation/records.js";

type Scope = Pick<Rule, "tag">;
type Open = "value" | "latency";

/** `value` and `latency` have no worst value of their own, so the rule must say what a failed case counts as. */
type Reading =
  | { readonly measure: "equal" | "unequal"; readonly fact?: string }
  | { readonly measure: "within" | "over" | "saved" | "missing" | "extra" | "recall"; readonly fact: string }
  | { readonly measure: "recall" | "precision"; readonly fact: string; readonly k: number }
  | { readonly measure: "value"; readonly fact: string; readonly ifFailed: number }
  | { readonly measure: "latency"; readonly ifFailed: number };

const WORST: Readonly<Record<Exclude<Measure, Open>, number>> = {
  equal: 0,
  within: 0,
  saved: 0,
  recall: 0,
  precision: 0,
  unequal: 1,
  over: 1,
  missing: 1,
  extra: 1,
};

/** A rule whose metric's name is part of its type, so that gates can be checked against it. */
type RuleFor<Metric extends string> = Rule & { readonly metric: Metric };

type MakeRule = <Metric extends string>(metric: Metric, reading: Reading & Scope) => RuleFor<Metric>;

const ruleWith =
  (total: Total): MakeRule =>
  (metric, reading) => ({
    metric,
    total,
    ...reading,
    ifFailed: "ifFailed" in reading ? reading.ifFailed : WORST[reading.measure],
  });

export const meanOf: MakeRule = ruleWith("mean");
export const sumOf: MakeRule = ruleWith("sum");
export const maxOf: MakeRule = ruleWith("max");

/** The share of cases in which every expected fact was observed. */
export const PASS_RATE: RuleFor<"pass-rate"> = meanOf("pass-rate", { measure: "equal" });

type Scored = Pick<CheckRecord, "tags" | "expectedFacts" | "observedFacts" | "rules" | "latencyMs" | "error">;

const compareNumbers = ({ measure }: Rule, expected: Fact | undefined, observed: Fact): number | undefined => {
  if (typeof expected !== "number" || typeof observed !== "number") return undefined;
  if (measure === "saved") return expected > 0 ? 1 - observed / expected : 0;
  return Number(measure === "over" ? observed > expected : observed <= expected);
};

const compareLists = ({ measure, k }: Rule, expected: Fact | undefined, observed: Fact): number | undefined => {
  if (!Array.isArray(expected) || !Array.isArray(observed)) return undefined;
  const wanted = new Set(expected);
  const given = observed.slice(0, k);
  const found = new Set(given.filter((item) => wanted.has(item))).size;
  if (measure === "missing") return wanted.size - found;
  if (measure === "extra") return given.filter((item) => !wanted.has(item)).length;
  const whole = measure === "recall" ? wanted.size : (k ?? given.length);
  return whole > 0 ? found / whole : 0;
};

/** Undefined where the case did not observe what the rule reads. */
const measured = (rule: Rule, { expectedFacts, observedFacts, latencyMs }: Scored): number | undefined => {
  const { measure, fact } = rule;
  if (measure === "latency") return latencyMs;
  if (measure === "equal" || measure === "unequal") {
    const names = fact === undefined ? Object.keys(expectedFacts) : [fact];
    const same =
      names.length > 0 &&
      names.every((name) => JSON.stringify(expectedFacts[name]) === JSON.stringify(observedFacts[name]));
    return Number(same === (measure === "equal"));
  }
  const [expected, observed] = fact === undefined ? [] : [expectedFacts[fact], observedFacts[fact]];
  if (observed === undefined) return undefined;
  if (measure === "value") return ["number", "boolean"].includes(typeof observed) ? Number(observed) : undefined;
  const compare = measure === "within" || measure === "over" || measure === "saved" ? compareNumbers : compareLists;
  return compare(rule, expected, observed);
};

/** What was expected decides whether a rule applies, so a backend cannot take a case out of a metric. */
const applies = ({ measure, fact, tag }: Rule, { tags, expectedFacts }: Scored): boolean =>
  (tag === undefined || tags.includes(tag)) && (fact === undefined || measure === "value" || fact in expectedFacts);

export const checkMetrics = (record: Scored): Record<string, number> =>
  Object.fromEntries(
    record.rules
      .filter((rule) => applies(rule, record))
      .map((rule) => [rule.metric, (record.error === null ? measured(rule, record) : undefined) ?? rule.ifFailed]),
  );
