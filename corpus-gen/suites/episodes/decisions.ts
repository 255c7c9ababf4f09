/** Choices between alternatives, with their reasons. The agent states them. */
import type { Episode } from "./episode.js";

export const DECISIONS: ReadonlyArray<Episode> = [
  {
    lead: "We need somewhere to keep state for <it>. What would you pick?",
    answers: [
      "Postgres is the better store for <it>: we need transactions across two tables, and Redis would lose writes on failover.",
      "I'd keep the state of <it> in Postgres rather than Redis, since a failover must not drop anything that was acknowledged.",
    ],
    questions: [
      "Why did we go with Postgres over Redis for <it>?",
      "What was our argument against Redis as a store for <it>?",
      "Which database did we settle on for <it>, and for what reason?",
    ],
    decoys: [
      "The Redis container is not needed to run the tests of <it>, so I left it out of the compose file.",
      "I upgraded the Postgres client library in <it>; no database code had to change.",
    ],
  },
  {
    lead: "Should <it> poll for changes or be told about them?",
    answers: [
      "Polling wins for <it>. The upstream webhooks arrive out of order and are never redelivered, so we would have to poll anyway.",
      "We'll have <it> poll once a minute and ignore webhooks, because the sender silently drops them during its own deploys.",
    ],
    questions: [
      "How come <it> polls instead of using webhooks?",
      "What put us off webhooks for <it>?",
      "Is there a reason we never switched <it> from polling to push?",
    ],
    decoys: [
      "I renamed the polling loop of <it> so that it shows up properly in the profiler.",
      "The webhooks page of the wiki still links to an old diagram of <it>.",
    ],
  },
  {
    lead: "What format should the messages of <it> have on the wire?",
    answers: [
      "I compared both and kept JSON for <it>: protobuf saved only 8% after gzip, and on-call needs to read payloads by eye.",
      "Staying with JSON in <it>. Protobuf adds a code generation step for three teams and barely shrinks the compressed payloads.",
    ],
    questions: [
      "Why isn't <it> using protobuf?",
      "What made us stick to JSON messages for <it>?",
      "Did we ever evaluate a binary encoding such as protobuf for <it>?",
    ],
    decoys: [
      "The JSON fixtures of <it> are now formatted with two spaces, like all the others.",
      "Protobuf shows up in the lockfile of <it> only because the tracing library pulls it in.",
    ],
  },
  {
    lead: "Is it worth rewriting <it> in Rust?",
    answers: [
      "No rewrite: the profile shows <it> waiting on the network for 90% of its time, so Rust would buy us almost nothing.",
      "I measured first, and <it> is I/O bound. Rewriting it in Rust would take a quarter and leave the latency where it is.",
    ],
    questions: [
      "Why was the Rust rewrite of <it> dropped?",
      "What did we conclude about porting <it> to Rust?",
      "Somebody wants to rewrite <it> in a faster language. Didn't we reject that already?",
    ],
    decoys: [
      "The Rust toolchain in the build image of <it> is only there for one native dependency.",
      "I had to rewrite two assertions in <it> after the fixture was dropped.",
    ],
  },
  {
    lead: "We have to choose a kind of id for the records of <it>.",
    answers: [
      "Let's use ULIDs in <it>. They sort by time, which keeps index inserts local, and unlike serial numbers they don't reveal our volume.",
      "Records in <it> get ULIDs as ids: random UUIDs fragmented the index in my trial, and counters leak how much business we do.",
    ],
    questions: [
      "What kind of ids did we choose for <it>?",
      "Why does <it> have ULIDs as primary keys?",
      "What was wrong with auto-increment ids for <it>?",
    ],
    decoys: [
      "The log lines of <it> now print record ids in full instead of cutting them short.",
      "I sorted the keys in the config of <it>; the primary region comes first.",
    ],
  },
  {
    lead: "How should clients page through the results of <it>?",
    answers: [
      "Cursor pagination for <it>. With offsets, rows inserted during a scan shift the pages and clients see duplicates.",
      "I went with an opaque cursor in <it>, because deep offset pages took seconds and skipped rows whenever something was deleted.",
    ],
    questions: [
      "Why does <it> paginate with cursors?",
      "What was the problem with offset pagination in <it>?",
      "Can I add page numbers to <it>, or did we rule out offsets?",
    ],
    decoys: [
      "I added a pagination example to the README of <it>.",
      "The page that lists the runs of <it> has a typo in its title, which I fixed.",
    ],
  },
  {
    lead: "Do we want an ORM in <it>?",
    answers: [
      "I'd skip the ORM for <it> and write plain SQL. Its few queries all need window functions, which the ORM can't express.",
      "Hand-written SQL it is for <it>: the ORM produced one query per row in the prototype and hid that from us.",
    ],
    questions: [
      "Why does <it> use raw SQL?",
      "What did we have against an ORM for <it>?",
      "Remind me why the queries in <it> are written by hand.",
    ],
    decoys: [
      "I moved the SQL files of <it> into their own folder; the queries are unchanged.",
      "The ORM upgrade touches four services, and I haven't checked yet whether <it> is among them.",
    ],
  },
  {
    lead: "Could <it> live in its own repository?",
    answers: [
      "It should stay in the monorepo. Half the commits to <it> also touch the shared types, and splitting would turn each into two releases.",
      "I recommend leaving <it> in the monorepo, because a separate repository would force us to publish and version the shared types.",
    ],
    questions: [
      "Why is <it> still in the monorepo?",
      "What stopped us from moving <it> to a separate repo?",
      "What was the verdict on splitting <it> out into its own repository?",
    ],
    decoys: [
      "The monorepo lint job now covers <it> as well.",
      "I fixed the repository URL in the package metadata of <it>.",
    ],
  },
  {
    lead: "Serverless or a long-running container for <it>?",
    answers: [
      "A container. Cold starts of <it> take nine seconds because of the data it preloads, which rules out serverless functions.",
      "We'll run <it> in a container: single jobs can exceed the fifteen minutes that a serverless function is allowed.",
    ],
    questions: [
      "Why didn't we make <it> serverless?",
      "What ruled out cloud functions for <it>?",
      "How did <it> end up containerised rather than serverless?",
    ],
    decoys: [
      "The container image of <it> is 40 MB smaller after I removed the build tools.",
      "Two helper functions in <it> were identical, so I merged them.",
    ],
  },
  {
    lead: "What should happen to items that <it> can't process?",
    answers: [
      "After the last attempt <it> parks the item in a dead-letter queue and carries on. Blocking would let one bad item stall everybody.",
      "Items that keep failing go to a dead-letter table for a person to review; <it> never discards them and never waits on them.",
    ],
    questions: [
      "What does <it> do with items that fail over and over?",
      "Did we decide to drop or keep the poison messages of <it>?",
      "Where do unprocessable items from <it> end up?",
    ],
    decoys: [
      "I added a counter for the items that <it> has processed since it started.",
      "The error messages of <it> now end without a full stop, to keep them consistent.",
    ],
  },
  {
    lead: "How do we version the API of <it>?",
    answers: [
      "The version goes in the URL path of <it>. A header would be tidier, but our CDN ignores headers when it builds cache keys.",
      "Path prefixes such as /v2 for <it>, not a version header, because several customers' proxies strip headers they don't know.",
    ],
    questions: [
      "Why is the API version of <it> part of the URL?",
      "What was the catch with header-based versioning for <it>?",
      "Which versioning scheme did we agree on for <it>?",
    ],
    decoys: [
      "I bumped the patch version of <it> and regenerated its API reference.",
      "The licence header was missing from three files in <it>.",
    ],
  },
  {
    lead: "Two writers can touch the same row in <it>. How do we deal with that?",
    answers: [
      "Optimistic locking with a revision column suits <it>. Conflicts are rare, and row locks would be held across a slow remote call.",
      "I chose optimistic concurrency for <it>: the loser of a conflict simply retries, whereas pessimistic locks deadlocked in the load test.",
    ],
    questions: [
      "How did we decide to handle write conflicts in <it>?",
      "Why doesn't <it> lock rows when it updates them?",
      "Optimistic or pessimistic locking: what did we pick for <it>?",
    ],
    decoys: [
      "I resolved the merge conflicts in <it>; they were all in the lock file.",
      "The update script of <it> now prints how many rows it has read.",
    ],
  },
];
