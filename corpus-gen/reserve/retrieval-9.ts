/** The ninth reserve of retrieval wordings. Model-written. Whoever reads it while working on search has inspected it. */
import type { RetrievalReserve } from "./reserve.js";

export const RETRIEVAL_9: RetrievalReserve = {
  shapes: {
    path: "layers/<a>/<b>_<c>.geojson\n stylesheets/<a>/<b>-<c>.xsl\n solr/<a>/conf/<b>_<c>.xml",
    symbol: "<A><B><C>Tokenizer\n ST_<V><A><B><C>\n <a>:<b>-<c>",
    error:
      "QueryShardException: no mapping for [<a>.<b>] in [<c>]\n LaTeX Error: Environment <a>-<b> undefined in <c>\n printer failed to <v> <a>: <b> is wider than <c>",
    value: "ipp://<a>.example.test/<b>/<c>\n <a>.<b>_<c>^2.5\n Print each <a> on its own <b> <c>",
  },
  anchors: {
    path: {
      mentions: [
        ["assistant", "The stray byte order mark sits at the top of `<it>`."],
        ["user", "The contractor sent over a new <it> this morning."],
        ["tool-result", "Reading <it> ... <n> records"],
      ],
      bare: "<it>",
      questions: ["what's the background on <it>?", "pull up the session that dealt with `<it>`"],
    },
    symbol: {
      mentions: [
        ["assistant", "Most of the render time is spent inside <it>."],
        ["user", "The manual doesn't say a word about `<it>`."],
        ["tool-result", "<file>:<line>: unresolved cross-reference to <it>"],
      ],
      bare: "<it>",
      questions: ["in what context did <it> turn up?", "older notes that refer to `<it>`"],
    },
    error: {
      mentions: [
        ["user", "The branch office sent a screenshot that reads `<it>`."],
        ["tool-result", "document <n> skipped\n  reason: <it>"],
      ],
      bare: "<it>",
      questions: ['what cleared up "<it>" the other time?', "the export stops on <it>"],
    },
    commit: {
      mentions: [
        ["user", "The page breaks were still fine at <it>."],
        ["tool-result", "Index snapshot labelled with revision <it>"],
      ],
      bare: "<it>",
      questions: ["why did <it> get singled out?", "look for a reference to `<it>`"],
    },
    value: {
      mentions: [
        ["assistant", 'The saved preset still carries "<it>" from the old setup.'],
        ["tool-result", 'attribute <var> resolved to "<it>"'],
      ],
      bare: '"<it>"',
      questions: ['which config had "<it>" in it?', "show me where `<it>` cropped up"],
    },
  },
  episodes: `
    decision
    Does <it> need Elasticsearch, or will Postgres do?
    Postgres full-text search is plenty for <it>: there are only eighty thousand records, and a cluster would be one more thing to keep in sync. | I'd give <it> Elasticsearch, because users expect typo tolerance and facet counts, and Postgres was slow at both.
    Which search engine did we pick for <it>, and why? | How did Postgres against Elasticsearch turn out for <it>? | What was the reasoning behind the full-text backend of <it>?
    The Postgres container of <it> has a shorter name. | I fixed a dead link to the Elasticsearch manual in the wiki of <it>.

    decision
    Raster or vector tiles for the map in <it>?
    Vector tiles for <it>, since labels can then change language without our rendering the whole country again. | Stay with raster tiles in <it>: the tablets in the vans have no WebGL, so they can't draw anything else.
    Which kind of map tiles did we choose for <it>, and why? | What settled raster versus vector in <it>? | Why is the map of <it> drawn the way it is?
    The logo of <it> is a vector image now. | I lined up the tiles on the home screen of <it>.

    decision
    Should <it> make its PDFs in the browser?
    Generate the PDFs of <it> on the server, because every browser paginates differently and the filed copy must match the customer's. | Not in the browser: the fonts of <it> are licensed for server use only, so its PDFs have to be made there.
    Why does <it> generate PDFs on the server? | What ruled out client-side PDF rendering for <it>? | Where did we decide the PDFs of <it> get made, and why?
    The PDF icon in <it> is sharper. | I updated the list of supported browsers of <it>.

    incident
    Every pin in <it> has landed in the ocean.
    The importer of <it> read latitude first while GeoJSON puts longitude first, so each pin was mirrored out to sea. | Failed address lookups in <it> were saved as zero, zero, which put the pins in the ocean off West Africa.
    Why did the pins of <it> end up in the ocean? | What put the map markers of <it> in the wrong place? | What was wrong with the coordinates in <it>?
    The pin icon of <it> has a drop shadow. | I made the ocean a paler blue in the mockups of <it>.

    incident
    Deleted records keep showing up in the search results of <it>.
    The indexer of <it> only polls for changed rows, so it never hears of a deletion and the entry stays searchable. | After the rebuild <it> sent deletions to the new index while its search alias still pointed at the old one.
    Why did deleted records appear in the search results of <it>? | How come removed items could still be found in <it>? | What kept deletions from reaching the index of <it>?
    I deleted an unused style from the results page of <it>. | The search button of <it> shows a tooltip.

    incident
    Letters printed from <it> have a blank sheet at the end.
    The print stylesheet of <it> forces a page break after every section, the last included, which yields the blank sheet. | A wrapper in <it> is a full page tall before its padding is added, so two millimetres spill onto an empty page.
    Why did <it> print a blank sheet after each letter? | Where did the extra empty page in <it> come from? | What made printouts of <it> one page too long?
    I removed a blank line at the end of the readme of <it>. | The cheat sheet for <it> is printed and on the wall.

    setting
    The scans that <it> stores are enormous.
    I brought scans in <it> down to <many> dpi, and the small print is still legible. | Now <it> resamples each scanned page to <many> dots per inch before it stores it.
    What resolution does <it> keep scans at? | How many dpi did we settle on for <it>? | What did we downsample scanned pages to in <it>?
    The scan button of <it> has moved to the toolbar. | I added a resolution field to the ticket form of <it>.

    setting
    The nearby search of <it> lists places hours away.
    I narrowed the nearby search of <it> to a radius of <some> kilometres. | Places more than <some> km from the user no longer count as nearby in <it>.
    What radius does the nearby search of <it> use? | How far away can a place be and still be listed by <it>? | What distance cutoff did we give <it>?
    The cards in <it> have a smaller border radius. | I corrected the opening hours of two places in the fixtures of <it>.

    procedure
    I need to change the type of a field in the index of <it>.
    Create a second index for <it> with the new mapping, copy the documents across, compare the counts, then flip the alias. | To change a mapping in <it>, pause the indexer, rebuild into a fresh index, repoint the readers and replay the queued writes.
    How do we change an index mapping in <it>? | What are the steps for reindexing <it>? | What's the safe way to give a search field of <it> another type?
    I tidied the index page of the docs of <it>. | The email field of <it> has the right input type.

    procedure
    The warehouse has a new label printer for <it>.
    Give the printer a fixed address, add a raw CUPS queue for it, enter the queue in the admin page of <it> and send a test label. | To hook a printer up to <it>, calibrate it on the loaded roll, pair it with the print agent, then assign it to a packing station.
    How do we add a label printer to <it>? | What's the setup routine for a new printer in <it>? | What has to be done before <it> can print on another device?
    I added a label to the open tickets of <it>. | The pretty printer of <it> indents by two spaces.

    instruction
    May I run the customer addresses of <it> through a public geocoder?
    No. Addresses from <it> must never leave our network, so geocode them only on our own server. | Never send an address from <it> to an outside geocoding service; our privacy notice rules it out.
    Can addresses from <it> go to a third-party geocoder? | What was my rule about geocoding in <it>? | What did I say about looking up customer locations of <it> externally?
    The address form of <it> has a second line. | I cleared old images out of the public folder of <it>.

    instruction
    Is it all right if <it> overwrites an uploaded document with the compressed copy?
    Never alter an uploaded original in <it>. Save the compressed copy beside it, because a court may ask for the exact file. | No, uploads to <it> must stay byte for byte as they came, or their signatures break. Always work on a copy.
    May <it> overwrite uploaded documents? | What did I tell you about the original files in <it>? | What's my rule on modifying what people upload to <it>?
    I compressed the screenshots in the guide of <it>. | The upload dialog of <it> has friendlier copy.`,
  turns: {
    "with-mark": `Which projection does <fn> expect? | Is the <noun> searchable straight after saving? | Hm. Where does <var> get its page size from?
      Does <file> embed its fonts? | on the colour printer as well? | How many tiles is that altogether?¶Just for the city. | Wouldn't stemming merge those two words?`,
    "without-mark": `which analyzer does <fn> use | why does <file> come out in landscape | are those distances in metres | how do we rank ties
      does the <noun> appear on the printout | what happens to polygons with holes | has the spooler picked it up yet`,
    imperative: `Make <fn> ignore accents. | Please number the pages. | index the <noun> by postcode too | Zoom the map to the selected route.
      When that's done, flatten the form fields. | Don't reproject the source data. | Convert <file> to greyscale. | Highlight the matching terms.`,
    polite:
      "Could you widen the left margin? | can you make <fn> return a bounding box | Would you proofread the captions in <file>?",
    correction: `No, the lower paper tray. | That's wrong, <fn> takes degrees. | I meant the footnotes, not the footer. | Actually, the stock is A5, not A4.
      Correction: only the French index is stale. | no, I asked for the county boundaries | That's not right, <file> has no text layer. | Sorry, I meant the walking distance.`,
    "by-user": `We decided to index only published pages. | Let's go with MapLibre. | Decision: the <noun> gets printed on both sides.
      We agreed to stop supporting fax. | I've decided to host the tiles ourselves. | We settled on one index per language.`,
    "by-assistant":
      "I decided to rasterise the <noun> before printing. | I opted for an R-tree, since most lookups are by area.",
    answer: `It expects Web Mercator. | Yes, <file> embeds both fonts. | Roughly <n> thousand tiles for the city. | Ties are ranked by date, newest first.
      It comes out sideways because <fn> swaps width and height. | The pages are numbered. Do you want a table of contents as well?`,
    remark:
      "smashing | That map is gorgeous. | The whole office smells of toner. | My tram was late again. | Crisper than the old printouts. | Geography was never my subject. | Crikey.",
    code: "The saved search was `colo?r AND toner` at that point. | The printer's panel showed:¶```¶Continue on plain paper? please press OK¶``` | The tiles came from https://example.org/wms?layers=<noun> in those days.",
    "tool-call": `{"command":"curl 'localhost:9200/<noun>/_count?pretty'"} | {"annotation":"No, we chose landscape. Please reprint."}`,
    "tool-result":
      "Cancel all queued print jobs? (y/N) | LaTeX Warning: please rerun to get the references right | page <n>, margin note: No, didn't we decide to cut this?",
  },
  paraphrases: {
    "without-mark":
      "I'm puzzled as to why <fn> drops the last page. | not sure whether the <noun> gets indexed at all | It would help to know which datum these points use.",
    imperative:
      "The <noun> could do with a print preview. | A scale bar on that map would be welcome. | Those stop words in <file> need to go.",
    correction:
      "You rotated the wrong page. | Nautical miles, not statute. | That's the river layer, whereas mine was the road one.",
    "by-user":
      "Typst takes it. | Enough back and forth, the basemap stays grey. | Of the three engines, Vespa gets the nod.",
  },
  scenes: {
    "annotated-before-a-fork": ({ match, gold, others, session, joinFrom }) => {
      const first = match("parent");
      gold("parent");
      others("parent");
      joinFrom(first);
      others("fork", { parentSession: session("parent") });
      match("parent");
      return { session: "fork" };
    },
  },
  findings: [
    {
      tag: "shard-unassigned",
      passage: "[<who>-<what>-search][<n>] replica shard left unassigned\n  every node is above the disk watermark",
      queries: ["<who>-<what>-search", "Why was a shard of the <who> <what> index left unassigned?"],
    },
    {
      tag: "invalid-geometry",
      passage: "NOTICE: invalid polygon in <who>_<what>_zones, feature <line>\n  ring self-intersection at vertex <n>",
      queries: ["<who>_<what>_zones", "Which feature of the <who> <what> zones has an invalid polygon?"],
    },
    {
      tag: "missing-glyph",
      passage: "forms/<who>/<what>.fo: glyph U+20B9 not available in font Helvetica\n  replaced by a box on page <n>",
      queries: ["forms/<who>/<what>.fo", "Which glyph was not available for the <who> <what> form?"],
    },
    {
      tag: "print-queue",
      passage: "printer <who>-<what>-laser disabled since <time>\n  paper jam in the duplexer, <n> jobs held",
      queries: ["<who>-<what>-laser", "Why was the <who> <what> printer disabled?"],
    },
  ],
};
