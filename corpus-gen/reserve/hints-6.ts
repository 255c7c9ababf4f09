/** The sixth reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_6: Wordings = {
  matters: matters(`
    Nobody can follow the shell scripts that build <it>.
    The task runner of <it> is <v>, which behaved the same on every laptop we tried.
    Mage | go-task | Invoke
    I fixed the help text of one task in <it>.
    Which task runner did we choose for <it>, and is CI calling that one today?
    Is a build task of <it> running at the moment?
    Which task runner did we choose for <it>?
    What did we decide should replace the shell scripts that build <it>?
    we compared task runners for <it> a while back, which one won

    Two builds of the same commit of <it> have different checksums.
    The unreproducible builds of <it> were traced to <v>, which ended up in the tarball.
    an embedded hostname | unsorted glob results | the builder's umask
    I added a checksum column to the list of builds of <it>.
    You worked out why builds of <it> were unreproducible. Does main still have that problem?
    Print the checksum of the build of <it> that's on disk now.
    What did we trace the unreproducible builds of <it> to?
    Why did two builds of <it> come out with different checksums that time?
    A packager is asking what made the builds of <it> unreproducible. What did we find?

    Other teams copy the client code of <it> by hand.
    The client package of <it> gets published to <v>, which every team can already read.
    Artifactory | Cloudsmith | CodeArtifact
    I corrected the description of the client package of <it>.
    Where did we agree to publish the client package of <it>, and is the latest version there now?
    Pack the client of <it> and show me the file list.
    Where did we agree to publish the client package of <it>?
    Which registry did we settle on for the client package of <it>?
    Write a job that publishes the client package of <it> to the registry we picked.

    The binary of <it> won't start on some customers' servers.
    The oldest glibc that <it> supports is <v>, going by what customers have installed.
    2.17 | 2.28 | 2.31
    I linked the glibc manual from the install guide of <it>.
    We agreed on an oldest glibc for <it>; check whether today's binary needs anything newer.
    Which shared libraries does the binary of <it> load right now?
    What did we say is the oldest glibc that <it> supports?
    How far back did we decide to support glibc in <it>?
    I've forgotten which glibc we took as the minimum for <it>.

    The update bot floods <it> with pull requests.
    Dependency bumps for <it> are batched <v>, apart from security fixes.
    every other Tuesday | once a month | at the start of each sprint
    I closed a stale dependency bump on <it>.
    How often did we want dependency bumps for <it> batched, and what is the bot set to now?
    How many pull requests are open on <it> right now?
    When did we say dependency bumps for <it> get batched?
    What schedule did we end up with for dependency bumps in <it>?
    Remind me how often we wanted to batch the dependency bumps for <it>.

    Watch mode in <it> never stops rebuilding.
    The rebuild loop in <it> was set off by <v>, which kept touching a watched folder.
    the GraphQL codegen | an editor plugin | the Dropbox client
    I made watch mode in <it> clear the screen before a rebuild.
    What set off the rebuild loop in <it> back then, and is it happening on this checkout?
    Start <it> in watch mode.
    What was it that set off the rebuild loop in <it>?
    Why did watch mode in <it> keep rebuilding when we looked into it?
    didn't you track down the rebuild loop in <it>? what was the culprit

    Crash dumps from release builds of <it> show only addresses.
    Debug symbols of <it> are kept in <v>, so that the shipped binary can stay stripped.
    a debuginfod server | a companion deb | the Sentry project
    I removed a debug message and an unused symbol from <it>.
    Are the debug symbols of <it> still going to the place we chose?
    Is the binary of <it> that I have here stripped?
    Where did we decide to keep the debug symbols of <it>?
    What was the conclusion about the debug symbols of <it>?
    Tell on-call where we said the debug symbols of <it> would be kept.

    People skip the git hooks of <it> because they take so long.
    The pre-commit hook of <it> has a time budget of <v>, and slower checks move to CI.
    four seconds | twelve seconds | half a minute
    I fixed a typo in the output of the pre-commit hook of <it>.
    We gave the pre-commit hook of <it> a time budget. Is it within that at the moment?
    Run the pre-commit hook of <it> on my staged files.
    What time budget did we give the pre-commit hook of <it>?
    How long did we say the pre-commit hook of <it> may take?
    Put the time budget we agreed for the pre-commit hook of <it> in the contributing guide.`),
  presentChecks: items(`
    <q> Does that hold on this branch today? | <q> After that, look at how it's set up now. | <q> Cross-check with the latest CI run.
    <q> Find out if the repo has moved on since. | <q> Is it the same in the current release? | Look at HEAD too, in case things have changed. <q>`),
  concepts: items(`
    flat pack | glue pot | kiln run | tool crib | sawdust pass | mason jar | loading ramp | twine ball
    proofing drawer | rivet line | packing straw | pattern book | crateStamp | STALE_SHIM | Sandpiper | Gabbro | pallet lift | night oven`),
  conceptUses: items(`
    Get the <c> working on Windows. | Can the <c> run without network access? | The <c> ought to print a summary when it's done.
    Add a make target for the <c>. | The release team keeps tripping over the <c>. | pls wire the <c> into the nightly build
    Would moving to a monorepo affect the <c>? | Write a man page for the <c>. | Let's leave the <c> out of debug builds.
    I'm taking over the <c> from Monday. | Try the new compiler on the <c> first. | Pull requests from forks need the <c> as well.`),
  chores: items(`
    Make the install script of <it> executable. | Fetch the tags of <it>. | Is the working tree of <it> clean? | Print the dependency tree of <it>.
    Convert the line endings in <it> to LF. | Run shellcheck on the scripts in <it>. | How big is the dist folder of <it> right now?
    Initialise the submodules of <it>. | Split that long line in the Makefile of <it>. | Show the compiler warnings for <it>.`),
  irrelevant: items(`
    fine by me | onwards | yeah, go on | one sec, phone's ringing | lovely, much appreciated | How cold does Yakutsk get? | Write a thank-you note for my neighbour.
    How does a Fenwick tree work? | How do I mute a tab in Firefox? | Who invented the spinning jenny?
    Code up the game of life in OCaml. | What is a red-black tree? | Hur mår du? | How do I get candle wax out of a carpet?
    Explain two's complement in a paragraph. | What did Kepler find out about orbits? | Recommend a board game for five people.
    Which running shoes suit flat feet? | Did I say anything about my pottery class? | Can bees see red?
    Write a Roman numeral parser in Erlang. | disregard, that was meant for another chat`),
  unanswered: items(`
    Which caterer did we book for the anniversary party of <it>? | Why did we call off the billboard campaign for <it>?
    Who translated the sales brochure of <it>? | What did the magazine reviewer say about <it>? | Did we ever pitch <it> to a university?`),
  failure: {
    line: "<name>: wheel repair gave up with <v>",
    needs: items(`
      What status did the wheel repair of <it> give up with? | The wheel repair for <it> gave up on an earlier run. What status did it report?
      for the bug report, what was the status when the wheel repair of <it> gave up`),
  },
};
