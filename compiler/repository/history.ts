/** The commits that led to one commit: what each said, and which files it touched, under the names that they have now. */
import { Effect, Schema } from "effect";
import type { GitError } from "../../schemas/compiler/code.js";
import { diskCache } from "../cache.js";
import { keysOf, TEXT } from "../symbols/keys.js";
import { git, PLAIN_DIFF, type Repository } from "./git.js";

const DEPTH = 3000;
const MESSAGE_CHARACTERS = 400;
/** A commit that touches more is a sweep, which says nothing about any one file. */
const MOST_FILES = 20;

const Logged = Schema.Struct({
  id: Schema.String,
  /** The distinct terms of its message. */
  keys: Schema.Array(Schema.Number),
  paths: Schema.Array(Schema.String),
  renames: Schema.Array(Schema.Tuple(Schema.String, Schema.String)),
});
type Logged = typeof Logged.Type;

interface PastCommit {
  readonly keys: ReadonlyArray<number>;
  readonly paths: ReadonlyArray<string>;
}

/** The newest first. */
export type History = ReadonlyArray<PastCommit>;

/** Only exact renames are found, since that reads no file. */
const LOG = ["log", "--no-walk=unsorted", "--stdin", "-z", "--name-status", "-M100%", "--format=%x00%x00%H%n%B"];

const parseLog = (output: string): Array<Logged> =>
  output
    .split(/\0\0(?=[0-9a-f]{40,}\n)/)
    .slice(1)
    .map((record) => {
      const [head = "", ...fields] = record.split("\0");
      const paths: Array<string> = [];
      const renames: Array<[string, string]> = [];
      for (let at = 0; at + 1 < fields.length; at += 2) {
        if (fields[at]?.trim().startsWith("R")) renames.push([fields[++at] ?? "", fields[at + 1] ?? ""]);
        else if (fields[at]) paths.push(fields[at + 1] ?? "");
      }
      const idEnd = head.indexOf("\n");
      const keys = [...new Set(keysOf(TEXT, head.slice(idEnd, idEnd + MESSAGE_CHARACTERS)))];
      return { id: head.slice(0, idEnd), keys, paths: paths.length > MOST_FILES ? [] : paths, renames };
    });

const underPresentNames = (log: ReadonlyArray<Logged>): History => {
  const present = new Map<string, string>();
  return log.map(({ keys, paths, renames }) => {
    const commit = { keys, paths: paths.map((path) => present.get(path) ?? path) };
    for (const [from, to] of renames) present.set(from, present.get(to) ?? to);
    return commit;
  });
};

/** Reads only ancestors of the commit that it is given, and each of them once. */
export const historyReader = (
  { root }: Repository,
  cache: string,
  version: string,
): ((commit: string | undefined) => Effect.Effect<History, GitError>) => {
  const stored = diskCache(cache, `history ${version}`, Schema.Array(Logged));
  let last: { commit: string; log: ReadonlyArray<Logged>; history: History } | undefined;
  return (commit) =>
    Effect.gen(function* () {
      if (commit === undefined) return [];
      if (last?.commit === commit) return last.history;
      const known = new Map((last?.log ?? stored.get(root) ?? []).map((logged) => [logged.id, logged]));
      const ids =
        (yield* git(root, ["rev-list", "--no-merges", `--max-count=${DEPTH}`, commit, "--"])).match(/\w+/g) ?? [];
      const missing = ids.filter((id) => !known.has(id));
      if (missing.length > 0) {
        // A clone without trees cannot say what a commit touched, and is ranked without its history.
        const output = yield* Effect.orElseSucceed(git(root, [...LOG, ...PLAIN_DIFF], missing.join("\n")), () => "");
        for (const logged of parseLog(output)) known.set(logged.id, logged);
      }
      const log = ids.flatMap((id) => known.get(id) ?? []);
      if (missing.length > 0) stored.set(root, log);
      last = { commit, log, history: underPresentNames(log) };
      return last.history;
    });
};
