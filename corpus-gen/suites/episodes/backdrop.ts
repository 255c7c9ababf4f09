/** What surrounds the episodes: the products and their services, and the routine talk of working on them. */

/** A service's usual name, and what someone calls it who has forgotten that name. */
export type Service = readonly [name: string, nickname: string];

export const PRODUCTS: Readonly<Record<string, ReadonlyArray<Service>>> = {
  shop: [
    ["invoice exporter", "job that exports invoices"],
    ["invoice mailer", "service that mails invoices"],
    ["checkout API", "checkout backend"],
    ["refund worker", "refunds service"],
    ["price importer", "price import"],
    ["stock tracker", "stock tracking service"],
    ["coupon service", "coupons backend"],
    ["catalog indexer", "catalog indexing job"],
    ["order gateway", "gateway for orders"],
    ["order archiver", "order archiving job"],
    ["fraud checker", "fraud check"],
    ["tax calculator", "tax calculation service"],
  ],
  clinic: [
    ["appointment scheduler", "appointment scheduling service"],
    ["appointment reminder", "service that reminds people of appointments"],
    ["patient portal", "portal for patients"],
    ["lab importer", "lab import"],
    ["prescription service", "prescriptions backend"],
    ["claims exporter", "claim export"],
    ["claims validator", "claim validation step"],
    ["referral inbox", "inbox for referrals"],
    ["consent registry", "consent service"],
    ["scan viewer", "viewer for scans"],
    ["roster planner", "roster planning tool"],
    ["triage bot", "triage assistant"],
  ],
  fleet: [
    ["route planner", "route planning service"],
    ["route replayer", "tool that replays routes"],
    ["telemetry collector", "telemetry collection service"],
    ["driver API", "backend for drivers"],
    ["fuel reporter", "fuel report job"],
    ["geofence monitor", "geofence service"],
    ["parcel tracker", "parcel tracking service"],
    ["parcel sorter", "parcel sorting service"],
    ["firmware updater", "firmware update service"],
    ["toll reconciler", "toll job"],
    ["depot console", "console for depots"],
    ["customs broker", "customs integration"],
  ],
};

const lines = (text: string): ReadonlyArray<string> => text.trim().split(/\n\s*/);

export const CHORES = lines(`
  Can you tidy up <it> a bit while you're in there?
  What else is left on the list for <it>?
  Pick up the next small ticket, please.
  Anything worth mentioning from that last pass?
  Go through the open review notes and do the easy ones.
  I have ten minutes before a meeting. Where are we?
  Let's do some housekeeping on <it>.
  Carry on with the chores from yesterday.
  Give me a quick status update.
  Have another look at the diff before I merge.
`);

export const ROUTINE_REPORTS = lines(`
  The diff is small, and the type checker and the linter are both happy with it.
  I haven't pushed anything yet, in case you would like to read it through beforehand.
  Behaviour is the same as before, so I don't expect any surprises from this one.
  The remaining items on the list look bigger, and I'd rather do those separately.
  Everything passes on my side, although the full suite is still going in the background.
  It touches <few> files, most of them only by a line or two here and there.
  I noticed a couple of similar spots nearby but left them alone for the moment.
  There was a half-finished attempt at this on another branch, which can be thrown away.
`);

export const OPENINGS = lines(`
  Okay, I've been through it.
  Right, here is where things stand.
  Short version first.
  That took a moment to check.
  Good that this came up.
  One thing before we move on.
`);

export const CLOSINGS = lines(`
  I'll add a note to the ticket.
  Tell me if anything is unclear.
  We can revisit this if things change.
  Nothing else stood out — the rest looked fine.
  That should be all for this part.
  It's worth remembering for next time.
`);

export const REPLIES = lines(`
  Thanks, that makes sense.
  Understood.
  Okay, noted 👍
  Good to know. Moving on.
  Fine by me.
  Got it, thanks.
`);
