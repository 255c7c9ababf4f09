/** Passages of a few lines that someone would later look for in a long tool output, and how they would ask. */
import { words } from "../vocabulary.js";

/** `<who>` and `<what>` together single a finding out. Its near misses have only one of the two. */
export interface Finding {
  readonly tag: string;
  readonly passage: string;
  readonly queries: ReadonlyArray<string>;
}

export const WHO = words(`
  lisbon oslo nairobi quito hanoi perth dakar tallinn bogota kyoto accra zagreb tbilisi manila havana geneva
  tunis lagos seville krakow muscat denver osaka bergen porto cusco darwin malmo nantes turin austin dublin
  jaipur kigali lima mombasa naples ottawa prague riga sofia taipei utrecht verona warsaw yerevan zurich bilbao`);

export const WHAT = words(`
  payroll voucher freight mortgage pension tariff rebate royalty warranty lease dividend customs escrow tuition
  subsidy pallet parcel roster itinerary menu recipe harvest vaccine turbine ferry locker kiosk badge raffle
  auction donation insurance parking laundry catering museum stadium orchard bakery pharmacy`);

export const FINDINGS: ReadonlyArray<Finding> = [
  {
    tag: "failed-test",
    passage:
      "FAIL test_<who>_<what>_totals\n  AssertionError: expected <line> but received <n>\n  at <fn> (<file>:<line>)",
    queries: ["test_<who>_<what>_totals", "Why did test_<who>_<what>_totals fail?", "failing <who> <what> totals test"],
  },
  {
    tag: "stack-trace",
    passage: `Traceback (most recent call last):\n  File "<file>", line <line>, in <fn>\nKeyError: '<who>.<what>.rate'`,
    queries: ["KeyError: '<who>.<what>.rate'", "Where was the KeyError for <who>.<what>.rate raised?"],
  },
  {
    tag: "log-entry",
    passage:
      "WARN the <what> export for <who> was aborted\n  cause: quota exhausted after <line> rows\n  next attempt at <time>",
    queries: ["Why was the <what> export for <who> aborted?", "<who> <what> export aborted, cause and next attempt"],
  },
  {
    tag: "setting",
    passage: '[tenants.<who>]\nowner = "team-<noun>"\n<what>_ceiling = <line>',
    queries: ["What is the <what> ceiling of the <who> tenant?", "<what>_ceiling for <who>"],
  },
  {
    tag: "table-row",
    passage: "| <who>-<what>-worker | CrashLoopBackOff | <n> restarts | exit code 137 | node-<sha> |",
    queries: ["<who>-<what>-worker", "How many restarts did <who>-<what>-worker have?"],
  },
  {
    tag: "non-ascii",
    passage:
      "✗ Überprüfung fehlgeschlagen: <who>/<what>.yaml\n  → Zeile <line>: ungültiger Wert „größe“\n  → 検証に失敗しました",
    queries: ["<who>/<what>.yaml", "Which line of <who>/<what>.yaml was invalid?"],
  },
];
