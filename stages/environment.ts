/** Describes the machine and the engines that a result was measured on. */
import { statfs } from "node:fs/promises";
import { arch, availableParallelism, cpus, platform, release, totalmem } from "node:os";
import { join } from "node:path";
import { Effect } from "effect";
import { BUILT_IN_BACKENDS, openBackend } from "../backends/registry.js";
import type { Environment } from "../schemas/evaluation/artifact.js";
import { packageVersion } from "../schemas/package.js";
import { makeFolder, onDisk, remove } from "../text/files.js";
import { compilerVersions } from "./compiler/versions.js";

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

/** An engine tells its version only once a store is open. One that cannot open fails the stage that needs it. */
const engineVersions = (backend: string, scratch: string): Effect.Effect<Readonly<Record<string, string>>> =>
  openBackend(backend, join(scratch, backend)).pipe(
    Effect.map(({ versions }) => versions),
    Effect.scoped,
    Effect.orElseSucceed(() => ({})),
  );

/** `scratch` is a folder on the filesystem of the stores. It is made and removed. */
export const describeEnvironment = (scratch: string): Effect.Effect<Environment, Error> =>
  Effect.gen(function* () {
    yield* Effect.zipRight(remove(scratch), makeFolder(scratch));
    const { type } = yield* onDisk(() => statfs(scratch));
    const engines = yield* Effect.forEach(BUILT_IN_BACKENDS, (backend) => engineVersions(backend, scratch));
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
