/** The third reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_3: RetrievalReserve = {
  shapes: {
    path: "src/main/java/<a>/<B><C>.java\n charts/<a>/templates/<b>-<c>.yml\n docs/<a>_<b>/<c>.md",
    symbol: "on<A><B><C>Changed\n <a>-><b>-><v>_<c>\n @<A><B><C>",
    error:
      "ERROR 1452: <a> <b> violates the <c> constraint\n Uncaught RangeError: <a> exceeds <b> of <c>\n could not <v> <a>: no such <b> in <c>",
    value: "<a>/<b>-<c>:1.8\n X-<A>-<B>-<C>\n Your <a> was moved to <b> <c>",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "That default comes from `<it>`."],
        ["user", "Please leave <it> as it is."],
        ["tool-result", "<it> | <n> ++--"],
      ],
      bare: "<it>",
      questions: ["what's the story behind <it>?", "notes on `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "I marked <it> as deprecated."],
        ["user", "`<it>` fires twice for me."],
        ["tool-result", "<file>:<line>:    <it>"],
      ],
      bare: "<it>",
      questions: ["when did we add <it>?", "find mentions of `<it>`"],
    },
    error: {
      mentions: [
        ["user", 'A customer sent a screenshot that says "<it>".'],
        ["tool-result", "stderr: <it>\n(<n> more lines)"],
      ],
      bare: "<it>",
      questions: ['is "<it>" a known problem?', "same failure as before, <it>"],
    },
    commit: {
      mentions: [
        ["assistant", "The tag points at <it>."],
        ["tool-result", "<it> is the first bad commit"],
      ],
      bare: "<it>",
      questions: ["where did <it> come up?", "was `<it>` reviewed"],
    },
    value: {
      mentions: [
        ["user", "It has to be `<it>`, character for character."],
        ["tool-result", '- "<it>"'],
      ],
      bare: '"<it>"',
      questions: ['what uses "<it>"?', "why did we pick `<it>`"],
    },
  },
  episodes: `
    decision
    WebSockets or server-sent events for <it>?
    Server-sent events are enough for <it>: data flows one way, and corporate proxies break WebSockets. | I picked server-sent events for <it> because browsers reconnect them without any code of ours.
    Why doesn't <it> use WebSockets? | What made us prefer server-sent events in <it>? | How did we choose the live update transport of <it>?
    The WebSockets package in <it> belongs to the dev server. | I updated the list of events in the docs of <it>.

    decision
    How should <it> store money?
    Whole cents in an integer column for <it>; floats had already lost us a few pennies. | Money in <it> is kept as integers of the smallest unit, since some currencies have three decimals.
    Why are amounts integers in <it>? | What did we settle on for storing money in <it>? | What was wrong with floats in <it>?
    An integer overflow warning in <it> was a false alarm. | The store module of <it> has a header comment.

    decision
    Should we break <it> into smaller services?
    Keep <it> in one piece. Three people maintain it, and every split would add a network hop. | Splitting <it> isn't worth it, as all its parts change together and share one transaction.
    Why did we not split <it> up? | What was the verdict on microservices for <it>? | Someone proposed breaking <it> apart; why was that declined?
    I split a long test file of <it>. | The services page lists <it> twice.

    incident
    Tokens from <it> are rejected as not yet valid.
    The clock on one host of <it> ran forty seconds fast after NTP was blocked, so its tokens came from the future. | Clock skew: <it> stamps tokens with local time, and one node had drifted.
    Why were tokens of <it> being rejected? | What was behind the not-yet-valid errors from <it>? | What went wrong with the time on <it>?
    The token counter in <it> has a unit test. | I rejected an automatic update for <it>.

    incident
    The list page of <it> takes ten seconds.
    For every row <it> makes another query to fetch the owner, so one page costs hundreds of round trips. | The list in <it> sorts on a column without an index and scans the whole table.
    Why was the list page of <it> so slow? | What did we find when listing in <it> took seconds? | What was the bottleneck in the list view of <it>?
    The list of authors of <it> is up to date. | A slow test of <it> is marked as such.

    incident
    Exports from <it> stop halfway.
    The load balancer cuts idle connections after a minute, and <it> sends nothing while it builds the export. | The export was truncated because <it> exited before its write buffer was flushed.
    Why were exports from <it> truncated? | What cut off the downloads of <it>? | How come <it> produced incomplete files?
    I removed unused exports from a module of <it>. | The files of <it> all have the same header now.

    setting
    How much may one client ask of <it>?
    Each client may send <it> <many> requests a minute before it is throttled. | The rate limit of <it> is <many> calls per minute for each API key.
    What's the rate limit on <it>? | How many requests can a client make to <it>? | At what point does <it> throttle callers?
    The client example for <it> compiles again. | I noted the error rate of <it> in the weekly report.

    setting
    How many old versions should <it> keep?
    I told <it> to keep the last <few> revisions of each record and prune the others. | History in <it> is limited to <few> versions, which covers every undo that we've seen.
    How many revisions does <it> keep? | How far back can you undo in <it>? | What limit did we set on version history in <it>?
    The version string of <it> includes the build date. | I pruned merged branches of <it>.

    procedure
    The primary database of <it> needs maintenance.
    Put <it> in read-only mode, wait for the replica to catch up, promote it, and then repoint the DNS name. | To fail over <it>, stop the writers first, promote the standby, and only then start them against it.
    How do we fail over the database of <it>? | What are the steps to promote the replica for <it>? | How do we switch <it> to its standby?
    The primary colour of <it> is a little darker. | I added a maintenance section to the README of <it>.

    procedure
    A new partner wants access to <it>.
    Create a sandbox key, have them pass the conformance suite, and then allow their addresses in <it>. | Onboarding a partner to <it> takes a signed form, a sandbox trial and finally a production key from security.
    How do we onboard a partner to <it>? | What does a new integrator need to get into <it>? | What was the process for granting access to <it>?
    The partner logos on the page of <it> are sharper. | The access log of <it> has a request id.

    instruction
    Shall I rename these response fields in <it>?
    Don't. Old mobile apps still call <it>, so fields may be added but never renamed or removed. | The responses of <it> are a contract with apps we can't update; only additive changes, ever.
    Are we allowed to rename fields in <it>? | What did I say about changing the responses of <it>? | Why can't <it> make breaking changes?
    I renamed a private field in <it>. | The response times of <it> are on the dashboard.

    instruction
    Can I give <it> a bigger machine?
    Only within budget: <it> must not cost more than <many> euros a month. | Finance capped the hosting of <it> at <many> euros monthly, so check the price first.
    What's the monthly budget for <it>? | How much may we spend on hosting <it>? | What cost ceiling did I mention for <it>?
    The machine-readable report of <it> is valid JSON again. | I looked at the error budget of <it>.`,
  turns: {
    "with-mark": `Which test covers <fn>? | Did that change the output? | Hm. Isn't the <noun> already sorted? | What's in <file>?
      even with the cache off? | Why two queries?¶¶One seems enough to me. | Will this survive a restart?`,
    "without-mark": `how big is the bundle now | is <var> ever reset | what broke the build | who reads the <noun> | why is this async
      do we have a backup | where are the logs written`,
    imperative: `Extract the parsing into a helper. | Please squash these commits. | make the <noun> optional | Deploy it to staging.
      Then add a changelog entry. | Don't add any dependencies. | Read <file> and list the risks. | Revert that.`,
    polite: "Could you profile <fn> next? | can you open a pull request | Would you mind rerunning the linter?",
    correction: `No, I mean the client side. | That's not correct, <fn> is public. | I meant last week's release. | Actually, it's port 5433, not 5432.
      You misunderstood, I want fewer logs. | no, not that file | That's wrong; the <noun> comes first. | Correction: it was Tuesday.`,
    "by-user": `We decided to postpone the rewrite. | Let's go with option A. | Decision: we support only the last two versions.
      We have agreed on a single queue. | I've settled on YAML. | We're going with the managed service.`,
    "by-assistant":
      "I decided to validate in <fn> rather than in each caller. | I opted for a plain array, as it stays small.",
    answer: `Only the integration test does. | It is 412 kB after compression. | No, never. | Deployed, and the health check passes.
      A missing <noun> in the fixture broke it. | They go to standard error. Want them in a file too?`,
    remark:
      "brilliant | That took a while. | The train is late again. | Seems reasonable. | I had the same thought. | All good here. | Huh.",
    code: "The regex is `^v?\\d+$` at present. | The prompt reads:¶```¶Delete everything? No, wait¶``` | It came from https://example.net/?ref=<noun> originally.",
    "tool-call": `{"pattern":"what now?","path":"<file>"} | {"body":"Please review. We agreed on this."}`,
    "tool-result":
      "Is this OK? (yes) | warning: please upgrade to version <n> | <sha> Correction: we chose the wrong <noun>",
  },
  paraphrases: {
    "without-mark":
      "I keep wondering what sets <var>. | beats me why it passes locally, any thoughts | The purpose of <fn> escapes me.",
    imperative: "Those warnings have to go. | I'm missing a benchmark for this. | Time to clean up <file>.",
    correction: "Staging, rather. | That was last year's number. | The parent, you've changed the child.",
    "by-user": "SQLite stays, end of discussion. | Right, monthly then. | The rewrite is off.",
  },
  scenes: {
    "superseded-in-fork": ({ match, gold, others, session }) => {
      gold("parent");
      others("fork", { parentSession: session("parent") });
      others("fork", { supersedes: match("fork").id });
      return { session: "fork" };
    },
  },
  findings: [
    {
      tag: "exception",
      passage:
        "Caused by: java.net.SocketTimeoutException: Read timed out\n\tat com.<who>.<what>.Client.fetch(Client.java:<line>)",
      queries: ["com.<who>.<what>.Client.fetch", "Where did the <who> <what> client time out?"],
    },
    {
      tag: "advisory",
      passage: "@<who>/<what>-sdk  below 4.<n>.0\nSeverity: high, prototype pollution\nfix available",
      queries: ["@<who>/<what>-sdk", "How severe is the advisory for @<who>/<what>-sdk?"],
    },
    {
      tag: "csv-row",
      passage: "2024-03-1<n>,<who>,<what>,reconciliation failed,<line>.50,EUR,manual review",
      queries: ["Which amount failed reconciliation for <who> <what>?", "<who>,<what>,reconciliation failed"],
    },
    {
      tag: "backup",
      passage: "skipping volume <who>_<what>_data: snapshot is older than <n> days\n  run with --force to include it",
      queries: ["<who>_<what>_data", "Why was the volume <who>_<what>_data skipped?"],
    },
  ],
};
