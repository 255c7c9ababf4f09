/** The first reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_1: RetrievalReserve = {
  shapes: {
    path: "app/<a>/<B><C>View.swift\n internal/<a>/<b>/<c>_test.go\n db/migrate/2024_<a>_<b>_<c>.sql",
    symbol: "<A><B><C>Factory\n <a>.<b>.<v>_<c>\n use<A><B><C>",
    error:
      "panic: <a> <b> has no <c> attached\n IllegalStateException: <A> <b> was closed by <c>\n unable to <v> <a> (<b> refused by <c>)",
    value: "s3://<a>-<b>/<c>/latest\n <a>:<b>:<c>:v3\n <A> and <b> need a <c>",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "The culprit lives in <it>, near the top."],
        ["user", "I deleted `<it>` by accident."],
        ["tool-result", "create mode 100644 <it>"],
      ],
      bare: "<it>",
      questions: ["who touched <it> last?", "find the discussion about `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "Nothing calls <it> any more."],
        ["user", "Can we get rid of `<it>`?"],
        ["tool-result", "<file>(<line>): unresolved reference <it>"],
      ],
      bare: "<it>",
      questions: ["why does <it> exist?", "anything on `<it>`"],
    },
    error: {
      mentions: [
        ["user", "Staging just printed this:\n<it>"],
        ["tool-result", "[worker-<n>] <it>\nexit code 1"],
      ],
      bare: "<it>",
      questions: ['how did we fix "<it>" last time?', "it's back: <it>"],
    },
    commit: {
      mentions: [
        ["assistant", "I cherry-picked <it> onto the release branch."],
        ["tool-result", "HEAD is now at <it> <Verb> the <noun>"],
      ],
      bare: "<it>",
      questions: ["who wrote <it>?", "did we ship `<it>`"],
    },
    value: {
      mentions: [
        ["user", 'Production has "<it>" there.'],
        ["tool-result", '<var>: "<it>"'],
      ],
      bare: '"<it>"',
      questions: ['where does "<it>" come from?', "who configured `<it>`"],
    },
  },
  episodes: `
    decision
    Do we want an ORM in <it>?
    No ORM for <it>: half its queries are window functions, which we would write by hand anyway. | I'd stay with plain SQL in <it>, because an ORM hides exactly the query plans that we keep having to tune.
    Why doesn't <it> use an ORM? | What kept us on handwritten SQL in <it>? | Didn't we discuss an ORM for <it> once?
    The SQL files of <it> now end in a newline. | An ORM is mentioned in an old comment of <it>, which I removed.

    decision
    Should <it> move into the monorepo?
    Let <it> keep its own repository, since contractors need access to it and must not see the rest. | The monorepo is wrong for <it>: it is released on a different rhythm and has outside contributors.
    Why is <it> not in the monorepo? | What was the case for a separate repository for <it>? | How come <it> lives outside the main repo?
    I fixed the repository link in the manifest of <it>. | The monorepo lint rules are copied into <it> unchanged.

    decision
    Serverless or a long-running process for <it>?
    A long-running process suits <it>, as cold starts on Lambda would add two seconds to most calls. | Lambda is out for <it> because some jobs outlast its fifteen-minute limit.
    Why don't we run <it> on Lambda? | What ruled out serverless for <it>? | Was there a problem with making <it> serverless?
    I replaced a lambda in <it> with a named function. | The process list shows <it> under its old name.

    incident
    The disk of <it> filled up overnight.
    Debug logging had been left on in <it> and rotation was broken, so one file grew until the disk was full. | Aborted uploads leave temp files that <it> never cleans, and they took all the disk space.
    What filled the disk of <it>? | Why did <it> run out of space that night? | What was eating the storage on the host of <it>?
    I added disk usage to the status page of <it>. | There was a stray space in a message of <it>.

    incident
    Customers got the same notification three times from <it>.
    The acknowledgement came after the broker's visibility timeout, so <it> received each notification again. | A retry wrapper in <it> treated a slow success as failure and sent the notification anew.
    Why did <it> send duplicate notifications? | What made <it> notify people several times? | How did customers end up with repeated messages from <it>?
    The notification templates of <it> share a footer now. | I removed a duplicate key from the config of <it>.

    incident
    Every call to <it> failed at midnight.
    An intermediate certificate pinned in <it> expired at midnight, and every TLS handshake failed. | The midnight outage of <it> came from a log rotation hook that closed its listening socket.
    What took <it> down at midnight? | What was the cause of the nightly outage of <it>? | Why were all requests to <it> failing that night?
    The midnight build of <it> is a minute quicker now. | I archived the outage template in the wiki of <it>.

    setting
    How many connections should <it> hold to the database?
    I sized the pool of <it> at <some> connections, which leaves room for the migrations. | With <some> pooled connections <it> stays under the database's limit even during a deploy.
    How big is the connection pool of <it>? | How many database connections did we give <it>? | What pool size did we choose for <it>?
    The connection string of <it> is read from the environment. | I renamed the thread pool in <it>.

    setting
    When should the circuit breaker of <it> open?
    The breaker of <it> trips after <few> failures in a row and tries again a minute later. | I made <it> stop calling upstream once <few> consecutive requests have failed.
    After how many failures does the breaker of <it> trip? | When does <it> give up on its upstream? | What threshold did we put on the circuit breaker in <it>?
    I drew the circuit breaker into the diagram of <it>. | The upstream docs for <it> have moved.

    procedure
    How do I get realistic data into a local <it>?
    Run the anonymiser on last night's dump, then load it into <it> with the seed task. | To seed <it> locally, fetch the scrubbed snapshot from the bucket and restore it before the first start.
    How do I seed a local copy of <it>? | What were the steps for getting test data into <it>? | Where does local data for <it> come from?
    The random seed in the tests of <it> is fixed now. | I tidied the local variables in one module of <it>.

    procedure
    We have to replace the signing key of <it>.
    Publish the new key beside the old one, wait a day, then switch <it> over and withdraw the old key. | Rotate in two deploys: first <it> accepts both keys, and only then does it sign with the new one.
    How do we rotate the signing key of <it>? | What's the safe order for changing keys in <it>? | What was the procedure for key rotation in <it>?
    I sorted the keys in the settings file of <it>. | Log rotation of <it> is described in the handbook.

    instruction
    May I add a library to <it> for this?
    Ask me first. Nothing under the GPL may go into <it>, because we ship it to customers. | Only MIT or Apache licensed libraries in <it>, please; legal is strict about copyleft.
    Which licences are allowed for dependencies of <it>? | What did I say about adding libraries to <it>? | Can we use GPL code in <it>?
    I updated the year in the licence file of <it>. | Two libraries of <it> had patch releases.

    instruction
    Is there a date I should know about for <it>?
    Yes, the regulator inspects <it> in <month>, and everything has to be frozen two weeks before. | We promised the regulator a finished <it> by the end of <month>.
    When is the regulator's deadline for <it>? | What date did I give you for <it>? | By when must <it> be ready for inspection?
    I changed the date format in the logs of <it>. | The readiness probe of <it> has a clearer name.`,
  turns: {
    "with-mark": `Where is <var> initialised? | Does <fn> hold the lock while it waits? | Odd. Why would the <noun> be null here?
      Is that covered by a test? | and on Windows? | How long does the import take now?¶¶Roughly is fine. | Was <file> always this big?`,
    "without-mark": `why does the <noun> get loaded twice | where is <fn> defined | is the cache shared | how many tests are skipped
      what happens if the <noun> is missing | did you push it | which branch has the fix`,
    imperative: `Remove the dead code in <file>. | Please bump the timeout. | write a test for <fn> | Run the benchmarks again.
      Now move the <noun> into its own module. | Don't change the public API. | Fix the warning, then commit. | Show me the query plan.`,
    polite: "Could you add logging to <fn>? | can you update the README | Would you please check the <noun> as well?",
    correction: `No, the other database. | That's wrong, the <noun> is optional. | I meant <file>, not the test. | Actually, it runs hourly, not daily.
      Correction: we have four replicas. | no, I said staging | That's not what I meant. | Sorry, I meant the read path.`,
    "by-user": `We decided to drop the XML export. | Let's go with gRPC. | Decision: the <noun> stays immutable.
      We agreed to freeze the schema. | I've decided to keep both endpoints. | We settled on monthly billing.`,
    "by-assistant": "I decided to inline <fn>, as it has one caller. | I chose the streaming parser to save memory.",
    answer: `It is set in <file>, on the first request. | No, only the leader writes. | All green: <n> tests ran. | About four seconds.
      The <noun> was loaded twice because two modules import it. | I removed it and pushed. Anything else?`,
    remark:
      "cheers | That was quick. | The office wifi is terrible today. | Looks fine. | I'm in a meeting until three. | Good catch. | Interesting.",
    code: "The condition was `a ? b : c` before. | From the log:¶```¶retry? please wait¶``` | The link was https://example.org/items?id=<n>",
    "tool-call": `{"command":"rg 'is it done?' <file>"} | {"query":"Please list what we decided"}`,
    "tool-result":
      "Continue? [y/N] | hint: Please commit your changes before you merge. | <sha> No, revert: we decided against it",
  },
  paraphrases: {
    "without-mark":
      "I can't work out why the <noun> is empty. | no clue where that number comes from, you | Remind me what <fn> is for, I forget the reason",
    imperative:
      "The README could use a section on this. | It'd help to have a test here. | <file> still needs its imports sorted.",
    correction: "It's Tuesday's dump, you have Monday's. | Other way round. | Close, but the limit is per user.",
    "by-user": "Postgres wins. | Fine, the flag goes. | The second design is the one.",
  },
  scenes: {
    "fork-past-an-expired": ({ match, gold, others, session }) => {
      const { createdAt } = gold("parent");
      match("parent", { expiresAt: createdAt + 3_600_000 });
      others("fork", { parentSession: session("parent") });
      return { session: "fork" };
    },
  },
  findings: [
    {
      tag: "panic",
      passage: "panic: assignment to entry in nil map\n\ngoroutine <n> [running]: <who>.(*<what>Store).Put(0x<sha>)",
      queries: ["<who>.(*<what>Store).Put", "Which goroutine panicked in the <who> <what>Store?"],
    },
    {
      tag: "slow-query",
      passage: "LOG: duration: <line> ms\n  statement: SELECT * FROM <who>_<what>_history WHERE closed_at IS NULL",
      queries: ["<who>_<what>_history", "How slow was the query on <who>_<what>_history?"],
    },
    {
      tag: "access-log",
      passage: '10.0.<n>.<n> - "POST /branches/<who>/<what>/confirm HTTP/1.1" 502 <line> "upstream closed"',
      queries: ["/branches/<who>/<what>/confirm", "What status did confirm return for <who> <what>?"],
    },
    {
      tag: "notice",
      passage: "NOTICE the <what> licence of the <who> office lapses in <n> days\n  contact procurement to extend it",
      queries: ["When does the <what> licence of the <who> office lapse?", "<who> office <what> licence"],
    },
  ],
};
