/** The seventh reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_7: Wordings = {
  matters: matters(`
    The ETL steps of <it> are held together by shell scripts.
    The ETL of <it> is orchestrated with <v>, which made rerunning a single step easiest.
    Dagster | Prefect | Argo Workflows
    I fixed a typo in the ETL diagram of <it>.
    Which orchestrator did we choose for the ETL of <it>, and is that what runs it today?
    Is the ETL of <it> running right now?
    Which orchestrator did we choose for the ETL of <it>?
    What did we go with in the end to orchestrate the ETL of <it>?
    we compared ETL orchestrators for <it> a few weeks back, which one won

    The row counts of <it> don't match the source.
    The missing rows in the incremental sync of <it> were caused by <v>, not the network.
    a truncated cursor | an inner join on nulls | offset paging
    I added a missing docstring to the incremental sync of <it>.
    We worked out why the incremental sync of <it> was missing rows. Is that bug still in main?
    Kick off an incremental sync of <it>.
    What caused the missing rows in the incremental sync of <it>?
    Why was the incremental sync of <it> losing rows that time?
    The data team is asking what we found out about the missing rows in <it>.

    Phones that were offline send their events to <it> long afterwards.
    Late events in <it> are accepted for <v>, after which the aggregates are final.
    six hours | three days | 45 minutes
    I added two events to the sample data of <it> late yesterday.
    How long did we agree to accept late events in <it>, and what does the stream job use now?
    Are events flowing into <it> at the moment?
    How long did we agree to accept late events in <it>?
    What allowance for late events did we end up with in <it>?
    Write the period we agreed for late events in <it> into the data contract.

    Every analyst can read customers' phone numbers in <it>.
    Phone numbers in the analytics tables of <it> are replaced with <v>, as the privacy officer demanded.
    a salted digest | a vault token | their area code
    I reordered the phone number columns in the analytics docs of <it>.
    The privacy officer told us what to replace phone numbers with in <it>. Do the analytics tables comply today?
    List the analytics tables that <it> has right now.
    What did we decide to replace phone numbers with in the analytics tables of <it>?
    How did the privacy officer want phone numbers handled in <it>?
    Mask the fax column in <it> the same way we settled on for phone numbers.

    Every marketing channel claims the same conversions in <it>.
    Conversions in <it> are attributed by <v>, which marketing and finance both accepted.
    last touch | time decay | Shapley values
    I recoloured the conversions tile on the dashboard of <it>.
    We agreed how conversions are attributed in <it>; check that the current query does it that way.
    How many conversions has <it> logged so far today?
    Which attribution model did we settle on for conversions in <it>?
    How did we say conversions in <it> would be attributed?
    What was it that marketing and finance accepted for attributing conversions in <it>?

    The database of <it> ran out of space overnight.
    The data volume of <it> filled up because of <v>, while the tables had hardly grown.
    an abandoned replication slot | orphaned sort files | a stuck WAL archiver
    I filled in the description tag on the data volume of <it>.
    What filled up the data volume of <it> last time, and is it doing so again now?
    How much space is free on the data volume of <it> right now?
    What had filled up the data volume of <it>?
    Why did the data volume of <it> run out of space that night?
    Didn't you track down what filled the data volume of <it>? I need it for the incident report.

    Nobody reads the old raw files of <it>, but we pay full price for them.
    Old raw files of <it> are tiered to <v>, which came out cheapest once retrieval was counted.
    Glacier Deep Archive | Backblaze B2 | the tape library
    I removed an old link to the raw files from the README of <it>.
    Where did we decide to tier the old raw files of <it>? See if the lifecycle rule points there today.
    Show the newest raw files in the bucket of <it>.
    Where did we decide to tier the old raw files of <it>?
    Which storage came out cheapest for the old raw files of <it>?
    I've forgotten where we said the old raw files of <it> should go.

    The last backfill of <it> left the replicas far behind.
    Backfills in <it> run in batches of <v>, the most that the replicas could keep up with.
    2,500 rows | 40,000 rows | 800 rows
    I moved the backfill scripts of <it> into one folder, along with a batch of notes.
    We fixed a batch size for backfills in <it>. Does the script still default to it?
    Is a backfill in progress on <it> at the moment?
    What batch size did we arrive at for backfills in <it>?
    How big did we say a backfill batch in <it> could be?
    Backfill the new column in <it>, with the batch size we worked out before.`),
  presentChecks: items(`
    <q> Does that hold today as well? | <q> Then check what's actually running. | <q> Look at the repo to see if it's still true.
    <q> Flag it if the current setup differs. | <q> And what's the situation in prod now? | Answer this, then compare it with today's code: <q>`),
  concepts: items(`
    silt trap | grain loft | mill race | root cellar | sluice gate | tare weight | salt lick | pickle jar
    drip tray | night barge | slag heap | ice house | rowSieve | SILT_DEPTH | Marjoram | Dunlin | card index | settling pond`),
  conceptUses: items(`
    Add a freshness check to the <c>. | Can the <c> cope with a schema change upstream? | The analysts would like read access to the <c>.
    Show the <c> in the lineage graph. | Clickstream data should go through the <c> too. | need a staging copy of the <c> by friday
    Would the <c> survive a full replay? | Rewrite the <c> in plain SQL. | The BI team wants an SLA for the <c>.
    Keep the <c> working while you rename these columns. | I'm tempted to take the <c> off Spark. | Draft a catalog entry for the <c>.`),
  chores: items(`
    Format the SQL files in <it>. | Fetch and prune the remote branches of <it>. | How much CPU is <it> using right now? | Unstage everything in <it>.
    Uppercase the SQL keywords in <it>. | Clear the cell outputs in the notebooks of <it>. | Which commit is checked out in <it>?
    Open a database shell for the local <it>. | Find the five largest files in <it>. | Split that long line in <it> in two.`),
  irrelevant: items(`
    that'll do | on you go | fine, next one | Hold on, someone's at the gate | great, much appreciated | How deep is Lake Baikal in feet? | Write a thank-you note to my neighbour.
    How does HyperLogLog work? | How do I freeze the top row in Excel? | Who directed Seven Samurai?
    Code a maze generator in OCaml. | What is Simpson's paradox? | Hvordan går det? | How should I store fresh ginger?
    Explain a p-value without any maths. | What did Galileo find out about Jupiter? | Recommend a board game for two.
    How do I transpose a matrix in Julia? | Did we ever talk about my pottery class? | Do otters really hold hands?
    Write a Roman numeral converter in Zig. | whoops, that was meant for my sister`),
  unanswered: items(`
    Which mascot did we vote for to represent <it>? | Why did we cancel the podcast series about <it>?
    Who translated the sales brochure for <it>? | What did the conference jury say about <it>? | Did we ever sponsor a meetup for <it>?`),
  failure: {
    line: "<name>: segment compactor gave up with <v>",
    needs: items(`
      What status did the segment compactor of <it> give up with? | The segment compactor for <it> gave up on an earlier run. What was its exit status?
      dig up the status we saw when the segment compactor of <it> gave up`),
  },
};
