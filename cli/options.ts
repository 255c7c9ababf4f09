/** The flags that mean the same in every command, and the checks of their values. */
import { access, constants, mkdir, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Effect, Either, Redacted } from "effect";
import { defaultStore } from "../api/settings.js";
import { HINT_DEFAULTS, HINT_FLAGS } from "../schemas/archive/hint-settings.js";
import { InputError } from "../schemas/input-error.js";
import { fileError } from "../text/lines.js";
import { type CliParameter, choice, Flag, mapParameter, text } from "./parameters.js";
import { projectName } from "./project-name.js";

export const jsonOption: CliParameter<boolean> = Flag.switch("json", "Print one JSON value and nothing else");

export const outOption: CliParameter<string> = Flag.withDefault(
  "out",
  text("DIR"),
  "The folder that holds the runs (default: out)",
  "out",
);

export const storeOption: CliParameter<string> = mapParameter(
  Flag.optional("store", text("DIR"), "The archive's folder (default: RECALLGATE_STORE, else the data folder)"),
  (store) => (store === undefined ? defaultStore() : resolve(store)),
);

export const projectOption: CliParameter<string | undefined> = Flag.optional(
  "project",
  text("NAME"),
  "A project's name or folder (default: the current repository)",
);

/** The project that is named, else the current folder, which the daemon resolves to its repository. */
export const projectOrCurrent = (project: string | undefined): string => projectName(project ?? ".");

interface ScopeFlags {
  readonly project: string | undefined;
  readonly all: boolean;
}

export const scopeOptions = { project: projectOption, all: Flag.switch("all", "Every project") };

/** Null stands for every project. */
export const projectInScope = ({ project, all }: ScopeFlags): Effect.Effect<string | null, InputError> => {
  if (!all) return Effect.succeed(projectOrCurrent(project));
  return project === undefined ? Effect.succeed(null) : new InputError({ reason: "give --project or --all, not both" });
};

export const clusterOption: CliParameter<Redacted.Redacted | undefined> = mapParameter(
  Flag.optional(
    "cluster",
    text("URL"),
    "Run on the workers of this postgres:// database. PGPASSWORD may hold its password",
  ),
  (url) => (url === undefined ? undefined : Redacted.make(url)),
);

export const repoOption: CliParameter<string | undefined> = Flag.optional(
  "repo",
  text("DIR"),
  "A folder of the repository (default: the working folder)",
);

export const limitOptions: Readonly<Record<string, CliParameter<string | undefined>>> = Object.fromEntries(
  HINT_FLAGS.map(([setting, flag, meaning]) => [
    flag,
    Flag.optional(flag, text("N"), `${meaning} (default: ${HINT_DEFAULTS[setting]})`),
  ]),
);

export const pipelineName = choice(["quick", "nightly", "release"]);

const DAYS_IN: Readonly<Record<string, number>> = { h: 1 / 24, d: 1, w: 7, y: 365 };

/** There is no `m`, which would be minutes to some and months to others. */
export const parseDays = (age: string): Either.Either<number, InputError> => {
  const [, amount, unit = ""] =
    /^(\d+(?:\.\d+)?) ?(h|d|w|y)(?:ours?|ays?|eeks?|ears?)?$/.exec(age.trim().toLowerCase()) ?? [];
  const days = Number(amount) * (DAYS_IN[unit] ?? Number.NaN);
  return days > 0
    ? Either.right(days)
    : Either.left(new InputError({ reason: `"${age}" is no age; write it as 12h, 90d, 4w or 1y` }));
};

export const requireWritable = (path: string): Effect.Effect<void, InputError> =>
  Effect.tryPromise({
    try: async () => {
      if ((await stat(path).catch(() => undefined))?.isFile() === false) throw "is not a regular file";
      await mkdir(dirname(path), { recursive: true });
      await access(dirname(path), constants.W_OK);
    },
    catch: (cause) => fileError(path, cause),
  });
