/** The flags that the archive's commands share. */
import { resolve } from "node:path";
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { defaultStore } from "../api/settings.js";
import { InputError } from "../schemas/input-error.js";
import { projectName } from "./project-name.js";

export { projectName };

/** A flag with a value, which may be left out. */
export const optionalText = (
  name: string,
  pseudoName: string,
  description: string,
): Options.Options<string | undefined> =>
  Options.text(name).pipe(
    Options.withPseudoName(pseudoName),
    Options.withDescription(description),
    Options.withDefault(undefined),
  );

export const repeatedText = (name: string, pseudoName: string, description: string): Options.Options<Array<string>> =>
  Options.text(name).pipe(Options.withPseudoName(pseudoName), Options.withDescription(description), Options.repeated);

export const switchOption = (name: string, description: string): Options.Options<boolean> =>
  Options.boolean(name).pipe(Options.withDescription(description));

export const storeOption: Options.Options<string> = optionalText(
  "store",
  "DIR",
  "The archive's folder (default: RECALLGATE_STORE, else the data folder)",
).pipe(Options.map((store) => (store === undefined ? defaultStore() : resolve(store))));

export const projectOption: Options.Options<string | undefined> = optionalText(
  "project",
  "NAME",
  "A project's name or folder (default: the current repository)",
);

/** The project that is named, else the current folder, which the daemon resolves to its repository. */
export const projectOrCurrent = (project: string | undefined): string => projectName(project ?? ".");

export interface ScopeFlags {
  readonly project: string | undefined;
  readonly all: boolean;
}

export const scopeOptions = { project: projectOption, all: switchOption("all", "Every project") };

/** Null stands for every project. */
export const projectInScope = ({ project, all }: ScopeFlags): Effect.Effect<string | null, InputError> => {
  if (!all) return Effect.succeed(projectOrCurrent(project));
  return project === undefined ? Effect.succeed(null) : new InputError({ reason: "give --project or --all, not both" });
};
