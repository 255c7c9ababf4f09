/** The regression set's matters, in the layout that `matters` reads. */
import { type Matter, matters } from "./wordings.js";

export const REGRESSION_MATTERS: ReadonlyArray<Matter> = matters(`
  Calls from <it> sometimes hang for ages. Put a bound on that.
  The request timeout of <it> is <v> from here on, just above the slowest healthy call.
  12 seconds | 45 seconds | 70 seconds
  I fixed a broken link to <it> in the page about request tracing.
  Is the request timeout we gave <it> still in place?
  What is the request timeout of <it> in the config right now?
  What request timeout did we give <it>?
  Remind me which timeout we settled on for <it>.
  I forgot how long the timeout on <it> was supposed to be

  One hiccup upstream shouldn't be fatal for <it>.
  Failed calls in <it> get retried <v>, with exponential backoff and jitter.
  four times | seven times | nine times
  I moved a helper of <it> into its own file; nothing failed.
  We agreed on a retry policy for <it>. Does the code still follow it?
  How many retries does <it> do at the moment?
  How many times did we say <it> should retry?
  what was the retry and backoff policy for <it> again?
  You set up retries for <it> last week. How many?

  Try a few batch sizes for <it> and keep the best.
  A batch size of <v> gave <it> the best throughput; larger ones only held locks longer.
  350 rows | 800 rows | 1200 rows
  The size of the container image of <it> went down a little.
  Has the batch size of <it> changed since we tuned it?
  Print the batch size that <it> is running with today.
  Which batch size worked best for <it>?
  What did the batch size experiment on <it> show?
  Use the batch size we found earlier for <it>.

  We need somewhere to keep the state of <it>. What would you pick?
  The state of <it> goes into <v>, because a failover must not drop acknowledged writes.
  Postgres | FoundationDB | CockroachDB
  I drew the states of <it> as a diagram for the wiki.
  Where did we decide to keep the state of <it>, and is that what the code does now?
  Where does <it> write its state on this branch?
  Where did we decide to keep the state of <it>?
  Which store was chosen for the state of <it>?
  Can you recall what we picked for <it>'s state, given the failover worry?

  Production keeps restarting <it>. Can you find out why?
  The memory leak in <it> came from <v>, which grew until the kernel killed the process.
  an unbounded job map | a forgotten event listener | a growing regex cache
  The tests of <it> use an in-memory queue, which makes them quicker.
  You traced the memory leak in <it> before. Is that cause still in the code?
  How much memory is <it> using right now?
  What caused the memory leak in <it>?
  Why was <it> leaking memory?
  Didn't we track down a memory leak in <it> a while back?

  One test of <it> goes red every few runs.
  The flaky test of <it> depended on <v>; pinning that made a hundred runs pass.
  directory order | the wall clock | a shared port
  CI uploads the test report of <it> even when a step fails.
  What made the test of <it> flaky, and is it still flaky today?
  Is any test of <it> failing at the moment?
  What made the test of <it> flaky?
  We had a flaky test in <it>. What was the cause?
  Do you remember what the flaky <it> test depended on?

  Who should look over this change to <it>?
  Since the reorg <it> is owned by <v>, so every change needs their approval.
  the platform team | the integrations team | the reliability team
  I addressed the review comments on <it> and pushed.
  Does the team you named earlier still own <it>?
  Who is listed for <it> in the current CODEOWNERS file?
  Who owns <it> after the reorg?
  Whose approval did you say changes to <it> need?
  Which team did we say owns <it>?

  If tonight's release of <it> goes badly, what is our way back?
  To roll back <it>, <v> first, and only then redeploy the previous tag.
  pause its consumers | drain the blue stack | freeze the scheduler
  I rolled the two config files of <it> into one.
  Check whether the runbook matches the steps we agreed to roll back <it>.
  Which tag of <it> is deployed right now?
  How did we say to roll back <it>?
  What was the first step for rolling back <it>, before the redeploy?
  Remind me of the plan to roll back <it> to the previous tag.

  I can't get <it> to start on my laptop.
  Running <it> locally needs <v> in the environment, or it waits for the real broker.
  OFFLINE=1 | STUB_BUS=on | FAKE_AMQP=yes
  I renamed a few local variables in <it>.
  Is the environment trick for running <it> locally still needed?
  Is <it> up on my machine at the moment?
  What was the trick for running <it> locally?
  Which environment variable did you tell me <it> needs to run locally?
  How do I run <it> locally without the real broker?

  How long should we hold on to what <it> logs?
  Legal wants the logs of <it> retained for <v> and then purged.
  eleven days | ninety days | six weeks
  The logger of <it> prints colours only on a terminal.
  Legal gave us a period to retain the logs of <it>. Is that what's configured now?
  Show me the last fifty log lines of <it>.
  How long did legal want the logs of <it> retained?
  What did we agree about purging <it>'s logs?
  when are the logs of <it> supposed to be purged, per legal?

  Two services clash when I start everything.
  I gave <it> port <v>, since the old one collided with the metrics agent.
  8431 | 9217 | 7652
  I ported the last shell script of <it> to TypeScript.
  Is <it> still on the port we gave it?
  Which port is <it> listening on right now?
  Which port did we give <it>?
  After the collision with the metrics agent, what port did <it> end up on?
  You picked a port for <it> the other day, what was it?

  Clients are hammering <it>.
  The rate limit for <it> is <v> per customer, enforced with a token bucket.
  240 requests a minute | 600 requests an hour | 15 requests a second
  The error rate panel of <it> has a clearer title.
  Compare the rate limit we chose for <it> with what is deployed.
  What rate limit header does <it> currently return?
  What rate limit did we choose for <it>?
  How was the per-customer rate limit on <it> set?
  Tell me the rate limit we agreed for <it>.

  When is it safe to ship <it>?
  Never deploy <it> <v>; finance depends on it for closing the books.
  on a Friday | at month end | before noon
  The install script of <it> prints how long each step took.
  I told you when never to deploy <it>. Does the pipeline enforce that today?
  Is a deploy of <it> in progress right now?
  When did I say we must never deploy <it>?
  What was the finance restriction on deploying <it>?
  There was a rule about when to deploy <it>, wasn't there? What did it say?

  Lookups in <it> hit the database far too often.
  Entries in the cache of <it> expire after <v>, which kept the hit ratio above ninety percent.
  five minutes | forty seconds | two hours
  CI keeps the dependencies of <it> between runs.
  Do cache entries in <it> still expire as we decided?
  What is the cache hit ratio of <it> at the moment?
  When did we decide cache entries in <it> should expire?
  What expiry did we put on <it>'s cache?
  Refresh my memory: how soon does the cache of <it> expire?

  Which format should <it> use on the wire?
  We picked <v> as the wire format of <it>, because on-call has tools that decode it.
  Avro | MessagePack | CBOR
  I ran the formatter over <it>.
  We picked a wire format for <it>; verify that the producer on main uses it.
  What content type is <it> sending today?
  Which wire format did we pick for <it>?
  Why did we go with that wire format for <it>?
  What was our decision on the wire format of <it>?

  Customers got the same thing twice from <it>.
  The duplicates from <it> were caused by <v>, so each batch went out a second time.
  two elected leaders | a late acknowledgement | a replayed webhook
  I removed a repeated import from <it>.
  What caused the duplicates from <it>, and could it happen with the current code?
  Count the duplicate rows in today's output of <it>.
  What caused the duplicates from <it>?
  Why did <it> send duplicates that time?
  We debugged duplicates coming out of <it> earlier. What did we find?

  The new version of the HTTP client breaks <it>.
  I pinned undici at <v> in <it>, as later releases drop the proxy header.
  5.28.4 | 6.11.1 | 6.19.2
  The lockfile of <it> is sorted again.
  Is undici still pinned in <it>?
  Which undici version is installed for <it> in the working tree?
  Which version did we pin undici to in <it>?
  Why was undici pinned in <it>?
  You pinned undici for <it> previously; to what?

  We should be able to switch the rewrite of <it> off in a hurry.
  The kill switch for <it> is the flag <v>, and flipping it needs no restart.
  legacy_path_on | bypass_v2 | safe_mode_x
  I replaced a long switch statement in <it> with a table.
  What did we call the kill switch for <it>, and is it on right now?
  List the flags that are enabled for <it> today.
  What did we call the kill switch for <it>?
  Which flag was the kill switch of <it>?
  I can't remember the kill switch flag for <it>.

  The pager goes off for <it> every night for nothing.
  The latency alert of <it> fires above <v> sustained for ten minutes.
  750 ms | 1400 ms | 320 ms
  The dashboard of <it> has a link to the pager schedule.
  Does the latency alert of <it> still fire where we set it?
  Is any alert firing for <it> right now?
  Where did we set the latency alert for <it>?
  At what latency was the alert on <it> meant to fire?
  What did we do about <it>'s latency alert last time?

  The nightly run of <it> fights with the backup.
  The nightly run of <it> is scheduled for <v>, after the backup has finished.
  03:40 UTC | 05:15 UTC | 01:25 UTC
  I removed a stale backup copy of a file in <it>.
  When did we schedule the nightly run of <it>? Check that the crontab agrees.
  Open the crontab entry of <it>.
  When did we schedule the nightly run of <it>?
  What time was <it>'s nightly run moved to, to avoid the backup?
  Remind me when <it> does its nightly run.

  The database complains about too many clients from <it>.
  The connection pool of <it> is capped at <v>, leaving room for migrations.
  18 connections | 32 connections | 64 connections
  I corrected the example address of the database in the README of <it>.
  Is the cap we put on the connection pool of <it> out of date?
  How many connections does <it> hold open at this moment?
  What did we cap the connection pool of <it> at?
  How big did we make <it>'s connection pool?
  What was the reason for the pool cap in <it>?

  The signing key of <it> may have leaked.
  The signing key of <it> lives in the vault under <v> and is rotated by adding a second key first.
  kv/prod/alpha | kv/teams/omega | kv/shared/sigma
  I sorted the keys in the settings file of <it>.
  You told me where the signing key of <it> lives. Is it still there?
  Grep <it> for hard-coded keys.
  Where did you say the signing key of <it> lives?
  How were we going to rotate the signing key of <it>?
  Under which vault path is <it>'s signing key?

  The list endpoint of <it> crawls on big accounts.
  The slow query in <it> was fixed by an index on <v>, which cut it from seconds to milliseconds.
  tenant_id | created_on | owner_ref
  I added a table of contents to the guide for <it>.
  Which index fixed the slow query in <it>, and does the current schema have it?
  Run EXPLAIN on the list query of <it>.
  Which index fixed the slow query in <it>?
  How did we fix that slow query in <it>?
  That slow query in <it> from last week: what did we index?

  Uploads to <it> fall over on huge files.
  The maximum upload for <it> is <v>; anything bigger is refused with a 413.
  25 MB | 140 MB | 2 GB
  I uploaded the coverage report of <it> as a build artifact.
  We set a maximum upload for <it> a while back. What is it now?
  Try an upload against the running <it> and show the response.
  What maximum upload did we allow for <it>?
  Above what size did we decide <it> refuses an upload?
  How big an upload did you say <it> takes?
`);
