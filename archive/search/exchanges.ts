/**
 * The shape of a conversation, from what the index keeps in memory. An _exchange_ is a prompt and all that follows it in
 * its session up to the next prompt: thinking, tool calls and their results, remarks between them, and the reply.
 */
import type { Address, IndexView } from "../index/catalog.js";
import { KIND, labelOf, ROLE, sessionOf, type WindowColumns } from "../index/segment.js";
import { termId } from "../index/term-ids.js";
import { placeOf, type ScopedView, type WindowPlace } from "./scope.js";

/** A `brief` is the prompt that one agent gives another. `speech` is a message of neither a user nor an assistant. */
export type TurnKind = "prompt" | "brief" | "answer" | "speech" | "thinking" | "call" | "result" | "other";

const label = (name: string): number => termId("label", name);
const [MESSAGE, THINKING, CALL, RESULT] = ["message", "thinking", "tool-call", "tool-result"].map(label);
const [USER, AGENT, ASSISTANT] = ["user", "agent", "assistant"].map(label);

export const turnKindOf = (columns: WindowColumns, window: number): TurnKind => {
  const kind = labelOf(columns, window, KIND);
  if (kind === CALL) return "call";
  if (kind === RESULT) return "result";
  if (kind === THINKING) return "thinking";
  if (kind !== MESSAGE) return "other";
  const role = labelOf(columns, window, ROLE);
  if (role === ASSISTANT) return "answer";
  if (role === USER) return "prompt";
  return role === AGENT ? "brief" : "speech";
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

const knownExchanges = new WeakMap<ScopedView, Map<Address, Exchange>>();

/**
 * The exchanges of these places, and of all others that the search has asked about. Places in one exchange share the
 * object, so each exchange is walked once.
 */
export const exchangesOf = (scoped: ScopedView, places: ReadonlyArray<WindowPlace>): ReadonlyMap<Address, Exchange> => {
  const known = knownExchanges.get(scoped) ?? new Map<Address, Exchange>();
  knownExchanges.set(scoped, known);
  const latest = new Map<number, Exchange>();
  for (const place of places.toSorted((one, other) => one.address - other.address)) {
    const session = sessionOf(place.columns, place.window);
    const open = latest.get(session);
    const exchange =
      known.get(place.address) ?? (open && place.address <= open.end ? open : exchangeAt(scoped.view, place));
    if (exchange === NO_EXCHANGE) continue;
    latest.set(session, exchange);
    known.set(place.address, exchange);
    if (exchange.prompt) known.set(exchange.prompt.address, exchange);
    if (exchange.reply) known.set(exchange.reply.address, exchange);
  }
  return known;
};
