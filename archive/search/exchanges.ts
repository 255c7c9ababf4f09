/**
 * The shape of a conversation, from what the index keeps in memory. An _exchange_ is a prompt and all that follows it in
 * its session up to the next prompt: thinking, tool calls and their results, remarks between them, and the reply.
 */
import type { Address, IndexView } from "../index/catalog.js";
import { KIND, labelOf, ROLE, sessionOf, type WindowColumns } from "../index/segment.js";
import { termId } from "../index/term-ids.js";
import { placeOf, type ScopedView, type WindowPlace } from "./scope.js";

/** A `brief` is the prompt that one agent gives another. `speech` is a message of neither a user nor an assistant. */
export type TurnKind =
  "prompt" | "brief" | "answer" | "speech" | "thinking" | "call" | "result" | "summary" | "title" | "other";

const byLabel = (kinds: Readonly<Record<string, TurnKind>>): ReadonlyMap<number, TurnKind> =>
  new Map(Object.entries(kinds).map(([label, kind]) => [termId("label", label), kind]));

const BY_KIND = byLabel({
  message: "speech",
  thinking: "thinking",
  "tool-call": "call",
  "tool-result": "result",
  summary: "summary",
  title: "title",
});
const BY_ROLE = byLabel({ user: "prompt", agent: "brief", assistant: "answer" });

export const turnKindOf = (columns: WindowColumns, window: number): TurnKind => {
  const kind = BY_KIND.get(labelOf(columns, window, KIND)) ?? "other";
  return kind === "speech" ? (BY_ROLE.get(labelOf(columns, window, ROLE)) ?? kind) : kind;
};

/** How many windows of other sessions may lie between two turns of one, when several were written at once. */
const LONGEST_GAP = 64;

type Visit = (address: Address, columns: WindowColumns, window: number, segment: number) => boolean;

/** Visits the windows of a session before (-1) or after (1) a place, for as long as `visit` says so. */
const walk = (view: IndexView, from: WindowPlace, step: -1 | 1, visit: Visit): void => {
  const session = sessionOf(from.columns, from.window);
  let gap = 0;
  for (let segment = view.segmentAt(from.address), address = from.address + step; ; segment += step) {
    const columns = view.segments[segment]?.columns;
    if (columns === undefined) return;
    const base = view.bases[segment] ?? 0;
    for (; address >= base && address < base + columns.group.length; address += step) {
      gap = sessionOf(columns, address - base) === session ? 0 : gap + 1;
      if (gap === 0 ? !visit(address, columns, address - base, segment) : gap >= LONGEST_GAP) return;
    }
  }
};

/** The nearest visible window of each of the two documents before (-1) or after (1) a window in its session. */
export const turnsBeside = ({ view, filters }: ScopedView, from: Address, step: -1 | 1): Array<Address> => {
  const place = placeOf(view, from);
  const found: Array<Address> = [];
  let { sequence } = place;
  walk(view, place, step, (address, columns, window, segment) => {
    if (columns.sequence[window] !== sequence && filters[segment]?.allows(window)) {
      sequence = columns.sequence[window] ?? 0;
      found.push(address);
    }
    return found.length < 2 && Math.abs(address - from) < LONGEST_GAP;
  });
  return found;
};

export interface Exchange {
  /** A window of its prompt, if that was found. */
  prompt: WindowPlace | undefined;
  /** The first window of the assistant's message that ends it, if one does. */
  reply: WindowPlace | undefined;
  /** How many windows of tool calls it has. */
  calls: number;
  /** The address of its last window. */
  end: Address;
}

/** That of a document which is no turn of an agent's conversation. */
export const NO_EXCHANGE: Readonly<Exchange> = { prompt: undefined, reply: undefined, calls: 0, end: -1 };

/** Of a longer exchange, only so many windows to each side of a hit are looked at. */
const LONGEST_WALK = 512;

const opens = (kind: TurnKind): boolean => kind === "prompt" || kind === "brief";

const exchangeAt = (view: IndexView, place: WindowPlace): Exchange => {
  const own = turnKindOf(place.columns, place.window);
  if (own === "speech" || own === "other") return NO_EXCHANGE;
  const exchange: Exchange = { ...NO_EXCHANGE };
  const note = (kind: TurnKind, address: Address, sequence: number | undefined): void => {
    if (kind === "call") exchange.calls++;
    if (kind === "call" || kind === "result") exchange.reply = undefined;
    if (kind === "answer" && exchange.reply?.sequence !== sequence) exchange.reply = placeOf(view, address);
    exchange.end = address;
  };
  note(own, place.address, place.sequence);
  walk(view, place, 1, (address, columns, window) => {
    const kind = turnKindOf(columns, window);
    if (opens(kind) && columns.sequence[window] !== place.sequence) return false;
    note(kind, address, columns.sequence[window]);
    return address - place.address < LONGEST_WALK;
  });
  if (opens(own)) return { ...exchange, prompt: place };
  walk(view, place, -1, (address, columns, window) => {
    const kind = turnKindOf(columns, window);
    if (kind === "call") exchange.calls++;
    if (opens(kind)) exchange.prompt = placeOf(view, address);
    return !opens(kind) && place.address - address < LONGEST_WALK;
  });
  return exchange;
};

/** The exchange of each place. Places in one exchange share the object, so each exchange is walked once. */
export const exchangesOf = (view: IndexView, places: ReadonlyArray<WindowPlace>): ReadonlyMap<Address, Exchange> => {
  const exchanges = new Map<Address, Exchange>();
  const latest = new Map<number, Exchange>();
  for (const place of places.toSorted((one, other) => one.address - other.address)) {
    const session = sessionOf(place.columns, place.window);
    const known = latest.get(session);
    const exchange = known !== undefined && place.address <= known.end ? known : exchangeAt(view, place);
    if (exchange !== NO_EXCHANGE) latest.set(session, exchange);
    exchanges.set(place.address, exchange);
  }
  return exchanges;
};
