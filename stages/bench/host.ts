/** The record of which machine is the benchmark host. It lies in the user's settings, so no checkout carries it along. */
import { existsSync } from "node:fs";
import { availableParallelism, cpus, hostname } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Effect, Schema } from "effect";
import envPaths from "env-paths";
import { InputError } from "../../schemas/input-error.js";
import { readJson, writeJson } from "../../text/files.js";

const HostRecord = Schema.Struct({
  format: Schema.Literal(1),
  hostname: Schema.String,
  cpu: Schema.String,
  cores: Schema.Int,
}).annotations({ identifier: "a host record" });

const recordPath = (): string => join(envPaths("recallgate", { suffix: "" }).config, "benchmark-host.json");

const thisHost = (): typeof HostRecord.Type => ({
  format: 1,
  hostname: hostname(),
  cpu: cpus()[0]?.model ?? "unknown",
  cores: availableParallelism(),
});

/** Gives the record's path. */
export const recordHost: Effect.Effect<string, Error> = Effect.suspend(() =>
  Effect.as(writeJson(recordPath(), HostRecord, thisHost()), recordPath()),
);

/** A home folder may be shared between machines, so the record must describe this one. */
export const isBenchmarkHost: Effect.Effect<boolean, InputError> = Effect.suspend(() =>
  existsSync(recordPath())
    ? Effect.mapBoth(readJson(recordPath(), HostRecord), {
        onSuccess: (recorded) => isDeepStrictEqual(recorded, thisHost()),
        onFailure: ({ message }) => new InputError({ reason: `${message}; delete it, or run bench --record-host` }),
      })
    : Effect.succeed(false),
);
