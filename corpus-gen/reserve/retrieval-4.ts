/** The fourth reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_4: RetrievalReserve = {
  shapes: {
    path: "lib/<a>_web/<b>/<c>_live.ex\n Services/<A>/<B><C>Controller.cs\n roles/<a>/tasks/<b>_<c>.yaml",
    symbol: "Abstract<A><B><C>\n <a>::<b>::try_<v>_<c>\n with<A><B><C>Scope",
    error:
      "KeyNotFoundException: <a> <b> is missing from <c>\n ValueError: <a> and <b> disagree on <c>\n refusing to <v> <a>: <b> still holds <c>",
    value: "/<a>/<b>/<c>/current\n <a>-<b>.<c>.svc.local\n Choose a <a> for this <b> <c>",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "I added the missing guard to <it>."],
        ["user", "My editor hangs on `<it>`."],
        ["tool-result", "Auto-merging <it>"],
      ],
      bare: "<it>",
      questions: ["what did we do in <it>?", "pull up the history of `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "The retry happens inside `<it>`."],
        ["user", "Nobody understands <it> any longer."],
        ["tool-result", "warning: <it> is never used (<file>)"],
      ],
      bare: "<it>",
      questions: ["have we changed <it> before?", "what do we know about `<it>`"],
    },
    error: {
      mentions: [
        ["user", "After the upgrade I get `<it>` on every save."],
        ["tool-result", "attempt <n> failed\n  <it>"],
      ],
      bare: "<it>",
      questions: ['has anyone hit "<it>"?', "seeing this in prod: <it>"],
    },
    commit: {
      mentions: [
        ["assistant", "The canary is running <it>."],
        ["tool-result", "pick <it> <Verb> the <noun> first"],
      ],
      bare: "<it>",
      questions: ["why did we need <it>?", "look up `<it>` for me"],
    },
    value: {
      mentions: [
        ["assistant", 'I replaced the placeholder with "<it>".'],
        ["tool-result", '<var> => "<it>"'],
      ],
      bare: '"<it>"',
      questions: ['who asked for "<it>"?', "where did we put `<it>`"],
    },
  },
  episodes: `
    decision
    Native apps or React Native for <it>?
    React Native for <it>, because nobody on the team knows Swift and the screens are mostly forms. | I'd build <it> in React Native: two native codebases would double every change.
    Why is <it> built in React Native? | What kept us from going native with <it>? | How did we choose the mobile stack of <it>?
    I rebuilt a native module of <it> after the update. | The mobile screenshots of <it> are refreshed.

    decision
    Do images in <it> go into the database?
    Images of <it> belong in object storage, since blobs would make every database dump take hours. | Keep the images of <it> in a bucket and only their keys in the database, so the CDN can serve them.
    Why aren't images of <it> stored in the database? | Where did we decide to keep pictures for <it>? | What was the argument against blobs in <it>?
    I compressed two images in the README of <it>. | The database client of <it> had a minor release.

    decision
    Shall we use Tailwind in <it>?
    No Tailwind in <it>: customers restyle it with their own sheets and need stable class names. | CSS modules suit <it> better than Tailwind, as the design system already ships as plain CSS.
    Why did we reject Tailwind for <it>? | What did we conclude about styling <it>? | Wasn't there a reason to avoid Tailwind in <it>?
    I removed an empty CSS file from <it>. | The style guide of <it> has a contents page.

    incident
    The pods of <it> keep restarting.
    The liveness probe of <it> queried the database, so every slow query got a healthy pod restarted. | Loading the model takes <it> longer than its probe allows, so the pods were killed and restarted in a loop.
    Why did the pods of <it> keep restarting? | What was behind the crash loop of <it>? | What kept killing <it> in the cluster?
    The pods of <it> carry a team label now. | I restarted the docs preview of <it>.

    incident
    Stock went negative in <it>.
    Two orders read the same stock count before either wrote it back, so <it> sold the last item twice. | A cancelled order was subtracted from stock a second time by <it>, which drove the count below zero.
    How did stock go negative in <it>? | Why did <it> oversell? | What was wrong with the inventory counts of <it>?
    I swapped a stock photo in <it>. | A negative test of <it> has a clearer title.

    incident
    We're getting too many open files from <it>.
    On error responses <it> never closed the body, and the leaked sockets used up its file descriptors. | Each config reload in <it> started a new watcher without closing the last, until no file handles were left.
    Why did <it> run out of file descriptors? | What was leaking handles in <it>? | What caused too many open files in <it>?
    I closed three open tickets of <it>. | The test files of <it> are grouped by feature.

    setting
    How many wrong passwords should <it> tolerate?
    Accounts in <it> lock after <few> wrong passwords and unlock by email. | I set the lockout of <it> to <few> failed sign-in attempts.
    After how many wrong passwords does <it> lock an account? | What lockout threshold did we set in <it>? | How many sign-in attempts does <it> allow?
    The password hint of <it> is reworded. | I regenerated the lock file of <it>.

    setting
    Deploys cut off requests that <it> is still serving.
    On shutdown <it> now drains for <some> seconds before it exits. | I gave <it> a grace period of <some> seconds to finish requests at shutdown.
    How long does <it> drain on shutdown? | What grace period did we give <it>? | How much time does <it> get to finish requests before exiting?
    The shutdown message of <it> had a typo. | I listed the pull requests of <it> in the notes.

    procedure
    The search index of <it> has to be rebuilt.
    Build a second index beside the live one, compare the counts, then flip the alias of <it> and drop the old one. | To reindex <it>, turn on dual writes, backfill the new index, and switch reads last.
    How do we reindex <it> without downtime? | What are the steps to rebuild the search index of <it>? | How did we swap the index of <it> last time?
    The index page of <it> has a new title. | I widened the search box of <it>.

    procedure
    The screenshot tests of <it> fail after my redesign.
    Regenerate the baseline screenshots of <it> inside the CI image, review the diffs, and commit them separately. | Label the pull request for a snapshot update, let the bot push new screenshots of <it>, then approve each one.
    How do I update the baseline screenshots of <it>? | What's the routine for refreshing snapshots in <it>? | How do we accept visual changes in <it>?
    A screenshot in the manual of <it> was cropped. | The unit tests of <it> print less now.

    instruction
    Can I put the new strings straight into <it>?
    No, all wording that customers see in <it> goes past the content team first. | Never change customer-facing text in <it> without approval from the content team.
    Who has to approve wording in <it>? | What did I tell you about customer-facing text in <it>? | May we change the copy of <it> ourselves?
    I made a copy of the sample config of <it>. | The text files of <it> use Unix line endings.

    instruction
    May I host <it> in the cheaper American region?
    No. Our contracts say that the data of <it> never leaves the EU, backups included. | Keep <it> in Frankfurt; we promised customers that their data stays in Europe.
    Which regions may <it> be hosted in? | What did I say about where the data of <it> lives? | Can we run <it> in the US?
    The region picker of <it> is alphabetical. | I updated the hosts file example of <it>.`,
  turns: {
    "with-mark": `What calls <fn> at startup? | Is the <noun> safe to share between threads? | I see. Where did the extra column come from?
      Do we still need <file>? | and if the request is cancelled? | How many rows does it touch?¶¶I need it for the ticket. | Has <var> always been global?`,
    "without-mark": `why is the <noun> copied here | what sets <var> in production | can this run in parallel | how does <fn> handle nulls
      is there a limit on that | which version are we on | did the migration go through`,
    imperative: `Replace the loop in <fn> with a map. | Please tidy up the error messages. | log the <noun> before saving it | Push the branch.
      Now cover the empty case. | Don't reformat <file>. | Stash that and switch to main. | Explain the locking to me.`,
    polite:
      "Could you shorten the commit message? | can you mock the <noun> instead | Would you take a look at <file>?",
    correction: `No, the staging bucket. | That's wrong, <fn> never throws. | I meant the outer loop. | Actually, it's a POST, not a PUT.
      Correction: the limit is per hour. | no, I asked for a warning | That's not what I asked for. | Sorry, I meant <var>.`,
    "by-user": `We decided to self-host the runners. | Let's go with the adapter. | Decision: the <noun> gets its own table.
      We agreed to ship without the export. | I've decided to remove the fallback. | We settled on two environments.`,
    "by-assistant": "I decided to leave <fn> synchronous for now. | I chose a set, since the order is irrelevant.",
    answer: `Only the bootstrap script in <file>. | Yes, it is never mutated. | Roughly <n> thousand rows. | The migration finished without errors.
      The <noun> is copied because the caller reuses its buffer. | The branch is up. Shall I open a pull request?`,
    remark:
      "lovely | That reads well. | It's pouring outside. | My build is still going. | I never knew that. | Nice and small. | Phew.",
    code: "The type was `name?: string` originally. | The installer shows:¶```¶Overwrite? please confirm¶``` | The callback is https://example.com/done?state=<n> in staging.",
    "tool-call": `{"command":"git log --grep 'why not?'"} | {"title":"Please confirm what we agreed"}`,
    "tool-result":
      "Apply these changes? (y/n) | error: please run the installer again | <sha> Actually, we decided to keep the <noun>",
  },
  paraphrases: {
    "without-mark":
      "I'd love to know where the <noun> goes after that. | no idea if <fn> is still needed | I'm puzzled by the second retry.",
    imperative: "<file> could do with a header. | It would be good to get this merged. | That TODO needs dealing with.",
    correction:
      "You're in the wrong repo. | Kilobytes, not megabytes. | It's the reader that blocks, you said the writer.",
    "by-user": "Terraform it is, then. | Okay, the cache is out. | Plan B gets my final vote.",
  },
  scenes: {
    "expired-in-fork": ({ match, gold, others, session }) => {
      const { createdAt } = gold("parent");
      others("fork", { parentSession: session("parent") });
      match("fork", { expiresAt: createdAt + 86_400_000 });
      return { session: "fork" };
    },
  },
  findings: [
    {
      tag: "pod-event",
      passage: "Warning  Evicted  pod/<who>-<what>-worker\n  the node was low on ephemeral storage, <line>Mi in use",
      queries: ["pod/<who>-<what>-worker", "Why was the <who> <what> worker evicted?"],
    },
    {
      tag: "linker",
      passage: "ld: undefined reference to `<who>_<what>_init'\n  collect2: ld returned 1 exit status",
      queries: ["<who>_<what>_init", "Which reference was undefined for <who> <what>?"],
    },
    {
      tag: "bounce",
      passage: "to=<what>@<who>.example.test status=bounced\n  552 mailbox over quota by <line> kB",
      queries: ["<what>@<who>.example.test", "Why did mail to <what> at <who> bounce?"],
    },
    {
      tag: "deprecation",
      passage: "DeprecationWarning: option <who>.<what>.legacy goes away in release <n>\n  set it per account instead",
      queries: ["<who>.<what>.legacy", "When does the <who> <what> legacy option go away?"],
    },
  ],
};
