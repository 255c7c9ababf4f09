/**
 * Later-use cases: the query is something that a user said, and the gold is the earlier document whose rare identifiers
 * the assistant then used, although they were neither in the message nor in the recent conversation.
 */
import type { Document, ProjectId } from "../../schemas/document.js";
import type { SuiteCase } from "../../schemas/evaluation/suite.js";
import { countTokens } from "../../text/tokens.js";
import { type Anchor, fingerprintOf } from "./identifiers.js";

/** An identifier is rare if no more earlier documents hold it. */
const MOST_HOLDERS = 3;
/** One shared identifier may be chance. */
const FEWEST_SHARED = 2;
/** "Yes" and "go on" ask for nothing that a search could find. */
const FEWEST_WORDS = 5;
const LONGEST_QUERY = 4000;

/** A document without its text. */
interface Turn extends Pick<Document, "id" | "session" | "createdAt"> {
  readonly speaker: "user" | "assistant" | "other";
  readonly tokens: number;
  readonly identifiers: Float64Array;
  readonly query: string | undefined;
}

const speakerOf = ({ kind, role }: Document): Turn["speaker"] => {
  if (kind === "message" && (role === "user" || role === "human")) return "user";
  return role === "assistant" || (kind === "tool-call" && role !== "user") ? "assistant" : "other";
};

/** The identifiers of the message at `at`, and of what precedes it in its session up to `windowTokens`. */
const inWindow = (session: ReadonlyArray<Turn>, at: number, windowTokens: number): Set<number> => {
  const seen = new Set(session[at]?.identifiers);
  for (let back = at - 1, room = windowTokens; back >= 0 && room > 0; back--) {
    for (const identifier of session[back]?.identifiers ?? []) seen.add(identifier);
    room -= session[back]?.tokens ?? 0;
  }
  return seen;
};

/** The identifiers that the assistant wrote in its reply to the message at `at`, other than those that it could see. */
const broughtUp = (session: ReadonlyArray<Turn>, at: number, visible: ReadonlySet<number>): ReadonlyArray<number> => {
  const used = new Set<number>();
  for (let next = at + 1, turn = session[next]; turn !== undefined && turn.speaker !== "user"; turn = session[++next]) {
    if (turn.speaker === "assistant") for (const identifier of turn.identifiers) used.add(identifier);
  }
  return [...used].filter((identifier) => !visible.has(identifier));
};

/** For each identifier its earliest holders, one more than a rare one has. */
const earliestHolders = (turns: ReadonlyArray<Turn>): ReadonlyMap<number, ReadonlyArray<Turn>> => {
  const holders = new Map<number, Array<Turn>>();
  for (const turn of turns) {
    for (const identifier of turn.identifiers) {
      const earlier = holders.get(identifier);
      if (earlier === undefined) holders.set(identifier, [turn]);
      else if (earlier.length <= MOST_HOLDERS) earlier.push(turn);
    }
  }
  return holders;
};

/** The document that shares the most of them. Of several that share as many, the latest. */
const sourceOf = (
  used: ReadonlyArray<number>,
  holders: ReadonlyMap<number, ReadonlyArray<Turn>>,
  before: number,
): Turn | undefined => {
  const shared = new Map<Turn, number>();
  for (const identifier of used) {
    const earlier = holders.get(identifier)?.filter(({ createdAt }) => createdAt < before) ?? [];
    if (earlier.length <= MOST_HOLDERS) for (const turn of earlier) shared.set(turn, (shared.get(turn) ?? 0) + 1);
  }
  const [best] = [...shared].sort(
    ([one, count], [other, otherCount]) => otherCount - count || other.createdAt - one.createdAt,
  );
  return best !== undefined && best[1] >= FEWEST_SHARED ? best[0] : undefined;
};

function* casesOf(project: ProjectId, turns: ReadonlyArray<Turn>, windowTokens: number): Generator<SuiteCase> {
  const holders = earliestHolders(turns);
  const sessions = new Map<string, Array<Turn>>();
  for (const turn of turns) if (!sessions.get(turn.session)?.push(turn)) sessions.set(turn.session, [turn]);
  for (const session of sessions.values()) {
    for (const [at, { id, query, createdAt: before, session: asking }] of session.entries()) {
      if (query === undefined) continue;
      const source = sourceOf(broughtUp(session, at, inWindow(session, at, windowTokens)), holders, before);
      if (source === undefined) continue;
      yield {
        type: "case",
        id: `later-use-${fingerprintOf(`${id} ${project}`).toString(36)}`,
        query,
        project,
        before,
        gold: [{ documentId: source.id }],
        tags: ["later-use", source.session === asking ? "same-session" : "other-session"],
      };
    }
  }
}

export class LaterUseCases {
  private readonly projects = new Map<ProjectId, Array<Turn>>();

  add(document: Document, anchors: ReadonlyArray<Anchor>): void {
    const { id, project, session, createdAt, text } = document;
    const speaker = speakerOf(document);
    const asks = speaker === "user" && text.length <= LONGEST_QUERY && text.trim().split(/\s+/).length >= FEWEST_WORDS;
    const names = anchors.map((anchor) => (anchor.kind === "commit" ? anchor.text.slice(0, 7) : anchor.text));
    const identifiers = Float64Array.from(new Set(names), fingerprintOf);
    const turn = {
      id,
      session,
      createdAt,
      speaker,
      tokens: countTokens(text),
      identifiers,
      query: asks ? text : undefined,
    };
    if (!this.projects.get(project)?.push(turn)) this.projects.set(project, [turn]);
  }

  /** Of more than `most`, those whose ids sort first, which is a shuffled order. */
  cases(windowTokens: number, most: number): ReadonlyArray<SuiteCase> {
    return [...this.projects]
      .flatMap(([project, turns]) => [
        ...casesOf(
          project,
          turns.toSorted((one, other) => one.createdAt - other.createdAt),
          windowTokens,
        ),
      ])
      .sort((one, other) => (one.id < other.id ? -1 : 1))
      .slice(0, most);
  }
}
