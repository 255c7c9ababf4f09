import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { tempFolder } from "../support/files.js";
import { folderOf } from "../support/packed.js";

/** The paths of the files that the npm package has. */
const packedFiles = (): string[] => {
  // npm 10 runs `prepare` even with --ignore-scripts, which would rebuild dist/ under the other tests.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync("package.json", "utf8"));
  const cwd = folderOf({ "package.json": JSON.stringify(manifest) });
  const roots = manifest.files.filter((entry) => !entry.startsWith("!")).map((entry) => entry.split("/")[0]);
  for (const root of new Set(["README.md", "LICENSE", ...roots])) cpSync(root, join(cwd, root), { recursive: true });
  const listed = execSync("npm pack --dry-run --json --no-update-notifier", { cwd, encoding: "utf8", stdio: "pipe" });
  return JSON.parse(listed)[0].files.map(({ path }) => path);
};

const FENCE = /^ *(`{3,})(\w*)\n(.*?)^ *\1$/gms;

const codeBlocksOf = (path: string) =>
  Array.from(readFileSync(path, "utf8").matchAll(FENCE), ([, , language, code]) => ({ language, code }));

const proseOf = (path: string) => readFileSync(path, "utf8").replace(FENCE, "");

const files = packedFiles();
const pages = files.filter((path) => path.endsWith(".md") && !path.startsWith("examples/"));

describe("the pages of the package", () => {
  const linksOf = (page: string) =>
    Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g), ([link, path, anchor]) => ({
      link: `${page}: ${link}`,
      path: path ? posix.join(posix.dirname(page), path) : page,
      anchor,
    }));
  /** As GitHub makes them of the headings. */
  const anchorsOf = (page: string) =>
    Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

  it("link only to files and headings that it has", () => {
    const broken = pages
      .flatMap(linksOf)
      .filter(({ path, anchor }) => !files.includes(path) || (anchor && !anchorsOf(path).includes(anchor)));
    expect(broken.map(({ link }) => link)).toEqual([]);
  });

  it("are all listed in the README", () => {
    expect(new Set(["README.md", ...linksOf("README.md").map(({ path }) => path)])).toEqual(new Set(pages));
  });

  it("quote, for troubleshooting, only messages that the program has", () => {
    const scripts = files.filter((path) => /^dist\/.*\.js$/.test(path));
    const program = scripts.map((path) => readFileSync(path, "utf8")).join();
    const firstCells = proseOf("docs/troubleshooting.md").match(/^\| `[^|]*/gm);
    const quoted = firstCells.flatMap((cell) => Array.from(cell.matchAll(/`(.*?)`/g), ([, words]) => words));
    expect(quoted.filter((words) => !program.includes(words))).toEqual([]);
  });

  it("have every score that the README repeats", () => {
    const scoresOf = (page: string) => proseOf(page).match(/\b0\.\d{3}\b/g) ?? [];
    const released = Array.from(
      proseOf("evaluation-results.md").matchAll(/^\| `real\.(?:.*?\|){3} (\S+)/gm),
      ([, value]) => Number(value).toFixed(3),
    );
    const sources = ["docs/history/ranking.md", "docs/results/leaderboard.md", "docs/compile/compiler-evaluation.md"]
      .flatMap(scoresOf)
      .concat(released);
    expect(scoresOf("README.md").length).toBeGreaterThan(0);
    expect(scoresOf("README.md").filter((score) => !sources.includes(score))).toEqual([]);
  });
});

describe.skipIf(process.platform === "win32")("a tutorial", () => {
  const modules = join(tempFolder(), "node_modules");
  for (const path of files) cpSync(path, join(modules, "recallgate", path));
  symlinkSync(resolve("node_modules"), join(modules, "recallgate/node_modules"), "junction");

  // npx takes longer to start than most of the commands, and adds nothing to them.
  const PRELUDE = 'set -e; exec 2>&1; npx() { shift; node node_modules/recallgate/dist/cli.js "$@"; }';
  const NEXT_BLOCK = "--- next block ---";

  /** Whole lines in their order. `…` stands for any text, and on a line of its own for any lines. */
  const patternOf = (shown: string) => {
    const escaped = shown.trimEnd().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return new RegExp(`^${escaped.replaceAll("\n…\n", "\n(?:.*\n)*").replaceAll("…", ".*")}$`, "m");
  };

  it.each(["gate", "history", "compile"])("on %s prints what it shows", async (topic) => {
    const blocks = codeBlocksOf(`docs/${topic}/tutorial.md`);
    const steps = blocks.flatMap(({ language, code }, at) =>
      language === "sh" ? [{ code, shown: blocks[at + 1]?.language === "text" ? blocks[at + 1].code : undefined }] : [],
    );
    const cwd = tempFolder();
    symlinkSync(modules, join(cwd, "node_modules"));
    const script = [PRELUDE, ...steps.map(({ code }) => `${code}echo '${NEXT_BLOCK}'`)].join("\n");
    const env = { ...process.env, TZ: "UTC", RECALLGATE_IDLE_SECONDS: "20" };
    const shell = spawn("bash", ["-c", script], { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
    const [stdout, [status]] = await Promise.all([text(shell.stdout), once(shell, "close")]);

    expect(status, stdout).toBe(0);
    const outputs = stdout.split(`${NEXT_BLOCK}\n`);
    const checked = steps.flatMap(({ shown }, at) => (shown ? [{ shown, printed: outputs[at] }] : []));
    expect(checked).toHaveLength(blocks.filter(({ language }) => language === "text").length);
    for (const { shown, printed } of checked) expect(printed).toMatch(patternOf(shown));
  });
});
