/** Turns drafted sessions into the lines of a suite: gives out ids and times, and labels the gold by its bytes. */

import { DocumentId, ProjectId, SessionId } from "../../schemas/document.js";
import {
  SUITE_FORMAT,
  type SuiteCase,
  type SuiteDocument,
  type SuiteHeader,
  type SuiteLine,
} from "../../schemas/evaluation/suite.js";
import { CORPUS_END } from "../corpus.js";
import type { Random } from "../random.js";
import type { Speaker } from "../wordings.js";

export interface DraftCase {
  readonly query: string;
  /** The part of the turn's text that answers the query. */
  readonly evidence: string;
  readonly tags: ReadonlyArray<string>;
  /** The first hit is recalled, and must give the evidence. */
  readonly recalled?: boolean;
}

export interface DraftTurn {
  readonly speaker: Speaker;
  readonly text: string;
  /** The cases whose gold this turn is. */
  readonly answers?: DraftCase | ReadonlyArray<DraftCase>;
}

export interface DraftSession {
  readonly project: string;
  readonly turns: ReadonlyArray<DraftTurn>;
}

export const KINDS: Readonly<Record<Speaker, Pick<SuiteDocument, "kind" | "role">>> = {
  user: { kind: "message", role: "user" },
  assistant: { kind: "message", role: "assistant" },
  "tool-call": { kind: "tool-call", role: "assistant" },
  "tool-result": { kind: "tool-result", role: "tool" },
};

/** Suites cover the last year of the corpora in which they are planted. */
export const YEAR = 365 * 86_400_000;

const caseOf = (id: string, draft: DraftCase, document: SuiteDocument, bytes: Buffer): SuiteCase => {
  const { query, evidence, tags, recalled } = draft;
  const start = bytes.indexOf(evidence);
  if (start < 0) throw new Error(`the gold of ${id} does not hold its evidence`);
  const gold = { documentId: document.id, start, end: start + Buffer.byteLength(evidence) };
  const { project, session } = document;
  const recall = recalled ? { recall: evidence } : {};
  return { type: "case", id, query, project, gold: [gold], goldSessions: [session], tags, ...recall };
};

/** Sessions are shuffled and numbered in time order, so neither an id nor a date tells gold from distractor. */
export const assemble = (
  random: Random,
  header: Pick<SuiteHeader, "name" | "description" | "labels">,
  sessions: ReadonlyArray<DraftSession>,
): Array<SuiteLine> => {
  const documents: Array<SuiteDocument> = [];
  const cases: Array<SuiteCase> = [];
  const gap = Math.floor(YEAR / sessions.length);
  for (const [number, { project, turns }] of random.shuffled(sessions).entries()) {
    const session = SessionId.make(`${header.name.charAt(0)}${random.hex(4)}${number}`);
    let createdAt = CORPUS_END - YEAR + number * gap;
    for (const [position, { speaker, text, answers }] of turns.entries()) {
      createdAt += 1000 * random.between(2, 120);
      const place = { id: DocumentId.make(`${session}-${position}`), project: ProjectId.make(project), session };
      const document: SuiteDocument = { type: "document", ...place, ...KINDS[speaker], createdAt, text };
      documents.push(document);
      const bytes = Buffer.from(text);
      for (const draft of [answers ?? []].flat()) {
        cases.push(caseOf(`${header.name}-${String(cases.length + 1).padStart(3, "0")}`, draft, document, bytes));
      }
    }
  }
  return [{ type: "suite", format: SUITE_FORMAT, ...header }, ...documents, ...cases];
};
