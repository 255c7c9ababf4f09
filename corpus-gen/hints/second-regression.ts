/** More regression wordings, written apart from the first. The preflight was tuned with their totals in view. */
import { SMOKE_PROBE } from "./tool-output.js";
import { items, matters, type Wordings } from "./wordings.js";

export const SECOND_REGRESSION: Wordings = {
  matters: matters(`
    Big responses from <it> eat our bandwidth.
    Responses of <it> are compressed with <v>, which halved the egress bill.
    zstd | brotli | snappy
    I shortened the sample responses in the docs of <it>.
    We chose how to compress responses of <it>; is production still doing that?
    What encoding header is <it> answering with today?
    What did we end up compressing the responses of <it> with?
    Which compression cut the egress bill for <it>?
    A few weeks ago you compressed <it>'s responses. Using what?

    Where should <it> be hosted?
    For data residency, <it> is hosted in the <v> region and nowhere else.
    Frankfurt | Montreal | Sydney
    The host name of <it> in the examples is a placeholder.
    Which region did we pick for hosting <it>, and where is it really running now?
    Ping the host of <it> and tell me if it is currently up.
    In which region did we agree to host <it>?
    What was the data residency outcome for <it>?
    I lost my notes: which region is <it> meant to be hosted in?

    Everything in <it> froze for a minute.
    The deadlock in <it> arose from <v> taking two locks in opposite order.
    the audit trigger | the cleanup task | the merge routine
    I refreshed the lock file of <it>.
    You explained a deadlock in <it> once. Can it still occur?
    Dump the threads of <it> as they are right now.
    What was behind the deadlock in <it>?
    How did <it> get into that deadlock?
    Last sprint <it> had a deadlock; which part took the locks in the wrong order?

    Clients want everything from <it> in one response.
    Pagination in <it> uses cursors, with <v> to a page.
    75 items | 250 items | 40 items
    The landing page of <it> has a new screenshot.
    Is pagination in <it> the same today as what we designed?
    Fetch the first page from the live <it>.
    How did we design pagination for <it>?
    How many items to a page did we settle on in <it>?
    Go with the pagination we discussed for <it>.

    Tracing <it> costs a fortune.
    Traces of <it> are sampled at <v>, except that errors are always kept.
    two percent | one in fifty | a tenth
    I added a sample request to the guide of <it>.
    What did we say about sampling traces of <it>? See if the collector config has drifted.
    Are traces from <it> arriving at the moment?
    What sampling did we agree on for the traces of <it>?
    At what rate were <it>'s traces going to be sampled?
    Jog my memory on trace sampling for <it>.

    When can the old endpoints of <it> go?
    The v1 endpoints of <it> are sunset on <v>, as promised to partners.
    14 March | 30 June | 9 October
    I listed the endpoints of <it> alphabetically.
    We promised a sunset date for v1 of <it>. Does the banner show that date at present?
    Is anyone calling v1 of <it> today?
    What sunset date did we promise for v1 of <it>?
    When were the v1 endpoints of <it> due to be sunset?
    What had we told partners about the v1 endpoints of <it>?

    Totals from <it> are a cent off now and then.
    Amounts in <it> are rounded <v>, which is what the accountants expect.
    half to even | towards zero | per line item
    I did another round of spelling fixes in <it>.
    Are amounts in <it> still rounded the way the accountants asked?
    Step through the rounding in this function of <it>.
    How did the accountants want amounts rounded in <it>?
    What rounding did we adopt for <it>?
    We fixed the rounding of amounts in <it> before, right? How?

    One instance of <it> isn't enough at peak.
    Autoscaling keeps <it> at no fewer than <v>, spread over zones.
    three replicas | eight replicas | five replicas
    The chart of <it> has tidier labels.
    How many replicas did we want for <it>, versus how many there are now?
    Scale <it> down on my laptop cluster right now.
    What minimum number of replicas did we set for <it>?
    What were the autoscaling settings we chose for <it>?
    How few replicas did you say <it> could go down to?

    How do other services prove who they are to <it>?
    Callers authenticate to <it> with <v>; static passwords were ruled out.
    mutual TLS | signed JWTs | SPIFFE identities
    I credited the authors in the header of <it>.
    Confirm that callers authenticate to <it> the way we decided.
    Why am I getting a 401 from <it> this morning?
    How did we decide callers should authenticate to <it>?
    What replaced static passwords for <it>?
    Which way of authenticating to <it> won in the end?

    Bad messages block the whole queue of <it>.
    Malformed messages in <it> are parked on <v> for a human to inspect.
    the quarantine topic | the rejects table | the triage shelf
    I reworded two log messages of <it>.
    Where did we park malformed messages of <it>, and is anything sitting there today?
    How deep is the queue of <it> at this moment?
    Where did we say malformed messages of <it> get parked?
    What was supposed to happen to malformed messages in <it>?
    earlier you handled malformed messages for <it>, where do they go?`),
  presentChecks: items(`
    <q> Is it still like that? | <q> Please confirm against the repo as it stands. | <q> And is that what we have today?
    <q> That may be outdated, so look at the code too. | <q> See if anyone has touched it since. | <q> Is that accurate any more?
    Before I edit the current version: <q>`),
  concepts: items(`
    copper bridge | silent auction | winter quota | mirror queue | hazard pay | lantern check | rolling amnesty | spare key
    cold-start pledge | tidal throttle | postcard digest | harbour pilot | quorumLatch | STALE_GRACE | Juniper | Halcyon
    broom wagon | second opinion`),
  conceptUses: items(`
    Marketing would like the <c> on the roadmap slide. | Extend the <c> so that it knows about refunds.
    I wonder whether trial accounts belong in the <c>. | Should the <c> apply to internal users?
    Next, teach the <c> about holidays. | There's a customer complaint that smells like the <c>.
    Plan how we'd retire the <c> next year. | The intern is going to work on the <c>; prepare a starter task.
    Avoid breaking the <c> when you split the module. | maybe the <c> could log a bit less
    Give the <c> its own dashboard. | Is the <c> a good fit for bulk edits? | Security wants a threat model of the <c>.`),
  chores: items(`
    Build <it> and paste the errors. | Stash my edits to <it>. | What's the CPU load of <it> right now? | Open the Dockerfile of <it>.
    Rebase the <it> branch. | Are the checks for <it> green at the moment? | Sort the imports in <it>. | Tail the output of <it>.
    Delete the temp files under <it>. | What did I just break in <it>? | Bump the patch version of <it>.`),
  irrelevant: items(`
    great, cheers | sounds fine | do it | one sec | no, the other one | How tall is Kilimanjaro? | Write a limerick about a goose.
    What's a good stretch for a stiff neck? | Explain Raft leader election simply. | How do I undo a git rebase?
    Make a Svelte app that shows moon phases. | Who painted the Night Watch? | Is a tomato a fruit? | ¿Dónde está la biblioteca?
    What does SOLID stand for? | Solve x squared minus five x plus six. | When did the Berlin Wall fall? | Recommend a science fiction novel.
    How are JPEG images compressed? | What did we say about my dentist appointment? | Generate a crossword clue for "otter".
    Which region of France makes Chablis? | Teach me the basics of Kalman filters. | My cat walked over the keyboard, ignore that.`),
  unanswered: items(`
    What mascot did we pick for <it>? | Why did we cancel the Android client of <it>? | Who did we interview about the pricing of <it>?
    What did the lawyers say about trademarks for <it>? | When did we demo <it> to the board?`),
  failure: SMOKE_PROBE,
};
