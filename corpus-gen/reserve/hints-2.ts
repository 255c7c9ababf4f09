/** The second reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_2: Wordings = {
  matters: matters(`
    Users stay signed in to <it> for ever.
    Idle logins to <it> lapse after <v>, as the auditors asked.
    twenty minutes | nine hours | one weekend
    I centred the login button of <it>.
    We set a lapse for idle logins to <it>. Is it still the same in production?
    Can you log in to <it> right now?
    When did we say idle logins to <it> lapse?
    What did the auditors ask for about idle logins to <it>?
    How long were idle logins to <it> meant to last?

    Mail from <it> lands in spam.
    Outgoing mail of <it> is relayed through <v>, which repaired its reputation.
    Postmark | Mailgun | the corporate smarthost
    I updated the mail address in the footer of <it>.
    Which relay did we choose for the outgoing mail of <it>, and which is configured now?
    Send a test mail from <it>.
    Which relay did we choose for the outgoing mail of <it>?
    What did we end up relaying the outgoing mail of <it> through?
    How did we repair the mail reputation of <it>?

    Starting <it> takes ages.
    The slow startup of <it> came from <v>, which ran before the first request.
    a recursive directory scan | eager template compilation | a blocking DNS lookup
    I added a startup banner to <it>.
    You diagnosed the slow startup of <it> earlier. Is that code still there?
    Time the startup of <it> on this branch.
    What was the reason for the slow startup of <it>?
    Where did the slow startup of <it> come from?
    we looked into slow startup in <it> two weeks ago, what was it

    Two people editing in <it> overwrite each other.
    Conflicting edits in <it> are resolved by <v>, and the loser gets a notice.
    a version counter | the later timestamp | field-level merging
    I resolved a merge conflict in the changelog of <it>.
    Are conflicting edits in <it> still resolved as we designed?
    Does my branch of <it> have conflicts at the moment?
    How did we decide to resolve conflicting edits in <it>?
    What was our approach to conflicting edits in <it>?
    Handle conflicting edits in <it> the way we discussed.

    The certificate of <it> nearly expired.
    Certificates of <it> are renewed by <v>, a month ahead of expiry.
    cert-manager | the Vault agent | a Jenkins task
    I linked the certificate guide from the README of <it>.
    What did we put in charge of renewing certificates of <it>? Verify that it is running today.
    Print the certificate that <it> is serving now.
    What did we put in charge of renewing the certificates of <it>?
    How were the certificates of <it> going to be renewed?
    Remind me what renews the certificates for <it>.

    Translators can't keep up with <it>.
    Untranslated strings in <it> fall back to <v> rather than showing their key.
    British English | Castilian Spanish | Canadian French
    I removed three unused strings from <it>.
    We picked a fallback for untranslated strings in <it>; what does the build use at present?
    Count the strings in <it> as it stands.
    What did we say untranslated strings in <it> fall back to?
    Which fallback did we pick for untranslated strings in <it>?
    What had we planned for untranslated strings in <it>?

    One table of <it> is getting enormous.
    The events table of <it> is partitioned by <v>, so old partitions can be detached.
    calendar week | customer tier | country code
    I aligned a table in the docs of <it>.
    Tell me how we partitioned the events table of <it> and whether the schema still matches.
    How big is the events table of <it> today?
    What did we partition the events table of <it> by?
    How was the events table of <it> to be partitioned?
    Which partitioning did you recommend for the events table in <it>?

    Reviews of <it> keep arguing about tests.
    The coverage floor of <it> is <v>, and generated code is exempt.
    72 percent | 85 percent | 60 percent
    I moved the coverage badge of <it> to the top.
    What coverage floor did we agree for <it>, and where are we now?
    Measure the coverage of <it>.
    What coverage floor did we agree on for <it>?
    Where did we land on the coverage floor of <it>?
    I forget the coverage floor we set for <it>.`),
  presentChecks: items(`
    <q> Is that how it works now? | <q> Double-check it against the repository. | <q> Has that been changed in the meantime?
    <q> And is it still the case? | <q> Tell me if main disagrees. | It might be different today. <q>`),
  concepts: items(`
    honey trap | north gate | candle budget | relay baton | dusk sweep | gravel pit | open kitchen | spill tray
    anchor tenant | fog horn | last orders | bell jar | driftAnchor | SPILL_MARGIN | Tamarind | Peregrine | cargo hold | sand timer`),
  conceptUses: items(`
    We should document the <c> for support. | Route the bulk imports via the <c>. | Does the <c> need its own alert?
    I suspect the <c> won't scale to the new region. | Add tracing to the <c>. | Product wants the <c> on the free plan too.
    Refactor the <c> so it is easier to test. | can the <c> handle partial refunds | Give me three ideas for speeding up the <c>.
    The new hire will pair with you on the <c>. | Make the <c> configurable. | Don't forget the <c> when you estimate this.`),
  chores: items(`
    Type-check <it>. | Pull the latest changes into <it>. | How many threads has <it> got at the moment? | Stop <it>.
    Create a branch for <it>. | Open the config file of <it>. | Is the pipeline of <it> passing today?
    Extract that block in <it> into a function. | Clear the build folder of <it>. | Print the version of <it>.`),
  irrelevant: items(`
    nice one | go for it | okay | not now | makes sense, thanks | What's the longest river in Asia? | Compose a sonnet about tea.
    How does a Bloom filter work? | How do I rename a tmux window? | Who discovered penicillin?
    Scaffold a Flutter app for tracking plants. | What is dependency injection? | Как дела? | Which wine goes with trout?
    Why do cats purr? | When did Rome fall? | Give me a mnemonic for the planets. | How do I renew a passport?
    What did we say about my brother's wedding? | Is 0.1 plus 0.2 equal to 0.3? | Write FizzBuzz in Prolog. | sorry, wrong window`),
  unanswered: items(`
    Which font did we license for <it>? | Why did we abandon the voice interface of <it>?
    What did the investors think of <it>? | Who recorded the tutorial videos for <it>? | Did we ever run a hackathon on <it>?`),
  failure: {
    line: "<name>: warmup script crashed, <v>",
    needs: items(`
      What status did the warmup script of <it> crash with? | Earlier the warmup script for <it> crashed. What was the status?
      With what status had the warmup script of <it> crashed?`),
  },
};
