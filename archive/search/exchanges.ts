/**
 * The shape of a conversation, from what the index keeps in memory. An _exchange_ is a prompt and all that follows it in
 * its session up to the next prompt: thinking, tool calls and their results, remarks between them, and the reply.
 */

import type { Address, IndexView } from "../index/catalog.js";
import { KIND, labelOf, ROLE, sequenceAt, sessionOf, type WindowColumns } from "../index/segment.js";
import { termId } from "../index/term-ids.js";
import { Attached } from "./attached.js";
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

/** Visits the windows of a session before (-1) or after (1) a place. It starts at that place. */
class SessionWalk {
  address: Address;
  segment: number;
  columns: WindowColumns;
  window: number;
  private readonly session: number;

  constructor(
    private readonly view: IndexView,
    { address, segment, columns, window }: WindowPlace,
    private readonly step: -1 | 1,
  ) {
    this.address = address;
    this.segment = segment;
    this.columns = columns;
    this.window = window;
    this.session = sessionOf(columns, window);
  }

  get sequence(): number {
    return sequenceAt(this.columns, this.window);
  }

  get place(): WindowPlace {
    const { address, segment, columns, window, sequence } = this;
    return { address, segment, columns, window, sequence };
  }

  next(): boolean {
    const { view, step } = this;
    for (let gap = 0; gap < LONGEST_GAP; gap++) {
      this.address += step;
      this.window += step;
      if (this.window < 0 || this.window >= this.columns.count) {
        if (this.address < 0 || this.address >= view.windows) return false;
        ({ segment: this.segment, columns: this.columns, window: this.window } = placeOf(view, this.address));
      }
      if (sessionOf(this.columns, this.window) === this.session) return true;
    }
    return false;
  }
}

/** The nearest visible window of each of the two documents before (-1) or after (1) a window in its session. */
export const turnsBeside = ({ view, filters }: ScopedView, from: Address, step: -1 | 1): Array<Address> => {
  const walk = new SessionWalk(view, placeOf(view, from), step);
  const found: Array<Address> = [];
  for (let { sequence } = walk; found.length < 2 && Math.abs(walk.address - from) < LONGEST_GAP && walk.next(); ) {
    if (walk.sequence === sequence || !filters[walk.segment]?.allows(walk.window)) continue;
    sequence = walk.sequence;
    found.push(walk.address);
  }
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
  const exchange: Exchange = { prompt: opens(own) ? place : undefined, reply: undefined, calls: 0, end: -1 };
  const forwards = new SessionWalk(view, place, 1);
  do {
    const kind = turnKindOf(forwards.columns, forwards.window);
    if (opens(kind) && forwards.sequence !== place.sequence) break;
    if (kind === "call") exchange.calls++;
    if (kind === "call" || kind === "result") exchange.reply = undefined;
    if (kind === "answer" && exchange.reply?.sequence !== forwards.sequence) exchange.reply = forwards.place;
    exchange.end = forwards.address;
  } while (forwards.address - place.address < LONGEST_WALK && forwards.next());
  const backwards = new SessionWalk(view, place, -1);
  while (exchange.prompt === undefined && place.address - backwards.address < LONGEST_WALK && backwards.next()) {
    const kind = turnKindOf(backwards.columns, backwards.window);
    if (kind === "call") exchange.calls++;
    if (opens(kind)) exchange.prompt = backwards.place;
  }
  return exchange;
};

const knownExchanges = new Attached<ScopedView, Map<Address, Exchange>>();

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
    known.set(place.address, exchange);
    if (exchange === open) continue;
    latest.set(session, exchange);
    if (exchange.prompt) known.set(exchange.prompt.address, exchange);
    if (exchange.reply) known.set(exchange.reply.address, exchange);
  }
  return known;
};
