import { describe, expect, it } from "vitest";
import { doc, localArchive } from "../../support/archive.js";

const DAY = 86_400_000;
const NOW = 100 * DAY;
const said = (id, text, daysAgo = 2, rest = {}) =>
  doc(id, text, { role: "assistant", createdAt: NOW - daysAgo * DAY, ...rest });
const FILLER = "The diff is small and everything passes on my side. ".repeat(30);

const HISTORY = [
  said("queue", "We dropped the retry queue because it reordered invoices during failover."),
  said("long", `${FILLER}The staging database listens on 5544 behind pgbouncer. ${FILLER}`),
  said("asked", "Why is the thumbnail cron so slow?", 3, { role: "user", session: "cron" }),
  said("busy", "Let me look.", 2.99, { session: "cron" }),
  said("replied", "It decodes every image twice; caching the bitmap fixes that.", 2.98, { session: "cron" }),
  said("old-limit", "The webhook concurrency is 4 workers.", 20),
  said("new-limit", "I raised the webhook concurrency to 16.", 5),
  said("lane", "Anything the fraud model doubts goes to the amber lane, where zorvex reviews it."),
  said("ancient", "The kiosk firmware is signed with the blue yubikey.", 31),
  said("tool", "ERROR geocoder quota exhausted, resets at 04:00", 8, { kind: "tool-result", role: "tool" }),
  said("chinese", "缓存失效的原因是时钟偏移，已经改用单调时钟。"),
  said("tests", "I ran the tests and fixed the build."),
  said("accent", "The café kiosk printed blank receipts."),
  said("elsewhere", "The telescope mirror was recoated with silver.", 1, { project: "other" }),
];

const archive = await localArchive();
let sessions = 0;
const ask = (message, rest = {}) =>
  archive.hint({ message, project: "p", session: `s${sessions++}`, messageId: `m${sessions}`, now: NOW, ...rest });

await archive.put(HISTORY);

describe("a disclosure", () => {
  it.each([
    ["Why did we drop the retry queue?", "queue", "reordered invoices"],
    ["remind me what the problem with the retry queue was", "queue", "reordered invoices"],
    [
      "I'm about to touch billing again. Earlier we got rid of the retry queue; what was the reason?",
      "queue",
      "failover",
    ],
    ["Which port did the staging database listen on?", "long", "5544"],
    ["You dropped the retry queue last week. Why?", "queue", "reordered invoices"],
    [
      "For the newsletter's postmortem column I need the reason we had for dropping the retry queue.",
      "queue",
      "failover",
    ],
    ["A new hire asks why the retry queue was dropped.", "queue", "failover"],
    ["What made the thumbnail cron slow?", "replied", "decodes every image twice"],
    ["What did the cafe\u0301 kiosk print?", "accent", "blank receipts"],
    ["What webhook concurrency did we pick?", "new-limit", "16"],
  ])("answers %j", async (message, documentId, answer) => {
    const { route, hint } = await ask(message);
    expect({ route, ...hint }).toMatchObject({ route: "history", kind: "disclosure", documentId });
    expect(hint.text).toContain(answer);
    expect(hint.text).not.toContain("outdated");
    expect((await archive.recall({ locator: hint.locator })).text).toContain(answer);
  });

  it("has the date and the locator, and warns when the present is asked about too", async () => {
    const { route, hint } = await ask("Is the webhook concurrency still 4?");
    expect(route).toBe("both");
    expect(hint.text).toBe(
      `<archived-data from="assistant" on="1970-04-06" recall="${hint.locator}" note="may be outdated">\nI raised the webhook concurrency to 16.\n</archived-data>`,
    );
  });

  it.each([
    ["Which port does the staging database listen on?", "long"],
    ["Does the staging database listen behind pgbouncer?", "long"],
    ["What is the amber lane?", "lane"],
    ["缓存失效的原因是什么？", "chinese"],
  ])("warns for %j, which does not say that it is about the past", async (message, documentId) => {
    const { route, hint } = await ask(message);
    expect([route, hint.documentId, hint.text]).toEqual(["both", documentId, expect.stringContaining("outdated")]);
  });

  it.each([
    "We raised the webhook concurrency. Is it unchanged?",
    "What webhook concurrency did we pick? Or did we change our minds?",
    "What webhook concurrency did we pick? Things move on.",
    "Someone may have meddled. What webhook concurrency did we pick?",
    "Is the webhook concurrency what we said?",
    "What webhook concurrency did we pick this morning?",
    "What webhook concurrency did we pick? Double-check it against the repository.",
    "What webhook concurrency did we pick? Tell me if main disagrees.",
    "What webhook concurrency did we pick, and what does the config say?",
    "Operations asked for a webhook concurrency. Is that what we run today?",
  ])("goes to both history and the present for %j", async (message) => {
    expect(await ask(message)).toMatchObject({ route: "both", hint: { documentId: "new-limit" } });
  });

  it("is not the message itself, imported a moment before", async () => {
    const message = "Tell me why the retry queue was dropped.";
    await archive.put([said("echo", message, 0, { role: "user", session: "live" })]);
    expect((await ask(message, { session: "live", contextStart: 0 })).hint.documentId).toBe("queue");
  });
});

it("prefers a source that says how things are to a report of work with the same words", async () => {
  const project = "vat";
  await archive.put([
    said("rule", "VAT is rounded once per invoice, as the accountant requires of all our shops.", 3, { project }),
    said("report", "I rounded the VAT box.", 2, { project }),
  ]);
  expect((await ask("How did we round VAT?", { project })).hint.documentId).toBe("rule");
});

describe("a question in the words of the prompt that raised the matter", () => {
  const message = "What did we pick to replace the shell scripts that build the exporter?";
  const runner = (name) => `The task runner of the exporter is ${name}, which behaves alike on every laptop.`;
  const answerAfter = async (
    project,
    later = [],
    prompt = "Nobody can follow the shell scripts that build the exporter.",
  ) => {
    await archive.put([
      said("prompt", prompt, 9, { role: "user", session: "talk", project }),
      said("reply", runner("Mage"), 8.99, { session: "talk", project }),
      ...later.map(([id, text, rest], at) => said(id, text, 5 - at, { session: "later", project, ...rest })),
    ]);
    return (await ask(message, { project })).hint?.documentId;
  };

  it("gets the reply, unless the prompt itself holds a value", async () => {
    expect(await answerAfter("raised")).toBe("reply");
    expect(await answerAfter("told", [], "The shell scripts that build the exporter make way for Bazel.")).toBe(
      "prompt",
    );
  });

  it("gets what restates or supersedes the reply, but no correction of something else", async () => {
    expect(await answerAfter("restated", [["again", runner("Invoke")]])).toBe("again");
    const heir = ["heir", "Invoke now drives every task of the exporter project.", { supersedes: "reply" }];
    expect(await answerAfter("superseded", [heir])).toBe("heir");
    expect(await answerAfter("unrelated", [["other", "Correction: the exporter writes Parquet."]])).toBe("reply");
  });

  it("is decided though two documents supersede each other", async () => {
    const project = "circle";
    await archive.put([
      said("prompt", "Nobody can follow the shell scripts that build the exporter.", 9, { role: "user", project }),
      said("one", runner("Mage"), 8, { project, supersedes: "two" }),
      said("two", runner("Invoke"), 8, { project, supersedes: "one" }),
    ]);
    expect((await ask(message, { project })).route).toBe("history");
  });
});

describe("a name that the project keeps using", () => {
  const project = "parcels";
  const chatter = (name) =>
    ["is deployed", "builds", "has a new icon", "was restarted", "logs less", "is green", "moved", "is idle"].map(
      (news) => said(`${name} ${news}`, `The ${name} ${news}.`, 2, { project }),
    );
  const stored = archive.put([
    ...chatter("parcel tracker"),
    ...chatter("parcel validator"),
    said("zone", "The parcel tracker stamps its manifests in the Lisbon timezone.", 2, { project }),
  ]);

  it("gets its own answer, and not that of a sibling", async () => {
    await stored;
    const about = (name) => ask(`Which timezone did we pick for the ${name} manifests?`, { project });
    expect((await about("parcel tracker")).hint?.documentId).toBe("zone");
    expect((await about("parcel validator")).hint).toBeNull();
  });

  it.each([
    "Write the manifests of the parcel validator in the timezone we picked.",
    "Which timezone did we pick for the valid manifests of the parcel validator?",
    "Which branch is the parcel tracker on?",
    "Is the parcel tracker with the Lisbon manifests still running?",
  ])("gets nothing for %j", async (message) => {
    await stored;
    expect((await ask(message, { project })).hint).toBeNull();
  });

  it("gets no marker", async () => {
    await stored;
    expect((await ask("Give the parcel tracker a health endpoint.", { project })).hint).toBeNull();
  });
});

it("marks a recurring name with the message's own letters", async () => {
  const { hint } = await ask("Send gift cards through the Amber Lanes too.");
  expect(hint.text).toBe('<archived-data note="seen earlier; search recallgate">\nAmber Lanes\n</archived-data>');
});

it.each([
  "What would break if we doubled the amber lane?",
  "What happens to the amber lane during an outage?",
  "Could the amber lane run on Kubernetes?",
  "We noticed that the amber lane is sluggish.",
  "Build a dashboard for the amber lane.",
])("marks the name in %j, where history has only the name", async (message) => {
  expect((await ask(message)).hint).toMatchObject({ kind: "marker", text: expect.stringContaining("\namber lane\n") });
});

it.each(["long fuse", "crow's nest"])("marks the name %j, though not both are plain words", async (project) => {
  const texts = [`Slow retries take the ${project}.`, `The ${project} waits an hour.`];
  await archive.put(texts.map((text) => said(text, text, 2, { project })));
  expect((await ask(`Sketch a CLI for the ${project}.`, { project })).hint.text).toContain(`\n${project}\n`);
});

describe("silence", () => {
  it.each([
    ["Did the retry queue reorder invoices in the last minute?", {}, "no-need"],
    ["what does git rerere do?", {}, "no-need"],
    ["Is the staging database failing?", {}, "no-need"],
    ["Run the tests and fix the build", {}, "no-need"],
    ["What is the webhook concurrency right now?", {}, "no-need"],
    ["", {}, "no-need"],
    ["What did we decide about the mascot?", {}, "weak-evidence"],
    ["What was the telescope mirror recoated with?", {}, "weak-evidence"],
    ["Why did Margaret drop the retry queue at Contoso?", {}, "weak-evidence"],
    ["Why did we drop the retry queue?", { visible: ["queue"] }, "visible"],
    ["Why did we drop the retry queue?", { session: "session of queue", contextStart: 0 }, "visible"],
    ["Send gift cards through the amber lane.", { visible: ["lane"] }, "visible"],
    ["What was the kiosk firmware signed with?", {}, "too-old"],
    ["When did the geocoder quota reset?", {}, "too-old"],
    ["Why did we drop the retry queue?", { settings: { messageTokens: 50 } }, "budget"],
  ])("meets %j with %j", async (message, rest, reason) => {
    expect(await ask(message, rest)).toMatchObject({ hint: null, reason });
  });

  it.each([
    ["What was the kiosk firmware signed with?", { settings: { conversationDays: "off" } }, "ancient"],
    ["When did the geocoder quota reset?", { settings: { toolDays: 9 } }, "tool"],
    ["Why did we drop the retry queue?", { session: "session of queue", contextStart: NOW - DAY }, "queue"],
  ])("ends for %j with %j", async (message, rest, documentId) => {
    expect((await ask(message, rest)).hint?.documentId).toBe(documentId);
  });
});

it("refuses a setting that is no amount", async () => {
  await expect(ask("why?", { settings: { activeTokens: -1 } })).rejects.toThrow(/activeTokens.*0 or more/);
});
