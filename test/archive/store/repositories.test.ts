import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remoteName } from "../../../schemas/archive/repositories.js";
import { tempFolder } from "../../support/files.js";
import { claude, claudeCall, claudeResult, importing, nextTime } from "../../support/transcripts.js";

const git = (cwd: string, ...args: string[]) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.invalid", ...args], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
  }).trim();

test("a remote has one name in every spelling, without its credentials", () => {
  const spellings = [
    "git@Host.test:t/shop.git",
    "ssh://git@host.test:22/t/shop",
    "https://me:secret@host.test/t/shop.git/",
  ];
  expect(spellings.map(remoteName)).toEqual(spellings.map(() => "host.test/t/shop"));
});

test("one repository is one project across clones, removed worktrees and machines, and no other joins it", async () => {
  const { write, run, archive, documents } = await importing();
  const root = realpathSync(tempFolder());
  const [main, fresh, offshoot, copy] = ["shop", "fresh", "offshoot", "without-remote"].map((name) => join(root, name));
  git(root, "init", "shop");
  git(main, "commit", "--allow-empty", "-m", "first");
  git(main, "remote", "add", "origin", "git@host.test:t/shop.git");
  for (const clone of [fresh, offshoot, copy]) git(root, "clone", main, clone);
  git(fresh, "remote", "set-url", "origin", "https://host.test/t/shop");
  git(offshoot, "remote", "set-url", "origin", "https://host.test/t/other");
  git(copy, "remote", "remove", "origin");
  const commit = git(main, "rev-parse", "HEAD");

  const codex = (id: string, cwd: string, recorded: object = {}) =>
    write(
      `${id}.jsonl`,
      { timestamp: nextTime(), type: "session_meta", payload: { id, cwd, git: recorded } },
      { type: "response_item", payload: { type: "message", role: "user", content: "note" } },
    );
  const inClaude = (sessionId: string, cwd: string, command: string, output: string) =>
    write(
      `${sessionId}.jsonl`,
      ...[claude("user", "note"), claudeCall("t", "Bash", { command }), claudeResult("t", output)].map((record) => ({
        ...record,
        sessionId,
        cwd,
      })),
    );
  const [shop, namesake] = ["https://host.test/t/shop.git", "https://host.test/u/shop.git"];
  codex("main", main);
  codex("copy", copy);
  codex("by-remote", "C:\\code\\shop", { repository_url: shop });
  codex("by-commit", "/gone/9f2c", { commit_hash: commit });
  codex("by-place", join(main, ".worktrees/fix"));
  inClaude("by-push", "/gone/pushed", "git push", `To ${shop}\n`);
  inClaude("by-own-commit", "/gone/fix", "git commit -m x", `[fix ${commit.slice(0, 7)}] x`);
  inClaude("not-elsewhere", "/gone/notes", "cd ../shop && git push", `To ${shop}\n`);
  codex("not-offshoot", offshoot, { commit_hash: commit });
  codex("not-namesake", "/gone/shop", { repository_url: namesake });
  codex("not-reused-1", "/gone/workspace", { repository_url: shop });
  codex("not-reused-2", "/gone/workspace", { repository_url: "https://host.test/t/blog" });
  await run({ project: main });

  const found = async (project: string) =>
    (await archive.search({ query: "note", project, limit: 20 })).hits.map(({ session }) => session).sort();
  const joined = ["by-commit", "by-own-commit", "by-place", "by-push", "by-remote", "copy", "main"];
  for (const project of [main, fresh, "/gone/pushed"]) expect(await found(project)).toEqual(joined);
  expect(await found(offshoot)).toEqual(["not-offshoot"]);
  const projects = (await documents()).flatMap(({ session, project }) => (joined.includes(session) ? [project] : []));
  expect(new Set(projects)).toEqual(new Set([main]));
});

test("a transcript that is read again after `git init` above its folder is found there, once", async () => {
  const { write, run, archive, store } = await importing();
  const root = realpathSync(tempFolder());
  mkdirSync(join(root, "src"));
  write("s1.jsonl", claude("user", "note", { cwd: join(root, "src") }));
  await run();
  git(root, "init");
  rmSync(join(store, "transcripts"), { recursive: true });
  expect(await run()).toMatchObject({ documents: 0, duplicates: 1 });
  expect((await archive.search({ query: "note", project: root })).hits).toHaveLength(1);
});
