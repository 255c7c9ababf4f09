/** The eighth reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_8: Wordings = {
  matters: matters(`
    Half the push notifications from <it> never reach Android phones.
    Push notifications from <it> go out through <v>, which delivered best in the trial.
    OneSignal | Airship | Pushwoosh
    I shortened the title of one push notification in <it>.
    Which provider did we settle on for push notifications from <it>, and is staging wired to it now?
    Fire a test push notification from <it> at the emulator.
    Which provider did we settle on for push notifications from <it>?
    Who came out on top when we trialled push notifications for <it>?
    Draft a purchase request for the provider we chose for push notifications from <it>.

    The first page of <it> flickers and fills the console with warnings.
    The hydration errors in <it> were traced to <v>, which rendered differently on the server.
    a relative timestamp | the cookie banner | a viewport check
    I gave the error page of <it> a link back home.
    What did we trace the hydration errors in <it> to, and is that component still on the page?
    Load <it> and paste any hydration errors you get now.
    What did we trace the hydration errors in <it> to?
    We had hydration errors in <it> a while back. What was the culprit?
    did you ever work out where those hydration errors in <it> came from

    People complain that <it> buzzes their phones at night.
    Quiet hours for notifications from <it> start at <v>, in the recipient's own time zone.
    nine in the evening | half past ten | a quarter to eight
    I moved the quiet hours icon of <it> into the assets folder.
    We agreed when quiet hours start for <it>. Does the settings screen show that time today?
    How many notifications are waiting to go out from <it> at the moment?
    When did we agree quiet hours should start for <it>?
    What start time did we end up with for the quiet hours of <it>?
    The help article needs the time we picked for quiet hours to start in <it>.

    Testing the app for <it> on old iPhones takes a whole day.
    The oldest iOS that <it> supports is <v>, since hardly anyone runs an earlier one.
    version 15.4 | version 16.2 | version 17.1
    I swapped the iOS screenshot in the README of <it>.
    What did we decide is the oldest iOS that <it> supports? Compare it with the deployment target on main.
    Boot the iOS simulator and launch <it>.
    What did we decide is the oldest iOS that <it> supports?
    Where did we draw the line on iOS support for <it>?
    QA is asking how far back we promised to support iOS in <it>.

    We still mail spreadsheets to the translators of <it>.
    Translations of <it> are managed in <v>, because it shows a screenshot beside each string.
    Crowdin | Lokalise | Weblate
    I sorted the keys in the translations file of <it>.
    Is CI still pulling the translations of <it> from the platform we went with?
    Which keys are missing from the Polish translations of <it> right now?
    Which platform did we go with for the translations of <it>?
    Where had we decided to manage the translations of <it>?
    what was the tool you recommended for managing translations of <it>

    Apple has sent back the latest build of <it>.
    The App Store rejection of <it> was over <v>, according to the reviewer's note.
    a missing privacy manifest | an external payment link | a broken demo login
    I cropped the App Store artwork of <it>.
    Look up what the App Store rejection of <it> was over, then check that this build doesn't have the same problem.
    What state is <it> in on App Store Connect right now?
    What was the App Store rejection of <it> over?
    Why did <it> get rejected from the App Store last time?
    Before I resubmit <it>, what did the App Store reviewer object to?

    The client of <it> is blank as soon as the signal drops.
    Offline data of <it> is kept on the device in <v>, which survived the app being killed mid-write.
    WatermelonDB | Realm | Couchbase Lite
    I made the offline banner of <it> a lighter grey.
    We picked a store for the offline data of <it>. Is the client actually using it yet?
    Wipe the offline data of <it> on my test device.
    Which store did we pick for the offline data of <it>?
    What were we going to keep the offline data of <it> in?
    Save favourites in the same store we settled on for the offline data of <it>.

    The red number on the app icon of <it> never goes down.
    The icon badge of <it> counts only <v>, as the product team ruled.
    direct mentions | overdue tasks | unopened conversations
    I exported the icon badge of <it> at a higher resolution.
    What did product say the icon badge of <it> should count, and what is it counting in the current build?
    What number is on the icon badge of <it> in the simulator now?
    What did product say the icon badge of <it> should count?
    How did the discussion about what the icon badge of <it> counts end?
    I've lost track of what we agreed the icon badge of <it> would count.`),
  presentChecks: items(`
    <q> Does the latest release stick to that? | <q> After that, check how it looks on this branch. | <q> Is it the same in the repo as of today?
    <q> Find out if that has changed since then. | <q> Cross-check with what we're shipping now. | Answer this, then see if the code still bears it out: <q>`),
  concepts: items(`
    porch bell | pigeon loft | ticket stub | phrase book | thumb trail | bottle post | town crier | mirror hall
    snooze ladder | glove box | stage whisper | rabbit hutch | nudgeSieve | CHIME_CEILING | Marjoram | Wagtail | picnic blanket | cuckoo clock`),
  conceptUses: items(`
    Get the <c> working on tablets. | Will the <c> cope with right-to-left languages? | Design would like an empty state for the <c>.
    Add analytics events to the <c>. | Tapping a deep link should also go through the <c>. | need an accessibility pass on the <c>
    Could the <c> drain the battery on older phones? | Set up an A/B test around the <c>. | The Japanese launch depends on the <c>.
    Keep the <c> intact while you redo the navigation. | I'd rather lazy-load the <c>. | Write up some QA steps for the <c>.`),
  chores: items(`
    Run prettier on the stylesheets of <it>. | Restart the file watcher for <it>. | Which files of <it> are staged at the moment? | Cherry-pick the top commit of main into <it>.
    Update the test snapshots of <it>. | Convert the PNGs in <it> to WebP. | Is the debugger attached to <it> right now?
    Add alt text to the logo in <it>. | Reinstall node_modules for <it>. | Change every var in <it> to let or const.`),
  irrelevant: items(`
    yeah that'll do | Right, crack on | fine, next | just a tick | lovely, cheers for that | How heavy is a blue whale's heart? | Write a toast for my cousin's graduation.
    How does a van Emde Boas tree work? | How do I flush the DNS cache on Windows? | Who directed Rashomon?
    Write a Sudoku solver in OCaml. | What is a higher-kinded type? | Hur mår du idag? | How do I get rust off a bicycle chain?
    Explain two's complement in plain words. | Why did the Vikings leave Greenland? | Name four instruments in a brass band.
    How do I reverse a list in Erlang? | Did I say anything about my sailing lessons? | Are bats really blind?
    Convert 70 Fahrenheit to Celsius. | one sec, my headphones died`),
  unanswered: items(`
    Which billboard sites did we book to advertise <it>? | Why did we give up on the VR headset port of <it>?
    Who did the voice-over in the radio ad for <it>? | What did the magazine columnist say about <it>? | Did we ever order mugs for <it>?`),
  failure: {
    line: "<name>: locale extractor stopped short with <v>",
    needs: items(`
      What status did the locale extractor of <it> stop short with? | The locale extractor for <it> stopped short on an earlier run. Which status did it report?
      dig up the status from when the locale extractor of <it> stopped short`),
  },
};
