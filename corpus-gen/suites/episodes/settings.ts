/** Values that were measured or configured. The agent states them. */
import type { Episode } from "./episode.js";

export const SETTINGS: ReadonlyArray<Episode> = [
  {
    lead: "Requests from <it> sometimes wait for ages. Put a bound on that.",
    answers: [
      "I set the timeout of <it> to <some> seconds, just above the slowest healthy call of the past month.",
      "Outgoing calls now time out after <some> seconds in <it>; anything slower was already lost to the caller.",
    ],
    questions: [
      "What timeout did we give <it>?",
      "How many seconds does <it> wait before giving up on a call?",
      "After how long do calls from <it> time out?",
    ],
    decoys: [
      "The timeout option of <it> is now documented in the README, next to the other options.",
      "The unit tests of <it> finish in a few seconds and make no network calls.",
    ],
  },
  {
    lead: "A single hiccup upstream shouldn't be fatal for <it>.",
    answers: [
      "Done: <it> now retries up to <few> times, with exponential backoff and jitter, and only on 5xx responses.",
      "I gave <it> <few> attempts in all, doubling the pause after each one. Client errors are not retried.",
    ],
    questions: [
      "How many times does <it> retry?",
      "What retry policy did we configure for <it>?",
      "How many attempts does <it> make before it reports a failure?",
    ],
    decoys: [
      "I moved the retry helper of <it> into its own file without changing it.",
      "The security policy file was missing from <it>, so I copied the standard one.",
    ],
  },
  {
    lead: "Try a few batch sizes for <it> and keep the best.",
    answers: [
      "Batches of <many> gave <it> the best throughput; larger ones only made the transactions longer.",
      "Throughput levels off at <many> records per batch, so that is what <it> uses from now on.",
    ],
    questions: [
      "What batch size worked best for <it>?",
      "How many records does <it> process in one go?",
      "Where did we land after tuning the batches of <it>?",
    ],
    decoys: [
      "The batch size of <it> is now printed at startup, along with the other settings.",
      "I wrote down how the review process for <it> works.",
    ],
  },
  {
    lead: "The database team says that <it> opens too many connections.",
    answers: [
      "I capped the pool of <it> at <some> connections per instance, which leaves headroom for migrations.",
      "Each instance of <it> is now limited to a pool of <some>; the database stayed calm in the load test.",
    ],
    questions: [
      "How big is the connection pool of <it>?",
      "What limit did we put on database connections from <it>?",
      "How many connections may one instance of <it> hold?",
    ],
    decoys: [
      "The connection string of <it> now comes from the environment rather than from a file.",
      "I added a metric for the time that <it> spends waiting on the pool.",
    ],
  },
  {
    lead: "Legal asked us not to hold on to the data of <it> for ever.",
    answers: [
      "Records of <it> are now purged after <some> days by a nightly job; the backups follow a week later.",
      "Retention for <it> is <some> days from now on. Older rows get deleted in small chunks overnight.",
    ],
    questions: [
      "How long do we keep the data of <it>?",
      "What retention period applies to <it>?",
      "After how many days are old records removed from <it>?",
    ],
    decoys: [
      "The retention section in the docs of <it> is still an empty heading.",
      "I removed some old sample data from the tests of <it>.",
    ],
  },
  {
    lead: "One client is hammering <it>. Can we protect it?",
    answers: [
      "There's now a rate limit on <it>: <many> requests a minute for each API key, answered with 429 beyond that.",
      "I throttled <it> to <many> requests per minute and key, with short bursts allowed.",
    ],
    questions: [
      "What rate limit does <it> enforce?",
      "How many requests can a client send to <it> before being throttled?",
      "How hard are callers allowed to hit <it> per minute?",
    ],
    decoys: [
      "The rate of failed builds for <it> has dropped since we pinned the compiler.",
      "I regenerated the client of <it>, so the request types are up to date.",
    ],
  },
  {
    lead: "When is the best moment for the cleanup job of <it>?",
    answers: [
      "I scheduled the cleanup of <it> for 0<few>:30 UTC, after the backups end and before Europe wakes up.",
      "The cron entry for cleaning up <it> fires daily at 0<few>:15 UTC, the quietest slot in the traffic graphs.",
    ],
    questions: [
      "At what time does <it> run its cleanup?",
      "What schedule did we put the cleanup job of <it> on?",
      "When does <it> get cleaned up each night?",
    ],
    decoys: [
      "I did some cleanup in <it>: unused imports and two dead functions are gone.",
      "The lint job of <it> now runs at the same time as the tests.",
    ],
  },
  {
    lead: "We get paged about <it> far too often.",
    answers: [
      "The alert for <it> now fires only when errors stay above <few>% for ten minutes; shorter spikes just go to the channel.",
      "I raised the paging threshold of <it> to an error rate of <few>% sustained over a quarter of an hour.",
    ],
    questions: [
      "What error rate triggers a page for <it>?",
      "Where did we set the alert threshold for <it>?",
      "How bad do errors in <it> have to get before on-call is alerted?",
    ],
    decoys: ["Every alert of <it> now links to the runbook.", "I reworded the error page of <it>."],
  },
  {
    lead: "Somebody sent <it> a gigantic file and it fell over.",
    answers: [
      "Uploads to <it> are now refused above <some> MB, before the body is read, with a 413.",
      "I set the maximum payload of <it> to <some> MB, twice the size of the largest legitimate file that we have seen.",
    ],
    questions: [
      "What's the largest file that <it> accepts?",
      "What size limit did we put on uploads to <it>?",
      "How many MB can I send to <it> at once?",
    ],
    decoys: [
      "The largest source file of <it> is getting long, so I split it in two.",
      "The pipeline of <it> now uploads its coverage file as an artifact.",
    ],
  },
  {
    lead: "How much traffic can <it> really take? Please measure it.",
    answers: [
      "In the load test <it> sustained <many> requests a second on one instance before latency began to climb.",
      "One instance of <it> tops out at about <many> requests per second under load; the CPU saturates first.",
    ],
    questions: [
      "What throughput did <it> reach in the load test?",
      "How many requests per second can <it> handle?",
      "What capacity per instance did we measure for <it>?",
    ],
    decoys: [
      "The load test of <it> needed a new login step before it would start.",
      "There are two open pull requests for <it>; the second one only touches docs.",
    ],
  },
  {
    lead: "How many copies of <it> should we run?",
    answers: [
      "I configured <it> to scale between 2 and <some> replicas, driven by queue depth rather than by CPU.",
      "Autoscaling for <it> keeps at least 2 replicas and stops at <some>, which is all that the database can feed.",
    ],
    questions: [
      "What is the maximum number of replicas for <it>?",
      "How far can <it> scale out?",
      "What bounds did we give the autoscaler of <it>?",
    ],
    decoys: [
      "The dashboard of <it> now shows each replica in its own colour.",
      "I changed the latency chart of <it> to a log scale with a fixed maximum.",
    ],
  },
  {
    lead: "Tracing <it> is costing us a fortune.",
    answers: [
      "We now sample <few>% of the traces of <it>, plus every trace that ends in an error.",
      "I turned trace sampling in <it> down to <few>%; slow and failed requests are always kept.",
    ],
    questions: [
      "What share of traces do we keep for <it>?",
      "What is the sampling rate in <it>?",
      "Why can't I find a trace for every request to <it>?",
    ],
    decoys: ["Stack traces from <it> now have source maps applied.", "I added a sample request to the docs of <it>."],
  },
];
