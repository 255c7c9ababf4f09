/** The text of a hint. All of it lies in one delimited block, so that an import of the transcript drops all of it. */
import type { Hint, Route } from "../../schemas/archive/hints.js";
import { delimit } from "../../text/delimit.js";
import { toLocator } from "../search/locator.js";
import type { WindowText } from "../search/window-texts.js";
import type { SigningKeys } from "../store/identity.js";
import { excerptOf, type Span } from "./excerpt.js";
import { isToolOutput } from "./standing.js";
import { tokenBound } from "./token-bound.js";

/** With less room than this, an excerpt would be cut before it says anything. */
const LEAST_ROOM = 24;

const OUTDATED = "may be outdated; check the current state";

const blockOf = (signingKeys: SigningKeys, source: WindowText, { start, end }: Span, route: Route): Hint => {
  const { record, text } = source;
  const { id, createdAt, author, role, kind } = record.fields;
  const byteAt = (at: number): number => source.start + Buffer.byteLength(text.slice(0, at));
  const locator = toLocator(signingKeys, { sequence: record.sequence, start: byteAt(start), end: byteAt(end) });
  const before = source.start > 0 || text.slice(0, start).trim() !== "" ? "…" : "";
  const after = source.end < record.body.bytes || text.slice(end).trim() !== "" ? "…" : "";
  const block = delimit(before + text.slice(start, end) + after, {
    from: [...(isToolOutput(record.fields) ? "tool" : (author ?? role ?? kind))].slice(0, 16).join(""),
    on: new Date(createdAt).toISOString().replace(/T.*/, ""),
    recall: locator,
    ...(route === "both" && { note: OUTDATED }),
  });
  return { kind: "disclosure", text: block, tokens: tokenBound(block), documentId: id, locator };
};

/** Undefined if the budget has no room for one. */
export const disclosureOf = (
  signingKeys: SigningKeys,
  source: WindowText,
  weights: ReadonlyMap<string, number>,
  route: Route,
  budget: number,
): Hint | undefined => {
  // The locator and the escapes depend on the cut, so the room is found by trying.
  for (let room = budget - blockOf(signingKeys, source, { start: 0, end: 0 }, route).tokens; room >= LEAST_ROOM; ) {
    const span = excerptOf(source.text, weights, room);
    const hint = blockOf(signingKeys, source, span, route);
    if (hint.tokens <= budget) return span.end > span.start ? hint : undefined;
    room -= hint.tokens - budget;
  }
  return undefined;
};

/** A frozen marker is rendered again from its message, so this wording is part of the store's format. */
export const markerOf = (message: string, phrases: ReadonlyArray<Span>): Hint => {
  const text = delimit(phrases.map(({ start, end }) => message.slice(start, end)).join("\n"), {
    note: "seen earlier; search recallgate",
  });
  return { kind: "marker", text, tokens: tokenBound(text) };
};
