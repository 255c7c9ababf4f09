/** The fourth reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_4: Wordings = {
  matters: matters(`
    The invoices from <it> look different on every machine.
    Invoice PDFs in <it> are produced with <v>, the only one that got page breaks right.
    WeasyPrint | headless Chromium | Typst
    I fixed the file name of a sample invoice in <it>.
    What did we pick for the invoice PDFs in <it>, and is it still in the lockfile?
    Generate a sample invoice from <it>.
    What did we end up using for the invoice PDFs in <it>?
    Which tool got the page breaks right in the invoices of <it>?
    remind me what we picked to produce invoice PDFs in <it>

    The checkout test of <it> fails one run in five.
    The flaky checkout test of <it> turned out to be <v>, not the payment stub.
    a shared temp folder | an unawaited promise | a port collision
    I moved the checkout test of <it> next to its page.
    We found the cause of the flaky checkout test in <it>. Is the fix on this branch?
    Run the checkout test of <it> ten times.
    What did the flaky checkout test in <it> turn out to be?
    Why was the checkout test of <it> flaky back then?
    Didn't we get to the bottom of the flaky checkout test in <it>?

    Clients of <it> charge twice when they resend a request.
    Idempotency keys in <it> are remembered for <v>, which outlasts any client's resend.
    36 hours | five days | a fortnight
    I corrected the spelling of idempotency in the docs of <it>.
    How long did we say <it> remembers idempotency keys, and what is it set to now?
    How many idempotency keys is <it> holding right now?
    How long did we say <it> remembers idempotency keys?
    What lifetime did we agree on for idempotency keys in <it>?
    I'm writing the client guide and need the period we chose for idempotency keys in <it>.

    Anyone can guess the order numbers of <it>.
    Public order IDs in <it> are <v> from now on, so that nobody can count our sales.
    ULIDs | random UUIDs | NanoIDs
    I widened the order ID column on the admin page of <it>.
    We changed the format of public order IDs in <it>. Do new orders still get that format?
    Show me the newest order in <it>.
    What format did we switch the public order IDs of <it> to?
    Which kind of order IDs did you suggest for <it>?
    Give refunds the same format we chose for public order IDs in <it>.

    Attachments in <it> go straight to the bucket unchecked.
    Attachments in <it> are scanned for malware by <v> before anyone can open them.
    ClamAV | GuardDuty | the ICAP gateway
    I changed the icon for attachments in <it>.
    Is <it> still scanning attachments with the tool we chose?
    Can you open an attachment in <it> at the moment?
    Which malware scanner did we choose for attachments in <it>?
    How were we planning to scan attachments in <it>?
    Security is asking what we decided about scanning attachments in <it>.

    The tracing bill of <it> has tripled.
    Traces from <it> are sampled at <v>, except that errors are always kept.
    one in eighty | three percent | half a percent
    I pasted a sample trace into the wiki page of <it>.
    We lowered the sampling of traces in <it> a while ago; check whether production still has that rate.
    Are traces from <it> arriving right now?
    What rate did we settle on for sampling traces in <it>?
    How far did we turn down the trace sampling of <it>?
    what was the sampling rate for traces from <it> again

    The totals of <it> are a cent off from the accountant's.
    VAT in <it> is rounded <v>, as the accountant requires.
    on each position | once per invoice | per tax band
    I rounded the corners of the VAT box in <it>.
    How did the accountant want VAT rounded in <it>, and does the code do that today?
    Print the VAT rates that <it> has loaded now.
    How did the accountant want VAT rounded in <it>?
    What was the outcome on rounding VAT in <it>?
    Which rule did we adopt for rounding VAT in <it>?

    The first version of the API of <it> is still getting traffic.
    The v1 API of <it> will be shut down on <v>, and partners have been told.
    30 September | 15 January | 1 June
    I fixed a dead link in the v1 API reference of <it>.
    What shutdown date did we announce for the v1 API of <it>? See if the header shows the same one now.
    Is anyone calling the v1 API of <it> today?
    What date did we give partners for shutting down the v1 API of <it>?
    When did we say the v1 API of <it> would be shut down?
    Put the agreed shutdown date for the v1 API of <it> in the newsletter.`),
  presentChecks: items(`
    <q> Is that still accurate? | <q> Then see what main has today. | <q> Confirm that production matches.
    <q> Has anyone touched it since? | <q> I want to know if that's how things stand now. | Check this against the current code too: <q>`),
  concepts: items(`
    copper lane | lantern pass | mud room | ferry slot | winter ledger | chalk line | paper moat | otter queue
    slack tide | boot scraper | back burner | crow's nest | graceLatch | HUSH_QUOTA | Foxglove | Feldspar | coat check | linen closet`),
  conceptUses: items(`
    Emit a metric whenever the <c> kicks in. | Would the <c> work for guest users? | The mobile team wants to reuse the <c>.
    Draw a sequence diagram of the <c>. | Trial accounts should skip the <c>. | we need a kill switch for the <c>
    Is the <c> safe to run on two nodes? | Port the <c> to the new framework. | Security wants a threat model for the <c>.
    Make sure this change doesn't bypass the <c>. | I'm thinking of caching the output of the <c>. | Open a ticket to simplify the <c>.`),
  chores: items(`
    Strip trailing whitespace in <it>. | Show the diff of <it> against main. | Is the dev server of <it> running? | Amend my last commit on <it>.
    Regenerate the lockfile of <it>. | Find unused variables in <it>. | Which port has <it> bound right now?
    Add an editorconfig to <it>. | Run <it> with verbose output. | Delete the commented-out code in <it>.`),
  irrelevant: items(`
    sounds right | keep at it | yup, do that | gimme a minute | super, thanks a lot | How old is Stonehenge? | Write a birthday card for my aunt.
    How does a skip list work? | How do I unzip a tarball into another folder? | Who designed the Sydney Opera House?
    Make a snake game in Lua. | What is a phantom type? | Hoe laat is het? | How do I descale a kettle?
    Explain eventual consistency to a child. | Why did Napoleon sell Louisiana? | List five moons of Saturn.
    How do I round a float in Perl? | Did we talk about my dentist appointment? | Is a tomato a berry?
    Write a regex for Canadian postcodes. | back in ten, grabbing coffee`),
  unanswered: items(`
    What jingle did we commission for <it>? | Why did we cancel the podcast about <it>?
    Who wrote the patent application for <it>? | What did the focus group say about <it>? | Did we ever demo <it> at a trade fair?`),
  failure: {
    line: "<name>: asset precompile bailed out with <v>",
    needs: items(`
      What status did the asset precompile of <it> bail out with? | The asset precompile for <it> bailed out last week. Which status was it?
      which status did we get when the asset precompile of <it> bailed out`),
  },
};
