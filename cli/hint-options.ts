/** The flags that set the limits on hints. */
import type * as Options from "@effect/cli/Options";
import { HINT_DEFAULTS, HINT_FLAGS } from "../schemas/archive/hint-settings.js";
import { optionalText } from "./store-options.js";

export const limitOptions: Readonly<Record<string, Options.Options<string | undefined>>> = Object.fromEntries(
  HINT_FLAGS.map(([setting, flag, meaning]) => [
    flag,
    optionalText(flag, "N", `${meaning} (default: ${HINT_DEFAULTS[setting]})`),
  ]),
);
