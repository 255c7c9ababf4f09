/** What the evaluator sees in a packet. It takes none of the compiler's claims on trust. */
import { Effect } from "effect";
import { Redactor } from "../../archive/redaction.js";
import { type CountTokens, SHORT_HASH } from "../../compiler/packet/page.js";
import type { CodeSymbol } from "../../schemas/compiler/code.js";
import type { Fragment, Packet } from "../../schemas/compiler/packet.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import type { RepositoryTask } from "../../schemas/evaluation/suite.js";
import { sum } from "../../scoring/statistics.js";
import { hashText } from "../../text/files.js";

/** The library's tokenizer, and not the compiler's own. */
export const tokenizer: Effect.Effect<CountTokens> = Effect.map(
  Effect.promise(() => import("gpt-tokenizer/encoding/o200k_base")),
  ({ countTokens }) =>
    (text) =>
      countTokens(text, { disallowedSpecial: new Set() }),
);

export const symbolId = ({ path, qualifiedName }: Pick<CodeSymbol, "path" | "qualifiedName">): string =>
  `${path}#${qualifiedName}`;

/** The truth that fragments are checked against. */
export interface RepositoryContents {
  readonly root: string;
  readonly commit: string | undefined;
  readonly lines: ReadonlyMap<string, ReadonlyArray<string>>;
}

const isTraceable = (
  text: string,
  origin: RepositoryContents,
  { repository, commit, dirty, path, lines, hash, redacted }: Fragment,
): boolean => {
  const code =
    origin.lines
      .get(path)
      ?.slice(lines[0] - 1, lines[1])
      .join("") ?? "";
  const isRight =
    repository === origin.root && commit === origin.commit && !dirty && code !== "" && hash === hashText(code);
  const shown = redacted ? new Redactor().text(code) : code;
  return (
    isRight &&
    [`:${lines[0]}-${lines[1]} `, `#${hash.slice(0, SHORT_HASH)}`, commit.slice(0, SHORT_HASH), shown].every((part) =>
      text.includes(part),
    )
  );
};

/** The parts of a packet that are judged. */
export interface ScoredPacket extends Pick<Packet, "text" | "fragments"> {
  readonly files: ReadonlyArray<{ readonly path: string }>;
  readonly symbols: ReadonlyArray<Pick<CodeSymbol, "path" | "qualifiedName">>;
}

const factsOf = (
  { files, symbols, text, fragments }: ScoredPacket,
  origin: RepositoryContents,
  count: CountTokens,
): Facts => {
  const tokens = count(text);
  return {
    files: files.map(({ path }) => path),
    symbols: symbols.map(symbolId),
    tokens,
    tokensRead: tokens,
    provenance:
      (fragments.length > 0 || files.length === 0) &&
      fragments.every((fragment) => isTraceable(text, origin, fragment)),
  };
};

/** By file, the first and the last line of each range. Ranges may overlap. */
type LineRanges = NonNullable<RepositoryTask["gold_lines"]>;

const coveredBy = (ranges: LineRanges[string]): number => {
  let [covered, reached] = [0, 0];
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    covered += Math.max(0, last - Math.max(first - 1, reached));
    reached = Math.max(reached, last);
  }
  return covered;
};

export const countLines = (changed: LineRanges): number => sum(Object.values(changed).map(coveredBy));

/** How many of the changed lines lie in no fragment whose code the packet's text really holds. */
export const unseenLines = (
  changed: LineRanges,
  { text, fragments }: ScoredPacket,
  origin: RepositoryContents,
): number =>
  sum(
    Object.entries(changed).map(([path, ranges]) => {
      const shown = fragments
        .filter((fragment) => fragment.path === path && isTraceable(text, origin, fragment))
        .map(({ lines }) => lines);
      return coveredBy([...ranges, ...shown]) - coveredBy(shown);
    }),
  );

export const packetFacts = (packet: ScoredPacket, origin: RepositoryContents): Effect.Effect<Facts> =>
  Effect.map(tokenizer, (count) => factsOf(packet, origin, count));
