/** The ninth reserve of hint wordings. Model-written. Whoever reads it while working on hints has inspected it. */
import { items, matters, type Wordings } from "../hints/wordings.js";

export const HINTS_9: Wordings = {
  matters: matters(`
    One typo and the search in <it> finds nothing.
    The search engine for <it> is <v>, which coped best with our misspelt sample queries.
    Typesense | Meilisearch | Manticore
    I hid the staging site of <it> from search engines.
    Which search engine did we choose for <it>, and are queries going to it yet?
    Is the search in <it> responding right now?
    Which search engine did we choose for <it>?
    What did we pick so that the search in <it> would cope with typos?
    we trialled a few search engines for <it>, which did we keep

    The map in <it> shows every building a little off from where it stands.
    The map offset in <it> was caused by <v>, which moved each point the same way.
    a missing datum shift | a mislabelled shapefile | an outdated correction grid
    I offset the legend from the edge of the map in <it>.
    You found the cause of the map offset in <it>. Does today's data still suffer from it?
    Take a screenshot of the map in <it> as it looks now.
    What turned out to cause the map offset in <it>?
    Why were the buildings on the map of <it> all a little off that time?
    The surveyors want to hear what was behind the map offset in <it>. What did we conclude?

    Nobody can copy text out of the scans in <it>.
    OCR of the scans in <it> is done with <v>, which misread the fewest pages in our trial.
    Tesseract | Textract | ABBYY
    I renamed the folder of OCR test scans in <it>.
    What did we select for OCR in <it>, and is that what the worker has installed now?
    How many scans are waiting in <it> at the moment?
    What did we select for OCR of the scans in <it>?
    Which OCR tool came out ahead in our trial for <it>?
    Write a wrapper for the OCR tool that we agreed on for <it>.

    Flyers exported from <it> come back from the print shop with white edges.
    The bleed on flyers from <it> is <v>, as the print shop asked.
    three millimetres | five millimetres | an eighth of an inch
    I fixed a colour that seemed to bleed through the flyer preview of <it>.
    We agreed on a bleed for flyers from <it>; measure whether the current export has it.
    Export a sample flyer from <it> and open it.
    How much bleed did we agree on for flyers from <it>?
    What bleed did the print shop ask for on the flyers of <it>?
    It's slipped my mind what bleed we gave the flyers from <it>.

    New streets take ages to appear in <it>.
    Street data in <it> is reimported <v>, which is as often as the supplier updates it.
    every Thursday night | once a fortnight | on the first of the month
    I added a progress bar to the street data import of <it>.
    How often did we plan to reimport the street data of <it>, and what does the crontab say today?
    Is a street import running in <it> just now?
    How often did we plan to reimport the street data of <it>?
    What schedule did we fix for refreshing the street data in <it>?
    Refresh my memory, when is the street data of <it> supposed to be reimported?

    Receipts printed by <it> come out as gibberish.
    The garbled receipts from <it> came down to <v>, which mangled the bytes on their way to the paper.
    a wrong code page | a baud rate mismatch | a faulty USB adapter
    I rewrote a garbled sentence in the help on receipts in <it>.
    What did the garbled receipts from <it> come down to, and is the till still affected this morning?
    Print a test receipt from <it>.
    What did the garbled receipts from <it> come down to?
    Why was <it> printing gibberish on receipts back when we debugged it?
    you got to the root of the garbled receipts in <it> once, what was the reason

    Signed contracts in <it> are sitting on one server's disk.
    Signed contracts from <it> are archived in <v>, where nobody can alter them.
    a write-once bucket | the Alfresco vault | the notary's repository
    I signed off the contract tests of <it> and archived their branch.
    Do signed contracts from <it> still land in the archive we decided on?
    Count the contracts in <it> that are awaiting a signature right now.
    Where did we decide to archive signed contracts from <it>?
    What did we work out about storing the signed contracts of <it>?
    Draft a reply to the auditor saying where we chose to archive signed contracts from <it>.

    Every team edits its own list of search synonyms for <it>.
    The synonym list of <it> is owned by <v>, who approve every change to it.
    the catalogue editors | the support leads | the localisation group
    I stripped trailing spaces from the synonym list of <it>.
    Who did we make the owner of the synonym list of <it>, and do the permissions reflect that now?
    How many lines does the synonym list of <it> have at present?
    Who did we make the owner of the synonym list of <it>?
    Who did we say has to approve changes to the synonyms of <it>?
    Address this change request to whoever we put in charge of the synonym list of <it>.`),
  presentChecks: items(`
    <q> Is production in line with that today? | <q> Then inspect the running system to compare. | <q> Confirm it from the files as they stand.
    <q> Check that nobody has changed it in the meantime. | <q> Would a fresh look at staging show the same? | I want both what we said then and what's deployed now. <q>`),
  concepts: items(`
    trig point | card drawer | ink well | gate fold | compass rose | galley tray | contour comb | blotter pass
    dog ear | ferry chart | margin walker | quoin key | folioLatch | STRAY_SERIF | Whimbrel | Serpentine | cairn stack | ribbon spool`),
  conceptUses: items(`
    Teach the <c> to handle right-to-left text. | Can the <c> cope with a thousand-page document? | The <c> has to skip password-protected files.
    Expose the <c> through the search API. | The mapping team would like access to the <c>. | pls give the <c> a print preview
    Would a change of projection upset the <c>? | Sketch a flow chart of the <c>. | Let's point the <c> at the Canadian addresses next.
    I'm giving the new hires a tour of the <c> tomorrow. | Feed these scans to the <c> and time it. | Offline maps will have to go through the <c> too.`),
  chores: items(`
    Spellcheck the user guide of <it>. | Validate the GeoJSON fixtures of <it>. | Is the preview server of <it> listening? | List the fonts bundled with <it>.
    Export the readme of <it> as a PDF. | Search <it> for hard-coded coordinates. | How many pages is the manual of <it> right now?
    Alphabetise the glossary of <it>. | Centre the title on the cover page of <it>. | Show the print stylesheet of <it>.`),
  irrelevant: items(`
    suits me nicely | right, roll on | yep, press ahead | brb, courier at the gate | ta, that's a big help | How long is the Zambezi? | Write a toast for a retiring beekeeper.
    How does a suffix automaton work? | How do I pair a mouse with an iPad? | Who composed The Firebird?
    Implement the towers of Hanoi in Fortran. | What is a pairing heap? | Hoe gaat het met je? | How do I stop a door hinge squeaking?
    Explain the birthday paradox to a teenager. | What did Faraday learn about magnets? | Think of a name for a pet tortoise.
    Which tent is best in strong wind? | Have I ever brought up my fencing club? | Why do flamingos stand on one leg?
    Write a Morse code decoder in Ada. | whoops, pasted that from my shopping list`),
  unanswered: items(`
    Which band did we hire for the roadshow of <it>? | Why did we turn down the stadium naming deal for <it>?
    Who drew the comic strip about <it>? | What did the visiting mayor say about <it>? | Did we ever lend <it> to a museum?`),
  failure: {
    line: "<name>: tile seeder bailed out with <v>",
    needs: items(`
      What status did the tile seeder of <it> bail out with? | The tile seeder for <it> bailed out the other day. Which status did it leave?
      filling in the incident form, what status did we get when the tile seeder of <it> bailed out`),
  },
};
