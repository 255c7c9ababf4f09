/**
 * Turns the filters of a request into a narrower view, and refuses a name that no document has. The index knows labels
 * only by their hashes, so names are read from the records, and only for a prefix or a suggestion.
 */
import { Array as Arrays, Effect } from "effect";
import { distance } from "fastest-levenshtein";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Filters } from "../../schemas/archive/requests.js";
import { type DocumentFields, MEMORY_KIND, NOTE_KINDS } from "../../schemas/document.js";
import { InputError, suggestion } from "../../schemas/input-error.js";
import { agentOf, FILE_USES, type FileUse, fileIdsFor } from "../index/metadata.js";
import { END, PostingsCursor } from "../index/postings.js";
import {
  AGENT,
  KIND,
  LABELS,
  labelOf,
  PROJECT,
  ROLE,
  SESSION,
  sequenceAt,
  sessionKey,
  sessionOf,
} from "../index/segment.js";
import { type TermId, termId } from "../index/term-ids.js";
import type { Parts } from "../parts.js";
import type { Sequence } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { Records } from "../store/records.js";
import { AGENT_NAMES } from "../transcripts/agents.js";
import { runsOf } from "./ranges.js";
import { postingsInScope, type ScopedView } from "./scope.js";
import type { Searching } from "./steps.js";

type Checking<A> = Effect.Effect<A, StoreError | InputError, Parts>;

interface Label {
  readonly noun: string;
  readonly offset: number;
  readonly nameIn: (fields: DocumentFields) => string | undefined;
  /** No mistake, even in a store that has none of them yet. */
  readonly usual: ReadonlyArray<string>;
}

const KINDS: Label = {
  noun: "kind",
  offset: KIND,
  nameIn: ({ kind }) => kind,
  usual: ["message", "tool-call", "tool-result", "thinking", "summary", "title", ...NOTE_KINDS, MEMORY_KIND],
};
const ROLES: Label = {
  noun: "role",
  offset: ROLE,
  nameIn: ({ role }) => role,
  usual: ["user", "assistant", "agent", "tool", "system"],
};
const AGENTS: Label = { noun: "agent", offset: AGENT, nameIn: agentOf, usual: AGENT_NAMES };
const SESSIONS: Label = { noun: "session", offset: SESSION, nameIn: ({ session }) => session, usual: [] };

/** The project of each group of windows that has a label, in scope or not. */
const projectsWith = ({ view }: ScopedView, { offset }: Label, name: string): Array<TermId> => {
  const id = termId("label", name);
  const projects: Array<TermId> = [];
  for (const { labels } of view.segments.map(({ columns }) => columns)) {
    for (let at = labels.indexOf(id); at >= 0; at = labels.indexOf(id, at + 1))
      if (at % LABELS === offset) projects.push(labels[at - offset + PROJECT] ?? 0);
  }
  return projects;
};

const projectIdsOf = ({ visible }: ScopedView): ReadonlyArray<TermId> | undefined =>
  visible.projects?.map((name) => termId("label", name));

/** A hash always stands for the same name, so these hold for every store. */
const knownNames = new Map<TermId, string>();
const MOST_KNOWN_NAMES = 50_000;
const RECORDS_AT_ONCE = 512;

/** The names that a label has in the projects of a view. */
const namesOf: (scoped: ScopedView, label: Label) => Searching<Array<string>> = Effect.fnUntraced(function* (
  scoped,
  { offset, nameIn },
) {
  const [records, states] = yield* Effect.all([Records, Liveness]);
  const projects = projectIdsOf(scoped);
  const samples = new Map<TermId, Sequence>();
  for (const { columns } of scoped.view.segments) {
    const firsts = runsOf(columns, SESSION);
    for (const [run, first] of firsts.entries()) {
      if (projects?.includes(labelOf(columns, first, PROJECT)) === false) continue;
      for (let window = first, end = firsts[run + 1] ?? columns.count; window < end; window++) {
        const sequence = sequenceAt(columns, window);
        if (states.isRetired(sequence)) continue;
        samples.set(labelOf(columns, window, offset), sequence);
        if (offset === SESSION) break;
      }
    }
  }
  const names = [...samples.keys()].flatMap((id) => knownNames.get(id) ?? []);
  const unread = [...samples].flatMap(([id, sequence]) => (knownNames.has(id) ? [] : [sequence]));
  for (const batch of Arrays.chunksOf(unread, RECORDS_AT_ONCE)) {
    for (const record of yield* records.get(batch)) {
      const name = record && nameIn(record.fields);
      if (name === undefined) continue;
      names.push(name);
      if (knownNames.size < MOST_KNOWN_NAMES) knownNames.set(termId("label", name), name);
    }
  }
  return names;
});

const unknown = ({ noun }: Label, name: string, known: ReadonlyArray<string>): InputError =>
  new InputError({
    reason: `unknown ${noun} ${JSON.stringify(name)}; ${known.length > 0 ? suggestion(name, known) : "there is none yet"}`,
  });

/** A name that the index lacks may be in a document that it has yet to take in. */
const isBehind = ({ view }: ScopedView): Searching<boolean> =>
  Effect.map(Liveness, ({ last }) => view.through < last || view.outdated > 0);

const checkNames: (scoped: ScopedView, label: Label, names?: ReadonlyArray<string>) => Checking<void> =
  Effect.fnUntraced(function* (scoped, label, names = []) {
    const wrong = names.find((name) => !label.usual.includes(name) && projectsWith(scoped, label, name).length === 0);
    if (wrong === undefined || (yield* isBehind(scoped))) return;
    return yield* unknown(label, wrong, Arrays.union(label.usual, yield* namesOf(scoped, label)));
  });

const MOST_SHOWN = 5;

/** A subagent's id is its parent's, a slash and its own. It does not make a prefix of its parent's ambiguous. */
const isChildOfAny = (sessions: ReadonlySet<string>, session: string): boolean =>
  session.includes("/") && sessions.has(session.slice(0, session.lastIndexOf("/")));

/** People type the start of an id, so a mistake is looked for in starts of that length. */
const unknownSession = (name: string, known: ReadonlyArray<string>): InputError => {
  const near = known.find((session) => distance(name, session.slice(0, name.length)) <= Math.min(2, name.length >> 2));
  const remedy = near ? `did you mean ${JSON.stringify(near)}?` : "list the sessions for their ids";
  return new InputError({ reason: `unknown session ${JSON.stringify(name)}; ${remedy}` });
};

/** The sessions in the view's projects that have an id, or the only id with this prefix, as `sessionOf` gives them. */
const sessionsNamed: (scoped: ScopedView, name: string) => Checking<ReadonlyArray<number>> = Effect.fnUntraced(
  function* (scoped, name) {
    const wanted = projectIdsOf(scoped);
    const anywhere = projectsWith(scoped, SESSIONS, name);
    const projects = anywhere.filter((project) => wanted?.includes(project) ?? true);
    if (projects.length > 0) return projects.map((project) => sessionKey(project, termId("label", name)));
    const known = yield* namesOf(scoped, SESSIONS);
    const starting = new Set(known.filter((session) => session.startsWith(name)));
    const [only, ...others] = [...starting].filter((session) => !isChildOfAny(starting, session));
    if (only !== undefined && others.length === 0) return yield* sessionsNamed(scoped, only);
    if (only !== undefined) {
      const shown = [only, ...others].slice(0, MOST_SHOWN).join(", ");
      const reason = `${others.length + 1} sessions begin with ${JSON.stringify(name)}, such as ${shown}; give more of the id`;
      return yield* new InputError({ reason });
    }
    const everywhere = wanted ? yield* namesOf(scoped.within({ projects: undefined }), SESSIONS) : known;
    if (everywhere.some((session) => session.startsWith(name)))
      return yield* new InputError({ reason: `the session ${name} is of another project; name that, or search all` });
    return (yield* isBehind(scoped)) ? [] : yield* unknownSession(name, known.toSorted());
  },
);

/** The sessions in which a document in scope used a file, as `sessionOf` gives them. An edit counts before a read. */
export const sessionsWithFile: (scoped: ScopedView, file: string) => Searching<ReadonlyMap<number, FileUse>> =
  Effect.fnUntraced(function* (scoped, file) {
    const { filters, visible } = scoped;
    const sessions = new Map<number, FileUse>();
    for (const use of FILE_USES) {
      const terms = yield* postingsInScope(scoped, fileIdsFor(use, file, visible.projects ?? []));
      for (const [at, filter] of filters.entries()) {
        for (const cursor of terms.flatMap(({ lists }) => (lists[at] ? [new PostingsCursor(lists[at])] : []))) {
          while (cursor.next() !== END)
            if (filter.allows(cursor.window)) sessions.set(sessionOf(filter.columns, cursor.window), use);
        }
      }
    }
    return sessions;
  });

export const filtered: (scoped: ScopedView, filters: Filters) => Checking<ScopedView> = Effect.fnUntraced(function* (
  scoped,
  { after, roles, agents, sessions, file },
) {
  yield* checkNames(scoped, KINDS, scoped.visible.kinds);
  if ([after, roles, agents, sessions, file].every((filter) => filter === undefined)) return scoped;
  yield* checkNames(scoped, ROLES, roles);
  yield* checkNames(scoped, AGENTS, agents);
  const named = sessions && (yield* Effect.forEach(sessions, (name) => sessionsNamed(scoped, name))).flat();
  // The call that used the file need not be of the kind that is searched for.
  const using = file === undefined ? undefined : yield* sessionsWithFile(scoped.within({ kinds: undefined }), file);
  const kept = named?.filter((session) => using?.has(session) ?? true) ?? using?.keys();
  return scoped.within({ after, roles, agents, sessions: kept && new Set(kept) });
});
