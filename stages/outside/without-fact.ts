/** Leaves out what cannot be observed of an outside backend, so that the gates on it are not measured. */
import { Effect, Record } from "effect";
import type { Check, Checks } from "../check.js";

export const checkWithout = (fact: string, check: Check): Check => ({
  ...check,
  expected: Record.remove(check.expected, fact),
  observe: Effect.map(check.observe, Record.remove(fact)),
});

export const withoutFact = (fact: string, checks: Checks): Checks => ({
  ...checks,
  suites: Record.map(checks.suites, (rules) => rules.filter((rule) => rule.fact !== fact)),
  cases: (context, wanted) =>
    Effect.map(checks.cases(context, wanted), (all) => all.map((check) => checkWithout(fact, check))),
});
