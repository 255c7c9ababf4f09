/**
 * Gathers what a transcript tells of the repository in its working folder. Some agents record the remote. For the others
 * it shows where the session pushed, pulled or opened a pull request.
 */
import { remoteName, type WorkingFolder } from "../../schemas/archive/repositories.js";
import type { ProjectId } from "../../schemas/document.js";
import { commandsIn } from "./files.js";
import { stringOf, type TranscriptEntry } from "./format.js";

const NAMES_REMOTE = /\bgit (?:push|pull|fetch|remote -v)\b|\bgh pr create\b/;
/** The command may run in another repository, or reach one by its address. */
const ELSEWHERE =
  /\b(?:cd|pushd|submodule|clone|upstream\b(?<!set-upstream))\b|^(?:workdir|dir_path|directory): |\bgit [^\n]{0,80}(?::\/\/|git@)| (?:-R|--repo)\b/m;
const REMOTE_IN_OUTPUT = /^(?:(?:Output: )?(?:To|From) (\S+)|origin\t(\S+) \(fetch\)|(https:\S+)\/pull\/\d+)\r?$/m;
const MOST_REMOTES = 8;

export class RepositoryClues {
  private readonly remotes = new Set<string>();
  private commit: string | undefined;
  private readonly gitCalls = new Set<unknown>();
  private hasNews = true;

  recorded({ remote, commit }: { readonly remote?: unknown; readonly commit?: unknown }): void {
    const name = remoteName(stringOf(remote) ?? "");
    if (name && !this.remotes.has(name) && this.remotes.size < MOST_REMOTES) {
      this.remotes.add(name);
      this.hasNews = true;
    }
    if (this.commit === undefined && typeof commit === "string" && /^[0-9a-f]{40,64}$/.test(commit)) {
      this.commit = commit;
      this.hasNews = true;
    }
  }

  observe({ kind, text, metadata = {} }: TranscriptEntry): void {
    if (this.remotes.size > 0) return;
    if (kind === "tool-call") {
      const commands = NAMES_REMOTE.test(text) && !ELSEWHERE.test(text) ? commandsIn(metadata.tool, text) : [];
      if (commands.length > 0) this.gitCalls.add(metadata.callId);
    } else if (kind === "tool-result" && this.gitCalls.delete(metadata.callId)) {
      this.recorded({ remote: REMOTE_IN_OUTPUT.exec(text)?.slice(1).find(Boolean) });
    }
  }

  /** Undefined if nothing has been learnt since the last call. */
  take(folder: ProjectId): WorkingFolder | undefined {
    if (!this.hasNews) return undefined;
    this.hasNews = false;
    return { folder, remotes: [...this.remotes], commit: this.commit };
  }
}
