/**
 * Project names. A document whose project is a folder is stored under that folder's repository, and the store remembers
 * the answer for when a worktree is gone. Aliases join projects when they are read, so no record is rewritten.
 */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { Context, Effect, Layer, Schema } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { ProjectId } from "../../schemas/document.js";
import { InputError } from "../../schemas/input-error.js";
import { jsonValue } from "./json-value.js";
import { settingKey } from "./keys.js";
import { Rocks } from "./rocks.js";
import { type WriteOptions, Writer } from "./writer.js";

// Which project a folder belongs to. The layout is read from git's own files (see gitrepository-layout), which needs no
// git on the machine and takes microseconds.

const orUndefined = <A>(read: () => A): A | undefined => {
  try {
    return read();
  } catch {
    return undefined;
  }
};

/** A linked worktree's `.git` is a file that leads to the main checkout's. A submodule's leads elsewhere. */
const mainCheckout = (checkout: string): string | undefined =>
  orUndefined(() => {
    const gitFolder = resolve(
      checkout,
      readFileSync(join(checkout, ".git"), "utf8")
        .replace(/^gitdir:/, "")
        .trim(),
    );
    const common = realpathSync.native(resolve(gitFolder, readFileSync(join(gitFolder, "commondir"), "utf8").trim()));
    return basename(common) === ".git" ? dirname(common) : common;
  });

/** The main checkout of the repository around a path; else its real path; undefined if it does not exist. */
const projectOfPath = (path: string): string | undefined => {
  const real = orUndefined(() => realpathSync.native(path));
  if (real === undefined) return undefined;
  for (let folder = real; ; folder = dirname(folder)) {
    const git = orUndefined(() => statSync(join(folder, ".git")));
    if (git) return (git.isFile() && mainCheckout(folder)) || folder;
    if (folder === dirname(folder)) return real;
  }
};

const Pairs = Schema.Array(Schema.Tuple(ProjectId, ProjectId));

export class Projects extends Context.Tag("Projects")<
  Projects,
  {
    readonly resolve: (name: ProjectId) => ProjectId;
    /** Resolves the names of documents that are about to be written, and remembers the answers. */
    readonly resolveToWrite: (
      names: ReadonlyArray<ProjectId>,
      options?: WriteOptions,
    ) => Effect.Effect<ReadonlyMap<ProjectId, ProjectId>, StoreError>;
    /** Every name under which documents of this project may be stored. */
    readonly namesOf: (name: ProjectId) => ReadonlyArray<ProjectId>;
    /** The one name of a stored project and of the other checkouts of its repository. */
    readonly nameOf: (stored: ProjectId) => ProjectId;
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
    let folders = new Map(yield* storedFolders.read);
    let aliases = new Map(yield* storedAliases.read);

    const resolve = (name: ProjectId): ProjectId => {
      const found = isAbsolute(name) ? projectOfPath(name) : name;
      return found === undefined ? (folders.get(name) ?? name) : ProjectId.make(found);
    };

    /** The name, and then what it is an alias of, and so on. */
    const chain = (name: ProjectId): ReadonlyArray<ProjectId> => {
      const target = aliases.get(name);
      return target === undefined ? [name] : [name, ...chain(target)];
    };

    return {
      resolve,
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
        const roots = new Set([name, resolve(name)].map((one) => chain(one).at(-1) ?? one));
        return [...roots, ...[...aliases.keys()].filter((alias) => chain(alias).some((one) => roots.has(one)))];
      },
      nameOf: (stored) => stored,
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
