import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { openCode } from "../../../archive/transcripts/opencode.js";
import { CWD, importing } from "../../support/transcripts.js";

const database = (folder: string) => {
  const db = new Database(join(folder, "opencode.db"));
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, revert, time_created, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
    CREATE TABLE session_message (id PRIMARY KEY, session_id, type, time_created, time_updated, data)`);
  let time = Date.UTC(2026, 0, 1);
  const put = (table: string, ...values: unknown[]) =>
    db
      .prepare(`REPLACE INTO ${table} VALUES (${values.map(() => "?")})`)
      .run(values.map((value) => (value && typeof value === "object" ? JSON.stringify(value) : value)));
  return {
    db,
    session: (id: string, title: string, parent = null, revert = null) =>
      put("session", id, parent, CWD, title, revert, time, time),
    say: (session: string, id: string, role: string, ...parts: unknown[]) => {
      time += 5000;
      put("message", id, session, time, time, { role });
      for (const [at, part] of parts.entries()) put("part", `${id}-${at}`, id, session, time, time, part);
    },
    change: (id: string, part: object) =>
      db.prepare("UPDATE part SET data = ? WHERE id = ?").run(JSON.stringify(part), id),
    sayInOneRow: (session: string, type: string, data: object) => {
      time += 5000;
      put("session_message", `row${time}`, session, type, time, time, data);
    },
  };
};

const text = (words: string, rest = {}) => ({ type: "text", text: words, ...rest });

test("follows a live database, reading only the sessions that change and no unfinished text", async () => {
  const { run, said, folder } = await importing();
  const { db, session, say, change, sayInOneRow } = database(folder);
  const read = (state: object) => ({
    type: "tool",
    callID: "c",
    tool: "read",
    state: { input: { filePath: "a.ts" }, ...state },
  });
  session("child", "New session - 2026-01-01T00:00:00Z", "main");
  say("child", "m0", "user", text("Explore"));
  session("main", "Queues");
  say("main", "m1", "user", text("Fix it"), text("Called the Read tool", { synthetic: true }));
  say("main", "m2", "assistant", read({ status: "running" }), text("Do", { time: { start: 1 } }), "{torn");
  expect((await run()).skipped).toMatchObject([{ reason: "row m2-2 of the table part is not a JSON object" }]);
  expect(await run()).toMatchObject({ unchanged: 1 });

  change(
    "m2-0",
    read({ status: "completed", output: "<content>\n1: let a\n\n(End of file - total 1 lines)\n</content>" }),
  );
  change("m2-1", text("Done", { time: { start: 1, end: 2 } }));
  sayInOneRow("main", "user", { text: "Thanks" });
  sayInOneRow("main", "synthetic", { text: "A reminder" });
  session("main", "Queues", null, { messageID: "m2" });
  expect(await run()).toMatchObject({ records: 1 });
  db.close();
  expect(await said()).toEqual([
    ["message", "agent", "Explore"],
    ["message", "user", "Fix it"],
    ["tool-call", "assistant", "read\nfilePath: a.ts"],
    ["title", "system", "Queues"],
    ["tool-result", "tool", "let a"],
    ["message", "assistant", "Done"],
    ["message", "user", "Thanks"],
    ["rollback", "system", "[rolled back]"],
  ]);
});

test("leaves a database at rest and its folder as they are, and names one that it cannot read", async () => {
  const { run, texts, folder } = await importing();
  const { db, session, say } = database(folder);
  session("main", "Queues");
  say("main", "m1", "user", text("Fix it"));
  db.close();
  writeFileSync(join(folder, "opencode-dev.db"), "not SQLite");
  const files = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "latin1")]);
  const before = files();
  expect((await run()).skipped).toMatchObject([{ line: 0, reason: expect.stringContaining("not a database") }]);
  expect(await texts()).toEqual(["Fix it", "Queues"]);
  expect(files()).toEqual(before);
});

test("reads an exported session, also with times in seconds", () => {
  const messages = [{ info: { role: "user", time: { created: 1767348001 } }, parts: [text("Fix it")] }];
  expect(openCode.open({}, { path: "/s.json", project: CWD }).read({ info: { id: "s" }, messages }, 1)).toContainEqual(
    expect.objectContaining({ text: "Fix it", time: 1767348001000 }),
  );
});
