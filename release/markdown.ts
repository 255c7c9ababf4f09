/** The tables and cells of a results page. Only what has passed the page's schema comes here, so nothing is escaped. */
import type { GateResult } from "../schemas/evaluation/gate.js";

type Cell = string | number;

export const table = (header: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<Cell>>): string =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

export const count = (value: number): string => value.toLocaleString("en-US");

export const figure = (value: number | null): string => (value === null ? "-" : String(Number(value.toFixed(4))));

export const statusCell = ({ status, required }: Pick<GateResult, "status" | "required">): string =>
  `${status === "fail" ? "**fail**" : status}${required ? "" : " (not required)"}`;

export const limit = ({ comparison, threshold }: Pick<GateResult, "comparison" | "threshold">): string =>
  threshold === null ? "-" : `${comparison === ">=" ? "≥" : "≤"} ${figure(threshold)}`;
