// Gives every test file an empty home folder and a default store of its own, and undoes what it leaves.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, vi } from "vitest";
import { cleanUp } from "./cleanup.js";

// Modules stay loaded from file to file, and some remember where home is, so a process keeps the path.
globalThis.testHome ??= mkdtempSync(join(tmpdir(), "rg-home-"));
const home = globalThis.testHome;
mkdirSync(home, { recursive: true, mode: 0o700 });

for (const name of Object.keys(process.env)) {
  if (/^(XDG_|CLAUDE_|CODEX_|PI_|GIT_|PG|RECALLGATE_(?!TEST_))/.test(name)) delete process.env[name];
}
// With this set, Node parses every root certificate at each start, which triples its cost. No test leaves the machine.
delete process.env.NODE_EXTRA_CA_CERTS;
Object.assign(process.env, {
  HOME: home,
  USERPROFILE: home,
  APPDATA: home,
  LOCALAPPDATA: home,
  RECALLGATE_TEST_TINY: "1",
  RECALLGATE_STORE: join(mkdtempSync(join(home, "file-")), "store"),
});
const environment = { ...process.env };

afterAll(() => {
  vi.restoreAllMocks();
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
  rmSync(home, { recursive: true, force: true });
});
// Hooks run last in, first out, so this still has the file's environment.
afterAll(cleanUp);
