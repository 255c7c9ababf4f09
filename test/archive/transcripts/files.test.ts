import { expect, test } from "vitest";
import { resumeOf } from "../../../archive/transcripts/agents.js";
import { touchedFiles } from "../../../archive/transcripts/files.js";

test.each([
  ["Edit", ["a.ts"], "", ["a.ts"], []],
  ["Read", ["a.ts"], "", [], ["a.ts"]],
  ["Write", ["a.md"], "content: \n*** Add File: b.ts", ["a.md"], []],
  ["shell", [], "command: bash -lc apply_patch <<EOF\n*** Update File: a.ts\n+cat b.ts > c.ts\nEOF", ["a.ts"], []],
  [
    "exec",
    [],
    'run("*** Begin Patch\\n*** Add File: a.ts\\n+x"); run({cmd: "nl -ba b.ts | head"})',
    ["a.ts"],
    ["b.ts"],
  ],
  [
    "Bash",
    [],
    "command: sed -n '1,9p' a.ts > 'my b.txt' 2>/dev/null; sed -i 's/x/y/' c.ts; node d.js",
    ["my b.txt", "c.ts"],
    ["a.ts"],
  ],
])("tells what a call of %s with %j and %j edited and read", (tool, paths, text, edited, read) => {
  expect(touchedFiles({ kind: "tool-call", metadata: { tool, paths } }, `${tool}\n${text}`)).toEqual({ edited, read });
});

test("resumes a subagent's parent in its folder, and keeps an id one word of the shell", () => {
  const resume = (session: string, metadata: object) => resumeOf({ session, project: "/p", metadata });
  expect(resume("s1/agent-a", { agent: "claude-code", cwd: "/p/src" })).toEqual({
    command: "claude --resume s1",
    folder: "/p/src",
  });
  expect(resume("a'; b", { agent: "codex" })).toEqual({ command: "codex resume 'a'\\''; b'", folder: "/p" });
  expect(resume("s1", {})).toBeUndefined();
});
