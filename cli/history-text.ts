/** Hits, sessions and conversations as text for a terminal. Stored text is indented, so it cannot forge a heading. */

import { shellWord } from "../archive/transcripts/agents.js";
import { agentInId } from "../archive/transcripts/format.js";
import type { Hit } from "../schemas/archive/results.js";
import { type Conversation, isFoldedAway, type Session, type Turn } from "../schemas/archive/sessions.js";
import { clipped } from "../text/printable.js";
import { counted, printable, table } from "./table.js";
import { localSpan, localTime } from "./times.js";

const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-([0-9a-f])[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$/;

/** As much of an id as tells it from others. Only a UUID of version 4 is random from its first digit. */
export const shortSession = (session: string): string => {
  const version = UUID.exec(session)?.[1];
  return version === undefined ? session : session.slice(0, version === "4" ? 8 : 18);
};

const fields = (...parts: ReadonlyArray<string | false | null | undefined>): string => parts.filter(Boolean).join("  ");

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** A tool's role says no more than its kind. */
const speakerOf = ({
  author,
  role,
  kind,
}: Pick<Turn, "author" | "kind"> & { role?: string | null | undefined }): string =>
  [author ?? (role === "tool" ? undefined : role), kind].filter(Boolean).join(" ");

const hitLines = (hit: Hit, place: string): ReadonlyArray<string> => {
  const parts = Object.entries(hit.explain ?? {}).flatMap(([part, score]) =>
    score === 0 ? [] : [`${part} ${score.toFixed(2)}`],
  );
  // The id of a transcript's document is a hash, which tells a reader nothing.
  const id = agentInId(hit.documentId) === undefined && hit.documentId;
  return [
    fields(hit.locator, localTime(hit.createdAt), hit.agent, speakerOf(hit), place, id),
    `    ${oneLine(hit.snippet)}`,
    ...(hit.explain ? [`    score ${hit.score.toFixed(2)} = ${parts.join(" + ")}`] : []),
  ];
};

const placeOf = ({ session, project }: Hit, withProject: boolean): string =>
  fields(`session ${shortSession(session)}`, withProject && project);

export const hitsText = (hits: ReadonlyArray<Hit>, withProject: boolean): string =>
  hits.flatMap((hit) => hitLines(hit, placeOf(hit, withProject)).map(printable)).join("\n");

/** For hits that come grouped. `sessions` gives the titles. */
export const groupedHitsText = (
  hits: ReadonlyArray<Hit>,
  sessions: ReadonlyArray<Session>,
  withProject: boolean,
): string =>
  hits
    .flatMap((hit, at) => {
      const lines = hitLines(hit, "").map((line) => `  ${line}`);
      if (hits[at - 1]?.session === hit.session && hits[at - 1]?.project === hit.project) return lines;
      const named = sessions.filter(({ session }) => session === hit.session);
      const { title } = named.find(({ project }) => project === hit.project) ?? named[0] ?? {};
      return [...(at > 0 ? [""] : []), fields(placeOf(hit, withProject), title), ...lines];
    })
    .map(printable)
    .join("\n");

/** A narrow terminal wraps the lines rather than show less of a title than this. */
const SHORTEST_TITLE = 30;

/** `width` is the terminal's, if there is one. */
export const sessionsText = (sessions: ReadonlyArray<Session>, withProject: boolean, width?: number): string => {
  const withFile = sessions.some(({ file }) => file !== undefined);
  const header = [
    "session",
    "last active",
    "agent",
    "messages",
    ...(withFile ? ["file"] : []),
    ...(withProject ? ["project"] : []),
    "title",
  ];
  const titled = (titleOf: (title: string) => string): string =>
    table(
      header,
      sessions.map(({ session, endedAt, agent, messages, file = null, project, title }) => [
        shortSession(session),
        localTime(endedAt),
        agent,
        messages,
        ...(withFile ? [file] : []),
        ...(withProject ? [project] : []),
        titleOf(title),
      ]),
    );
  if (!width) return titled((title) => title);
  const room = width - titled(() => "").indexOf("title") - 1;
  return titled((title) => clipped(title, Math.max(room, SHORTEST_TITLE)));
};

const indented = (text: string): ReadonlyArray<string> =>
  text
    .replace(/^(\s*\n)+|\s+$/g, "")
    .split(/\r?\n/)
    .map((line) => `    ${line.replaceAll("\t", "    ")}`.trimEnd());

const turnLines = (turn: Turn): ReadonlyArray<string> => [
  "",
  fields(speakerOf(turn), localTime(turn.createdAt), turn.hit && "<< the hit"),
  ...indented(turn.text),
  ...(turn.folded ? [`  (a part of ${counted(turn.bytes, "byte")}: recallgate recall ${turn.locator})`] : []),
];

const MOST_CALLS_SHOWN = 5;

/** A line for each of the first tool calls, and the size of the rest. */
const foldedLines = (work: ReadonlyArray<Turn>): ReadonlyArray<string> => {
  const shown = work.filter(({ kind }) => kind === "tool-call").slice(0, MOST_CALLS_SHOWN);
  const rest = work.filter((turn) => !shown.includes(turn));
  const bytes = rest.reduce((sum, turn) => sum + turn.bytes, 0);
  return [
    ...shown.map(({ text }) => `  > ${oneLine(text)}`),
    ...(rest.length > 0 ? [`  (${counted(rest.length, "step")} folded, ${counted(bytes, "byte")})`] : []),
  ];
};

const bodyLines = (turns: ReadonlyArray<Turn>, tools: boolean): ReadonlyArray<string> => {
  const blocks: Array<ReadonlyArray<string>> = [];
  let work: Array<Turn> = [];
  for (const [at, turn] of turns.entries()) {
    if (!tools && isFoldedAway(turns, at)) work.push(turn);
    else {
      blocks.push(foldedLines(work), turnLines(turn));
      work = [];
    }
  }
  return [...blocks.flat(), ...foldedLines(work)];
};

export const conversationText = (conversation: Conversation, tools: boolean): string => {
  const { title, session, project, agent, startedAt, endedAt, messages, parentSession, resume } = conversation;
  const { turns, earlier, later } = conversation;
  return [
    `Title:    ${title}`,
    `Session:  ${session}${parentSession ? `, from ${parentSession}` : ""}`,
    `Project:  ${project}`,
    `When:     ${fields(localSpan(startedAt, endedAt), agent, counted(messages, "message"))}`,
    ...(resume ? [`Resume:   cd ${shellWord(resume.folder)} && ${resume.command}`] : []),
    ...(earlier > 0 ? ["", `(${counted(earlier, "earlier turn")})`] : []),
    ...bodyLines(turns, tools),
    ...(later > 0 ? ["", `(${counted(later, "later turn")})`] : []),
  ]
    .map(printable)
    .join("\n");
};
