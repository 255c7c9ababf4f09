/** `recallgate mine`: suites from the user's own data. Its first argument names the source. */
import type { CliCommand } from "../command.js";
import { commandGroup } from "../command-group.js";
import { command as history } from "./mine-history.js";
import { command as repo } from "./mine-repo.js";

export const command: CliCommand = commandGroup(
  "Make a suite from your own data, labelled by construction",
  "SOURCE",
  "what to mine",
  { history, repo },
);
