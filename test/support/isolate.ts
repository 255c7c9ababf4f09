// Gives every test file a home folder and a default store of its own.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const home = mkdtempSync(join(tmpdir(), "rg-home-"));
for (const name of Object.keys(process.env)) {
  if (/^(XDG_|CLAUDE_|CODEX_|PI_|GIT_)/.test(name)) delete process.env[name];
}
Object.assign(process.env, {
  HOME: home,
  USERPROFILE: home,
  APPDATA: home,
  LOCALAPPDATA: home,
  RECALLGATE_STORE: join(home, "store"),
});

afterAll(() => rmSync(home, { recursive: true, force: true }));
