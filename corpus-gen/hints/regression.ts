/** The wordings that the preflight was developed on. */
import { REGRESSION_MATTERS } from "./regression-matters.js";
import { SMOKE_PROBE } from "./tool-output.js";
import { items, type Wordings } from "./wordings.js";

export const REGRESSION: Wordings = {
  matters: REGRESSION_MATTERS,
  presentChecks: items(`
    <q> Is that still true? | <q> And what does the code say today? | <q> Check whether that still holds.
    <q> I want to compare it with the current setup. | <q> Has it changed since? | <q> Then verify it against main.
    <q> Does the working tree match? | I suspect things have drifted. <q> | <q> I need to know if it's the same now.`),
  concepts: items(`
    amber lane | shadow ledger | quiet hours | golden replay | poison drawer | warm standby | canary cohort | frost window
    tombstone sweep | ghost tenant | paper trail | blast door | slow lane | escrow bucket | lighthouse probe | velvet rope
    two-phase handoff | dry-dock mode | sticky shard | orphan reaper | budget fuse | night ferry | glass box | soft landing
    drainBarrier | tenantFence | REPLAY_HORIZON | settle_cursor | leaseKeeper | Kestrel | Marigold | Obsidian
    parking orbit | trust ladder | backfill train | circuit diary`),
  conceptUses: items(`
    Let's put the new export behind the <c> as well. | The <c> should cover partner traffic too.
    Add a metric for the <c>. | I'm thinking of extending the <c> to the mobile clients.
    Can we reuse the <c> for this? | Make sure the migration respects the <c>.
    Write a short design note on the <c> for the new hire. | Support says the <c> confuses people.
    How should the <c> treat weekends? | This ticket probably touches the <c>, so be careful.
    Could you sketch tests around the <c>? | ok next up: hooking sign-ups into the <c>
    We need an owner for the <c> before the audit. | Draft an announcement that the <c> is going company-wide.
    I don't love how the <c> interacts with time zones. | What if enterprise accounts skipped the <c>?
    Please wire the importer through the <c>. | Treat anything suspicious like the <c> does.
    My gut says the <c> is the wrong place for this check. | Estimate the effort to simplify the <c>.
    The auditors will want a diagram of the <c>. | Keep the <c> in mind while you plan the split.
    Would the <c> survive a region outage?`),
  chores: items(`
    Run the tests of <it>. | Format everything under <it>. | Commit what you have for <it>. | Is <it> healthy right now?
    Rename the helper in <it> to something clearer. | Fix the typo in the README of <it>. | Restart <it>, please.
    What does git status say for <it> at the moment? | Show me the diff for <it>. | Does <it> compile on this branch?
    Remove the unused imports from <it>. | Which files of <it> are uncommitted? | Push the branch for <it> and open a PR.
    Why is the build of <it> red today? | Lint <it> and tell me what's left. | Look at line 40 of the entry point of <it>.`),
  irrelevant: items(`
    thanks! | ok, go on | yes please | Looks good to me. | Hmm, let me think. | never mind | continue | lgtm, ship it
    What is the capital of Mongolia? | Write a haiku about autumn rain. | How do I reverse a linked list in Haskell?
    Who won the 1998 World Cup? | Translate "good morning" into Finnish. | What's the difference between TCP and UDP?
    Explain how a B-tree splits a node. | Give me a recipe for lentil soup. | Is 7919 a prime number?
    Write a regex that matches IPv6 addresses. | How does garbage collection work in Go? | Why is the sky blue?
    Create a new React component for a colour picker. | I'd like a bash one-liner that finds large files.
    What does the borrow checker mean by a moved value? | Suggest a name for my sister's bakery. | Convert 72 Fahrenheit to Celsius.
    How do I centre a div? | Summarise the plot of Hamlet in two lines. | Which is faster, quicksort or heapsort?
    Set up a Python virtual environment with numpy. | My keyboard is making a strange noise. | 今日はいい天気ですね。
    Wie spät ist es in Tokio? | Help me word a polite reminder to my landlord. | What is a monad? | Draw a cat in ASCII art.
    What is a good timeout for a chess clock? | How do people usually choose a batch size for training a neural network?
    Where was the port of ancient Rome? | What did Napoleon say about luck? | Did we ever talk about my holiday in Portugal?
    What did we decide about the office Christmas party? | Implement binary search over a sorted array of floats.
    Can you explain what a closure is in JavaScript? | I have a meeting soon, so keep it brief. | Start a new Rust crate for parsing MIDI.`),
  unanswered: items(`
    What did we decide about the logo of <it>? | Which translation vendor did we hire for <it>?
    Why did we drop GraphQL support from <it>? | What was the accessibility verdict on <it>?
    Remind me who wrote the patent application for <it>. | How much did the penetration test of <it> cost?
    What licence did we choose when open-sourcing <it>? | Did we ever benchmark <it> on ARM?`),
  failure: SMOKE_PROBE,
};
