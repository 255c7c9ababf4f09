/** Flags that mean the same in every command. */
import * as Options from "@effect/cli/Options";

export const jsonOption: Options.Options<boolean> = Options.boolean("json").pipe(
  Options.withDescription("Print one JSON value and nothing else"),
);

export const outOption: Options.Options<string> = Options.text("out").pipe(
  Options.withPseudoName("DIR"),
  Options.withDescription("The folder that holds the runs (default: out)"),
  Options.withDefault("out"),
);
