/** The second reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_2: RetrievalReserve = {
  shapes: {
    path: "crates/<a>-<b>/src/<c>.rs\n web/<a>/<b>.<c>.spec.tsx\n deploy/<a>/<b>/<c>.tf",
    symbol: "<A>::<B>#<v>_<c>\n I<A><B><C>Handler\n __<a>_<b>_<c>__",
    error:
      "fatal: <a> '<b>' is not a valid <c>\n AttributeError: '<A>' object has no attribute '<b>_<c>'\n timed out waiting for <a> to <v> <b> <c>",
    value: "urn:<a>:<b>:<c>\n <a>+<b>@<c>.example.test\n No <a> matches your <b> <c>",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "I split <it> into two files."],
        ["user", "The conflict is in `<it>` again."],
        ["tool-result", " M <it>"],
      ],
      bare: "<it>",
      questions: ["why was <it> rewritten?", "show me earlier work on `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "The slow part is `<it>`."],
        ["user", "I think <it> swallows the exception."],
        ["tool-result", "<n>.<n>%  <it>  <file>"],
      ],
      bare: "<it>",
      questions: ["what was wrong with <it>?", "did we ever test `<it>`"],
    },
    error: {
      mentions: [
        ["assistant", "The job stops with `<it>` on the second attempt."],
        ["tool-result", "##[error] <it>"],
      ],
      bare: "<it>",
      questions: ['what causes "<it>"?', "CI says <it>"],
    },
    commit: {
      mentions: [
        ["user", "Everything was fine before <it>."],
        ["tool-result", "[main <it>] <Verb> <noun> handling"],
      ],
      bare: "<it>",
      questions: ["what did <it> change?", "context for commit `<it>`"],
    },
    value: {
      mentions: [
        ["assistant", 'The fixture expects "<it>" exactly.'],
        ["tool-result", 'export <var>="<it>"'],
      ],
      bare: '"<it>"',
      questions: ['when did we introduce "<it>"?', "is `<it>` used anywhere"],
    },
  },
  episodes: `
    decision
    Should the pages of <it> be rendered on the server?
    Server rendering for <it>, since many of its users have old tablets that choke on a large bundle. | I'd render <it> on the server: search engines have to index it, and it has hardly any interaction.
    Why is <it> rendered on the server? | What spoke against a single-page app for <it>? | What was the reasoning behind server rendering in <it>?
    The server name of <it> is in the error page now. | A rendering glitch in the docs of <it> is gone.

    decision
    Do we really delete rows in <it>, or only mark them?
    Rows in <it> are only marked as deleted, because support has to undo mistakes every week. | Soft deletion for <it>: the audit trail refers to old rows and would break without them.
    Why does <it> use soft deletes? | How come rows never really leave <it>? | What did we decide about deleting records in <it>?
    I deleted a stale branch of <it>. | The rows in the report of <it> alternate in colour now.

    decision
    Build our own scheduler for <it>, or buy one?
    Buy it. A hosted scheduler costs <it> less in a year than one month of our time. | We shouldn't write a scheduler for <it>; the hosted one already handles time zones and missed runs.
    Why did we buy a scheduler for <it>? | What stopped us from writing our own scheduling in <it>? | Build or buy, how did that go for <it>?
    The build of <it> caches its dependencies now. | I fixed a typo in the scheduler notes of <it>.

    incident
    The CPU of <it> is pinned at a hundred percent.
    A regular expression in <it> backtracks catastrophically on long addresses, and that burns the CPU. | An empty queue made <it> spin without sleeping, which kept one core busy.
    What was burning the CPU in <it>? | Why was the processor load of <it> so high? | What made <it> max out a core?
    The CPU request of <it> is written in millicores now. | I moved the core types of <it> into one file.

    incident
    People saw someone else's data in <it>.
    The cache key in <it> left out the tenant, so one customer's page was served to the next. | A request object was kept in a global of <it> and leaked between concurrent users.
    How did <it> show one customer another's data? | What caused the data leak between users of <it>? | Why were people seeing the wrong account in <it>?
    The sample data of <it> has a second customer. | I updated the user guide of <it>.

    incident
    The migration of <it> hung in production.
    The migration waited for a table lock that an idle transaction of <it> had held since morning. | Adding the index without CONCURRENTLY locked the biggest table of <it>, and the migration stalled.
    Why did the migration of <it> hang? | What blocked the schema change in <it>? | What was the migration in <it> stuck on?
    I renumbered the migration files of <it>. | The schema diagram of <it> is regenerated.

    setting
    How long should links from <it> stay valid?
    Download links of <it> expire after <some> minutes, long enough for a slow connection. | I gave the signed links from <it> a lifetime of <some> minutes.
    When do download links from <it> expire? | How long is a signed link of <it> good for? | What lifetime did we give the links of <it>?
    I repaired two dead links in the docs of <it>. | The download button of <it> has an icon.

    setting
    The heap of <it> is still at the default.
    I raised the heap of <it> to <many> megabytes, three quarters of its container. | With a heap limit of <many> MB, <it> no longer pauses for long collections.
    How much heap does <it> get? | What did we raise the memory limit of <it> to? | What heap size did we end up with for <it>?
    A heap of old fixtures in <it> could go. | The default branch of <it> is protected.

    procedure
    Some events never reached <it>. How do we get them back?
    Pause the consumer, rewind its offset to before the gap, and let <it> replay; it skips what it has seen. | Export the missing range from the archive topic and feed it to <it> with the replay flag.
    How do we replay missed events into <it>? | What are the steps to recover lost events for <it>? | How did we refill the gap in <it>?
    The event names of <it> are all lower case now. | I closed a gap in the numbering of the tests of <it>.

    procedure
    How do I attach a debugger to <it> in staging?
    Take one pod of <it> out of the balancer, forward the inspector port, and attach from your editor. | Start <it> with the inspect flag through the override file, then tunnel in over the bastion to debug.
    How do I debug <it> in staging? | What's the way to get a debugger onto <it>? | How did you step through <it> remotely?
    I dropped some debug output from <it>. | The staging banner of <it> is orange.

    instruction
    Can I log the whole request in <it>?
    No. Dates of birth and addresses must never appear in the logs of <it>. | Never log personal details in <it>; mask everything except the record id.
    What must stay out of the logs of <it>? | What was my rule about logging personal data in <it>? | Is it okay for <it> to log addresses?
    The logs of <it> are in colour locally. | I answered a pull request on <it>.

    instruction
    Which browsers does <it> have to work in?
    Our biggest client is stuck on Firefox ESR, so <it> must keep supporting that. | Safari two versions back is the oldest browser that <it> has to support.
    What's the oldest browser we support in <it>? | Which browsers did I say matter for <it>? | Can <it> rely on the newest browser features?
    The browser tests of <it> run headless. | I updated the support address in <it>.`,
  turns: {
    "with-mark": `Who owns the <noun> after <fn> returns? | Are we sure the index is used? | I pulled main. Why is the lockfile different?
      What does <var> default to? | so it never worked on ARM? | Can the <noun> be empty? | How was this tested?¶I see no new files.`,
    "without-mark": `what does <fn> return on failure | how do I run just that test | are the migrations reversible | why did the size double
      where does the <noun> get closed | does it work offline | when was <file> last changed`,
    imperative: `Delete the old fixtures. | Please make <fn> private. | add an index on the <noun> column | Rebase onto main.
      Next, document the new flag. | Do not commit the generated code. | Check the logs and summarise them. | Update <file> to match.`,
    polite: "Can you split that commit in two? | could you look at the failing job | Would you rename <var> for me?",
    correction: `No, it's in the worker. | That's incorrect, the <noun> is never cached. | I meant milliseconds. | Actually, the table is called orders, not sales.
      Wrong branch, it is on develop. | nope, version 3 | That is not right, we have two regions. | My mistake, I meant <fn>.`,
    "by-user": `We've decided to stay on Node 20. | Let's go with the simpler schema. | Decision: releases happen on Tuesdays.
      The team agreed to remove the cache. | I decided against the plugin system. | We chose Kafka for the <noun> events.`,
    "by-assistant":
      "I've decided to keep the old name as an alias. | I'm going with a queue here, since order matters.",
    answer: `It returns an empty list. | Yes, both are reversible. | Pushed as <sha>. | The caller does, in <file>.
      The size doubled because source maps are included. | Two jobs failed, both on a timeout. Should I rerun them?`,
    remark:
      "ta | Much better. | My laptop is about to die. | That matches what I saw. | The demo went well. | Fair enough. | Strange day.",
    code: "It used to read `<var> ?? 0` there. | The script has:¶```sh¶read -p 'Proceed?' answer¶``` | The route is /list?sort=<noun> in the app.",
    "tool-call": `{"command":"echo 'Are you sure?'"} | {"message":"No, we decided to keep <fn>"}`,
    "tool-result": "Ok to proceed? (y) | Please tell me who you are. | <file>:<line>: // Actually, why not cache this?",
  },
  paraphrases: {
    "without-mark":
      "I'm curious about the reason for the second lock. | not sure whether this runs on CI too | It's unclear to me who reads <var>.",
    imperative:
      "This function is begging to be split. | A changelog entry is still missing. | We need the <noun> validated before the demo.",
    correction:
      "That's the test config you're looking at. | Ten, rather than twelve. | You have the arguments swapped.",
    "by-user": "Redis it shall be. | So that's that: no plugins. | The old importer stays.",
  },
  scenes: {
    "fork-as-of": ({ match, gold, others, session }) => {
      match("parent");
      gold("parent");
      others("fork", { parentSession: session("parent") });
      return { session: "fork", before: match("fork").createdAt };
    },
  },
  findings: [
    {
      tag: "compiler-error",
      passage: "error[E0599]: no method named `<what>_total` found for struct `<who>_ledger`\n  --> <file>:<line>:<n>",
      queries: [
        "no method named `<what>_total` found for struct `<who>_ledger`",
        "Where is <what>_total missing on <who>_ledger?",
      ],
    },
    {
      tag: "plan",
      passage: '# aws_s3_bucket.<who>_<what> must be replaced\n-/+ resource "aws_s3_bucket" { force_destroy = true }',
      queries: ["aws_s3_bucket.<who>_<what>", "Does the <who> <what> bucket get replaced?"],
    },
    {
      tag: "json",
      passage: '{"site": "<who>", "feed": "<what>", "rejected": <line>, "reason": "checksum differs"}',
      queries: ["How many were rejected from the <what> feed at <who>?", "<who> <what> feed rejected checksum"],
    },
    {
      tag: "lag",
      passage: "consumer group <who>.<what>.sync is <line> messages behind\n  last commit at <time>",
      queries: ["<who>.<what>.sync", "How far behind is <who>.<what>.sync?"],
    },
  ],
};
