/**
 * Gathers what a transcript tells of the repository in its working folder. Some agents record the remote. For the others
 * it shows where the session pushed, pulled or opened a pull request, and a commit shows where it made or listed one.
 */
import { COMMIT, remoteName, type WorkingFolder } from "../../schemas/archive/repositories.js";
import type { ProjectId } from "../../schemas/document.js";
import { commandsIn } from "./files.js";
import { stringOf, type TranscriptEntry } from "./format.js";

const NAMES_REMOTE = /\bgit (?:push|pull|fetch|remote)\b|\bgh pr create\b/;
const NAMES_COMMIT = /\bgit (?:commit|log)\b/;
const COMMIT_IN_OUTPUT =
  /^(?:Output: )?(?:\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] |commit ([0-9a-f]{40})\b|([0-9a-f]{7,40}) \S)/m;
/** The command may run in another repository, or reach one by its address. */
const ELSEWHERE =
  /\b(?:cd|pushd|submodule|clone|init|upstream\b(?<!set-upstream))\b|^(?:workdir|dir_path|directory): |\bgit [^\n]{0,80}(?::\/\/|git@)| (?:-R|--repo)\b/m;
const REMOTE_IN_OUTPUT = /^(?:(?:Output: )?(?:To|From) (\S+)|origin\s+(\S+) \(fetch\)|(https:\S+)\/pull\/\d+)\r?$/m;
const MOST_REMOTES = 8;

export class RepositoryClues {
  private readonly remotes = new Set<string>();
  private commit: string | undefined;
  private readonly gitCalls = new Map<unknown, string>();
  private hasNews = true;

  recorded({ remote, commit }: { readonly remote?: unknown; readonly commit?: unknown }): void {
    const name = remoteName(stringOf(remote) ?? "");
    if (name && !this.remotes.has(name) && this.remotes.size < MOST_REMOTES) {
      this.remotes.add(name);
      this.hasNews = true;
    }
    if (this.commit === undefined && typeof commit === "string" && COMMIT.test(commit)) {
      this.commit = commit;
      this.hasNews = true;
    }
  }

  observe({ kind, text, metadata = {} }: TranscriptEntry): void {
    if (this.remotes.size > 0) return;
    if (kind === "tool-call") {
      const isTelling = (NAMES_REMOTE.test(text) || NAMES_COMMIT.test(text)) && !ELSEWHERE.test(text);
      if (isTelling) this.gitCalls.set(metadata.callId, commandsIn(metadata.tool, text).join("\n"));
    }
    const command = kind === "tool-result" ? this.gitCalls.get(metadata.callId) : undefined;
    if (command === undefined) return;
    this.gitCalls.delete(metadata.callId);
    const shown = (asked: RegExp, answer: RegExp): string | undefined =>
      asked.test(command) ? answer.exec(text)?.slice(1).find(Boolean) : undefined;
    this.recorded({ remote: shown(NAMES_REMOTE, REMOTE_IN_OUTPUT), commit: shown(NAMES_COMMIT, COMMIT_IN_OUTPUT) });
  }

  /** Undefined if nothing has been learnt since the last call. */
  take(folder: ProjectId): WorkingFolder | undefined {
    if (!this.hasNews) return undefined;
    this.hasNews = false;
    return { folder, remotes: [...this.remotes], commit: this.commit };
  }
}
