/** The compiler's frozen corpus, and real git repositories made from files in memory. */

import { mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Data, Effect, Schema } from "effect";
import { sha256 } from "../compiler/cache.js";
import { git, gitBytes } from "../compiler/repository/git.js";
import type { GitError } from "../schemas/compiler/code.js";
import { packagePath } from "../schemas/package.js";

/** By path. Null removes a file. */
export type Files = Readonly<Record<string, string | null>>;

const Manifest = Schema.parseJson(
  Schema.Struct({
    version: Schema.Int,
    labels: Schema.String,
    budget: Schema.Int,
    /** The SHA-256 of each repository's file. */
    repositories: Schema.Record({ key: Schema.String, value: Schema.String }),
  }),
);

interface FrozenTask {
  readonly id: string;
  readonly text: string;
  /** As `path#symbol`, or the path alone where a file has no symbols. */
  readonly gold: ReadonlyArray<string>;
}

export interface FrozenRepository {
  readonly name: string;
  readonly files: Readonly<Record<string, string>>;
  readonly tasks: ReadonlyArray<FrozenTask>;
}

const fixture = (name: string): string => readFileSync(packagePath("fixtures", "compiler", name), "utf8");

export const compilerManifest = (): typeof Manifest.Type => Schema.decodeSync(Manifest)(fixture("manifest.json"));

/** A repository is one text, in which `-- path --` opens a file and `?? gold… ??` opens a task. */
const unpack = (name: string, text: string): FrozenRepository => {
  const files: Record<string, string> = {};
  const tasks: Array<FrozenTask> = [];
  for (const part of text.split(/^(?=-- \S+ --$|\?\? .+ \?\?$)/m)) {
    const [head, body] = [part.slice(3, part.indexOf("\n") - 3), part.slice(part.indexOf("\n") + 1)];
    if (part.startsWith("--")) files[head] = body;
    else tasks.push({ id: `${name}-${tasks.length + 1}`, text: body.trim(), gold: head.split(" ") });
  }
  return { name, files, tasks };
};

export class FixtureChanged extends Data.TaggedError("FixtureChanged")<{ readonly repository: string }> {
  override get message(): string {
    return `fixtures/compiler/${this.repository}.txt differs from its manifest; a changed corpus needs a new version and hash`;
  }
}

export const frozenRepositories: Effect.Effect<ReadonlyArray<FrozenRepository>, FixtureChanged> = Effect.suspend(() =>
  Effect.forEach(Object.entries(compilerManifest().repositories), ([name, hash]) => {
    const text = fixture(`${name}.txt`);
    return sha256(text) === hash
      ? Effect.succeed(unpack(name, text))
      : Effect.fail(new FixtureChanged({ repository: name }));
  }),
);

export const writeFiles = (root: string, files: Files): Effect.Effect<void> =>
  Effect.sync(() => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      if (content === null) rmSync(join(root, path));
      else writeFileSync(join(root, path), content);
    }
  });

/** The user's own settings must not decide whether a commit can be made, or what is in it. */
const OWN_SETTINGS = [
  "user.name=recallgate",
  "user.email=recallgate@example.invalid",
  "commit.gpgSign=false",
  "core.autocrlf=false",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting]);

/** A packet names its commit, so the same files must give the same commit every night. */
const FIXED_DATES = { GIT_AUTHOR_DATE: "2025-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2025-01-01T00:00:00Z" };

export const commitFiles = (root: string, files: Files, message: string): Effect.Effect<void, GitError> =>
  Effect.all(
    [
      writeFiles(root, files),
      git(root, [...OWN_SETTINGS, "add", "--all", "--force"]),
      gitBytes(root, [...OWN_SETTINGS, "commit", "--quiet", "--allow-empty", "--message", message], "", FIXED_DATES),
    ],
    { discard: true },
  );

/** Gives its real path. */
export const makeRepository = (folder: string, files: Files): Effect.Effect<string, GitError> =>
  Effect.gen(function* () {
    mkdirSync(folder, { recursive: true });
    yield* git(folder, ["init", "--quiet", "--template="]);
    yield* commitFiles(folder, files, "Start");
    return realpathSync.native(folder);
  });
