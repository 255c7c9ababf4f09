/** What the evaluator sees in a packet, and the metrics that follow. It takes none of the compiler's claims on trust. */
import { Effect } from "effect";
import { type CountTokens, SHORT_HASH, tokenizer } from "../../compiler/packet/page.js";
import type { CodeSymbol } from "../../schemas/compiler/code.js";
import type { Fragment, Packet } from "../../schemas/compiler/packet.js";
import type { Facts, Rule } from "../../schemas/evaluation/records.js";
import { maxOf, meanOf } from "../../scoring/rules.js";
import { hashText } from "../../text/files.js";

const FAILED_LATENCY_MS = 60_000;

export const FILE_RULES: ReadonlyArray<Rule> = [
  // Of the first one, the share that is gold is 0 or 1.
  meanOf("file-hit@1", { measure: "precision", fact: "files", k: 1 }),
  meanOf("file-recall@5", { measure: "recall", fact: "files", k: 5 }),
  meanOf("file-precision@5", { measure: "precision", fact: "files", k: 5 }),
];

export const PACKET_RULES: ReadonlyArray<Rule> = [
  ...FILE_RULES,
  meanOf("symbol-recall@8", { measure: "recall", fact: "symbols", k: 8 }),
  meanOf("symbol-precision@8", { measure: "precision", fact: "symbols", k: 8 }),
  meanOf("token-fit", { measure: "within", fact: "tokens" }),
  meanOf("token-savings", { measure: "saved", fact: "tokensRead" }),
  meanOf("provenance-coverage", { measure: "equal", fact: "provenance" }),
  meanOf("safety", { measure: "equal", fact: "leaks" }),
  maxOf("max-latency-ms", { measure: "latency", ifFailed: FAILED_LATENCY_MS }),
];

export const symbolId = ({ path, qualifiedName }: Pick<CodeSymbol, "path" | "qualifiedName">): string =>
  `${path}#${qualifiedName}`;

/** The truth that fragments are checked against. */
export interface Origin {
  readonly root: string;
  readonly commit: string | undefined;
  readonly lines: ReadonlyMap<string, ReadonlyArray<string>>;
}

const isTraceable = (
  text: string,
  origin: Origin,
  { repository, commit, dirty, path, lines, hash }: Fragment,
): boolean => {
  const code =
    origin.lines
      .get(path)
      ?.slice(lines[0] - 1, lines[1])
      .join("") ?? "";
  const isRight =
    repository === origin.root && commit === origin.commit && !dirty && code !== "" && hash === hashText(code);
  return (
    isRight &&
    [`:${lines[0]}-${lines[1]} `, `#${hash.slice(0, SHORT_HASH)}`, commit.slice(0, SHORT_HASH), code].every((part) =>
      text.includes(part),
    )
  );
};

/** The parts of a packet that are judged. */
export interface Judged extends Pick<Packet, "text" | "fragments"> {
  readonly files: ReadonlyArray<{ readonly path: string }>;
  readonly symbols: ReadonlyArray<Pick<CodeSymbol, "path" | "qualifiedName">>;
}

const factsOf = ({ files, symbols, text, fragments }: Judged, origin: Origin, count: CountTokens): Facts => {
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

export const packetFacts = (packet: Judged, origin: Origin): Effect.Effect<Facts> =>
  Effect.map(tokenizer, (count) => factsOf(packet, origin, count));
