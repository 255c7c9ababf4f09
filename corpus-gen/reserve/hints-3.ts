/** The third reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_3: Wordings = {
  matters: matters(`
    Bots keep hammering the forms of <it>.
    The signup form of <it> is protected by <v>, since puzzles annoyed real people.
    a hidden honeypot field | proof of work | Turnstile
    I relabelled one field on a form of <it>.
    How did we protect the signup form of <it>, and is that still switched on?
    Does the signup form of <it> load right now?
    How did we decide to protect the signup form of <it>?
    What did we protect the signup form of <it> with?
    What replaced the puzzles on the signup form of <it>?

    Reports from <it> disagree about what a day is.
    Daily reports of <it> are cut off at <v>, to match the warehouse.
    midnight in Chicago | six in the morning UTC | the close of trading
    I fixed a heading in the daily report of <it>.
    We chose a cutoff for the daily reports of <it>. Does the cron still use it?
    Has today's report of <it> gone out?
    When did we say the daily reports of <it> are cut off?
    What cutoff did we choose for the daily reports of <it>?
    The daily reports of <it> were to be cut off when, again?

    Some names come out garbled in <it>.
    The garbled names in <it> were down to <v> decoding them as Latin-1.
    the ODBC driver | the CSV sniffer | an nginx module
    I gave two variables in <it> better names.
    You found why names were garbled in <it>. Is that component in use today?
    Are names displayed properly in <it> at the moment?
    What were the garbled names in <it> down to?
    Why did we have garbled names in <it>?
    last time names got garbled in <it>, what was to blame

    The image of <it> is over a gigabyte.
    The container of <it> is now based on <v>, which shrank it by two thirds.
    distroless | Alpine | Wolfi
    I added a label to the container of <it>.
    Which base did we pick for the container of <it>, and what does the Dockerfile say now?
    Rebuild the container of <it>.
    What did we base the container of <it> on?
    Which base did we pick to shrink the container of <it>?
    Remind me how we shrank the container of <it>.

    Partners can forge callbacks to <it>.
    Callbacks to <it> are signed with <v>, and unsigned ones are dropped.
    Ed25519 | HMAC-SHA512 | RSA-PSS
    I documented one more callback of <it>.
    Are callbacks to <it> still signed the way we specified?
    Did a callback reach <it> in the last minute?
    How did we say callbacks to <it> are signed?
    What did we choose for signing callbacks to <it>?
    Sign the callbacks to <it> like we agreed.

    Could we survive losing the database of <it>?
    Restore drills for <it> are held <v>, with the result posted to the team.
    every quarter | on first Mondays | twice a year
    I restored a deleted comment in <it>.
    What schedule did we agree for restore drills of <it>? See whether the calendar currently has it.
    Restore my stash in <it>.
    How often did we agree to hold restore drills for <it>?
    When were restore drills for <it> supposed to be held?
    What schedule came out of our talk about restore drills for <it>?

    Addresses typed into <it> are often wrong.
    Postal addresses in <it> are geocoded by <v>, which won on rural accuracy.
    Nominatim | Mapbox | Pelias
    I changed the example address in the tests of <it>.
    Who did we pick to geocode postal addresses in <it>, and who are we calling today?
    What address is <it> listening on now?
    What did we pick to geocode postal addresses in <it>?
    Which geocoder won for the postal addresses of <it>?
    How were postal addresses going to be geocoded in <it>?

    Big customers starve the small ones in <it>.
    Each tenant of <it> gets at most <v> at a time, to keep things fair.
    four workers | sixteen workers | seven workers
    I renamed the tenant fixture of <it>.
    We limited the workers for each tenant of <it>. Is the limit unchanged?
    How many workers of <it> are busy right now?
    How many workers did we allow each tenant of <it>?
    What limit on workers per tenant did we set in <it>?
    What did we do to keep <it> fair to each tenant?`),
  presentChecks: items(`
    <q> Is that still what we do? | <q> Please compare with the running system. | <q> Does the current code agree?
    <q> Check that it hasn't been reverted. | <q> And how is it now? | <q> I need to be sure it's up to date.`),
  concepts: items(`
    iron kettle | twilight tier | customs shed | pocket veto | snow fence | drift net | front porch | ember count
    waiting room | long fuse | tide table | brass ring | sealWindow | CARRY_LIMIT | Saffron | Nightjar | stone soup | kite string`),
  conceptUses: items(`
    Hook the audit log up to the <c>. | I want the <c> to support dry runs. | Is the <c> relevant for the EU launch?
    Write integration tests for the <c>. | Ops finds the <c> too noisy. | Let's split the <c> into two stages.
    what would break if we doubled the <c> | Mention the <c> in the architecture overview. | Profile the <c> under load.
    The partner API has to go through the <c>. | Could we open-source the <c>? | Sketch a CLI for the <c>.`),
  chores: items(`
    Install the packages of <it>. | Rerun the last test of <it>. | Is anything listening on the port of <it> right now?
    Tag <it> and push. | Show me the log of <it>. | Inline that constant in <it>. | Does <it> build at the moment?
    Discard the local changes in <it>. | Count the lines of <it>. | Add a newline at the end of the Makefile of <it>.`),
  irrelevant: items(`
    cool | proceed | sure, why not | wait | that's all for today | How deep is Lake Baikal? | Tell me a joke about penguins.
    What is tail recursion? | How do I exit vim? | Who composed the Goldberg Variations? | Write a Discord bot that rolls dice.
    What's the difference between a mutex and a semaphore? | Che ore sono? | How do I get rust off a pan?
    Why is the ocean salty? | What did Keynes say about the long run? | Plan a weekend in Ghent.
    How do I restore an old chair? | Did I mention my marathon? | Is a whale a fish? | Implement Dijkstra in Kotlin. | oops, ignore that`),
  unanswered: items(`
    What slogan did we come up with for <it>? | Why did we shelve the smartwatch version of <it>?
    Which agency redesigned the icons of <it>? | What did the insurer say about <it>? | Did we ever enter <it> for an award?`),
  failure: {
    line: "<name>: fixture loader quit, <v>",
    needs: items(`
      What status did the fixture loader of <it> quit with? | The fixture loader for <it> quit the other day, with which status?
      Remind me of the status when the fixture loader of <it> quit.`),
  },
};
