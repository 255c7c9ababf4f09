/** Counts both ways in which a gate can mislead: red on unchanged code, and not red on slowed code. */
import type { GateResult } from "../schemas/evaluation/gate.js";
import { median, percentile } from "../scoring/statistics.js";

/** The gates' rows of each repeat. */
type Repeats = ReadonlyArray<ReadonlyArray<GateResult>>;

export interface AlarmCounts {
  readonly rows: ReadonlyArray<ReadonlyArray<string>>;
  /** Plain repeats in which any gate did not pass. */
  readonly alarms: number;
  /** Slowed gates that did not fail. */
  readonly misses: number;
  readonly isTrusted: boolean;
}

const REPEATS_PER_ALARM = 20;

export const ALARM_HEADER: ReadonlyArray<string> = [
  "gate",
  "threshold",
  "plain: median (range)",
  "alarms",
  "slowed: median (range)",
  "misses",
];

const isAlarm = ({ status }: GateResult): boolean => status !== "pass";
const isMiss = ({ status }: GateResult): boolean => status !== "fail";

const spread = (rows: ReadonlyArray<GateResult>): string => {
  const values = rows.flatMap(({ value }) => value ?? []);
  const [least, typical, most] = [percentile(values, 0), median(values), percentile(values, 100)];
  return typical === undefined ? "-" : `${typical.toFixed(2)} (${least?.toFixed(2)} to ${most?.toFixed(2)})`;
};

export const countAlarms = (plain: Repeats, slowed: Repeats): AlarmCounts => {
  const rows = (plain[0] ?? []).map(({ id, comparison, threshold }) => {
    const of = (repeats: Repeats): ReadonlyArray<GateResult> => repeats.flat().filter((row) => row.id === id);
    return [
      id,
      `${comparison} ${threshold}`,
      spread(of(plain)),
      String(of(plain).filter(isAlarm).length),
      spread(of(slowed)),
      String(of(slowed).filter(isMiss).length),
    ];
  });
  const [alarms, misses] = [plain.filter((repeat) => repeat.some(isAlarm)).length, slowed.flat().filter(isMiss).length];
  return { rows, alarms, misses, isTrusted: alarms * REPEATS_PER_ALARM <= plain.length && misses === 0 };
};
