/**
 * Project names. A document whose project is a folder is stored under that folder's repository, and the store remembers
 * the answer for when a worktree is gone. Aliases, and the clones of one repository, are joined when they are
 * read, so no record is rewritten.
 */
import { isAbsolute } from "node:path";
import { Context, Effect, Layer, Schema } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { WorkingFolder } from "../../schemas/archive/repositories.js";
import { ProjectId } from "../../schemas/document.js";
import { InputError } from "../../schemas/input-error.js";
import { projectOfPath } from "./checkouts.js";
import { jsonValue } from "./json-value.js";
import { settingKey } from "./keys.js";
import { KnownFolder, Repositories } from "./repositories.js";
import { Rocks } from "./rocks.js";
import { type WriteOptions, Writer } from "./writer.js";

const Pairs = Schema.Array(Schema.Tuple(ProjectId, ProjectId));

export class Projects extends Context.Tag("Projects")<
  Projects,
  {
    readonly resolve: (name: ProjectId) => ProjectId;
    /** As `resolveToWrite`, if that would have nothing new to remember. */
    readonly resolveKnown: (names: ReadonlyArray<ProjectId>) => ReadonlyMap<ProjectId, ProjectId> | undefined;
    /** Resolves the names of documents that are about to be written, and remembers the answers. */
    readonly resolveToWrite: (
      names: ReadonlyArray<ProjectId>,
      options?: WriteOptions,
    ) => Effect.Effect<ReadonlyMap<ProjectId, ProjectId>, StoreError>;
    /** Every name under which documents of this project may be stored. */
    readonly namesOf: (name: ProjectId) => ReadonlyArray<ProjectId>;
    /** The one name of a stored project and of the other checkouts of its repository. */
    readonly nameOf: (stored: ProjectId) => ProjectId;
    /** Takes in what transcripts say of their folders. */
    readonly noteFolders: (
      folders: ReadonlyArray<WorkingFolder>,
      options?: WriteOptions,
    ) => Effect.Effect<void, StoreError>;
    readonly aliases: () => ReadonlyMap<ProjectId, ProjectId>;
    readonly setAlias: (project: ProjectId, target: ProjectId | null) => Effect.Effect<void, StoreError | InputError>;
  }
>() {}

export const layer: Layer.Layer<Projects, StoreError, Rocks | Writer> = Layer.effect(
  Projects,
  Effect.gen(function* () {
    const [rocks, writer] = yield* Effect.all([Rocks, Writer]);
    const storedFolders = jsonValue(rocks, rocks.records, settingKey("folders"), Pairs);
    const storedAliases = jsonValue(rocks, rocks.records, settingKey("aliases"), Pairs);
    const storedRepositories = jsonValue(rocks, rocks.records, settingKey("repositories"), Schema.Array(KnownFolder));
    let folders = new Map(yield* storedFolders.read);
    let aliases = new Map(yield* storedAliases.read);

    const resolve = (name: ProjectId): ProjectId => {
      const found = isAbsolute(name) ? projectOfPath(name) : name;
      return found === undefined ? (folders.get(name) ?? name) : ProjectId.make(found);
    };

    const repositories = new Repositories((yield* storedRepositories.read) ?? [], resolve);
    let savedRevision = repositories.revision;

    /** The name, and then what it is an alias of, and so on. */
    const chain = (name: ProjectId): ReadonlyArray<ProjectId> => {
      const target = aliases.get(name);
      return target === undefined ? [name] : [name, ...chain(target)];
    };

    return {
      resolve,
      resolveKnown: (names) => {
        const resolved = new Map<ProjectId, ProjectId>();
        for (const name of names) {
          const project = resolved.get(name) ?? resolve(name);
          if (project !== (folders.get(name) ?? name)) return undefined;
          resolved.set(name, project);
        }
        return resolved;
      },
      resolveToWrite: (names, options) =>
        Effect.suspend(() => {
          const resolved = new Map([...new Set(names)].map((name) => [name, resolve(name)]));
          const news = [...resolved].filter(([name, project]) => project !== (folders.get(name) ?? name));
          if (news.length === 0) return Effect.succeed(resolved);
          return writer.exclusively(
            (commit) =>
              Effect.gen(function* () {
                const next = new Map([...folders, ...news]);
                yield* commit([storedFolders.change([...next])]);
                folders = next;
                return resolved;
              }),
            { ...options, preparatory: true },
          );
        }),
      namesOf: (name) => {
        // Documents may have been stored under the name itself, before it led to a repository.
        const names = new Set([name, resolve(name)]);
        repositories.visit(name);
        // A set's loop also takes what is added to it.
        const joined = new Set<ReadonlyArray<ProjectId>>();
        for (const one of names) {
          const clones = repositories.membersOf(one);
          if (!joined.has(clones)) for (const clone of clones) names.add(clone);
          joined.add(clones);
          for (const [alias, target] of aliases) if (one === alias || one === target) names.add(alias).add(target);
        }
        return [...names];
      },
      nameOf: (stored) => repositories.membersOf(stored)[0] ?? stored,
      noteFolders: (noted, options) =>
        writer.exclusively(
          (commit) =>
            Effect.suspend(() => {
              repositories.note(noted);
              const { revision } = repositories;
              if (revision === savedRevision) return Effect.void;
              return Effect.map(commit([storedRepositories.change(repositories.all())]), () => {
                savedRevision = revision;
              });
            }),
          { ...options, preparatory: true },
        ),
      aliases: () => aliases,
      setAlias: (project, target) =>
        writer.exclusively((commit) =>
          Effect.gen(function* () {
            const next = new Map(aliases);
            const from = aliases.has(project) ? project : resolve(project);
            if (target === null) next.delete(from);
            else if (chain(resolve(target)).includes(from)) {
              return yield* new InputError({
                reason: `${target} is already the project ${project}, or an alias of it`,
              });
            } else next.set(from, resolve(target));
            yield* commit([storedAliases.change([...next])]);
            aliases = next;
          }),
        ),
    };
  }),
);
