/**
 * Which working folders are one repository: clones, worktrees that are gone, and folders of other machines. A remote
 * decides. A folder without one goes by a commit that it shares, or by the repository that it lies in. Two repositories
 * with different remotes stay apart even if they share a root commit, as those made from one template do.
 */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { Schema } from "effect";
import { remoteName, WorkingFolder } from "../../schemas/archive/repositories.js";
import { ProjectId } from "../../schemas/document.js";
import { geminiProject, geminiProjectOf } from "../transcripts/agents.js";
import { checkoutAt, commitsHeldBy, projectAbove, projectOfPath, rootCommitOf } from "./checkouts.js";

export const KnownFolder = Schema.Struct({
  ...WorkingFolder.fields,
  /** It was seen as a repository on this machine. Its `commit` is then its root. */
  isCheckout: Schema.optional(Schema.Literal(true)),
  /** The remote that its configuration named. */
  origin: Schema.optional(Schema.String),
  /** A folder that is known to be of the same repository. */
  partOf: Schema.optional(ProjectId),
});
type KnownFolder = typeof KnownFolder.Type;

const MOST_REMOTES = 8;

const lastName = (remote: string): string => remote.slice(remote.lastIndexOf("/") + 1);

/**
 * A checkout also answers to the earlier addresses of its remote. A folder that has held different repositories, as a
 * container's may, belongs to none.
 */
const remotesOf = ({ origin, remotes }: KnownFolder): ReadonlyArray<string> => {
  const first = origin ?? remotes[0];
  if (first === undefined) return [];
  const namesakes = remotes.filter((remote) => lastName(remote) === lastName(first));
  if (origin !== undefined) return [origin, ...namesakes];
  return namesakes.length === remotes.length ? [first] : [];
};

const hasRemote = ({ origin, remotes }: KnownFolder): boolean => origin !== undefined || remotes.length > 0;

/** A home folder may be a repository of dotfiles, of which the projects in it are no part. */
const isHome = (folder: string): boolean =>
  folder === homedir() || /^(?:\w:)?[/\\](?:Users|home)[/\\][^/\\]+$/.test(folder);

/** The nearest known folder above, if this one is its worktree or, having no remote of its own, its subfolder. */
const enclosing = (inner: KnownFolder, known: ReadonlyMap<string, KnownFolder>): KnownFolder | undefined => {
  const { folder } = inner;
  for (const { index } of [...folder.matchAll(/[/\\]/g)].reverse()) {
    const outer = known.get(folder.slice(0, index));
    if (outer === undefined) continue;
    if (isHome(outer.folder)) return undefined;
    const isRepository = outer.isCheckout || outer.commit !== undefined || hasRemote(outer);
    if (/^.\.worktrees[/\\]/.test(folder.slice(index)) || (isRepository && !hasRemote(inner))) return outer;
  }
  return undefined;
};

interface Group {
  readonly members: Array<KnownFolder>;
  hasRemote: boolean;
}

/** The best name first: a checkout that exists, then any other, then the shortest path. */
const inOrderOfName = (members: ReadonlyArray<KnownFolder>): ReadonlyArray<ProjectId> => {
  const rank = ({ folder, isCheckout }: KnownFolder): number =>
    isCheckout ? Number(!existsSync(folder)) : 2 + Number(folder.startsWith(geminiProject("")));
  return members
    .map((member) => ({ rank: rank(member), folder: member.folder }))
    .sort(
      (one, other) =>
        one.rank - other.rank || one.folder.length - other.folder.length || (one.folder < other.folder ? -1 : 1),
    )
    .map(({ folder }) => folder);
};

const grouped = (known: ReadonlyMap<string, KnownFolder>): ReadonlyMap<string, ReadonlyArray<ProjectId>> => {
  const all = [...known.values()];
  const groups = new Map(all.map((one): [KnownFolder, Group] => [one, { members: [one], hasRemote: hasRemote(one) }]));
  const join = (one: KnownFolder, other: KnownFolder | undefined, isCertain: boolean): void => {
    const [first, second] = [groups.get(one), other && groups.get(other)];
    if (!first || !second || first === second || (!isCertain && first.hasRemote && second.hasRemote)) return;
    const [large, small] = first.members.length >= second.members.length ? [first, second] : [second, first];
    large.hasRemote ||= small.hasRemote;
    for (const member of small.members) {
      large.members.push(member);
      groups.set(member, large);
    }
  };
  const joinBy = (keysOf: (one: KnownFolder) => ReadonlyArray<string>, isCertain: boolean): void => {
    const firsts = new Map<string, KnownFolder>();
    for (const one of all) {
      for (const key of keysOf(one)) {
        join(one, firsts.get(key), isCertain);
        if (!firsts.has(key)) firsts.set(key, one);
      }
    }
  };
  joinBy(remotesOf, true);
  for (const one of all) {
    join(one, one.partOf && known.get(one.partOf), true);
    join(one, known.get(geminiProjectOf(one.folder)), true);
  }
  joinBy(({ commit }) => (commit ? [commit] : []), false);
  for (const one of all) if (!one.isCheckout && !one.partOf) join(one, enclosing(one, known), false);
  const names = [...new Set(groups.values())]
    .filter(({ members }) => members.length > 1)
    .map(({ members }) => inOrderOfName(members));
  return new Map(names.flatMap((members) => members.map((folder) => [folder, members] as const)));
};

const ALONE: ReadonlyArray<ProjectId> = [];

export class Repositories {
  /** Rises with every change. */
  revision = 0;
  private readonly known: Map<string, KnownFolder>;
  private groups: ReturnType<typeof grouped> | undefined;
  /** By checkout, the commits that this process has asked git about. */
  private readonly asked = new Map<string, Set<string>>();

  constructor(
    stored: ReadonlyArray<KnownFolder>,
    private readonly projectOf: (name: ProjectId) => ProjectId,
  ) {
    this.known = new Map(stored.map((one) => [one.folder, one]));
  }

  all(): ReadonlyArray<KnownFolder> {
    return [...this.known.values()];
  }

  /** The folders of the same repository, its name first. Empty if there is no other. */
  membersOf(folder: ProjectId): ReadonlyArray<ProjectId> {
    this.groups ??= grouped(this.known);
    return this.groups.get(folder) ?? ALONE;
  }

  note(folders: ReadonlyArray<WorkingFolder>): void {
    for (const { folder, remotes, commit } of folders) {
      const project = this.projectOf(folder);
      if (project !== folder) this.change(folder, { partOf: project });
      const before = this.inspect(project) ?? this.change(project, {});
      this.change(project, {
        remotes: [...new Set([...before.remotes, ...remotes])].slice(0, MOST_REMOTES),
        commit: before.isCheckout ? before.commit : (before.commit ?? commit),
      });
      const above = isAbsolute(project) && !existsSync(project) ? projectAbove(project) : undefined;
      if (above !== undefined) this.inspect(ProjectId.make(above));
    }
    this.lookForCommits(this.all().filter(({ isCheckout }) => isCheckout));
  }

  /** Someone asks about a folder, which may be a clone in which no agent has worked. */
  visit(folder: ProjectId): void {
    if (this.known.size === 0 || !isAbsolute(folder)) return;
    const project = this.projectOf(folder);
    const checkout = this.inspect(project);
    if (checkout) this.lookForCommits([checkout]);
    if (!this.known.has(geminiProjectOf(folder))) return;
    this.change(project, {});
    if (project !== folder) this.change(folder, { partOf: project });
  }

  private change(folder: ProjectId, news: Partial<KnownFolder>): KnownFolder {
    const before = this.known.get(folder);
    const after = { folder, remotes: [], ...before, ...news };
    if (before && JSON.stringify(before) === JSON.stringify(after)) return before;
    this.known.set(folder, after);
    this.groups = undefined;
    this.revision++;
    return after;
  }

  /** Undefined unless the folder is a checkout. `via` are the clones that have led here. */
  private inspect(folder: ProjectId, via: ReadonlyArray<string> = []): KnownFolder | undefined {
    const checkout = isAbsolute(folder) && !via.includes(folder) ? checkoutAt(folder) : undefined;
    if (checkout === undefined) return undefined;
    const before = this.known.get(folder);
    const { url } = checkout;
    if (url === undefined) {
      // Walking a history to its root takes time, so only a repository that has no remote is asked, and once.
      const hasRoot = before?.isCheckout && before.commit !== undefined;
      const found = hasRoot ? {} : { commit: rootCommitOf(folder), partOf: undefined };
      return this.change(folder, { isCheckout: true, ...found });
    }
    const source = /^(?:\.|\/|\w:[/\\])/.test(url) ? projectOfPath(resolve(folder, url)) : undefined;
    const partOf = source === undefined ? undefined : this.inspect(ProjectId.make(source), [...via, folder])?.folder;
    return this.change(folder, { isCheckout: true, origin: remoteName(url), commit: undefined, partOf });
  }

  /** Joins each folder that has yet to find its repository to the checkout that holds its commit. */
  private lookForCommits(checkouts: ReadonlyArray<KnownFolder>): void {
    const origins = new Set(this.all().flatMap((one) => (one.isCheckout ? remotesOf(one) : [])));
    let strays = this.all().filter(
      (one) => one.commit && !one.partOf && !one.origin && !one.remotes.some((remote) => origins.has(remote)),
    );
    for (const { folder, origin } of checkouts) {
      const asked = this.asked.get(folder) ?? new Set();
      this.asked.set(folder, asked);
      // A remote that has moved, or that another machine spells otherwise, still ends in the same name.
      const mayBelong = ({ remotes }: KnownFolder): boolean =>
        origin === undefined || remotes.every((remote) => lastName(remote) === lastName(origin));
      const candidates = strays.filter(
        (one) => one.folder !== folder && mayBelong(one) && !asked.has(`${one.commit} ${one.folder}`),
      );
      if (candidates.length === 0 || !existsSync(folder)) continue;
      const held = commitsHeldBy(
        folder,
        candidates.flatMap(({ commit }) => commit ?? []),
      );
      for (const one of candidates) asked.add(`${one.commit} ${one.folder}`);
      const found = new Set(candidates.filter(({ commit = "" }) => held.has(commit)));
      for (const one of found) this.change(one.folder, { partOf: folder });
      strays = strays.filter((one) => !found.has(one));
    }
  }
}
