/** The machine and the engines that a result was measured on, and whether this machine is the benchmark host. */

import { existsSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { arch, availableParallelism, cpus, hostname, platform, release, totalmem } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Effect, Schema } from "effect";
import envPaths from "env-paths";
import { BASELINE, openBackend } from "../../backends/registry.js";
import { compilerManifest } from "../../corpus-gen/repositories.js";
import { TOKENIZER } from "../../schemas/compiler/packet.js";
import type { Environment } from "../../schemas/evaluation/artifact.js";
import { InputError } from "../../schemas/input-error.js";
import { packageVersion } from "../../schemas/package.js";
import { type FileError, makeFolder, onDisk, readJson, remove, writeJson } from "../../text/files.js";

/** Raise it when the same packet would get another score. */
const EVALUATOR_VERSION = 1;

const compilerVersions = (): Readonly<Record<string, string>> => ({
  "compiler-fixtures": String(compilerManifest().version),
  "compiler-evaluator": String(EVALUATOR_VERSION),
  tokenizer: TOKENIZER,
  model: "none",
});

/** The magic numbers of Linux's statfs(2). */
const FILESYSTEMS: ReadonlyMap<number, string> = new Map([
  [0xef53, "ext4"],
  [0x58465342, "xfs"],
  [0x9123683e, "btrfs"],
  [0x2fc12fc1, "zfs"],
  [0xf2f52010, "f2fs"],
  [0x01021994, "tmpfs"],
  [0x794c7630, "overlayfs"],
  [0x6969, "nfs"],
  [0x01021997, "9p"],
  [0x65735546, "fuse"],
]);

/**
 * An engine tells its version only once a store is open. One that cannot open fails the stage that needs it. RocksDB is
 * opened in this process, since a daemon takes most of a second to start.
 */
const engineVersions = (scratch: string): Effect.Effect<ReadonlyArray<Readonly<Record<string, string>>>> =>
  Effect.allSuccesses([
    Effect.tryPromise(async () => {
      const [binding, { probeVersion }] = await Promise.all([
        import("rocksdb-native"),
        import("../../archive/store/database.js"),
      ]);
      return { rocksdb: await probeVersion(binding.default, join(scratch, "rocksdb")) };
    }),
    Effect.scoped(Effect.map(openBackend(BASELINE, join(scratch, BASELINE)), ({ versions }) => versions)),
  ]);

/** `scratch` is a folder on the filesystem of the stores. It is made and removed. */
export const describeEnvironment = (scratch: string): Effect.Effect<Environment, FileError> =>
  Effect.gen(function* () {
    yield* Effect.zipRight(remove(scratch), makeFolder(scratch));
    const { type } = yield* onDisk(() => statfs(scratch));
    const engines = yield* engineVersions(scratch);
    yield* remove(scratch);
    return {
      os: `${platform()} ${release()} ${arch()}`,
      cpu: cpus()[0]?.model ?? "unknown",
      cores: availableParallelism(),
      memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY),
      filesystem: FILESYSTEMS.get(type) ?? `type 0x${type.toString(16)}`,
      versions: Object.assign(
        { node: process.versions.node, recallgate: packageVersion },
        ...engines,
        compilerVersions(),
      ),
    };
  });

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
export const recordHost: Effect.Effect<string, FileError> = Effect.suspend(() =>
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
