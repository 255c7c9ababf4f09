/** The wording of a packet. Whatever comes from a repository or an archive is fenced or quoted, so it cannot pass for ours. */
import { basename } from "node:path";
import type { Memory } from "../../schemas/compiler/memory.js";
import type { Fragment } from "../../schemas/compiler/packet.js";
import { delimit } from "../../text/delimit.js";
import { labelOf } from "../memory/evidence.js";
import { injects } from "../memory/screening.js";
import type { PastWindow } from "../memory/store.js";
import type { Snapshot } from "../snapshot.js";

export const SECTIONS = {
  head: "",
  files: "## Files\n",
  memories: "## Memories\n",
  signatures: "## Signatures\n",
  code: "## Code\n",
  history: "## History\n",
  foot: "",
} as const;
export type Section = keyof typeof SECTIONS;

export const SHORT_HASH = 8;
const SHORT_COMMIT = 12;

const quoted = (name: string): string => (/^\s|[\p{Cc}\p{Zl}\p{Zp}`]/u.test(name) ? JSON.stringify(name) : name);

export const tally = (reasons: ReadonlyArray<string>): Record<string, number> => {
  const counts: Record<string, number> = {};
  for (const reason of reasons.toSorted()) counts[reason] = (counts[reason] ?? 0) + 1;
  return counts;
};

export const heading = ({ root, commit, dirty }: Snapshot, page: number): string =>
  `# ${quoted(basename(root))} @ ${commit?.slice(0, SHORT_COMMIT) ?? "no commit"} (${dirty ? "dirty" : "clean"})${page > 1 ? `, page ${page}` : ""}\n`;

export const leftOutLine = (what: string, reasons: ReadonlyArray<string>): string =>
  `${what} left out: ${Object.entries(tally(reasons))
    .map(([reason, count]) => `${count} ${reason === "budget" ? "over budget" : reason}`)
    .join(", ")}\n`;

export const cursorLine = (cursor: string): string => `More: cursor ${cursor}\n`;

export const mapLine = (path: string, names: ReadonlyArray<string>): string =>
  `- ${quoted(path)}${names.length > 0 ? `: ${names.join(", ")}` : ""}\n`;

export const fragmentBlock = (
  { path, lines, hash, dirty, symbol, detail, dependency }: Fragment,
  code: string,
): string => {
  const fence = "`".repeat((code.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  const marks = [dirty && "dirty", detail === "excerpt" && "excerpt", dependency && "dependency"].filter(Boolean);
  const label = [
    `${quoted(path)}:${lines[0]}-${lines[1]}`,
    symbol,
    `#${hash.slice(0, SHORT_HASH)}`,
    marks.length > 0 && `(${marks.join(", ")})`,
  ];
  return `${label.filter(Boolean).join(" ")}\n${fence}\n${code}${code.endsWith("\n") ? "" : "\n"}${fence}\n`;
};

export const memoryBlock = ({ id, kind, trust, status, withheld, text, evidence, contradictions }: Memory): string => {
  const lines = [
    text,
    ...evidence.map(
      ({ cited, status, reason }) => `Evidence ${labelOf(cited)}: ${status}${reason ? ` (${reason})` : ""}`,
    ),
    ...contradictions.map(
      ({ reason }) => `Contradicted: ${injects(reason) ? "(the reason reads as an injection)" : reason}`,
    ),
  ];
  return `${delimit(lines.join("\n"), { memory: id, kind, trust, status, ...(withheld && { flagged: withheld }) })}\n`;
};

export const windowBlock = ({ locator, kind, createdAt }: PastWindow, text: string): string =>
  `${delimit(text, { locator, kind, date: new Date(createdAt).toISOString().slice(0, 10) })}\n`;
