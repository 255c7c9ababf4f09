/** Rules, deadlines and facts that only the user knows. The user states them. */
import type { Episode } from "./episode.js";

export const INSTRUCTIONS: ReadonlyArray<Episode> = [
  {
    lead: "The change to <it> is ready. Shall I ship it?",
    answers: [
      "Not today. Never deploy <it> on a Friday or in the last two days of a month, because finance depends on it for closing.",
      "Hold on: deploys of <it> are only allowed Monday to Thursday before 15:00, while support is still around.",
    ],
    questions: [
      "When are we not allowed to deploy <it>?",
      "What did I tell you about the timing of deploys for <it>?",
      "Is Friday okay for releasing <it>?",
    ],
    decoys: [
      "The deploy script of <it> now prints timing information.",
      "I added the allowed values to the config reference of <it>.",
    ],
  },
  {
    lead: "Who should I ask to look over this change to <it>?",
    answers: [
      "The <team> team owns <it> since the reorg, so every change needs an approval from one of them.",
      "Send reviews for <it> to the <team> team. They took over ownership in the spring.",
    ],
    questions: [
      "Which team owns <it>?",
      "Who has to review changes to <it>?",
      "Whose approval do I need before merging into <it>?",
    ],
    decoys: [
      "I addressed the review comments on <it> and pushed the changes.",
      "The file owner in the image of <it> is no longer root.",
    ],
  },
  {
    lead: "I could log the whole request in <it> to make debugging easier. Okay?",
    answers: [
      "No. Email addresses and phone numbers must never appear in the logs of <it>; log a hashed user id instead.",
      "Please don't. Request bodies in <it> contain personal data, and the audit requires us to keep that out of logs.",
    ],
    questions: [
      "What must <it> never write to its logs?",
      "What was my rule on personal data when logging in <it>?",
      "Are you allowed to log full requests in <it>?",
    ],
    decoys: [
      "The logs of <it> are now one JSON object per line.",
      "I turned off a lint rule in <it> that clashed with the formatter.",
    ],
  },
  {
    lead: "Should I mock the database in the new tests for <it>?",
    answers: [
      "No mocks there, please. Tests of <it> must use a real database, because a mocked one hid a broken migration from us last year.",
      "I want <it> tested against the real database in a container. Mocks are fine only for the third-party API.",
    ],
    questions: [
      "What's my stance on mocks in the tests of <it>?",
      "Why do the tests for <it> need a real database?",
      "Did I say that mocking was acceptable for <it>?",
    ],
    decoys: [
      "I deleted an unused mock from <it>.",
      "The tests of <it> are now grouped by feature, with the database ones last.",
    ],
  },
  {
    lead: "Is there a date by which the work on <it> has to be finished?",
    answers: [
      "The hard deadline for <it> is the <few>th of <month>, when the contract with the old vendor runs out.",
      "We promised the customer that <it> would be live by <month> <few>, and that deadline can't move.",
    ],
    questions: [
      "When is the deadline for <it>?",
      "By what date did we promise to deliver <it>?",
      "How much time do we have until <it> must go live?",
    ],
    decoys: [
      "I replaced the date library in <it> with the built-in one.",
      "The context deadline is now passed down through every call in <it>.",
    ],
  },
  {
    lead: "The v1 endpoint of <it> looks unused. May I delete it?",
    answers: [
      "Keep it. Our biggest customer's kiosks still call v1 of <it> once a quarter, and they can't be updated remotely.",
      "Don't remove v1 from <it>: the old Android app depends on that endpoint, and we support it until next summer.",
    ],
    questions: [
      "Why can't we remove the v1 endpoint of <it>?",
      "Who still depends on the old API of <it>?",
      "What was the reason for keeping v1 alive in <it>?",
    ],
    decoys: [
      "The docs of <it> now list the v1 endpoint after the newer ones.",
      "I removed an old TODO from the API module of <it>.",
    ],
  },
  {
    lead: "The US region is cheaper. Should I move <it> there?",
    answers: [
      "We can't. Our contracts say that the data of <it> stays inside the EU, so it's Frankfurt or Dublin only.",
      "No, <it> has to be hosted in an EU region for data residency, and that includes its backups.",
    ],
    questions: [
      "Which regions may <it> be hosted in?",
      "What's the data residency constraint on <it>?",
      "Why didn't we move <it> to the cheaper region?",
    ],
    decoys: [
      "The region of <it> is now a variable instead of being repeated in five files.",
      "I named the unique constraint in the data model of <it>.",
    ],
  },
  {
    lead: "How do you want the commits for <it> arranged?",
    answers: [
      "For <it>, always squash to one commit per ticket and begin the subject with the ticket number. The changelog is generated from that.",
      "Keep the commits small in <it> and never squash them; I bisect there a lot. Rebase instead of merging.",
    ],
    questions: [
      "How do I like commits to be organised in <it>?",
      "Should changes to <it> be squashed?",
      "What commit convention did I ask for in <it>?",
    ],
    decoys: [
      "I committed the changes to <it> and pushed the branch.",
      "The commit hook of <it> now skips generated files.",
    ],
  },
  {
    lead: "A bigger instance type would make <it> faster. Is cost a concern?",
    answers: [
      "Yes. The budget for <it> is <many> dollars a month, all in, and anything beyond that needs sign-off from finance.",
      "We may spend at most <many> dollars monthly on <it>, so optimise the code before buying hardware.",
    ],
    questions: [
      "What's the monthly budget for <it>?",
      "How much are we allowed to spend on <it>?",
      "What cost ceiling did I mention for <it>?",
    ],
    decoys: [
      "I tagged the resources of <it> so that they appear in the monthly cost report.",
      "The bundle of <it> is still within its size budget.",
    ],
  },
  {
    lead: "I can fix this quickly by editing the client code inside <it>.",
    answers: [
      "Don't edit that folder by hand. The client in <it> is generated from the OpenAPI file, so change the spec and regenerate.",
      "That part of <it> is generated code, and the next build overwrites manual edits. Patch the template instead.",
    ],
    questions: [
      "Why shouldn't the client code in <it> be edited manually?",
      "What did I say about touching generated files in <it>?",
      "Where do fixes to the generated client of <it> belong?",
    ],
    decoys: [
      "I generated a coverage report for <it>; the client code is at 80%.",
      "I edited the manual of <it> to fix two broken links.",
    ],
  },
];
