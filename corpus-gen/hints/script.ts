/** A hint suite while it is being written: a project's history, and the messages that are then put to it. */
import type { Route } from "../../schemas/archive/hints.js";
import { CORPUS_END } from "../corpus.js";
import { itemAt, type Random } from "../random.js";

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
/** When the messages are sent. */
export const NOW = CORPUS_END;

export interface HistoryTurn {
  readonly role: "user" | "assistant" | "tool";
  readonly text: string;
  readonly supersedes?: string;
  readonly expiresAt?: number;
}

export interface HistoryDocument extends HistoryTurn {
  readonly id: string;
  readonly project: string;
  readonly session: string;
  readonly kind: string;
  readonly createdAt: number;
}

export interface HintCase {
  readonly id: string;
  readonly suite: "hints" | "mixed-evidence";
  readonly tags: ReadonlyArray<string>;
  readonly project: string;
  /** Cases of one session are one branch, in their order. */
  readonly session: string;
  readonly message: string;
  readonly now: number;
  readonly visible?: ReadonlyArray<string>;
  /** A session that the message continues, whose documents are all in the context. */
  readonly continues?: string;
  /** The document that should be disclosed, and the words of it that answer. */
  readonly gold?: { readonly source: string; readonly answer: string };
  /** The phrase that a marker should hold. */
  readonly concept?: string;
  readonly route?: Route;
  /** A value that has been replaced. */
  readonly outdated?: string;
}

export const fill = (template: string, slots: Readonly<Record<string, string>>): string =>
  template.replace(/<(\w+)>/g, (slot, name: string) => slots[name] ?? slot);

export class HintScript {
  readonly documents: Array<HistoryDocument> = [];
  readonly cases: Array<HintCase> = [];

  constructor(
    readonly random: Random,
    readonly project: string,
  ) {}

  /** Writes a session of this many days ago, and gives its last turn. */
  tell(daysAgo: number, turns: ReadonlyArray<HistoryTurn>, after: ReadonlyArray<HistoryTurn> = []): HistoryDocument {
    const { project, random, documents } = this;
    const session = `s${random.hex(8)}`;
    const start = NOW - daysAgo * DAY - random.below(HOUR);
    const written = [...turns, ...after].map((turn, at) => {
      const kind = turn.role === "tool" ? "tool-result" : "message";
      return { ...turn, id: `${session}-${at}`, project, session, kind, createdAt: start + at * 30_000 };
    });
    documents.push(...written);
    return itemAt(written, turns.length - 1);
  }

  ask(tags: ReadonlyArray<string>, message: string, rest: Partial<HintCase> = {}): void {
    const id = `${this.project}-${String(this.cases.length + 1).padStart(3, "0")}`;
    this.cases.push({ id, suite: "hints", tags, project: this.project, session: id, message, now: NOW, ...rest });
  }
}
