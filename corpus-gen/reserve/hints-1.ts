/** The first reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_1: Wordings = {
  matters: matters(`
    People upload huge files to <it>.
    Uploads to <it> are capped at <v>; anything larger is rejected at the edge.
    12 megabytes | 64 megabytes | 300 megabytes
    I uploaded the coverage report of <it> to the wiki.
    We capped uploads to <it> a while back. Is that cap still in the config?
    Are uploads to <it> working right now?
    What did we cap uploads to <it> at?
    How large did we say uploads to <it> could be?
    Remind me of the cap on uploads for <it>.

    Search in <it> ignores accents.
    The collation of <it> is <v>, so that accented surnames sort correctly.
    German phonebook | ICU root | Swedish reformed
    I sorted the dependencies of <it> by name.
    Which collation did we choose for <it>, and which one does the database have now?
    Show the current collation of the tables in <it>.
    Which collation did we go with for <it>?
    How did we get accented surnames to sort correctly in <it>?
    you picked a collation for <it> last month, which one

    The nightly job of <it> ran twice.
    The duplicate runs of <it> were caused by <v>, which woke a second scheduler.
    the daylight saving switch | a leftover crontab | an expired lease
    I removed a duplicate import from <it>.
    We tracked down duplicate runs of <it> before. Could the same thing be happening now?
    Is a run of <it> in progress at the moment?
    What caused the duplicate runs of <it>?
    Why did we get duplicate runs from <it> that time?
    What was it that woke a second scheduler in <it>?

    Who gets woken up when <it> breaks?
    Alerts from <it> escalate to <v> once the first responder has missed them.
    the duty manager | the database guild | the vendor hotline
    I fixed the spelling in one alert of <it>.
    Do alerts from <it> still escalate the way we agreed?
    Are any alerts from <it> firing today?
    Who did we say alerts from <it> escalate to?
    What escalation did we set up for the alerts of <it>?
    Where were the alerts of <it> supposed to escalate?

    Passwords in <it> are stored rather weakly.
    Passwords in <it> are hashed with <v>, and old ones are upgraded at login.
    argon2id | scrypt | PBKDF2
    I hid the password field in a screenshot of <it>.
    What did we decide to hash passwords with in <it>? Compare that with the code as it is.
    Reset my password on the local <it>.
    What did we decide to hash passwords with in <it>?
    Which hashing did we move the passwords of <it> to?
    We talked about how passwords are hashed in <it>. What came of it?

    Thumbnails from <it> look blurry.
    Thumbnails in <it> are rendered <v> wide, which design signed off.
    320 pixels | 480 pixels | 144 pixels
    I replaced a broken thumbnail in the handbook of <it>.
    Design signed off a width for thumbnails in <it>. Is that what we render today?
    Regenerate the thumbnails of <it>.
    How wide did design want the thumbnails in <it>?
    What width did we settle on for thumbnails in <it>?
    Use the thumbnail width we agreed for <it>.

    Releases of <it> make everyone nervous.
    Rollouts of <it> begin with <v> and pause there for an hour.
    the staff accounts | a single pod | the Irish customers
    I renumbered the steps in the release notes of <it>.
    Recall how rollouts of <it> were meant to begin, and check the pipeline still does so.
    How far along is the rollout of <it> right now?
    Where did we agree rollouts of <it> should begin?
    What was the plan for rollouts of <it>?
    How were we going to begin rollouts of <it> again?

    Deleted accounts linger in <it>.
    Deleted accounts are purged from <it> after <v>, on the advice of legal.
    ninety days | two weeks | thirteen months
    I deleted an unused test account from <it>.
    Legal advised a purge period for deleted accounts in <it>; does the job currently follow it?
    How many accounts does <it> hold today?
    When did legal say deleted accounts get purged from <it>?
    How long did we decide to wait before purging deleted accounts from <it>?
    What was the purge period for deleted accounts in <it>?`),
  presentChecks: items(`
    <q> Does that still apply? | <q> Also check what is deployed right now. | <q> Is the code in line with that today?
    <q> Make sure nobody has changed it since. | <q> Then look at the current config. | <q> I'd like to know whether it's still so.`),
  concepts: items(`
    pilot light | salt marsh | guest ledger | morning muster | tin whistle | grace corridor | cinder track | window seat
    thaw budget | moth trap | harvest freeze | side pocket | echoGuard | PARITY_FLOOR | Larkspur | Basalt | rain cheque | toll booth`),
  conceptUses: items(`
    Add rate limiting in front of the <c>. | Sales asked whether the <c> works for resellers. | The <c> needs a runbook.
    Could the <c> be switched off per tenant? | I'd like to move the <c> into its own package.
    Check that the new endpoint plays nicely with the <c>. | let's expose the <c> in the admin UI
    How hard would it be to make the <c> async? | Put a feature flag around the <c>. | Finance is worried about what the <c> costs.
    Load-test the <c> before Black Friday. | This bug might involve the <c>.`),
  chores: items(`
    Run the linter over <it>. | Start <it> locally. | Is <it> up at the moment? | Squash my commits on <it>.
    Show the failing test in <it>. | Update the dependencies of <it>. | What branch is <it> on right now?
    Add a docstring to the main function of <it>. | Revert my last edit to <it>. | List the open TODOs in <it>.`),
  irrelevant: items(`
    perfect | carry on | yep | hold on | thank you, that helps | How far away is the Moon? | Write a toast for a retirement party.
    What's the time complexity of a heap push? | How do I list open ports on macOS? | Who wrote Middlemarch?
    Build me a tic-tac-toe game in Elm. | What is a CRDT? | Quelle heure est-il ? | How long should I boil an egg?
    Explain covariance like I'm five. | What did Darwin decide about barnacles? | Name three rivers in Poland.
    How do I hash a string in Ruby? | Did we discuss my gym schedule? | Is Pluto a planet?
    Write a SQL query that pivots rows into columns. | brb, someone's at the door`),
  unanswered: items(`
    What colour scheme did we choose for <it>? | Why did we turn down the reseller deal for <it>?
    Who gave the conference talk about <it>? | What did the survey say about onboarding in <it>? | Did we ever port <it> to Solaris?`),
  failure: {
    line: "<name>: schema validation halted with <v>",
    needs: items(`
      Which status did schema validation of <it> halt with? | Schema validation for <it> halted before; what was the status?
      How did the schema validation of <it> halt last time?`),
  },
};
