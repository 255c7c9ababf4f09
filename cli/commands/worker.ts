/** `recallgate worker`: a runner that does the stages of `run --cluster`. */
import * as Options from "@effect/cli/Options";
import { Effect, Redacted, Schema } from "effect";
import { Progress } from "../../pipelines/progress.js";
import { type CliCommand, defineCommand } from "../command.js";
import { terminalProgress } from "../progress.js";

const Name = Schema.String.pipe(
  Schema.pattern(/^\w[\w.-]{0,99}$/, { message: () => "--name takes up to 100 letters, digits, '.', '_' and '-'" }),
);

export const command: CliCommand = defineCommand({
  summary: "Do the stages of runs on a cluster, until stopped",
  examples: [
    "PGPASSWORD=... recallgate worker --cluster postgres://recallgate@db.internal/recallgate",
    "recallgate worker --cluster postgres://recallgate@db.internal/recallgate --host 10.0.0.7 --port 34431",
  ],
  config: {
    cluster: Options.text("cluster").pipe(
      Options.withPseudoName("URL"),
      Options.withDescription("The postgres:// database. PGPASSWORD or RECALLGATE_PASSWORD_FILE may give its password"),
      Options.map(Redacted.make),
    ),
    name: Options.text("name").pipe(
      Options.withPseudoName("NAME"),
      Options.withDescription("What logs and stage records call it (default: the machine's name and the process id)"),
      Options.withSchema(Name),
      Options.withDefault(undefined),
    ),
    host: Options.text("host").pipe(
      Options.withPseudoName("ADDRESS"),
      Options.withDescription("Listen here, which must be on a private network (default: 127.0.0.1)"),
      Options.withDefault("127.0.0.1"),
    ),
    port: Options.integer("port").pipe(
      Options.withPseudoName("N"),
      Options.withDescription("Listen on this port (default: any free one)"),
      Options.withSchema(Schema.Number.pipe(Schema.between(0, 65535, { message: () => "--port takes 0 to 65535" }))),
      Options.withDefault(0),
    ),
    scratch: Options.text("scratch").pipe(
      Options.withPseudoName("DIR"),
      Options.withDescription("A folder on a local disk for the stores (default: in the user's cache folder)"),
      Options.withDefault(undefined),
    ),
  },
  handler: (settings) =>
    Effect.promise(() => import("../../pipelines/cluster/worker.js")).pipe(
      Effect.flatMap(({ runWorker }) => runWorker(settings)),
      Effect.provideService(Progress, terminalProgress),
    ),
});
