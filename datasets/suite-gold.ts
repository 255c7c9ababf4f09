/** Checks that the gold of a suite's cases can be found in its documents. Only ids and lengths are kept. */
import type { Gold, SuiteCase, SuiteDocument } from "../schemas/evaluation/suite.js";

export interface Problem {
  readonly field: string;
  readonly reason: string;
}

interface Project {
  /** In UTF-8 bytes, of each document's latest version. */
  readonly lengths: Map<string, number>;
  readonly sessions: Set<string>;
}

const itemProblem = ({ documentId, start, end }: Gold, length: number | undefined): Problem | undefined => {
  if (length === undefined) return { field: "documentId", reason: `its project has no document "${documentId}"` };
  if (start === undefined && end === undefined) return undefined;
  if (start === undefined || end === undefined) {
    return { field: start === undefined ? "start" : "end", reason: "is missing; give both start and end, or neither" };
  }
  if (end <= start) return { field: "end", reason: `must be above start (${start}), since it is exclusive` };
  if (end > length) return { field: "end", reason: `is ${end}, but "${documentId}" has only ${length} bytes` };
  return undefined;
};

export class GoldCheck {
  readonly #projects = new Map<string, Project>();

  add({ project: name, id, session, text }: SuiteDocument): void {
    const project = this.#projects.get(name) ?? { lengths: new Map(), sessions: new Set() };
    project.lengths.set(id, Buffer.byteLength(text));
    project.sessions.add(session);
    this.#projects.set(name, project);
  }

  problem({ project: name, gold, goldSessions = [], latest, recall }: Omit<SuiteCase, "query">): Problem | undefined {
    const project = this.#projects.get(name);
    if (project === undefined) return { field: "project", reason: `no document is in the project "${name}"` };
    if (latest && recall !== undefined) return { field: "recall", reason: 'cannot be combined with "latest"' };
    if (latest && !project.sessions.has(latest.session)) {
      return { field: "latest.session", reason: `its project has no session "${latest.session}"` };
    }
    const listed = new Set<string>();
    for (const [at, item] of gold.entries()) {
      const problem = itemProblem(item, project.lengths.get(item.documentId));
      if (problem) return { ...problem, field: `gold[${at}].${problem.field}` };
      const key = `${item.start} ${item.end} ${item.documentId}`;
      if (listed.has(key)) return { field: `gold[${at}]`, reason: "repeats an earlier item, and would count twice" };
      listed.add(key);
    }
    if (gold.every(({ relevance = 1 }) => relevance < 1)) {
      return { field: "gold", reason: "has no item with a relevance of 1 or more, so no answer could be right" };
    }
    const at = goldSessions.findIndex((session) => !project.sessions.has(session));
    if (at < 0) return undefined;
    return { field: `goldSessions[${at}]`, reason: `its project has no session "${goldSessions[at]}"` };
  }
}
