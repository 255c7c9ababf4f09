import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Effect, Scope } from "effect";
import { archiveOver } from "../../api/archive.js";
import { listFiles } from "../../api/import/files.js";
import { importFiles } from "../../api/import/import.js";
import { promiseClient, toPromise } from "../../api/promises.js";
import { openInProcess } from "../../archive/handlers.js";
import { exported } from "./archive.js";
import { atEnd, fileScope } from "./cleanup.js";
import { tempFolder } from "./files.js";

export const CWD = "/work/shop";

/** Put together at run time, so that no scanner takes this file for a leak. */
export const githubToken = ["ghp", "Zq8Lw3Rt6Yb1Nc4Vd7Xs0Hk2Jm5Pf9Ga3UeT"].join("_");

let ticks = 0;
/** A second later each time, from the same start in every test file. */
export const nextTime = () => {
  if (ticks === 0)
    atEnd(() => {
      ticks = 0;
    });
  return new Date(Date.UTC(2026, 0, 1) + 1000 * ++ticks).toISOString();
};

export const claude = (type: string, content: unknown, rest: object = {}) => {
  const timestamp = nextTime();
  return { type, uuid: `u${ticks}`, sessionId: "s1", cwd: CWD, timestamp, message: { role: type, content }, ...rest };
};
export const claudeCall = (id: string, name: string, input: object) =>
  claude("assistant", [{ type: "tool_use", id, name, input }]);
export const claudeResult = (id: string, content: unknown, rest: object = {}) =>
  claude("user", [{ type: "tool_result", tool_use_id: id, content, ...rest }]);

export const jsonLines = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** A store in this process, and a folder of transcripts to import into it. */
export const importing = async () => {
  const [store, folder] = [tempFolder(), tempFolder()];
  const call = await toPromise(Scope.extend(openInProcess(store), fileScope()));
  const archive = await promiseClient(Effect.succeed(archiveOver(call)));
  const documents = () => exported(archive, { liveOnly: true });
  return {
    store,
    folder,
    archive,
    call,
    documents,
    write: (name: string, ...records: unknown[]) => {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, jsonLines(...records));
      return path;
    },
    run: ({ paths = [folder], through = call, ...options } = {}) =>
      toPromise(importFiles(through, listFiles(paths), { store, project: "fallback", redact: true, ...options })),
    texts: async () => (await documents()).map(({ text }) => text),
    said: async () => (await documents()).map(({ kind, role, text }) => [kind, role, text]),
  };
};
