import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { Effect, Scope } from "effect";
import { archiveOver } from "../../api/archive.js";
import { destinationOver } from "../../api/migration.js";
import { promiseClient, toPromise } from "../../api/promises.js";
import { openInProcess } from "../../archive/handlers.js";
import { copy } from "../../archive/migration/copy.js";
import { migrationStatus, verify } from "../../archive/migration/verify.js";
import { writeLegacyArchive } from "../../corpus-gen/legacy/file.js";
import { fileScope } from "./cleanup.js";
import { tempFolder } from "./files.js";

export const sha256 = (bytes: string | Buffer) => createHash("sha256").update(bytes).digest("hex");

export const hashOfFile = (path: string) => sha256(readFileSync(path));

/** A legacy archive, alone in its folder. */
export const legacyFile = (rows, layout = {}) => {
  const path = join(tempFolder(), "archive.db");
  writeLegacyArchive(path, rows, { fullText: false, ...layout });
  return path;
};

export const spawnMigrate = (args: string[], env = {}) =>
  spawn(process.execPath, [resolve("dist/migrate.js"), ...args], { env: { ...process.env, ...env } });

/** Runs the built executable to its end. */
export const migrate = async (args: string[], env = {}) => {
  const child = spawnMigrate(args, env);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr, json: () => JSON.parse(stdout), error: () => JSON.parse(stderr) };
};

/** The migration's own code on a store in the test's process. `through` can come between the two. */
export const localMigration = async (through = (call) => call) => {
  const call = await toPromise(Scope.extend(openInProcess(tempFolder()), fileScope()));
  const destination = destinationOver(through(call), () => true);
  const onProgress = () => {};
  return {
    call: (name, request, bytes?) => toPromise(call(name, request, bytes)),
    archive: await promiseClient(Effect.succeed(archiveOver(call))),
    start: (source, batchSize = 100) => toPromise(copy(destination, { source, batchSize, onProgress })),
    verify: (options = {}) =>
      toPromise(verify(destination, { source: undefined, sampleLimit: 5, allowlist: [], onProgress, ...options })),
    status: () => toPromise(migrationStatus(destination)),
  };
};
