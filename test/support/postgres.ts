import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { tempFolder } from "./files.js";

const named = process.env.RECALLGATE_TEST_POSTGRES;
const programs = named || spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim();

/** For `describe.skipIf(noPostgres)`. Once its folder is named, a missing server fails the tests instead. */
export const noPostgres = !named && !(programs && existsSync(join(programs, "initdb")));

const NOBODY = 65534;

const freePort = async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
};

/** A new server on loopback, with the user `tester`. */
export const startPostgres = async (password: string) => {
  const folder = tempFolder();
  const [data, passwordFile, port] = [join(folder, "data"), join(folder, "password"), await freePort()];
  writeFileSync(passwordFile, `${password}\n`);
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) for (const path of [folder, passwordFile]) chownSync(path, NOBODY, NOBODY);
  const options = { ...user, cwd: folder, env: { ...process.env, LC_ALL: "C" } };
  const access = ["--username=tester", "--auth=scram-sha-256", `--pwfile=${passwordFile}`];
  execFileSync(join(programs, "initdb"), [data, ...access, "--encoding=UTF8", "--no-sync"], options);
  const server = spawn(
    join(programs, "postgres"),
    ["-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"],
    options,
  );
  const ended = once(server, "exit");
  const log: string[] = [];
  await new Promise((resolve, reject) => {
    createInterface(server.stderr).on(
      "line",
      (line) => log.push(line) && /ready to accept/.test(line) && resolve(line),
    );
    ended.then(() => reject(new Error(log.join("\n"))));
  });
  const address = `127.0.0.1:${port}/postgres`;
  const client = { encoding: "utf8", env: { ...process.env, PGPASSWORD: password } };
  return {
    address,
    passwordFile,
    query: (sql: string) =>
      execFileSync(join(programs, "psql"), ["-AtXc", sql, `postgres://tester@${address}`], client).trim(),
    stop: () => server.kill("SIGQUIT") && ended,
  };
};
