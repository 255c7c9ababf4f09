/** The tenth reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_10: RetrievalReserve = {
  shapes: {
    path: "mailers/<a>/<b>_<c>.mjml\n calendars/<a>/<b>-<c>.ics\n etc/borgmatic.d/<a>/<b>.<c>.yaml",
    symbol: "<A><B><C>Mailer\n X-<A>-<B>-<C>-Id\n <a>.tasks.<v>_<b>_<c>",
    error:
      "NOT_FOUND - no queue '<a>.<b>' in vhost '<c>'\n 550 5.1.1 <a>-<b>@<c>.test: mailbox unavailable\n could not <v> <a>: snapshot of <b> has no <c>",
    value: "<a>+<b>@<c>.example.test\n tank/<a>/<b>@<c>-weekly\n Reminder: your <a> <b> needs a <c>",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "Only `<it>` differs from the restored copy."],
        ["user", "I overwrote <it> by accident this morning."],
        ["tool-result", "restored <it> (<line> bytes)"],
      ],
      bare: "<it>",
      questions: ["what happened to <it> back then?", "pull up the discussion of `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "The second delivery goes away once I take out <it>."],
        ["user", "The worker log is full of `<it>` since the deploy."],
        ["tool-result", "<file>:<line>: no handler is registered for <it>"],
      ],
      bare: "<it>",
      questions: ["what did we conclude about <it>?", "find the session where `<it>` came up"],
    },
    error: {
      mentions: [
        ["user", "Cron mailed me `<it>` overnight."],
        ["tool-result", "giving up after attempt <n>: <it>"],
      ],
      bare: "<it>",
      questions: ['when did we last run into "<it>"?', "the worker keeps logging <it>"],
    },
    commit: {
      mentions: [
        ["assistant", "The consumers are all still running <it>."],
        ["tool-result", "mirror of <noun> is up to date at <it>"],
      ],
      bare: "<it>",
      questions: ["why were we looking at <it>?", "any notes that mention `<it>`"],
    },
    value: {
      mentions: [
        ["user", 'The ticket from support quotes "<it>" twice.'],
        ["tool-result", 'envelope field <var> holds "<it>"'],
      ],
      bare: '"<it>"',
      questions: ['in what context did "<it>" come up?', "look back through our sessions for `<it>`"],
    },
  },
  episodes: `
    decision
    Should <it> run its own mail server or use a provider?
    Send the mail of <it> through a provider, because a fresh IP address of our own would take months to earn a reputation. | A hosted relay for <it>: none of us has time to run a mail server and plead with blocklists.
    Why doesn't <it> run its own mail server? | What made us hand the email of <it> to a provider? | How did we come down on self-hosting mail for <it>?
    The mail icon in the header of <it> is sharper. | I renamed a context provider in <it>.

    decision
    Kafka or RabbitMQ for the events of <it>?
    Kafka suits <it>, since new consumers must replay a month of events and RabbitMQ drops them once they are acknowledged. | RabbitMQ is the broker for <it>: we need priorities per message, which Kafka doesn't offer.
    Which message broker did we pick for <it>, and why? | What tipped the choice between Kafka and RabbitMQ for <it>? | What was the reasoning behind the broker that <it> uses?
    I fixed a dead link to the Kafka manual in the readme of <it>. | The click events of <it> have consistent names.

    decision
    Do we store every occurrence of a recurring meeting in <it>, or just the rule?
    Store only the recurrence rule in <it> and expand it on reading, as a series without an end would need endless rows. | Each occurrence gets a row of its own in <it>, because finding a free room has to be one indexed query.
    How did we decide to store recurring meetings in <it>? | Why are repeating events modelled as they are in <it>? | What settled the question of rules versus single occurrences in <it>?
    I filed the notes from the meeting on <it>. | A recurring lint warning in <it> is gone.

    incident
    Customers find the receipts from <it> in their junk folder.
    The DKIM key of <it> was rotated but DNS still had the old one, so the signatures failed and the receipts went to spam. | An eleventh lookup in the SPF record of <it> made it invalid, and receivers began filing our mail as junk.
    Why did mail from <it> land in spam? | What sent the receipts of <it> to the junk folder? | What had ruined email deliverability for <it>?
    I cleared some junk out of the temp folder of <it>. | The sample receipts of <it> have the new logo.

    incident
    Since Sunday the invitations from <it> are an hour out.
    Invitations from <it> carried a fixed UTC offset instead of a zone name, so they slipped an hour when the clocks changed. | The image of <it> had an outdated tzdata, which began daylight saving a week late and put meetings an hour off.
    Why were the invitations from <it> an hour off? | What shifted the meeting times in <it>? | How come <it> got appointments wrong after the clocks changed?
    The invitations from <it> use the brand font. | I spent an hour tidying the fixtures of <it>.

    incident
    Last night's backup of <it> restores to an empty database.
    The dump of <it> failed on an expired password, but the pipe into gzip hid the exit code, so we uploaded empty backups. | The backup job of <it> still pointed at the old host, whose tables had been dropped after the move, so it saved nothing.
    Why were the backups of <it> empty? | How did we end up with nothing to restore for <it>? | What was wrong with the nightly dump of <it>?
    The empty state of the list in <it> has a picture. | I deleted an editor backup file from <it>.

    setting
    One bad message goes round and round in the queue of <it>.
    A message in <it> now moves to the dead-letter queue after <few> failed deliveries. | I gave each message in <it> <few> attempts, after which the broker dead-letters it.
    How many delivery attempts does a message get in <it>? | After how many failures does <it> dead-letter a message? | What limit did we put on redeliveries in <it>?
    I removed some dead code from the queue helper of <it>. | The welcome message of <it> starts with a capital letter.

    setting
    Old snapshots of <it> are filling the backup volume.
    Snapshots of <it> are now pruned once they are <some> days old. | I set the backup retention of <it> to <some> days, which leaves a third of the volume free.
    How long do we keep snapshots of <it>? | What retention did we set for the backups of <it>? | At what age are the backups of <it> deleted?
    I refreshed the test snapshots of <it>. | I pruned the merged branches of <it>.

    procedure
    We've been given a new IP address to send the newsletter of <it> from.
    Warm up the new address of <it> by mailing the keenest readers first, doubling the volume daily, and pausing if bounces rise. | Set reverse DNS for the new IP of <it>, add it to SPF, then move a tenth of the mail over each week.
    How do we warm up a new sending address for <it>? | What are the steps for moving the mail of <it> to another IP? | What was the routine for bringing a fresh IP into use for <it>?
    The newsletter box of <it> lines up with the footer. | I used a warmer grey in the address form of <it>.

    procedure
    A customer of <it> deleted their records and wants them back.
    Restore the last backup of <it> to a scratch instance, export that customer's rows, and load them into production in one transaction. | To recover one customer in <it>, replay the log on a clone up to just before the deletion, then copy their records across.
    How do we restore a single customer's data in <it>? | What's the procedure for recovering deleted records in <it>? | How did we get back what one account had wiped in <it>?
    I restored the old sort order in the menu of <it>. | The sample customer of <it> has a longer name.

    instruction
    Can I try the new email template of <it> on a few real subscribers?
    No. Test mail from <it> goes to the sandbox inbox only, never to a real person. | Never send a trial email from <it> to subscribers; use addresses on our own domain.
    Where did I say test emails from <it> may go? | What's my rule on mailing real people from <it> during tests? | Are we allowed to try out mail from <it> on subscribers?
    The email field of <it> trims spaces now. | I added a test for the issue template of <it>.

    instruction
    The queue of <it> is badly backed up. Shall I purge it?
    Never purge a queue of <it>; each message is somebody's order, so add consumers instead. | Don't. Before you drop any messages from <it>, dump them to a file and get a yes from me.
    What did I say about purging the queues of <it>? | May we throw away waiting messages in <it>? | What was my instruction on clearing a backlog in <it>?
    I purged the unused styles from <it>. | The queue diagram of <it> has labels now.`,
  turns: {
    "with-mark": `Does <fn> acknowledge before or after it writes? | Which calendar does the <noun> sync to? | Odd. How did <file> miss the backup?
      Is <var> counted per partition? | for all-day events as well? | How long would a full restore take?¶To the nearest hour is enough. | Won't that email everyone twice?`,
    "without-mark": `who consumes the <noun> topic | why does <fn> drop the attachment | are the snapshots encrypted at rest | where do the bounces end up
      is <file> part of the nightly backup | how many invites went out | did the broker come back up`,
    imperative: `Make <fn> safe to run on a redelivery. | Please pause the reminder emails. | publish the <noun> to the retry topic | Restore it to a spare volume.
      When the queue is empty, stop the workers. | Don't delete any snapshots. | Attach <file> to the digest. | Resend the invitation.`,
    polite:
      "Could you verify last night's archive? | can you make <fn> skip cancelled meetings | Would you add a plain-text part to that email?",
    correction: `No, the reply-to address. | That's wrong, the <noun> is never queued. | I meant the weekly snapshot. | Actually, it's IMAP, not POP.
      Correction: the invite was for Thursday. | no, I said the organiser's time zone | That's not right, <fn> only peeks at the message. | Sorry, I meant the outbound queue.`,
    "by-user": `We decided to keep a copy of the backups off site. | Let's go with a daily digest. | Decision: the <noun> gets a topic of its own.
      We agreed to drop the tracking pixel. | I've decided to support CalDAV. | We chose at-least-once delivery.`,
    "by-assistant":
      "I decided to partition by <noun> to keep the order. | I went with restic, since it deduplicates across hosts.",
    answer: `It acknowledges after the write. | Yes, <file> is in every nightly archive. | About <n> invites went out. | The bounces end up in the postmaster mailbox.
      Only the indexer consumes the <noun> topic. | The reminder emails are paused. Shall I pause the digest too?`,
    remark:
      "top notch | That was a close shave. | My inbox is a disaster zone. | My afternoon is wall-to-wall meetings. | Quieter than I feared. | The office printer jammed again. | Blimey.",
    code: "The subject line was `Still coming on Friday?` last time. | The invite ends with:¶```¶Attending? No / Maybe / please reply¶``` | The footer linked to https://example.com/unsubscribe?list=<noun> until June.",
    "tool-call": `{"command":"ls backups/<noun>-202?.tar"} | {"subject":"No, we decided to postpone. Can you rebook?"}`,
    "tool-result":
      "Really remove <n> snapshots? (yes/no) | 451 4.7.1 Greylisted, please try again later | Subject: Re: No, we agreed to move the <noun> review",
  },
  paraphrases: {
    "without-mark":
      "I'm unsure whether <fn> retries on a soft bounce. | curious where the <noun> goes after the third failure | I'd love to know who accepted that invite.",
    imperative:
      "<file> belongs in the backup set too. | An unsubscribe link is still needed down there. | Those stuck messages could do with a replay.",
    correction:
      "You restored the wrong day. | Bcc, not Cc. | That's the attendee's calendar, and mine was the one I asked about.",
    "by-user": "NATS carries the day. | Tape is out, end of discussion. | My mind's made up, one queue per tenant.",
  },
  scenes: {
    "late-import-in-fork": ({ match, gold, others, session, storeLast }) => {
      match("parent");
      others("fork", { parentSession: session("parent") });
      const early = match("fork");
      gold("fork");
      match("parent");
      storeLast(early);
      return { session: "fork" };
    },
  },
  findings: [
    {
      tag: "bounce",
      passage:
        "to=<what>@<who>.example.test, delay=<n>, status=bounced\n  552 5.2.2 mailbox is over quota by <line> kB",
      queries: ["<what>@<who>.example.test", "Why did the mail to <what> in <who> bounce?"],
    },
    {
      tag: "consumer-lag",
      passage: "group <who>.<what>.readers is rebalancing\n  partition <n> lags by <line> messages and has no owner",
      queries: ["<who>.<what>.readers", "How far do the <who> <what> readers lag?"],
    },
    {
      tag: "calendar-import",
      passage: "Skipped event in <who>-<what>-rota.ics at line <line>\n  DTEND is <n> minutes earlier than DTSTART",
      queries: ["<who>-<what>-rota.ics", "Why was an event in the <who> <what> rota skipped?"],
    },
    {
      tag: "damaged-backup",
      passage: "check of repository vault/<who>/<what>-nightly failed\n  pack <sha> is truncated, <n> blobs unreadable",
      queries: ["vault/<who>/<what>-nightly", "Which pack is truncated in the nightly <who> <what> repository?"],
    },
  ],
};
