/** The fifth reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_5: RetrievalReserve = {
  shapes: {
    path: "include/<a>/<b>_<c>.hpp\n resources/views/<a>/<b>-<c>.blade.php\n proto/<a>/v2/<b>_<c>.proto",
    symbol: "<A><B><C>Mixin\n $<a>_<b>_<c>\n <A>.<B>.<V><C>Async",
    error:
      "NoMethodError: undefined method '<a>_<b>' for <C>\n FATAL: <a> <b> is out of sync with <c>\n cannot <v> <a> while <b> is locked by <c>",
    value: "com.<a>.<b>.<c>\n --<a>-<b>-<c>=auto\n This <a> already has a <b> <c>",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "The duplicate definition is in `<it>`."],
        ["user", "I left a comment on <it> for you."],
        ["tool-result", "patching file <it>"],
      ],
      bare: "<it>",
      questions: ["why did we create <it>?", "any earlier trouble with `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "I moved the check into <it>."],
        ["user", "Is `<it>` meant to be public?"],
        ["tool-result", "<file>:<line>: duplicate definition of <it>"],
      ],
      bare: "<it>",
      questions: ["what was the plan for <it>?", "where did we talk about `<it>`"],
    },
    error: {
      mentions: [
        ["assistant", "I can reproduce it, and the message is `<it>`."],
        ["tool-result", "job <n> aborted: <it>"],
      ],
      bare: "<it>",
      questions: ['what was the workaround for "<it>"?', "just got <it>"],
    },
    commit: {
      mentions: [
        ["user", "Please backport <it> as well."],
        ["tool-result", "Successfully rebased onto <it>"],
      ],
      bare: "<it>",
      questions: ["what was <it> about?", "did anyone revert `<it>`"],
    },
    value: {
      mentions: [
        ["user", 'The vendor told us to use "<it>".'],
        ["tool-result", 'default for <var> is "<it>"'],
      ],
      bare: '"<it>"',
      questions: ['why is it set to "<it>"?', "earlier mentions of `<it>`"],
    },
  },
  episodes: `
    decision
    Should we rewrite <it> in Rust?
    Leave <it> in Python: it spends its time waiting on the network, so Rust would gain almost nothing. | A Rust rewrite of <it> isn't justified, because only one of us could review it.
    Why didn't we rewrite <it> in Rust? | What was the objection to porting <it> to another language? | What came of the rewrite idea for <it>?
    The Rust example in the docs of <it> compiles. | I added a rewrite rule to the proxy of <it>.

    decision
    One schema per customer in <it>, or shared tables?
    Shared tables for <it>, since migrating thousands of customer schemas would take all night. | Customers of <it> share tables under row-level security; a schema each would swamp the catalogue.
    Why do customers share tables in <it>? | What spoke against a schema per customer in <it>? | How did we decide to separate tenants in <it>?
    The shared helpers of <it> have tests now. | I reformatted the schema file of <it>.

    decision
    Do we want long-lived release branches for <it>?
    Trunk only for <it>: we run a single version, so release branches would just mean backports. | No release branches in <it>, because the last one drifted for months and took a week to merge.
    Why does <it> have no release branches? | What made us go trunk-based on <it>? | Which branching model did we pick for <it>, and why?
    I fixed the release badge of <it>. | An else branch in <it> was unreachable.

    incident
    Some customers of <it> see yesterday's prices.
    The CDN kept serving old prices because the purge token of <it> had been revoked. | A read replica of <it> had stopped replicating, so some requests got stale prices.
    Why did <it> show stale prices? | What made <it> serve outdated data? | How did customers get old prices from <it>?
    The prices in the demo of <it> are round numbers. | I closed some stale tickets of <it>.

    incident
    Inserts into <it> have all started failing.
    The id column of <it> was a 32-bit integer and its sequence ran out, so every insert failed. | After the restore the id sequence of <it> lagged behind the table, and inserts hit existing keys.
    Why did inserts into <it> fail? | What stopped <it> from creating new rows? | What went wrong with the ids in <it>?
    I inserted a section into the guide of <it>. | The sequence of imports in <it> is alphabetical.

    incident
    Phones running <it> are flat by lunchtime.
    The location listener of <it> stayed on in the background, and the GPS drained the battery. | A failed sync left <it> holding a wake lock, so the phone never slept and the battery emptied.
    Why did <it> drain the battery? | What was using so much power in <it>? | What kept phones awake with <it> installed?
    The battery icon in the mockups of <it> is updated. | The phone field of <it> accepts spaces.

    setting
    The search box of <it> fires on every keystroke.
    I debounced the search box of <it> by <many> milliseconds. | Now <it> waits <many> ms after the last keystroke before it searches.
    What debounce did we put on search in <it>? | How long does <it> wait after typing before it searches? | What delay did we choose for the search box of <it>?
    The search box of <it> has a placeholder. | I fixed a typing error in the help of <it>.

    setting
    How far may <it> scale out?
    The autoscaler of <it> stops at <some> instances, which is all that the licence covers. | I capped <it> at <some> instances so that a spike can't exhaust the subnet.
    How many instances can <it> scale to? | What ceiling did we give the autoscaler of <it>? | What's the maximum instance count of <it>?
    The logo of <it> scales properly now. | I replaced two instances of a typo in <it>.

    procedure
    Someone committed a token to <it>.
    Revoke the leaked token first, then scrub it from the history of <it> and have everyone clone afresh. | For a leaked secret in <it>, issue a new one, disable the old one, and read the audit log for misuse.
    What do we do when a secret leaks in <it>? | What were the steps after a token was committed to <it>? | How do we clean up leaked credentials in <it>?
    The design tokens of <it> are in one file. | I committed a formatting fix to <it>.

    procedure
    We want to offer <it> in Polish.
    To add a language to <it>, extract the catalogue, send it to the agency, and list the locale once it is complete. | Copy the English messages of <it> to the new locale, add its plural rules, then enable it in the language picker.
    How do we add a language to <it>? | What's involved in a new locale for <it>? | What was the process for translating <it>?
    I gave the settings page of <it> some polish. | The language server no longer warns about <it>.

    instruction
    Shall I skip the failing tests in <it> to get this merged?
    Never skip or delete a failing test in <it>; fix it or tell me. | No. Tests in <it> may only be disabled with a linked ticket and my approval.
    Are we allowed to skip tests in <it>? | What was my rule on disabling tests in <it>? | What did I say to do about failing tests in <it>?
    I merged two test helpers of <it>. | The skip link of <it> is visible on focus.

    instruction
    How accessible does <it> need to be?
    The council requires WCAG AA, so every screen of <it> must be accessible by keyboard alone. | Everything in <it> has to work with a screen reader; accessibility is in the contract.
    What accessibility requirement did I give for <it>? | Does <it> have to work for blind users? | What did I say about making <it> accessible?
    The staging site of <it> is accessible again. | I listed the keyboard shortcuts of <it>.`,
  turns: {
    "with-mark": `When does <fn> flush the buffer? | Could the <noun> arrive out of order? | Wait. Who increments <var>?
      Is <file> generated? | even on a fresh clone? | What's the worst case here?¶A guess will do. | Doesn't that break old clients?`,
    "without-mark": `how often is the <noun> refreshed | why does <file> import itself | are these warnings new | what does that flag do
      does <fn> need the whole record | where did the old tests go | who else uses this table`,
    imperative: `Split <fn> into two steps. | Please remove the debug output. | wrap the <noun> update in a transaction | Try it with a clean cache.
      After that, tag the release. | Don't touch the migrations. | Open <file> and find the leak. | Undo the rename.`,
    polite:
      "Can you add an example to the docs? | could you time <fn> for me | Would you please resolve the conflicts?",
    correction: `No, the one in <file>. | That's incorrect, the <noun> has no owner. | I meant the public key. | Actually, we use pnpm, not npm.
      Correction: it started on Monday. | nope, the second argument | That's not right, <var> is a string. | My bad, I meant the replica.`,
    "by-user": `We decided to charge per seat. | Let's go with polling. | Decision: <fn> stays internal.
      We agreed to retire the old dashboard. | I've decided on a single binary. | We chose to version the <noun>.`,
    "by-assistant":
      "I decided to copy the <noun> rather than lock it. | I went with recursion, as the tree is shallow.",
    answer: `Whenever the buffer is full. | Yes, a script writes <file>. | Once every <n> minutes. | It turns off the progress bar.
      The old tests moved next to <fn>. | The conflicts are resolved. Do you want me to push?`,
    remark:
      "neat | That was painless. | The coffee machine is broken. | I'm off early today. | Good to know. | The graphs look healthy. | Wow.",
    code: "The query had `WHERE id = ?` in it. | The dialog says:¶```¶Discard changes? No, keep editing¶``` | The page was https://example.org/help?topic=<noun> at the time.",
    "tool-call": `{"command":"grep -n 'really?' <file>"} | {"text":"No, please use what we chose"}`,
    "tool-result":
      "Do you want to continue? [Y/n] | note: please report this bug upstream | <file>:<line>: # We agreed on this, right?",
  },
  paraphrases: {
    "without-mark":
      "I don't get why <fn> runs first. | wondering if the <noun> is ever deleted | I'd be interested to hear what this costs.",
    imperative:
      "The <noun> ought to have a default. | A comment here wouldn't hurt. | Next up is getting <file> under test.",
    correction:
      "That's the old endpoint you've got there. | Descending, not ascending. | You've mixed up the two queues.",
    "by-user": "GraphQL loses, then. | That settles it, one repo. | The beta ships as it is, final answer.",
  },
  scenes: {
    "late-import-in-parent": ({ match, gold, others, session, storeLast }) => {
      const early = match("parent");
      gold("parent");
      others("fork", { parentSession: session("parent") });
      storeLast(early);
      return { session: "fork" };
    },
  },
  findings: [
    {
      tag: "certificate",
      passage: "x509: certificate is valid for <n> other names, not <what>.<who>.example.test\n  handshake abandoned",
      queries: ["<what>.<who>.example.test", "Why was the handshake with <what> in <who> abandoned?"],
    },
    {
      tag: "dependency-conflict",
      passage: "ERROR: <who>-<what>-client 2.<n> requires urllib3 below 2\n  but another package pins a newer one",
      queries: ["<who>-<what>-client", "What does the <who> <what> client require?"],
    },
    {
      tag: "unit-failed",
      passage: "<who>-<what>.service: Main process exited, status=<n>\n  Start request repeated too quickly",
      queries: ["<who>-<what>.service", "With what status did the <who> <what> service exit?"],
    },
    {
      tag: "metric",
      passage: 'queue_oldest_age_seconds{office="<who>",queue="<what>"} <line>',
      queries: ['office="<who>",queue="<what>"', "How old is the oldest item in the <what> queue of <who>?"],
    },
  ],
};
