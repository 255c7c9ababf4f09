/** The seventh reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_7: RetrievalReserve = {
  shapes: {
    path: "models/staging/<a>/stg_<b>__<c>.sql\n notebooks/<a>/<b>-by-<c>.ipynb\n jobs/src/main/scala/<a>/<B><C>Job.scala",
    symbol: "<A><B>To<C>Operator\n <a>_mart.fct_<b>_<c>\n <A>.<v>_<b>_per_<c>",
    error:
      "AnalysisException: cannot resolve <a>.<b> given input column <c>\n ArrowInvalid: field <a> of <b> is longer than <c>\n will not <v> <a> until <b> catches up with <c>",
    value: "gs://<a>-lake/<b>/<c>/_SUCCESS\n jdbc:trino://<a>:8443/<b>/<c>\n Weekly <a> per <b> and <c>",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "The filter that drops those rows lives in <it>."],
        ["user", "Finance copied their numbers from `<it>`."],
        ["tool-result", "would reformat <it>"],
      ],
      bare: "<it>",
      questions: ["what came up about <it>?", "find our notes on `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "Three downstream jobs depend on `<it>`."],
        ["user", "I suspect <it> is the slow part."],
        ["tool-result", "<file>:<line>: unresolved reference to <it>"],
      ],
      bare: "<it>",
      questions: ["when did <it> last come up?", "dig up whatever we said on `<it>`"],
    },
    error: {
      mentions: [
        ["user", "The overnight load died with `<it>` again."],
        ["tool-result", "Lost task <n>.0 in stage <line>: <it>"],
      ],
      bare: "<it>",
      questions: ['where else did "<it>" show up?', "the scheduler log says <it>"],
    },
    commit: {
      mentions: [
        ["assistant", "Last night's tables were built from <it>."],
        ["tool-result", "Checked out revision <it> for run <line>"],
      ],
      bare: "<it>",
      questions: ["where have I seen <it>?", "give me the background on `<it>`"],
    },
    value: {
      mentions: [
        ["assistant", 'The job reads "<it>" from its parameters.'],
        ["tool-result", 'rendered <var> as "<it>"'],
      ],
      bare: '"<it>"',
      questions: ['where did "<it>" come from?', "which job was given `<it>`"],
    },
  },
  episodes: `
    decision
    Does <it> hand its data to the analysts as CSV or as Parquet?
    Parquet for <it>: analysts read three columns out of eighty, and CSV would make them scan the lot. | Have <it> write Parquet, because CSV carries no types and every reader would guess them differently.
    Why does <it> write Parquet? | What was the case against CSV for <it>? | Which file format did we pick for the analysts' data from <it>?
    I renamed a CSV fixture of <it>. | The format check on the files of <it> passes again.

    decision
    Do we partition the history table of <it> by day or by account?
    By day for <it>, since every query has a date range and old days can be dropped whole. | Daily partitions suit <it>: one account holds half the rows, so splitting by account would be badly lopsided.
    Why is the history of <it> partitioned by day? | What ruled out partitioning <it> by account? | Which partition key did we settle on for <it>?
    I tidied the history section in the README of <it>. | The account menu of <it> lost a stray divider.

    decision
    Should the warehouse copy of <it> be loaded incrementally?
    Reload <it> in full each night: the source has no reliable change timestamp, so increments would miss edits. | A full refresh of <it> takes four minutes, so incremental loading isn't worth the extra bookkeeping.
    Why do we reload everything from <it> each time? | What put us off incremental loads for <it>? | How did we decide to refresh the warehouse copy of <it>?
    Incremental compilation is switched on for <it>. | The refresh button of <it> has a tooltip.

    incident
    The revenue dashboard for <it> shows far more than we earned.
    The revenue query of <it> joined each sale to all its line items, so the same amount was summed several times. | Test accounts were no longer filtered out of <it>, and their fake sales inflated the revenue.
    Why was revenue overstated for <it>? | What inflated the sales figures of <it>? | How did the dashboard of <it> end up showing too much income?
    The revenue chart of <it> has axis labels now. | I moved the dashboard link of <it> into the sidebar.

    incident
    The Spark job of <it> sits on its last task for hours.
    Rows without a key all hashed to one executor, which left a single Spark task of <it> with most of the work. | The input of <it> came as one huge gzip file, which can't be split, so a lone Spark task had to read it all.
    Why did the Spark job of <it> stall on one task? | What caused the straggler in <it>? | What kept the last task of <it> running so long?
    I ticked off the last task on the checklist of <it>. | The Spark docs link of <it> points at the right page.

    incident
    Postcodes coming out of <it> are a digit short.
    The reader in <it> inferred the postcode column as an integer, which dropped the leading zeros. | Someone resaved the lookup sheet of <it> in Excel, and that stripped the leading zero from the postcodes.
    Why did postcodes lose a digit in <it>? | What ate the leading zeros in <it>? | What was corrupting zip codes in <it>?
    The postcode label in the docs of <it> is spelt right now. | I trimmed leading whitespace in the templates of <it>.

    setting
    Events that arrive late are missing from the hourly counts of <it>.
    I set the watermark of <it> to <some> minutes, so events that late still get counted. | Each window in <it> now stays open <some> minutes for late events before it is finalised.
    How late may an event reach <it> and still count? | What lateness allowance did we give <it>? | How long does <it> hold a window open for delayed events?
    I removed the draft watermark from the diagram of <it>. | The events page in the docs of <it> has an example.

    setting
    The lake is full of tiny files from <it>.
    Compaction now merges the output of <it> into files of <many> MB. | I gave the compactor of <it> a target of <many> megabytes per file.
    What file size does compaction aim for in <it>? | How big are the merged files of <it> meant to be? | What compaction target did we set for <it>?
    The compact view of <it> has tighter margins. | I deleted two tiny unused files from <it>.

    procedure
    A former customer wants everything that <it> holds on them erased.
    To erase a person from <it>, put their id on the suppression list, run the purge job, then vacuum the old table versions. | Look up all the person's ids in <it>, delete their raw rows, rebuild the derived tables, and record the erasure on the ticket.
    How do we erase someone's data from <it>? | What are the steps for a right-to-be-forgotten request in <it>? | What's the routine for wiping one person from <it>?
    The eraser icon in the mockups of <it> is sharper. | I removed a former maintainer from the credits of <it>.

    procedure
    Product wants a new tracking event from <it>.
    For a new analytics event in <it>, add it to the tracking plan, regenerate the typed client, then watch it arrive in the debug stream. | Register the event's schema first, emit it from <it> in staging, and ship once the validator has accepted a day's worth.
    How do we add an analytics event to <it>? | What does it take to track a new event in <it>? | What was the process for instrumenting another event in <it>?
    I renamed an event handler in <it>. | The tracking ticket for the cleanup of <it> is closed.

    instruction
    Shall I break the published statistics of <it> down to the smallest groups?
    No. Never publish a figure from <it> that covers fewer than <few> people; they could be identified. | Suppress any group of under <few> people in statistics from <it>. The privacy officer insists on it.
    What minimum group size did I set for figures from <it>? | May we publish numbers about just one or two people from <it>? | What did I say about small groups in the statistics of <it>?
    I published the coverage statistics of <it> on the wiki. | The minimum width of the button group in <it> is fixed.

    instruction
    Are calendar quarters fine for the reports on <it>?
    No, always report on <it> by fiscal quarter; our financial year starts in <month>. | The board only reads fiscal periods, so count the quarters for <it> from <month>, never from January.
    Which quarters did I tell you to use when reporting on <it>? | When does the reporting year begin for <it>? | What was my rule about fiscal periods for <it>?
    The calendar widget of <it> shows week numbers. | I cut a quarter of the lint reports for <it>.`,
  turns: {
    "with-mark": `Which job fills the <noun> table? | Does <fn> skip the header row? | Strange. Why is Sunday's partition empty?
      Was <file> part of the backfill? | with the refunds included? | How fresh is this extract?¶¶Finance will want to know. | Shouldn't those two counts match?`,
    "without-mark": `how much does that query scan | why is <var> null in half the rows | is the <noun> deduplicated upstream | which bucket holds the raw dumps
      does <fn> keep the row order | when did the last load finish | are those timestamps in local time`,
    imperative: `Backfill the first week of June. | Please cast <var> to a decimal. | group the result by <noun> | Sample a thousand rows from each side.
      Afterwards, refresh the materialized view. | Don't overwrite the raw layer. | Run <file> and paste the row counts. | Pause the nightly DAG.`,
    polite:
      "Could you chart that by week? | can you point <fn> at the sandbox dataset | Would you please vacuum the <noun> table?",
    correction: `No, the hourly rollup. | That's wrong, the <noun> key isn't unique. | I meant the median. | Actually, it's a view, not a table.
      Correction: the extract has nine columns. | no, I said distinct users | That's not correct, <fn> only appends. | Sorry, I meant the query in <file>.`,
    "by-user": `We decided to move the marts to ClickHouse. | Let's go with a star schema. | Decision: the <noun> feed lands once a day.
      We agreed to count trials separately. | I've decided against a second warehouse. | We settled on zstd for the archives.`,
    "by-assistant":
      "I decided to stage the <noun> rows in a temporary table. | I opted for a window function, as it avoids the self-join.",
    answer: `The loader in <file> fills it. | Yes, the first row is always skipped. | Around <n> gigabytes per run. | The last load finished at ten past four.
      <var> is null wherever the source sent an empty string. | The backfill is complete. Would you like the counts per day?`,
    remark:
      "marvellous | That chart is easy on the eye. | The analysts are at an offsite. | My tea has gone cold. | Those totals look plausible. | Quiet morning so far. | Yikes.",
    code: "The filter was `payload ? 'sku'` back then. | The notebook cell prints:¶```¶Drop 3 partitions? please type yes¶``` | The chart lives at https://example.net/explore?metric=<noun> these days.",
    "tool-call": `{"sql":"SELECT count(*) FROM <noun> WHERE day = ?"} | {"comment":"No, we agreed on UTC. Please reload."}`,
    "tool-result":
      "Replace the existing table? [yes/no] | HINT: Please add an explicit type cast. | <file>:<line>: -- Actually, we chose a left join, didn't we?",
  },
  paraphrases: {
    "without-mark":
      "It's a mystery to me where these extra rows come from. | can't tell whether <fn> counts the nulls | I'm keen to learn who queries the <noun> table.",
    imperative:
      "The <noun> model is crying out for a uniqueness test. | A legend on that chart would be welcome. | Your next job is the slow join in <file>.",
    correction:
      "Those are gross figures, the question was about net. | Per session, not per visitor. | You've read the wrong column there.",
    "by-user": "Iceberg takes it. | Batch over streaming, and that's final. | The matter is closed, the old cube goes.",
  },
  scenes: {
    "fork-beside-a-sibling": ({ match, gold, others, session }) => {
      gold("parent");
      match("sibling", { parentSession: session("parent") });
      others("fork", { parentSession: session("parent") });
      match("sibling");
      return { session: "fork" };
    },
  },
  findings: [
    {
      tag: "data-test",
      passage: "Failure in test not_null_<who>_<what>_id\n  Got <line> results, configured to fail if != 0",
      queries: ["not_null_<who>_<what>_id", "How many results did the null test on <who> <what> get?"],
    },
    {
      tag: "load-error",
      passage: "COPY landing.<who>_<what>_raw, line <line>: extra data after last expected column\n  load rolled back",
      queries: ["landing.<who>_<what>_raw", "At which line did the load of <who> <what> break?"],
    },
    {
      tag: "corrupt-file",
      passage: "cannot read lake/site=<who>/topic=<what>/part-<n>.parquet\n  magic bytes not found in footer",
      queries: ["site=<who>/topic=<what>", "Why couldn't the <what> file from <who> be read?"],
    },
    {
      tag: "sensor",
      passage:
        "sensor wait_for_<who>_<what>_drop gave up after <line> seconds\n  <n> downstream tasks marked as skipped",
      queries: ["wait_for_<who>_<what>_drop", "How long did the sensor wait for the <who> <what> drop?"],
    },
  ],
};
