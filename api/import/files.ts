/** The files that an import's paths stand for. It loads no library, so that an import with nothing to do ends at once. */
import { existsSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { agentFolders } from "../../archive/transcripts/folders.js";
import type { ListedFile } from "../../archive/transcripts/ledger.js";
import { notePassedOver, type PassedOver } from "./report.js";

export interface ImportFile extends ListedFile {
  /** The path as the user would write it. */
  readonly shown: string;
  readonly named: boolean;
}

export interface Listing {
  readonly files: ReadonlyArray<ImportFile>;
  readonly unreadable: ReadonlyArray<{ readonly path: string; readonly named: boolean; readonly cause: unknown }>;
  readonly passedOver?: ReadonlyArray<PassedOver>;
}

const HISTORY = /(?:\.(?:jsonl|ndjson)(?:\.zst|\.gz)?|^session-.*\.json|^opencode.*\.db)$/i;
const RANDOM_NAME = /(?:^|[/\\])[0-9a-f-]{36}\.jsonl$/;
/** They are read with the file beside them. */
const COMPANION = /(?:\.db-(?:wal|shm)|[/\\]workspace\.yaml|[/\\]\.project_root|[/\\]tool-results[/\\][^/\\]+)$/;
const SIDE_FILE = /[/\\]subagents[/\\].*(?:journal\.jsonl|\.meta\.json)$/;
const OLD_OPENCODE = /[/\\]storage[/\\]session[/\\].*\.json$/;

export const isDatabase = (path: string): boolean => /\.(?:db|sqlite3?)$/i.test(path);

/** Undefined for a file that is read. */
const reasonToPassOver = (path: string, stats: Stats): string | undefined => {
  if (SIDE_FILE.test(path)) return "a subagent's side file, which holds no conversation";
  if (OLD_OPENCODE.test(path)) return "from before OpenCode's database, into which a current OpenCode moves it";
  if (!stats.isFile()) return "not a regular file";
  return HISTORY.test(basename(path)) ? undefined : "no transcript or document file, going by its name";
};

/** A session comes before those that replay it. Names that start with a time sort that way; random ones do not. */
const oldestFirst = (files: ReadonlyArray<ImportFile>): ReadonlyArray<ImportFile> => [
  ...files.filter(({ path }) => RANDOM_NAME.test(path)).sort((one, other) => one.stats.mtimeMs - other.stats.mtimeMs),
  ...files.filter(({ path }) => !RANDOM_NAME.test(path)),
];

/** Beside their history, some agents keep worktrees, snapshots and programs. These are the subfolders to look in. */
const SUBFOLDERS: Readonly<Record<string, (name: string, depth: number) => boolean>> = {
  opencode: (name, depth) => depth > 1 || name === ["storage", "session"][depth],
  gemini: (name, depth) => depth !== 1 || name === "chats",
  copilot: (_, depth) => depth === 0,
};

/**
 * A named file counts whatever its name. In a folder, the names of history files count, at any depth. Links are followed,
 * and what several of them lead to is listed once.
 */
export const listFiles = (paths: ReadonlyArray<string>): Listing => {
  const unreadable: Array<Listing["unreadable"][number]> = [];
  const passedOver: Array<PassedOver> = [];
  const agents = new Map(agentFolders().map(({ agent, folder }) => [resolve(folder), agent]));
  const visited = new Set<string>();

  const filesAt = (
    path: string,
    depth: number,
    enters: (name: string, depth: number) => boolean,
  ): ReadonlyArray<ImportFile> => {
    const named = depth === 0;
    try {
      const stats = statSync(path);
      if (stats.isDirectory() && !named && !enters(basename(path), depth - 1)) return [];
      const identity = stats.isDirectory() ? realpathSync.native(path) : `${stats.dev} ${stats.ino || path}`;
      if (visited.has(identity) && (!named || stats.isDirectory())) return [];
      visited.add(identity);
      if (stats.isDirectory())
        return readdirSync(path)
          .sort()
          .flatMap((name) => filesAt(join(path, name), depth + 1, enters));
      const reason = named ? undefined : reasonToPassOver(path, stats);
      if (reason !== undefined) {
        if (!COMPANION.test(path)) notePassedOver(passedOver, path, reason);
        return [];
      }
      const log = isDatabase(path) && `${realpathSync.native(path)}-wal`;
      return [
        {
          path: resolve(path),
          shown: path,
          named,
          stats,
          logStats: log && existsSync(log) ? statSync(log) : undefined,
        },
      ];
    } catch (cause) {
      unreadable.push({ path, named, cause });
      return [];
    }
  };
  const files = paths.flatMap((path) =>
    oldestFirst(filesAt(path, 0, SUBFOLDERS[agents.get(resolve(path)) ?? ""] ?? ((): boolean => true))),
  );
  return { files, unreadable, passedOver };
};
