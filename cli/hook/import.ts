/**
 * The process that the hook leaves behind: it imports the prompt's own transcript, and whatever is new in the agents'
 * folders. Nobody reads its output, so `doctor` is where a user sees that transcripts are behind.
 */
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { listFiles } from "../../api/import/files.js";
import { presentFolders } from "../../archive/transcripts/folders.js";
import { ImportNotes } from "../../archive/transcripts/ledger.js";

/** A process id that was left by a crash may since have gone to another program. */
const LONGEST_IMPORT_MS = 60 * 60 * 1000;

const { values, positionals } = parseArgs({
  options: { "no-redact": { type: "boolean" } },
  allowPositionals: true,
});
const [store = "", project = "", transcript = ""] = positionals;
const pidFile = join(store, "hook-import.pid");

/** A first import takes minutes, and the prompts meanwhile should not start it again. */
const isAnotherRunning = (): boolean => {
  try {
    const pid = Number(readFileSync(pidFile, "utf8"));
    return pid > 0 && Date.now() - statSync(pidFile).mtimeMs < LONGEST_IMPORT_MS && process.kill(pid, 0);
  } catch {
    return false;
  }
};

const readsFolders = !isAnotherRunning();
const notes = new ImportNotes(store);
const { files } = listFiles([
  ...(readsFolders ? presentFolders() : []),
  ...(existsSync(transcript) ? [transcript] : []),
]);
const changed = files.map((file) => ({ ...file, named: false })).filter((file) => !notes.isUnchanged(file));

if (changed.length > 0) {
  if (readsFolders) {
    mkdirSync(store, { recursive: true, mode: 0o700 });
    writeFileSync(pidFile, String(process.pid));
    process.on("exit", () => rmSync(pidFile, { force: true }));
  }
  await (await import("./full-client.js")).importChanged(changed, { store, project, redact: !values["no-redact"] });
}
