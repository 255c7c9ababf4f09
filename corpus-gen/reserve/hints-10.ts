/** The tenth reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_10: Wordings = {
  matters: matters(`
    Password resets from <it> take ten minutes to arrive.
    The email provider for <it> is <v>, which delivered fastest in our trial.
    Postmark | Mailgun | SparkPost
    I corrected the footer of one email in <it>.
    Which email provider did we choose for <it>, and is production sending through it today?
    Is <it> managing to send email at the moment?
    Which email provider did we choose for <it>?
    Who did we move to when the password resets from <it> were arriving late?
    we trialled a few email providers for <it>, which did we end up taking

    People get every reminder from <it> twice.
    The duplicate reminders from <it> were caused by <v>, which made each job run a second time.
    a leftover crontab | a short visibility timeout | an unfenced standby
    I removed a duplicate import from the reminders module of <it>.
    You found the cause of the duplicate reminders from <it>. Is it back this week?
    Count the reminders that <it> has sent since midnight.
    What caused the duplicate reminders from <it>?
    Why was <it> sending every reminder twice that time?
    Support is drafting an apology for the duplicate reminders from <it>. What did we put them down to?

    All the backups of <it> sit in the same rack as its database.
    Off-site backups of <it> go to <v>, which charged least for a full restore.
    Backblaze | Wasabi | a Hetzner storage box
    I tidied the log lines about backups in <it>.
    Where did we agree to send the off-site backups of <it>, and did last night's get there?
    Is a backup of <it> in progress right now?
    Where did we agree to send the off-site backups of <it>?
    Which destination did we settle on for off-site backups of <it>?
    Write a script that copies the off-site backups of <it> to the destination we chose.

    Bookings in <it> run back to back, with no time to change rooms.
    The buffer between bookings in <it> is <v>, as the front desk asked.
    seven minutes | a quarter of an hour | twenty minutes
    I changed the colour of past bookings in <it>.
    We agreed on a buffer between bookings in <it>; check whether tomorrow's calendar respects it.
    Show today's bookings in <it>.
    How long a buffer did we agree on between bookings in <it>?
    What gap did the front desk ask for between bookings in <it>?
    I've lost track of what we settled on as the buffer between bookings in <it>.

    Updates from <it> overtake each other on their way to the consumers.
    The partition key for the topic of <it> is <v>, so that related updates stay in order.
    the account number | the order reference | the device serial
    I added the partition count to the dashboard of <it>.
    Which partition key did we pick for <it>, and does the producer use it now?
    How many partitions has the topic of <it> got at the moment?
    Which partition key did we pick for the topic of <it>?
    What did we decide to partition on so that updates from <it> stay in order?
    Remind me what the partition key of <it> was meant to be.

    Subscribers to the calendar feed of <it> see nothing in Outlook.
    Outlook rejected the calendar feed of <it> because of <v>, which other clients tolerate.
    a missing VTIMEZONE block | unfolded long lines | a byte order mark
    I gave the calendar feed of <it> a friendlier title.
    Why did Outlook reject the calendar feed of <it> back then, and does today's feed have the same flaw?
    Download the calendar feed of <it> and show me its first event.
    Why did Outlook reject the calendar feed of <it>?
    What turned out to be wrong with the calendar feed of <it> in Outlook?
    you debugged the calendar feed of <it> for Outlook once, what was the problem

    Nobody knows whether the backups of <it> can be restored.
    Restore drills for <it> take place <v>, which satisfies the insurer.
    every six weeks | once a quarter | on the first Friday of the month
    I fixed the numbering in the restore guide of <it>.
    How often did we commit to restore drills for <it>, and are we overdue as of today?
    How far along is the running restore of <it>?
    How often did we commit to restore drills for <it>?
    What schedule did we agree on for the restore drills of <it>?
    Add the restore drills for <it> to the team calendar, as often as we agreed.

    Large files make the outgoing mail of <it> bounce.
    The attachment limit in <it> is <v>, and anything bigger is sent as a link.
    six megabytes | nine megabytes | fifteen megabytes
    I replaced the attachment icon in <it>.
    Is the attachment limit we set for <it> still what the server enforces?
    Which is the largest attachment in the outbox of <it> right now?
    What attachment limit did we set for <it>?
    How big did we say an attachment from <it> may be before it becomes a link?
    Mention the attachment limit we decided on in the help page of <it>.`),
  presentChecks: items(`
    <q> Is that how things stand this morning? | <q> Then compare it with what the servers are doing now. | <q> Confirm it against today's logs.
    <q> Check that nobody has altered it in the meantime. | <q> Does the running deployment bear that out? | Inspect the live setup as well, since it could be different by now. <q>`),
  concepts: items(`
    pillar slot | franking desk | ice cellar | mail coach | egg timer | salt barrel | dumb waiter | parish bell
    acorn stash | sorting sack | moon dial | ticket spike | inkBlotter | DROWSE_SPAN | Godwit | Tamarack | mule train | attic trunk`),
  conceptUses: items(`
    Make the <c> skip public holidays. | Could the <c> cope with a broker restart? | The <c> should email us when it fails.
    Give the <c> a pause switch. | The helpdesk would like a walkthrough of the <c>. | pls include the <c> in the restore drill
    Will the clock change upset the <c>? | Draft a calendar invite for a review of the <c>. | Let's put a queue in front of the <c>.
    I'm covering the <c> over the long weekend. | Take a snapshot before you touch the <c>. | Shared mailboxes are going to need the <c> too.`),
  chores: items(`
    Start a local mail catcher for <it>. | List the queues of <it>. | Are the workers of <it> up right now? | Print the crontab of <it>.
    Spell-check the email templates of <it>. | Tar up the log folder of <it>. | How much space is free on the backup disk of <it> at the moment?
    Restart the local consumer of <it>. | Sort the imports in the mailer of <it>. | Validate the sample ics files in <it>.`),
  irrelevant: items(`
    righto, proceed | that'll do nicely | yep, crack on | bear with me, someone's at the door | ta, that's sorted | How deep is Lake Tanganyika? | Write a toast for my aunt's retirement.
    How does Bresenham's algorithm work? | How do I change the ringtone on a Pixel? | Who designed the Forth Bridge?
    Implement the Luhn check in Fortran. | What is a Cartesian tree? | Mitä kuuluu? | How do I re-cover a lampshade?
    Explain Gray codes to a beginner. | What did the Rosetta Stone reveal? | Suggest a name for a narrowboat.
    Which kayak is best for a novice? | Have I mentioned my bassoon lessons? | What do pangolins eat?
    Write a bowling scorer in Prolog. | oops, my elbow hit enter`),
  unanswered: items(`
    Which band did we hire for the summer fete of <it>? | Why did we scrap the cinema advert for <it>?
    Who printed the lanyards for the roadshow of <it>? | What did the tax adviser say about <it>? | Did we ever sponsor a football club with <it>?`),
  failure: {
    line: "<name>: mailbox reindex bailed out with <v>",
    needs: items(`
      What status did the mailbox reindex of <it> bail out with? | The mailbox reindex for <it> bailed out a while back. Which status did it leave?
      the postmaster wants the status from when the mailbox reindex of <it> bailed out`),
  },
};
