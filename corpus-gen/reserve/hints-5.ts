/** The fifth reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_5: Wordings = {
  matters: matters(`
    The charts in <it> freeze on a year of data.
    Charts in <it> are drawn with <v>, which stayed smooth at a million points.
    uPlot | ECharts | Plotly
    I changed the legend of one chart in <it>.
    Which library did we pick for the charts in <it>, and is it the one we import now?
    Do the charts in <it> load at the moment?
    Which library did we pick for the charts in <it>?
    What did we switch to when the charts in <it> kept freezing?
    Add a histogram to <it> with the chart library we settled on.

    The bundle of <it> doubled last week.
    The bloated bundle of <it> was due to <v>, pulled in by a single import.
    the moment locales | a full icon set | the AWS SDK
    I renamed the bundle script of <it>.
    You traced the bloated bundle of <it> to one import. Is that import still there?
    Print the current bundle size of <it>.
    What was the bloated bundle of <it> due to?
    Why had the bundle of <it> got so bloated?
    you found what bloated the bundle of <it> a while ago, what was it

    Admins of <it> sign in with only a password.
    The second factor for admins of <it> is <v>, since text messages can be intercepted.
    a hardware key | an authenticator app | a passkey
    I added a second admin to the fixtures of <it>.
    We chose a second factor for admins of <it>. Is it being enforced today?
    List the current admins of <it>.
    What second factor did we choose for admins of <it>?
    Which second factor were the admins of <it> supposed to use?
    I can't recall what we agreed on as the second factor for admins of <it>.

    Drafts in <it> get lost when the tab closes.
    Drafts in <it> are autosaved every <v>, which the database can easily take.
    eight seconds | thirty seconds | two minutes
    I reworded the label for drafts in <it>.
    How often did we say drafts in <it> autosave, and what does the editor do now?
    How many drafts are in <it> right now?
    How often did we say drafts in <it> get autosaved?
    What autosave interval did we land on for drafts in <it>?
    Remind me how often drafts were meant to autosave in <it>.

    Malformed messages block the consumer of <it>.
    Poison messages in <it> are parked in <v>, where support can inspect them.
    a quarantine table | an S3 prefix | a side topic
    I parked my branch of <it> until the messages are translated.
    Are poison messages in <it> still parked where we agreed?
    Is the consumer of <it> stuck right now?
    Where did we decide to park poison messages in <it>?
    What was our plan for poison messages in <it>?
    Support wants to know where we said poison messages from <it> would go.

    We need to take <it> offline now and then.
    The maintenance window of <it> is <v>, when traffic is lowest.
    Sunday at dawn | Wednesday night | Saturday evening
    I restyled the maintenance page of <it>.
    Which maintenance window did we agree for <it>, and does the status page show it now?
    Is <it> in maintenance mode at the moment?
    Which maintenance window did we agree on for <it>?
    When did we say the maintenance window of <it> would be?
    Schedule the upgrade of <it> for the maintenance window we picked.

    Transfers in <it> sometimes hang and get rolled back.
    The deadlocks in <it> came from <v>, which took its locks in the opposite order.
    the archiving job | an audit trigger | the bulk editor
    I added a panel for deadlocks to the dashboard of <it>.
    What was behind the deadlocks in <it>, and are we seeing any today?
    Show the locks that <it> holds right now.
    Where did the deadlocks in <it> come from?
    What did you find when you investigated the deadlocks in <it>?
    I'm writing the postmortem. What caused the deadlocks in <it>?

    The analysts can't load the dumps of <it>.
    Warehouse dumps from <it> are written as <v>, at the request of the analysts.
    Parquet | Arrow files | gzipped JSON lines
    I deleted an old dump of <it> from my scratch folder.
    The analysts asked for a format for the warehouse dumps of <it>; is that what we write today?
    Has today's warehouse dump of <it> finished?
    What format did the analysts want for the warehouse dumps of <it>?
    Which format did we go with for warehouse dumps from <it>?
    how did we end up writing the warehouse dumps of <it>`),
  presentChecks: items(`
    <q> Is that still in place? | <q> Also, what does the config say at the moment? | <q> Verify it against what's live.
    <q> See whether it has drifted since. | <q> Does today's build still behave that way? | This may be out of date, so check the code as well. <q>`),
  concepts: items(`
    amber shelf | goat path | tea break | signal box | pebble count | cellar door | swing bridge | lost luggage
    hedge maze | spare oar | dry dock | wax stamp | tallyFence | LULL_FACTOR | Hornbeam | Kittiwake | bread line | cattle grid`),
  conceptUses: items(`
    Add a health check for the <c>. | Can support trigger the <c> by hand? | The <c> should respect the user's locale.
    Work out what the migration means for the <c>. | Legal has questions about the <c>. | pls add type hints to the <c>
    Would a second region need its own copy of the <c>? | Build a small dashboard for the <c>. | Let's run the <c> in shadow mode first.
    I have to present the <c> on Thursday. | Review this patch with the <c> in mind. | We might replace the <c> next quarter.`),
  chores: items(`
    Fix the indentation in <it>. | Check out main in <it>. | Are there uncommitted changes in <it>? | List the scripts of <it>.
    Add the log folder to the gitignore of <it>. | Grep <it> for print statements. | Which process id has <it> got right now?
    Run only the unit tests of <it>. | Turn that callback in <it> into a promise. | Show the folder tree of <it>.`),
  irrelevant: items(`
    works for me | please continue | alright then | hang on a moment | thanks, all clear | How wide is the Atlantic? | Draft a note to my landlord.
    How does quickselect work? | How do I take a screenshot on Ubuntu? | Who sculpted The Thinker?
    Write a pomodoro timer in Haskell. | What is a Merkle tree? | Que horas são? | How do I keep basil alive?
    Explain big-endian with an example. | What did Mendel conclude about peas? | Suggest three films for a rainy day.
    Which bicycle lock should I buy? | Did I tell you about my piano lessons? | Do octopuses sleep?
    Solve the eight queens puzzle in Scheme. | never mind, my cat sat on the keyboard`),
  unanswered: items(`
    Which T-shirts did we order for the launch of <it>? | Why did we drop the kiosk edition of <it>?
    Who wrote the press release for <it>? | What did the trademark lawyer say about <it>? | Did we ever apply for a grant for <it>?`),
  failure: {
    line: "<name>: sitemap builder died with <v>",
    needs: items(`
      What status did the sitemap builder of <it> die with? | The sitemap builder for <it> died a few days ago. What status did it give?
      I need the status from when the sitemap builder of <it> died.`),
  },
};
