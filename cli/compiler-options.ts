/** What the compiler's commands share. */
import type * as Options from "@effect/cli/Options";
import { optionalText } from "./store-options.js";

export const repoOption: Options.Options<string | undefined> = optionalText(
  "repo",
  "DIR",
  "A folder of the repository (default: the working folder)",
);
