/** `recallgate worker`: a runner that does the stages of `run --cluster`. */

import { Effect, Redacted, Schema } from "effect";
import { type CliCommand, defineCommand } from "../command.js";
import { decoded, Flag, integer, mapParameter, text } from "../parameters.js";
import { onTerminal, verboseOption } from "../pipeline.js";

const Name = Schema.String.pipe(
  Schema.pattern(/^\w[\w.-]{0,99}$/, { message: () => "--name takes up to 100 letters, digits, '.', '_' and '-'" }),
);

export const workerCommand: CliCommand = defineCommand({
  summary: "Do the stages of runs on a cluster, until stopped",
  examples: [
    "PGPASSWORD=... recallgate worker --cluster postgres://recallgate@db.internal/recallgate",
    "recallgate worker --cluster postgres://recallgate@db.internal/recallgate --host 10.0.0.7 --port 34431",
  ],
  config: {
    cluster: mapParameter(
      Flag.required(
        "cluster",
        text("URL"),
        "The postgres:// database. PGPASSWORD or RECALLGATE_PASSWORD_FILE may give its password",
      ),
      Redacted.make,
    ),
    name: Flag.optional(
      "name",
      decoded(text("NAME"), Name),
      "What logs and stage records call it (default: the machine's name and the process id)",
    ),
    host: Flag.withDefault(
      "host",
      text("ADDRESS"),
      "Listen here, which must be on a private network (default: 127.0.0.1)",
      "127.0.0.1",
    ),
    port: Flag.withDefault(
      "port",
      decoded(integer("N"), Schema.Number.pipe(Schema.between(0, 65535, { message: () => "--port takes 0 to 65535" }))),
      "Listen on this port (default: any free one)",
      0,
    ),
    scratch: Flag.optional(
      "scratch",
      text("DIR"),
      "A folder on a local disk for the stores (default: in the user's cache folder)",
    ),
    deadline: Flag.withDefault(
      "deadline",
      decoded(
        integer("SECONDS"),
        Schema.Number.pipe(Schema.between(1, 86_400, { message: () => "--deadline takes 1 to 86400" })),
      ),
      "Give up the job after this long without a heartbeat, as when suspended (default: 30)",
      30,
    ),
    verbose: verboseOption,
  },
  handler: ({ verbose, ...settings }) =>
    Effect.promise(() => import("../../pipelines/runtime/cluster/worker.js")).pipe(
      Effect.flatMap(({ runWorker }) => runWorker(settings)),
      onTerminal(verbose),
    ),
});
