import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { runCandidate } from "../../release/candidate.js";
import { InputError } from "../../schemas/input-error.js";
import { tempFolder } from "../support/files.js";
import { commit, gitIn, repository, run, write } from "../support/repositories.js";

let root: string;
beforeEach(async () => {
  root = await repository({ "a.txt": "a\n" });
  vi.spyOn(process, "cwd").mockImplementation(() => root);
  vi.stubEnv("RECALLGATE_LEDGER", tempFolder());
});
afterEach(() => vi.restoreAllMocks());

const STARTED = new Error("the stages started");

const attempt = (
  { folder = join(tempFolder(), "new"), allowPartial = true, ...request } = {},
  stages = Effect.fail(STARTED),
) =>
  run(
    Effect.flip(
      runCandidate(
        { pipeline: "release", out: join(root, "out"), keepText: false, ...request },
        { folder, allowPartial },
        () => stages,
      ),
    ),
  );

it("starts on a clean revision, whatever lies in the output folder", async () => {
  await write(root, { "out/runs/earlier/report.json": "{}" });
  expect(await attempt()).toBe(STARTED);
});

it.each([
  ["a changed file", () => write(root, { "a.txt": "b\n" }), "dirty (a.txt)"],
  ["an untracked file", () => write(root, { "src/new.ts": "" }), "dirty (src/new.ts)"],
  [
    "a change that git was told to overlook",
    async () => {
      gitIn(root, "update-index", "--assume-unchanged", "a.txt");
      await write(root, { "a.txt": "b\n" });
    },
    "dirty (a.txt)",
  ],
  ["no repository", () => rmSync(join(root, ".git"), { recursive: true }), "start in the repository under test"],
  ["a folder inside the checkout", () => ({ folder: join(root, "..evidence") }), "inside the checkout"],
  [
    "a link into the checkout",
    () => {
      const link = join(tempFolder(), "link");
      symlinkSync(root, link);
      return { folder: join(link, "new", "evidence") };
    },
    "inside the checkout",
  ],
  [
    "a folder in use",
    () => {
      const folder = tempFolder();
      mkdirSync(join(folder, "runs"));
      return { folder };
    },
    "is not empty",
  ],
  [
    "a file",
    () => {
      const folder = join(tempFolder(), "file");
      writeFileSync(folder, "");
      return { folder };
    },
    "cannot be the evidence folder",
  ],
  ["the output folder", () => ((folder) => ({ folder, out: folder }))(tempFolder()), "overlaps the output folder"],
  [
    "a ledger inside the checkout",
    () => void vi.stubEnv("RECALLGATE_LEDGER", join(root, "ledger")),
    "RECALLGATE_LEDGER",
  ],
  ["kept text", () => ({ keepText: true }), "--keep-text"],
  ["another pipeline", () => ({ pipeline: "nightly" }), "is for run release"],
])("refuses %s before any stage", async (_, arrange, words) => {
  const error = await attempt((await arrange()) ?? {});
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(words);
  expect(existsSync(join(root, "new"))).toBe(false);
});

it("fails before any stage without an unexposed set", async () => {
  const error = await attempt({ allowPartial: false });
  expect(error).not.toBeInstanceOf(InputError);
  expect(error.message).toMatch(
    /has none of exact-anchors, .*, hints; make them with: recallgate held-out new --suite/,
  );
});

it("writes no evidence if the checkout changes during the run", async () => {
  const folder = tempFolder();
  const stages = Effect.as(
    Effect.promise(() => commit(root, { "a.txt": "b\n" })),
    { report: { runId: "r" } },
  );
  expect((await attempt({ folder }, stages)).message).toContain("the checkout changed during run r");
  expect(readdirSync(folder)).toEqual([]);
});
