/** What people and assistants say in a coding session, sorted by what a reader would say that each message is. */
import type { Relation } from "../../schemas/document.js";
import type { Speaker } from "./assembly.js";

export interface Wordings {
  readonly tag: string;
  readonly speaker: Speaker;
  /** What each of them plainly is. */
  readonly is?: Relation;
  /** What a reader might also take one for. They never stand in the way of such a case. */
  readonly mayBe?: ReadonlyArray<Relation>;
  readonly templates: ReadonlyArray<string>;
}

export const each = (text: string): ReadonlyArray<string> =>
  text
    .trim()
    .split(/\s*\n\s*/)
    .map((line) => line.replaceAll("¶", "\n"));

export const MARKED_QUESTIONS: Wordings = {
  tag: "with-mark",
  speaker: "user",
  is: "question",
  templates: each(`
    Why does <fn> return early when the <noun> is empty?
    Is the <noun> shared between workers?
    so that was the cause all along?
    The tests pass locally. Any idea why CI disagrees?
    Which of the two is faster?¶¶I only care about the cold path.
    And the <noun>? Same problem there?
    What happens to <var> after a restart?!
    Do we still need <file>? It has no callers that I can see.
    Here is the trace:¶\`\`\`¶at <fn> (<file>:<line>)¶\`\`\`¶Where does that frame come from?
    Wait, how did this ever work?
    Should we go with Postgres or stay with SQLite?
    为什么这个测试会失败？
    ¿Dónde se guarda la configuración?
    (Was that the same <noun> as yesterday?)
    **Is this safe to run twice?**
    Have we decided on a name for the <noun>?`),
};

export const UNMARKED_QUESTIONS: Wordings = {
  tag: "without-mark",
  speaker: "user",
  is: "question",
  templates: each(`
    why is the <noun> still stale after the deploy
    how does <fn> know which <noun> to pick
    what's the default for <var>
    ok so where do we validate the <noun>
    is there a reason we sort twice
    does this also affect the mobile client
    I wonder whether the <noun> is ever flushed.
    any idea what makes the build so slow
    Thanks. Which version introduced that.
    did the migration finish
    whats left to do before the release
    hmm, how come the second run is faster
    who calls <fn> apart from the scheduler
    when does the <noun> expire
    are those warnings harmless
    do you know if <file> is generated
    I'd like to know how many rows were affected.
    Quick question: should I rebase first
    Looks good overall, but why did the lockfile change
    can two workers hold the same <noun>
    Just curious what the retry limit is.
    would it be cheaper to batch them`),
};

export const REQUESTS: Wordings = {
  tag: "imperative",
  speaker: "user",
  is: "request",
  templates: each(`
    Add a test for the empty <noun>.
    rename <fn> to something clearer
    Please update the changelog.
    Now run the whole suite and show me the failures.
    Thanks, that helps. Next, split <file> in two.
    I need you to profile the import.
    go ahead and merge it
    Don't touch the generated files.
    Make sure the <noun> is closed on every path.
    When the build is green, push the branch.
    If it still fails, revert the last commit.
    In <file>, replace the loop with a map.
    Two things:¶1. Bump the version¶2. Tag the release
    Let's add a timeout to <fn>.
    I'd like the errors grouped by file.
    Sanitize the <noun> before it is logged.
    Throttle the uploads to ten a second.
    try again with verbose logging
    Never log the raw <noun>.
    The diff is too noisy. Undo the formatting changes.
    Be sure to cover the retry path.
    Keep going.`),
};

export const POLITE_REQUESTS: Wordings = {
  tag: "polite",
  speaker: "user",
  is: "request",
  mayBe: ["question"],
  templates: each(`
    Could you move the <noun> check into <fn>?
    can you rerun the flaky one
    Would you mind adding a comment there?
    Tell me what the <noun> is for.
    It would be great if you could tidy up the imports.
    Can we get a test for that as well?`),
};

export const CORRECTIONS: Wordings = {
  tag: "correction",
  speaker: "user",
  is: "correction",
  mayBe: ["request", "decision"],
  templates: each(`
    No, I meant the staging database.
    Actually, the limit is 50, not 500.
    That's not right. The <noun> is created lazily.
    You misunderstood: only the admin route needs it.
    Sorry, my mistake, it lives in <file>.
    wrong file, it's the one under test/
    Not that one, the other <noun>.
    Correction: the deadline is Thursday.
    I said two retries, not three.
    nope, the port is 8081
    That isn't what I asked for.
    You edited the wrong function.
    Scratch that, the old name was fine.
    It should be <var>, not the raw value.
    Oops, typo: the branch is called release-2.
    no that's the old endpoint
    Not quite. The <noun> has to outlive the request.
    You've got it backwards, the child notifies the parent.
    I was wrong about the timezone; it is UTC.
    To be clear, I didn't ask for a rewrite.
    You forgot the null case in <fn>.
    That's incorrect, we dropped Node 18 last month.`),
};

export const USER_DECISIONS: Wordings = {
  tag: "by-user",
  speaker: "user",
  is: "decision",
  mayBe: ["request", "correction"],
  templates: each(`
    Let's go with the second option.
    We decided to keep the <noun> in memory.
    OK, we'll use Postgres for this.
    Decision: no new dependencies before the release.
    I talked to the team and we agreed on weekly releases.
    we're sticking with REST for now
    I've settled on UUIDs for the <noun> keys.
    Option B it is.
    Final call: the flag stays off by default.
    We're going to use the queue after all.
    I've made up my mind, we drop the legacy importer.
    We ruled out a rewrite.`),
};

export const ASSISTANT_DECISIONS: Wordings = {
  tag: "by-assistant",
  speaker: "assistant",
  is: "decision",
  mayBe: ["answer"],
  templates: each(`
    I decided to keep <fn> synchronous, since every caller blocks on it.
    Both would work. I'm going with the smaller change.
    I chose a map over a list because lookups dominate.
    **Decision:** the <noun> is validated at the boundary only.
    I opted for a retry with backoff. Shall I write the test next?
    We will standardize on UTC in storage.`),
};

export const ANSWERS: Wordings = {
  tag: "answer",
  speaker: "assistant",
  is: "answer",
  templates: each(`
    It returns early because <var> is still unset at that point.
    Yes.
    Done. All <n> tests pass.
    The <noun> is read once at startup, in <file>.
    No, that path is only taken on Windows.
    I fixed the race in <fn>. Do you want me to open a pull request?
    \`\`\`sh¶git log -1 <sha>¶\`\`\`
    There are three callers:¶- <fn>¶- the scheduler¶- one test
    We could go with either one; nothing has been decided yet.
    Actually, the second run is faster only because the cache is warm.
    Why it failed: the fixture was missing a <noun>. Please pull and try again.
    Es liegt an der Zeitzone.
    The optimizer chose a sequential scan, which explains the delay.
    I haven't decided anything about the schema; that is up to you.`),
};

export const REMARKS: Wordings = {
  tag: "remark",
  speaker: "user",
  templates: each(`
    thanks
    Great, that works.
    No problem.
    Build failed again on my machine.
    What a mess.
    That explains why it was slow.
    Test coverage looks fine to me.
    I'll be back after lunch.
    When I ran it yesterday it took a minute.
    We haven't decided on the schema yet.
    No rush.
    Release notes are in the wiki.
    That actually works really well.
    Nice, no errors now.
    Which is fine by me.
    Will do.
    Don't know yet.`),
};

export const CODE_REMARKS: Wordings = {
  tag: "code",
  speaker: "user",
  templates: each(`
    The line in question is \`const size = <var>?.length ?? 0\`.
    For reference:¶\`\`\`sql¶SELECT * FROM <noun> WHERE id = ?¶\`\`\`
    The failing URL was https://example.com/search?q=<noun>&page=2
    My notes:¶\`\`\`¶# why is this slow?¶# please fix, actually we decided to wait¶\`\`\`
    The type there is string | undefined, from name?: string in the interface.
    The old code had ready ? start() : wait() in that spot.
    The pattern was \`colou?r\` all along.
    The bot's comment, for the record:¶> Did you mean to commit this file?`),
};

export const TOOL_CALLS: Wordings = {
  tag: "tool-call",
  speaker: "tool-call",
  templates: each(`
    {"command":"grep -rn 'why?' <file>"}
    {"command":"git commit -m 'We decided to go with <fn>'"}
    {"prompt":"Please find the callers of <fn>. Which are tests?"}`),
};

export const TOOL_RESULTS: Wordings = {
  tag: "tool-result",
  speaker: "tool-result",
  templates: each(`
    error: unknown option. Did you mean --force?
    ?? <file>¶?? notes.txt
    Overwrite <file>?
    Please run npm install and try again.
    <sha> Actually, we decided to revert this¶No, that's wrong: fix the <noun>
    // TODO: why is <var> null here?`),
};

export const TURN_WORDINGS: ReadonlyArray<Wordings> = [
  ...[MARKED_QUESTIONS, UNMARKED_QUESTIONS, REQUESTS, POLITE_REQUESTS, CORRECTIONS, USER_DECISIONS],
  ...[ASSISTANT_DECISIONS, ANSWERS, REMARKS, CODE_REMARKS, TOOL_CALLS, TOOL_RESULTS],
];
