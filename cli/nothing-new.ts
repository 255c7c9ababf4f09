/**
 * Answers an `import` that has nothing to do. Scripts and schedules run it often, and loading the command-line frame
 * takes several times as long as looking at the files. Anything unusual is left to the command itself.
 */
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { listFiles } from "../api/import/files.js";
import { emptyReport } from "../api/import/report.js";
import { defaultStore } from "../api/settings.js";
import { presentFolders } from "../archive/transcripts/folders.js";
import { ImportNotes } from "../archive/transcripts/ledger.js";
import { importSummary } from "./import-summary.js";

const FLAGS = {
  store: { type: "string", multiple: true },
  json: { type: "boolean" },
  "no-redact": { type: "boolean" },
} as const;

const parse = (args: Array<string>): { paths: Array<string>; store: string; json: boolean } | undefined => {
  try {
    const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
    const [store = defaultStore(), another] = values.store ?? [];
    return store && another === undefined
      ? { paths: positionals, store: resolve(store), json: values.json ?? false }
      : undefined;
  } catch {
    return undefined;
  }
};

export const reportedNothingNew = (args: Array<string>): boolean => {
  const given = parse(args);
  if (given === undefined) return false;
  const { files, unreadable, passedOver } = listFiles(given.paths.length > 0 ? given.paths : presentFolders());
  const ledger = new ImportNotes(given.store);
  if (files.length === 0 || unreadable.length > 0 || !files.every((file) => ledger.isUnchanged(file))) return false;
  const report = { ...emptyReport(passedOver), files: files.length, unchanged: files.length };
  console.log(given.json ? JSON.stringify(report, null, 2) : importSummary(report));
  return true;
};
