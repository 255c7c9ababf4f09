/** The sentences in which anchors are mentioned and asked for. `<it>` is the anchor. */
import type { Family } from "./anchors.js";
import type { Speaker } from "./assembly.js";

export interface Wordings {
  readonly mentions: ReadonlyArray<readonly [Speaker, string]>;
  /** The anchor with nothing around it. */
  readonly bare: string;
  readonly questions: ReadonlyArray<string>;
}

export const WORDINGS: Readonly<Record<Family, Wordings>> = {
  path: {
    mentions: [
      ["assistant", "I moved the check into `<it>`."],
      ["assistant", "The change we need is in <it>."],
      ["user", "Have a look at ./<it>, it changed last week."],
      ["tool-call", '{"file_path":"<root>/<it>"}'],
      ["tool-result", "    at <fn> (<root>/<it>:<line>:<n>)"],
      ["tool-result", "--- a/<it>\n@@ -<line>,<n> +<line>,<n> @@"],
      ["tool-result", "\tmodified:   <it>"],
    ],
    bare: "<it>",
    questions: ["what did we change in <it>?", "when did we last look at `<it>`", "history of <it>, please"],
  },
  symbol: {
    mentions: [
      ["assistant", "`<it>` is only used in one place."],
      ["assistant", "I renamed it to <it>."],
      ["user", "Where did <it> come from? I don't remember adding it."],
      ["tool-call", '{"pattern":"<it>","path":"<root>"}'],
      ["tool-result", "<file>:<line>: warning: '<it>' is deprecated"],
      ["tool-result", "+  // TODO: replace <it> (see #<line>)"],
    ],
    bare: "<it>",
    questions: ["where is <it> used?", "what do we know about `<it>`", "remind me where <it> came from"],
  },
  error: {
    mentions: [
      ["user", "I get this error on every start:\n<it>"],
      ["assistant", 'The run fails with "<it>", as it did before.'],
      ["tool-result", "✗ <fn>\n  <it>\n    at <file>:<line>"],
      ["tool-result", "09:<time> ERROR [<Type>] <it> (attempt <n>)"],
    ],
    bare: "<it>",
    questions: ['have we seen "<it>" before?', "which run fails with `<it>`", "I get this error again: <it>"],
  },
  commit: {
    mentions: [
      ["tool-result", "commit <it>\n\n    <Verb> the <adj> <noun>"],
      ["tool-result", "<it> <Verb> <noun> in <Type>"],
      ["tool-call", '{"command":"git revert --no-edit <it>"}'],
      ["assistant", "Bisecting shows that the change came in with commit <it>."],
      ["user", "What was in <it>? That commit broke my build."],
    ],
    bare: "<it>",
    questions: ["what was in commit <it>?", "git show <it>", "why did we revert `<it>`"],
  },
  value: {
    mentions: [
      ["user", 'Set it to "<it>" for now.'],
      ["assistant", "The value that we use in staging is `<it>`."],
      ["tool-result", '  "<var>": "<it>",'],
      ["tool-result", "<file>:<line>:  <var> = '<it>'"],
    ],
    bare: '"<it>"',
    questions: ['where did we set "<it>"?', "which setting has the value `<it>`", 'do we still use "<it>" in staging'],
  },
};
