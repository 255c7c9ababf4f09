/** How things are done, and the traps on the way. The agent states them. */
import type { Episode } from "./episode.js";

export const PROCEDURES: ReadonlyArray<Episode> = [
  {
    lead: "If tonight's release of <it> goes badly, what's our way back?",
    answers: [
      "To roll back <it>, pause its consumers first, then redeploy the previous tag. Leave the migration in place: it is backward compatible.",
      "Rolling <it> back means pointing the traffic at the idle blue stack, which keeps the previous version warm for a day.",
    ],
    questions: [
      "How do I roll back <it>?",
      "What are the steps for undoing a bad deploy of <it>?",
      "What was the plan for returning <it> to its previous version?",
    ],
    decoys: [
      "I rolled the two config files of <it> into one and put the comments back.",
      "The deploy log of <it> now prints the version at each of its steps.",
    ],
  },
  {
    lead: "I can't get <it> to start on my laptop.",
    answers: [
      "To run <it> locally, start the fake queue with make stubs, copy env.example to .env, and only then launch the dev server.",
      "Locally <it> needs the seed script to be run once and OFFLINE=1 in the environment; otherwise it waits for the real broker.",
    ],
    questions: [
      "How do I run <it> locally?",
      "What does a newcomer have to set up to start <it> on their own machine?",
      "What was the trick for getting <it> going in local development?",
    ],
    decoys: [
      "I renamed a few local variables in <it> and ran the formatter.",
      "The development branch of <it> is set up to be deleted after merging.",
    ],
  },
  {
    lead: "The API key of <it> may have leaked. What now?",
    answers: [
      "Rotate it in three steps: add a second key in the vault, restart <it> so that it picks that one up, and revoke the old key last.",
      "Because <it> accepts two keys at once, rotation needs no downtime: publish the new secret, wait for the reload, then revoke the old one.",
    ],
    questions: [
      "How do we rotate the key of <it>?",
      "What's the procedure for replacing a secret that <it> uses?",
      "In what order should I swap and revoke the credentials of <it>?",
    ],
    decoys: [
      "The secret scanner found nothing in <it>.",
      "I put the keys in the config of <it> in alphabetical order.",
    ],
  },
  {
    lead: "We lost a day of output from <it>. Can we get it back?",
    answers: [
      "Yes: run the backfill command of <it> with a from and a to date, one day at a time. It's idempotent, so overlaps do no harm.",
      "We can replay the raw events through <it> from the archive bucket; pass --no-notify so that the backfill doesn't email anyone.",
    ],
    questions: [
      "How do I backfill missing days in <it>?",
      "What's the way to reprocess old events with <it>?",
      "Is there a safe method to replay a gap in the output of <it>?",
    ],
    decoys: [
      "I filled in the missing docstrings of <it>.",
      "The output of <it> is now coloured when it goes to a terminal, old shells included.",
    ],
  },
  {
    lead: "I need to rename a column that <it> uses, without downtime.",
    answers: [
      "Do it in stages: add the new column, let <it> write both, copy the old rows over, switch the reads, and drop the old one a release later.",
      "A direct rename would break running copies of <it>. Put a view with both column names in front of the table until all are upgraded.",
    ],
    questions: [
      "How are we supposed to rename a column used by <it>?",
      "What was the zero-downtime approach for schema changes in <it>?",
      "How do I change a column of <it> without breaking running instances?",
    ],
    decoys: [
      "I widened the name column in the status table that <it> prints.",
      "The schema diagram of <it> is regenerated whenever the models change.",
    ],
  },
  {
    lead: "The build of <it> fails on the new ARM laptops.",
    answers: [
      "The image library that <it> uses has no ARM binary. As a workaround, install libvips with the system package manager and build from source.",
      "On ARM, build <it> with --platform linux/amd64. It runs under emulation and is slower, but the old database driver compiles.",
    ],
    questions: [
      "What's the workaround for building <it> on ARM?",
      "How did we get <it> to compile on Apple silicon?",
      "My ARM machine can't build <it>. What did we do about that?",
    ],
    decoys: [
      "The build badge of <it> points at the right branch again.",
      "I removed an obsolete workaround for Internet Explorer from the status page of <it>.",
    ],
  },
  {
    lead: "The bot wants to upgrade the HTTP library of <it>. Safe?",
    answers: [
      "Don't merge that. We pin the HTTP client of <it> to 4.x because version 5 stops honouring proxy settings, and production sits behind one.",
      "That library has to stay pinned in <it>: the next major version drops the authorization header on redirects, and our partner redirects.",
    ],
    questions: [
      "Why is the HTTP library pinned in <it>?",
      "What breaks in <it> if we upgrade its HTTP client?",
      "Is there a reason for <it> being stuck on an old library version?",
    ],
    decoys: [
      "I upgraded the test library of <it>, and nothing breaks.",
      "The HTTP status codes in <it> now use named constants.",
    ],
  },
  {
    lead: "How can I see what <it> is spending CPU on in production?",
    answers: [
      "Send SIGUSR2 to the process: <it> then records a thirty-second CPU profile and writes it to its data folder.",
      "Forward the admin port of <it> and fetch /debug/profile. The result opens as a flame graph, and the overhead is about 2%.",
    ],
    questions: [
      "How do I profile <it> in production?",
      "What's the way to get a flame graph or CPU profile out of <it>?",
      "How did we capture a profile from a live instance of <it>?",
    ],
    decoys: [
      "The CPU request of <it> is the same in staging and production.",
      "I fixed the link to the team profile in the README of <it>.",
    ],
  },
  {
    lead: "The snapshot tests of <it> all fail after my wording change.",
    answers: [
      "Regenerate the snapshots of <it> with UPDATE_GOLDEN=1 inside the container. On the host the fonts differ and CI would reject them.",
      "Run make golden in <it> with TZ=UTC to refresh the snapshots, then read the diff before you commit it.",
    ],
    questions: [
      "How do I update snapshots in <it>?",
      "What's the right way to regenerate the golden files for <it>?",
      "Which command refreshes the expected output in the snapshot tests of <it>?",
    ],
    decoys: [
      "The snapshots of <it> take up more room than its source files.",
      "I updated the help output of <it> to mention the new command.",
    ],
  },
  {
    lead: "Have we ever tried getting <it> back from a backup?",
    answers: [
      "I just rehearsed it: restore the latest dump into a fresh database, replay the log, then repoint <it>. It took <some> minutes in all.",
      "A full restore of <it> took <some> minutes in today's drill, most of it spent rebuilding the indexes from the backup.",
    ],
    questions: [
      "How long does restoring <it> from backup take?",
      "What came out of the disaster recovery drill for <it>?",
      "If we lose the database of <it>, how many minutes until it's restored?",
    ],
    decoys: [
      "I restored a comment in <it> that the formatter had mangled.",
      "Editor backup files are now ignored in <it>.",
    ],
  },
];
