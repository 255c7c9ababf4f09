/** The memory and disk that a store takes, read from the system rather than asked of the store. */
import { statSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect } from "effect";
import type { Archive } from "../../api/archive.js";
import { sum } from "../../scoring/statistics.js";
import { onDisk } from "../../text/files.js";

/** An open store may delete a file between the listing and the look at it. */
export const folderBytes = (folder: string): Effect.Effect<number, Error> =>
  onDisk(async () => {
    const names = await readdir(folder, { recursive: true });
    const entries = names.map((name) => statSync(join(folder, name), { throwIfNoEntry: false }));
    return sum(entries.map((entry) => (entry?.isFile() ? entry.size : 0)));
  });

export const KERNEL_TELLS: boolean = process.platform === "linux";

/** A process's resident set, now or at its peak. Only where `KERNEL_TELLS`. */
export const kernelBytes = (pid: number, field: "VmRSS" | "VmHWM"): Effect.Effect<number, Error> =>
  onDisk(() => readFile(`/proc/${pid}/status`, "utf8")).pipe(
    Effect.flatMap((status) => Effect.fromNullable(new RegExp(`^${field}:\\s*(\\d+) kB`, "m").exec(status))),
    Effect.map(([, kib]) => 1024 * Number(kib)),
  );

export const residentBytes = (daemon: Archive): Effect.Effect<number, Error> =>
  Effect.flatMap(daemon.status(), ({ pid, rssBytes }) =>
    KERNEL_TELLS ? kernelBytes(pid, "VmRSS") : Effect.succeed(rssBytes),
  );
