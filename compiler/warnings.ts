/** Names the files that could not be read as they were meant. */
import { quoted } from "./packet/page.js";
import { isCode } from "./repository/file-kinds.js";
import type { RepositorySnapshot, SourceFile } from "./snapshot.js";

const MOST_NAMED = 10;

const naming = (what: string, named: ReadonlyArray<{ readonly path: string }>): Array<string> => {
  const paths = [...new Set(named.map(({ path }) => path))];
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "";
  return paths.length === 0 ? [] : [`${what}: ${paths.slice(0, MOST_NAMED).map(quoted).join(", ")}${more}`];
};

/** About these files, in their order. */
export const fileWarnings = (files: ReadonlyArray<SourceFile>): Array<string> => [
  ...naming(
    "Not UTF-8, so some characters are shown wrongly",
    files.filter(({ analysis }) => !analysis.isUtf8),
  ),
  ...naming(
    "The parser failed, so these are read by lines",
    files.filter(({ analysis }) => analysis.parserFailed),
  ),
];

/** Code in UTF-16 counts as binary, so nobody can tell whether the task needs it. */
export const unreadCodeWarnings = ({ leftOut }: RepositorySnapshot): Array<string> =>
  naming(
    "Not UTF-8, and left out",
    leftOut.filter(({ path, reason }) => reason === "binary" && isCode(path)),
  );
