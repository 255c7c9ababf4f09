/** Faults and their causes. The agent states them. */
import type { Episode } from "./episode.js";

export const INCIDENTS: ReadonlyArray<Episode> = [
  {
    lead: "Production keeps restarting <it>. Can you find out what's going on?",
    answers: [
      "Found the leak: <it> registers a listener for every request and never removes it, so memory grows until the kernel kills the process.",
      "The heap dump explains it. An unbounded map of finished jobs in <it> eats all the memory within about six hours.",
    ],
    questions: [
      "Why was <it> running out of memory?",
      "What turned out to be behind the memory leak in <it>?",
      "What was making the memory of <it> climb until it crashed?",
    ],
    decoys: [
      "I added a memory panel to the dashboard of <it>.",
      "The tests of <it> are running against an in-memory store now, which makes them quicker.",
    ],
  },
  {
    lead: "One test of <it> goes red every few runs on CI.",
    answers: [
      "The flaky test in <it> depends on the order of a directory listing, which differs between filesystems. Sorting the names fixes it.",
      "Two tests of <it> bind the same fixed port, so they fail whenever the runner happens to schedule them together. That's the flakiness.",
    ],
    questions: [
      "What made the test of <it> flaky?",
      "Why did CI fail intermittently for <it>?",
      "Did we ever explain the random test failures in <it>?",
    ],
    decoys: [
      "CI now uploads the test report of <it> even when a step fails.",
      "I replaced the random test data of <it> with named examples for readability.",
    ],
  },
  {
    lead: "Customers say they got the same thing twice from <it>.",
    answers: [
      "The duplicates arise because <it> acknowledges a message only after the work is done, and slow work outlasts the visibility timeout.",
      "During a rolling deploy two copies of <it> both believed they were the leader, so each batch went out in duplicate.",
    ],
    questions: [
      "What caused the duplicates from <it>?",
      "Why did <it> handle some work twice?",
      "How did customers end up with duplicate results from <it>?",
    ],
    decoys: [
      "I removed a duplicate import from <it>.",
      "The linter was listed twice in the build file of <it>, which caused a harmless warning.",
    ],
  },
  {
    lead: "Everything from <it> was an hour off on Sunday.",
    answers: [
      "That was daylight saving: <it> adds 24 hours to a local timestamp instead of one calendar day, so it drifts when the clocks change.",
      "The schedule of <it> is stored in local time without a zone, and the daylight saving switch moved it by sixty minutes.",
    ],
    questions: [
      "Why were the times in <it> off by an hour?",
      "What was the daylight saving bug in <it>?",
      "What went wrong with <it> when the clocks changed?",
    ],
    decoys: [
      "The time that <it> takes to build went down after I turned the cache on.",
      "I'm saving the benchmark output of <it> so that we can compare it in an hour.",
    ],
  },
  {
    lead: "Since the last release <it> has been crawling.",
    answers: [
      "The slowdown comes from a missing index: the release made <it> filter on a new column, and each lookup now scans the whole table.",
      "The new release of <it> loads each owner with a separate query inside a loop. That is 400 round trips per request, hence the slow responses.",
    ],
    questions: [
      "Why did <it> get so slow after that release?",
      "What was the cause of the performance regression in <it>?",
      "Which change made the responses of <it> sluggish?",
    ],
    decoys: [
      "I drafted the release notes of <it>, with one line for each change.",
      "The performance dashboard of <it> is slow to load in my browser, but the data is there.",
    ],
  },
  {
    lead: "Calls from <it> all began failing at midnight with handshake errors.",
    answers: [
      "The client certificate of <it> had expired. Renewal was automated, but the process reads the file only once, at startup.",
      "The partner rotated to a new certificate authority, and the trust store baked into the image of <it> didn't include it, so TLS failed.",
    ],
    questions: [
      "What was the certificate problem with <it>?",
      "Why did TLS connections from <it> suddenly break?",
      "What was the root cause of the midnight outage of <it>?",
    ],
    decoys: [
      "For local development <it> uses a self-signed certificate, which is generated on first start.",
      "The outage template in the runbook of <it> now has a section for the root cause.",
    ],
  },
  {
    lead: "Names with accents come out mangled from <it>.",
    answers: [
      "The garbled characters appear because <it> decodes each network chunk separately, splitting multi-byte UTF-8 sequences at the edges.",
      "One connection of <it> was opened as Latin-1, so accented characters were encoded twice on their way to the database.",
    ],
    questions: [
      "Why did <it> garble accented characters?",
      "What was the encoding bug in <it>?",
      "How were non-ASCII characters getting corrupted by <it>?",
    ],
    decoys: [
      "I limited the lines of <it> to 100 characters, as the formatter wants.",
      "The bug template for <it> now asks for the version and the operating system.",
    ],
  },
  {
    lead: "Under load <it> just stops, with no errors and no CPU use.",
    answers: [
      "It's a deadlock: one path in <it> locks the account and then the batch, while the other takes them in the opposite order.",
      "Every worker of <it> holds one pooled connection while waiting for a second, so a full pool hangs for ever. A classic deadlock.",
    ],
    questions: [
      "What was deadlocking <it>?",
      "Why did <it> hang under heavy load?",
      "What did we find when <it> froze without logging anything?",
    ],
    decoys: [
      "The load test of <it> now lives next to the other scripts.",
      "Logging in <it> goes through the shared logger now, and I didn't find any stray prints.",
    ],
  },
  {
    lead: "The host of <it> paged us: no space left on device.",
    answers: [
      "The disk filled up with temporary files, which <it> deletes only on success. Each failed run left two gigabytes behind.",
      "Debug logging had been left on in <it> and rotation matched the wrong file name, so a single log consumed the entire disk.",
    ],
    questions: [
      "What filled the disk on the machine of <it>?",
      "Why did <it> run out of disk space?",
      "What was eating all the storage where <it> runs?",
    ],
    decoys: [
      "On my machine a checkout of <it> takes 300 MB of disk, mostly dependencies.",
      "I replaced tabs with spaces in the storage module of <it>.",
    ],
  },
  {
    lead: "The totals of <it> are a tiny bit different from those in the books.",
    answers: [
      "The discrepancy is rounding: <it> rounds every line and then adds them up, whereas the books add first and round once.",
      "Amounts in <it> pass through floating point on the way to the total, which loses a cent now and then. Integers remove the rounding error.",
    ],
    questions: [
      "Why were the totals from <it> off by a cent?",
      "What explained the rounding mismatch in <it>?",
      "Where did the small differences in the sums of <it> come from?",
    ],
    decoys: [
      "The summary of <it> now shows totals in bold.",
      "After another round of review, only small naming differences are left in <it>.",
    ],
  },
  {
    lead: "People edit something and <it> still shows them the old value.",
    answers: [
      "The stale data comes from the cache key of <it>, which is lowercased on reads but not on invalidation, so the entry is never evicted.",
      "After a write <it> reads from a replica that lags by several seconds, then caches that stale row for a full day.",
    ],
    questions: [
      "Why was <it> serving stale data?",
      "What kept edits from showing up in <it>?",
      "What was wrong with the caching in <it>?",
    ],
    decoys: [
      "I deleted the stale branches of <it> that were merged long ago.",
      "Caching dependencies took a minute off the pipeline of <it>.",
    ],
  },
  {
    lead: "Some users get thrown out of <it> with a 401 right after signing in.",
    answers: [
      "Clock skew: one node of <it> runs forty seconds behind, so fresh tokens look as if they were issued in the future and get rejected.",
      "After the key rotation <it> kept its old copy of the signing keys, and therefore rejected every newly issued token as unauthorized.",
    ],
    questions: [
      "Why did <it> reject valid tokens?",
      "What was behind the 401 errors from <it>?",
      "How come freshly logged-in users were unauthorized in <it>?",
    ],
    decoys: [
      "The API reference of <it> now lists 401 and 403 among the possible errors.",
      "I added a helper that makes valid tokens for the tests of <it>.",
    ],
  },
];
