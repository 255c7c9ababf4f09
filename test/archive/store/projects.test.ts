import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { doc, idsOf, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.invalid", ...args], { cwd, stdio: "ignore" });

const repository = () => {
  const root = join(realpathSync(tempFolder()), "api");
  mkdirSync(join(root, "src"), { recursive: true });
  git(root, "init");
  git(root, "commit", "--allow-empty", "-m", "first");
  return root;
};

const found = async (archive, project) => idsOf(await archive.search({ query: "note", project })).sort();

describe("a project", () => {
  it("is one for a checkout, its subfolders, worktrees and links, and two for two repositories of one name", async () => {
    const [main, namesake, archive] = [repository(), repository(), await localArchive()];
    const [worktree, link] = [join(tempFolder(), "fix"), join(tempFolder(), "link")];
    git(main, "worktree", "add", worktree);
    symlinkSync(main, link, "junction");
    const written = Object.entries({ link, namesake, subfolder: join(main, "src/"), worktree }).map(([id, project]) =>
      doc(id, "note", { project }),
    );
    await archive.put(written);

    for (const project of [main, worktree, join(link, "src")])
      expect(await found(archive, project)).toEqual(["link", "subfolder", "worktree"]);
    expect(await found(archive, namesake)).toEqual(["namesake"]);

    rmSync(worktree, { recursive: true });
    expect((await archive.put(written)).map(({ status }) => status)).toEqual(written.map(() => "duplicate"));
  });

  it("stays its own when its path does not exist, until it is made an alias", async () => {
    const [main, store] = [repository(), tempFolder()];
    const gone = join(main, "gone");
    const first = await localArchive(store);
    await first.put([
      doc("old", "note", { project: gone }),
      doc("older", "note", { project: "name" }),
      doc("new", "note", { project: main }),
    ]);
    expect(await found(first, main)).toEqual(["new"]);
    await first.aliases({ project: "name", target: gone });
    await first.aliases({ project: gone, target: join(main, "src") });
    await expect(first.aliases({ project: main, target: "name" })).rejects.toThrow("alias");
    await first.close();

    const archive = await localArchive(store);
    for (const project of [main, gone, "name"]) expect(await found(archive, project)).toEqual(["new", "old", "older"]);
    expect(await archive.aliases({ project: gone, target: null })).toEqual([{ project: "name", target: gone }]);
    expect(await found(archive, main)).toEqual(["new"]);
  });
});
