/** The argument that names a pipeline which decides gates. */
import * as Args from "@effect/cli/Args";

const PIPELINES = ["quick", "nightly", "release"] as const;
type Name = (typeof PIPELINES)[number];

export const pipelineArgument: Args.Args<Name> = Args.choice(
  PIPELINES.map((name): [string, Name] => [name, name]),
  { name: "pipeline" },
);
