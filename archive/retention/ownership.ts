/**
 * Whose words a message of a transcript is, and so what forgetting does to it. Forks and resumed sessions replay their
 * parents, and a transcript whose folder has changed is stored in two projects, so one message may have many sightings.
 * Forgetting its owner removes them all, and forgetting another session only that session's. The answer is a function
 * of the set of sightings, which is why the order of imports does not matter.
 */
import { Array as Arrays, Clock, Effect } from "effect";
import type { ForgetRequest } from "../../schemas/archive/requests.js";
import type { DocumentFields, ProjectId, SessionId } from "../../schemas/document.js";
import type { Head, Sighting } from "../store/head.js";
import { Projects } from "../store/projects.js";
import type { StoredRecord } from "../store/record.js";
import { replayName, sessionDigest, type Tombstone } from "../store/tombstones.js";
import { agentInId } from "../transcripts/format.js";

type Selector = (fields: DocumentFields) => boolean;

export const selector = ({
  project,
  documents,
  session,
  kinds,
  before,
  expired,
}: ForgetRequest): Effect.Effect<Selector, never, Projects> =>
  Effect.map(Effect.all([Projects, Clock.currentTimeMillis]), ([projects, now]) => {
    const names = project && projects.namesOf(project);
    const ids = documents && new Set(documents);
    const resolved = new Map<ProjectId, ProjectId>();
    const presentName = (stored: ProjectId): ProjectId => {
      const name = resolved.get(stored) ?? projects.resolve(stored);
      resolved.set(stored, name);
      return name;
    };
    // A transcript whose folder has since joined a repository is that repository's at its next import.
    const isInProject: Selector = (fields) =>
      !names ||
      names.includes(fields.project) ||
      (agentInId(fields.id) !== undefined && names.includes(presentName(fields.project)));
    return (fields) =>
      (ids?.has(fields.id) ?? true) &&
      (kinds?.includes(fields.kind) ?? true) &&
      (session === undefined || fields.session === session) &&
      (before === undefined || fields.createdAt < before) &&
      (expired === undefined || (fields.expiresAt !== undefined && fields.expiresAt <= now)) &&
      isInProject(fields);
  });

/** One stored version of a message, with the head of its id in its project. */
export interface Held {
  readonly record: StoredRecord;
  readonly head: Head | undefined;
  readonly tombstone?: Tombstone | undefined;
}

/** The versions of one message, in every project. */
type Message = ReadonlyArray<Held>;

export interface ForgetSelection {
  readonly selects: Selector;
  /** The session that the request names, if it names one. */
  readonly session?: SessionId | undefined;
  /** The request names documents, whoever said them. */
  readonly byId?: boolean;
  readonly byRule?: true;
}

export interface Verdict {
  readonly versions: ReadonlyArray<Held>;
  /** The sessions that lose the message. */
  readonly leaving: ReadonlySet<SessionId>;
  /** Whether another session keeps it. */
  readonly stays: boolean;
  readonly tombstone: Tombstone;
}

/** The time of each session's last message, be it a replay. */
export type SessionEnds = ReadonlyMap<SessionId, number>;

export const sightingsOf = ({ record: { fields, sequence }, head }: Held): ReadonlyArray<Sighting> => {
  // The head speaks of the latest version only. An earlier one of a fork has given way to its original.
  const marks =
    head?.s === sequence
      ? { copy: head.copy, firsthand: head.firsthand }
      : { copy: fields.parentSession !== undefined || undefined };
  const own = { session: fields.session, at: fields.createdAt, parent: fields.parentSession };
  return [{ ...own, ...marks }, ...(head?.also ?? [])];
};

export const isOnlyReplayed = (versions: Message): boolean => versions.flatMap(sightingsOf).every(({ copy }) => copy);

/** Versions are of one message if they share an id, or if some are replays with the time and the text of the others. */
export const messagesAmong = (versions: ReadonlyArray<Held>): ReadonlyArray<Message> => {
  const byId = Object.values(Arrays.groupBy(versions, ({ record }) => record.fields.id));
  const alike = Arrays.groupBy(byId, ([{ record }]) => replayName(record.fields, record.body) ?? record.fields.id);
  return Object.values(alike).flatMap((group) => {
    const [said, replayed] = Arrays.partition(group, isOnlyReplayed);
    const parents = new Set(replayed.flat().map(({ record }) => record.fields.parentSession));
    const source = said.find((one) => one.some(({ record }) => parents.has(record.fields.session))) ?? said[0];
    return [[...(source ?? []), ...replayed.flat()], ...said.filter((one) => one !== source)];
  });
};

const least = <A>(all: ReadonlyArray<A>, measure: (one: A) => number): ReadonlyArray<A> => {
  const smallest = Math.min(...all.map(measure));
  return all.filter((one) => measure(one) === smallest);
};

/**
 * Not every replay is marked as one. Of the sightings that are not, a parent's comes before its fork's, an earlier one
 * before a later, and a firsthand one before others. Of the rest it is that of the session which ended first, since a
 * resumed session goes on from there.
 */
const firstSaid = (sightings: ReadonlyArray<Sighting>, ends: SessionEnds): ReadonlyArray<Sighting> => {
  const unmarked = sightings.filter(({ copy }) => !copy);
  const eldest = unmarked.filter(({ parent }) => !sightings.some(({ session }) => session === parent));
  const earliest = least(eldest.length > 0 ? eldest : unmarked, ({ at }) => at);
  const witnessed = least(earliest, ({ firsthand }) => (firsthand ? 0 : 1));
  return least(witnessed, ({ session, at }) => ends.get(session) ?? at);
};

/** With only replays in the store, the words are taken for those of the ancestors at which the trail ends. */
const absentOwners = (sightings: ReadonlyArray<Sighting>, tombstone: Tombstone | undefined): ReadonlyArray<string> => {
  const seen = [...sightings.map(({ session }) => sessionDigest(session)), ...(tombstone?.barred ?? [])];
  const parents = sightings.flatMap(({ parent }) => (parent === undefined ? [] : [sessionDigest(parent)]));
  return [...parents.filter((parent) => !seen.includes(parent)), ...(tombstone?.owners ?? [])];
};

const stillAdmitted = (said: ReadonlyArray<Sighting>): Tombstone["admits"] => {
  const [first] = said;
  if (first === undefined) return "originals";
  const parents = said.flatMap(({ parent }) => (parent === undefined ? [] : [sessionDigest(parent)]));
  return parents.length === 0 && first.firsthand ? "none" : { parents, at: first.at };
};

/** Undefined if the selection leaves the message as it is. */
export const judge = (
  versions: Message,
  { selects, session: named, byId, byRule }: ForgetSelection,
  ends: SessionEnds,
): Verdict | undefined => {
  const tombstone = versions.find((held) => held.tombstone)?.tombstone;
  const sightings = versions.flatMap(sightingsOf);
  const said = firstSaid(sightings, ends);
  const owners =
    said.length > 0 ? said.map(({ session }) => sessionDigest(session)) : absentOwners(sightings, tombstone);
  const selected = versions.flatMap((held) =>
    sightingsOf(held).filter(({ session, at }) => selects({ ...held.record.fields, session, createdAt: at })),
  );
  const namesOwner =
    named !== undefined &&
    owners.includes(sessionDigest(named)) &&
    versions.some(({ record }) => selects({ ...record.fields, session: named }));
  if (selected.length === 0 && !namesOwner) return undefined;

  const isWhole = byId || namesOwner || selected.some(({ session }) => owners.includes(sessionDigest(session)));
  const leaving = new Set((isWhole ? sightings : selected).map(({ session }) => session));
  const barred = [...leaving, ...(named === undefined ? [] : [named])].map(sessionDigest);
  const afterOwner = byId || tombstone?.admits === "none" ? "none" : stillAdmitted(said);
  return {
    versions,
    leaving,
    stays: sightings.some(({ session }) => !leaving.has(session)),
    tombstone: {
      barred: [...new Set([...versions.flatMap((held) => held.tombstone?.barred ?? []), ...barred])],
      owners: [...new Set(owners)],
      admits: isWhole ? afterOwner : (tombstone?.admits ?? "any"),
      byRule: tombstone === undefined || tombstone.byRule ? byRule : undefined,
    },
  };
};

/** The sighting that takes over the version which a project shows, if that leaves and another session has the message. */
export const heirOf = (held: Held, { versions, leaving }: Verdict, ends: SessionEnds): Sighting | undefined => {
  const { fields, sequence } = held.record;
  if (held.head?.s !== sequence || !leaving.has(fields.session)) return undefined;
  const staying = versions
    .filter(({ record }) => record.fields.project === fields.project && record.fields.id === fields.id)
    .flatMap(sightingsOf)
    .filter(({ session }) => !leaving.has(session));
  return firstSaid(staying, ends)[0] ?? staying[0];
};
