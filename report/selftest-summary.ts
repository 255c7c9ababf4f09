/** A selftest as rows and lines of text. */
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { Selftest } from "../schemas/evaluation/selftest.js";

const shown = (value: number | null | undefined): string =>
  typeof value === "number" ? String(Number(value.toFixed(3))) : "-";

const limitOf = (row: GateResult | null): string => (row ? `${row.comparison} ${shown(row.threshold)}` : "-");

export const FAULT_HEADER: ReadonlyArray<string> = ["gate", "outcome", "control", "planted", "threshold", "fault"];

export const faultRows = ({ faults }: Selftest): ReadonlyArray<ReadonlyArray<string>> =>
  faults.map(({ gate, outcome, control, planted, fault }) => [
    ...[gate, outcome, shown(control?.value), shown(planted?.value)],
    ...[limitOf(planted), fault ?? "-"],
  ]);

/** The gates that were not shown to be able to fail. */
export const unprovenGates = ({ faults }: Selftest): ReadonlyArray<string> => [
  ...new Set(faults.filter(({ outcome }) => outcome !== "caught").map(({ gate }) => gate)),
];

/** A line for each fault that was not caught, and then the verdict. */
export const selftestLines = ({ status, faults }: Selftest): ReadonlyArray<string> => {
  const uncaught = faults.filter(({ outcome }) => outcome !== "caught");
  const planted = faults.filter(({ fault }) => fault !== null).length;
  const gates = new Set(faults.map(({ gate }) => gate)).size;
  return [
    ...uncaught.map(({ gate, outcome, reason }) => `${gate} (${outcome}): ${reason}`),
    `Selftest: ${status}. Gates: ${gates}. Planted faults caught: ${faults.length - uncaught.length} of ${planted}.`,
  ];
};
