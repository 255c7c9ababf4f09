import { FastCheck as fc } from "effect";
import { beforeAll, describe, expect, it } from "vitest";
import { doc, idsOf, localArchive } from "../../support/archive.js";

let archive: Awaited<ReturnType<typeof localArchive>>;
let projects = 0;
beforeAll(async () => {
  archive = await localArchive();
});

/** Stores texts, or documents, in a project of their own, and gives a search of that project. */
const stored = async (texts) => {
  const project = `p${++projects}`;
  await archive.put(
    Object.entries(texts).map(([id, given]) => doc(id, given.text ?? given, { ...(given.text && given), project })),
  );
  return (query, rest = {}) => archive.search({ query, project, waitMs: 60_000, ...rest });
};

it("puts a whole hash before its many abbreviations", async () => {
  const archive = await localArchive();
  const hash = "dfba508342655952248ebac6aa09221e66a10903";
  const others = Array.from({ length: 40 }, (_, at) => doc(`other ${at}`, `dfba508 step ${at}`));
  await archive.put([doc("whole", `${"the build went on. ".repeat(40)} commit ${hash}`), ...others]);
  expect(idsOf(await archive.search({ query: hash })).slice(0, 2)).toEqual(["whole", expect.stringMatching(/other/)]);
});

it("finds the one phrase among many of its template that have all its words", async () => {
  const archive = await localArchive();
  const others = Array.from({ length: 300 }, (_, at) => doc(`other ${at}`, `name: timed out waiting for job ${at}`));
  await archive.put([doc("wanted", `${"the build went on. ".repeat(40)} timed out waiting for name`), ...others]);
  expect(idsOf(await archive.search({ query: "timed out waiting for name" }))[0]).toBe("wanted");
});

describe("words", () => {
  it.each(["缓存", "parseConfig", "缓存 不存在", "检", "parse_config", "CONFIG"])(
    "finds text without spaces by %s",
    async (query) => {
      const search = await stored({ zh: "请检查parseConfig的缓存失效问题", other: "存在 nothing else" });
      expect(idsOf(await search(query))).toContain("zh");
    },
  );

  it("finds a text by any word or identifier part cut from it", async () => {
    const part = fc.stringMatching(/^[a-z]{2,8}$/);
    const styles = [
      (parts) => parts.join("_"),
      (parts) => parts.join("-").toUpperCase(),
      (parts) => parts.join("/"),
      (parts) => parts.map((one) => one[0].toUpperCase() + one.slice(1)).join(""),
    ];
    const identifier = fc.tuple(
      fc.array(fc.oneof(part, fc.constantFrom("the", "is", "über", "данные")), { minLength: 1, maxLength: 3 }),
      fc.constantFrom(...styles),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(identifier, { minLength: 1, maxLength: 4 }), async (identifiers) => {
        const search = await stored({ a: identifiers.map(([parts, style]) => style(parts)).join(" ") });
        for (const word of identifiers.flatMap(([parts]) => parts))
          expect(idsOf(await search(word)), word).toEqual(["a"]);
      }),
      { seed: 3, numRuns: 25 },
    );
  });

  it.each(["src/a.ts", "can't", "a::b", "--force", "C++", '"', "AND", "=>", "(", "\\", "a*", "NEAR(x y)"])(
    "searches %s as text",
    async (query) => {
      const search = await stored({
        has: `we typed ${query} there`,
        lacks: "we typed src a ts can t b force c and near x y there",
      });
      expect(idsOf(await search(query))[0]).toBe("has");
    },
  );

  it("answers any string at all, with well-formed snippets", async () => {
    const search = await stored({
      emoji: "😀".repeat(3000).concat(" needle ", "👩‍👩‍👧".repeat(900)),
      plain: "plain words",
    });
    const nasty = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.string({ unit: fc.constantFrom(..."\"`'\\([{*+?.|^$: a😀", "needle", "\ud83d") }),
    );
    await fc.assert(
      fc.asyncProperty(nasty, async (query) => {
        for (const { snippet, locator } of (await search(query)).hits) {
          expect(snippet.isWellFormed()).toBe(true);
          expect((await archive.recall({ locator })).text).not.toContain("\ufffd");
        }
      }),
      { seed: 5, numRuns: 120, examples: [["needle"], ["😀"], [""]] },
    );
  });

  it("finds and shows the only match at the end of 1 MiB with 100,000 distinct words", async () => {
    const words = Array.from({ length: 100_000 }, (_, at) => `wrd${(at + 36 ** 6).toString(36)}`);
    const text = `${words.join(" ")} the zeppelin landed`;
    const search = await stored({ log: text });
    const { hits } = await search("zeppelin");
    expect(hits).toMatchObject([{ documentId: "log", end: text.length }]);
    expect(hits[0].snippet).toContain("the zeppelin landed");
    expect((await search(words[54_321])).hits[0].snippet).toContain(words[54_321]);
  });

  it("keeps to the project, the time, the kinds and the limit", async () => {
    await stored({ elsewhere: "kumquat" });
    const search = await stored({
      early: { text: "kumquat", createdAt: 1 },
      late: { text: "kumquat", createdAt: 2 },
      tool: { text: "kumquat", createdAt: 3, kind: "tool-result" },
    });
    expect(idsOf(await search("kumquat"))).toEqual(["tool", "late", "early"]);
    expect(idsOf(await search("kumquat", { before: 2 }))).toEqual(["early"]);
    expect(idsOf(await search("kumquat", { kinds: ["message"], limit: 1 }))).toEqual(["late"]);
    expect(idsOf(await search("kumquat", { project: null }))).toContain("elsewhere");
  });

  it.each([{ limit: 0 }, { limit: 1.5 }, { before: "yesterday" }, { projct: "p" }, { query: "x".repeat(2 ** 20 + 1) }])(
    "refuses a bad request %#",
    async (bad) => {
      await expect(archive.search({ query: "a", ...bad })).rejects.toMatchObject({
        _tag: "InputError",
        field: Object.keys(bad)[0],
      });
    },
  );
});

describe("literals", () => {
  it("ranks as written, then in another case, then inside a longer name, then mere words", async () => {
    const search = await stored({
      words: "src app config ts src app config ts app/config src/app config.ts src/app/config.tsx",
      inside: "see lib/src/app/config.ts for it",
      folded: "see SRC/App/Config.ts for it, and much more besides",
      written: "at load (src/app/config.ts:12:5) in a long and rambling trace of many other words",
    });
    for (const query of ["src/app/config.ts", "what changed in src/app/config.ts?"]) {
      expect(idsOf(await search(query))).toEqual(["written", "folded", "inside", "words"]);
    }
  });

  it.each(["just got <m>", "<m> again", "seen <m> before?"])(
    "finds the message in %s by its word order",
    async (form) => {
      const message = "cannot move ticket while queue is held by worker";
      const search = await stored({
        shuffled: "cannot move queue while worker is held by ticket",
        reversed: "cannot move worker while queue is held by ticket",
        written: `after a long and quiet night the job said ${message} and then went on with other things`,
      });
      expect(idsOf(await search(form.replace("<m>", message)))[0]).toBe("written");
    },
  );

  it.each([
    [
      "the log says cannot move ticket while queue is held by worker",
      "cannot move ticket while queue is held by worker",
    ],
    ["why does moveticketqueueworker haunt our zeppelin pantry?", "moveTicketQueueWorker"],
  ])("finds the end of a long text for %j, under many short texts with its words", async (query, written) => {
    const noise = Array.from({ length: 40 }, (_, at) => [
      `n${at}`,
      `the log says ${at}: cannot move queue while worker is held by ticket`,
    ]);
    const search = await stored({
      ...Object.fromEntries(noise),
      other: "mice haunt our zeppelin pantry",
      written: `${"Nothing of note happened here. ".repeat(50)}${written}`,
    });
    expect(idsOf(await search(query))[0]).toBe("written");
  });

  it("lets the other words decide beside a name that many documents hold", async () => {
    const holders = Array.from({ length: 40 }, (_, at) => [`n${at}`, `step ${at} calls flushLedgerCache`]);
    const search = await stored({
      ...Object.fromEntries(holders),
      both: "the walrus enclosure leaks whenever flushLedgerCache runs",
      words: "the walrus enclosure leaks",
    });
    const ids = idsOf(await search("walrus enclosure leaks in flushLedgerCache"));
    expect(ids.slice(0, 2).sort()).toEqual(["both", "words"]);
    expect(ids).toHaveLength(10);
  });

  it("matches a commit and its abbreviation both ways, but not a number and its first digits", async () => {
    const full = "3fa9c0b17e5d4c2a8b6f90817263544536271809";
    const search = await stored({
      full: `commit ${full}`,
      short: "3fa9c0b fix",
      twin: "commit 3fa9c0b99",
      number: "waited 123456789 ms",
    });
    expect(
      idsOf(await search(full.slice(0, 10)))
        .slice(0, 2)
        .sort(),
    ).toEqual(["full", "short"]);
    expect(idsOf(await search(full)).slice(0, 2)).toEqual(["full", "short"]);
    expect(idsOf(await search("12345678"))).toEqual([]);
  });

  it("finds a quoted phrase of common words under hundreds of better keyword matches, across a line break", async () => {
    const noise = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`n${at}`, "reached limit, retry"]));
    const search = await stored({
      ...noise,
      gold: "and after a very long while it said retry\nlimit reached and then gave up for good",
    });
    expect(idsOf(await search('"retry limit reached"'))[0]).toBe("gold");
  });
});

describe("a phrase of common words", () => {
  it("is found unquoted, with any white space in it, though thousands of windows are denser in its words", async () => {
    const noise = Object.fromEntries(Array.from({ length: 2100 }, (_, at) => [`n${at}`, "to lock, open failed"]));
    const spaces = { plain: " ", broken: "\r\n\t", unbroken: "\u00a0", wide: " \u3000 ", thin: "\u2009" };
    const holders = Object.entries(spaces).map(([id, space]) => [
      id,
      `after a long and quiet night the job said ${"failed to open lock".replaceAll(" ", space)} and went on with other things`,
    ]);
    const search = await stored({ ...noise, ...Object.fromEntries(holders) });
    for (const query of ["failed to open lock", '"failed\u00a0to open\nlock"'])
      expect(
        idsOf(await search(query))
          .slice(0, 5)
          .sort(),
      ).toEqual(Object.keys(spaces).sort());
  });
});

describe("signals", () => {
  const turn = (text, rest = {}) => ({ text, session: "s", ...rest });

  it("prefers the named author and the named date", async () => {
    const search = await stored({
      ada: { text: "I painted the fence", author: "Ada", createdAt: "2023-05-08" },
      bo: { text: "Ada, I painted the fence", author: "Bo", createdAt: "2023-07-02" },
    });
    expect(idsOf(await search("What did Ada paint?"))[0]).toBe("ada");
    for (const date of ["on 8 May 2023", "in May", "on 2023-05-08", "May 8th"])
      expect(idsOf(await search(`what was painted ${date}`))[0]).toBe("ada");
    expect((await search("we may paint", { explain: true })).hits.map((hit) => hit.explain.date)).toEqual([0, 0]);
  });

  it("lifts the turn that answers, but returns none that matches nothing", async () => {
    const search = await stored({
      question: turn("Which broker should carry invoices?"),
      between: { text: "unrelated", session: "other" },
      answer: turn("Kafka, we chose it"),
      thanks: turn("thanks"),
      lone: { text: "Vim, we chose it", createdAt: 2000 },
    });
    const { hits } = await search("which broker did we choose for invoices", { explain: true });
    expect(idsOf({ hits })).toEqual(expect.not.arrayContaining(["thanks", "between"]));
    expect(idsOf({ hits }).at(-1)).toBe("lone");
    expect(hits.find((hit) => hit.documentId === "answer").explain.neighbours).toBeGreaterThan(0);
    for (const { score, explain } of hits)
      expect(Object.values(explain).reduce((sum, part) => sum + part)).toBeCloseTo(score, 9);
  });

  it("lets nothing from after `before` lift a hit", async () => {
    const search = await stored({ past: turn("walrus", { createdAt: 1 }), future: turn("narwhal", { createdAt: 2 }) });
    expect((await search("walrus narwhal", { before: 2, explain: true })).hits).toMatchObject([
      { explain: { neighbours: 0 } },
    ]);
  });
});

describe("turns", () => {
  const said = (role, text, rest = {}) => ({ text, role, session: "s", ...rest });
  const call = (text) => said("assistant", text, { kind: "tool-call" });
  const result = (text) => said("tool", text, { kind: "tool-result" });
  const FILLER = "and after that the rest of the suite went through without any further trouble at all";

  it("puts the reply that closes a piece of work before the remarks and calls on its way", async () => {
    const search = await stored({
      prompt: said("user", "uploads hang now and then, find out why"),
      remark: said("assistant", "Now let me look at the pool timeout and the pool size"),
      call: call("Grep pool timeout"),
      result: result("no matches"),
      report: said(
        "assistant",
        `The pool timeout was zero, so a waiter never gave up. I set it to a second, ${FILLER}`,
      ),
      next: said("user", "good, commit"),
    });
    expect(idsOf(await search("timeout pool"))).toEqual(["report", expect.any(String), expect.any(String)]);
  });

  it("credits a reply with the words of its prompt, however much work lies between", async () => {
    const work = Array.from({ length: 80 }, (_, at) => [`step${at}`, at % 2 ? result("ok") : call("Bash make")]);
    const search = await stored({
      prompt: said("user", "the invoice export is slow"),
      ...Object.fromEntries(work),
      reply: said("assistant", `The cause was a missing lock, ${FILLER}`),
      otherPrompt: said("user", "the avatar upload is slow"),
      otherCall: call("Bash make"),
      otherReply: said("assistant", `The cause was a missing key, ${FILLER}`),
    });
    const ids = idsOf(await search("cause of invoice export"));
    expect(ids.filter((id) => /reply/i.test(id))).toEqual(["reply", "otherReply"]);
  });

  it("finds a saved note before a long session that talks around its subject", async () => {
    const talk = Array.from({ length: 120 }, (_, at) => [
      `t${at}`,
      said(
        at % 2 ? "assistant" : "user",
        `${["staging deploy", "deploy token", "token vault"][at % 3]} w${at.toString(36)}x ${FILLER}`,
      ),
    ]);
    const note = { text: "The staging deploy token is in the vault", kind: "note" };
    const search = await stored({ note, ...Object.fromEntries(talk) });
    expect(idsOf(await search("which vault has the token for a staging deploy"))[0]).toBe("note");
  });

  it("lets the repeats of a hit give way to a weaker one that says something else, and loses none", async () => {
    const log = (run) => `run ${run} at 10:${run}: payments suite failed with a gateway timeout in the checkout test`;
    const repeats = Array.from({ length: 40 }, (_, run) => [`r${run}`, log(run)]);
    const search = await stored({ other: "the gateway drops idle sockets", ...Object.fromEntries(repeats) });
    const { hits } = await search("timeout of gateway in payments", { limit: 50, explain: true });
    expect(idsOf({ hits }).indexOf("other")).toBeLessThan(6);
    expect(hits).toHaveLength(41);
    expect(hits.map(({ score }) => score)).toEqual(hits.map(({ score }) => score).sort((a, b) => b - a));
  });

  it("lets a crowd from one session give way to another session", async () => {
    const word = (at) => `q${at.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}`;
    const text = (at) => `${word(at)} walrus ${word(at + 100)} ${word(at + 200)} ${word(at + 300)}`;
    const crowd = Array.from({ length: 30 }, (_, at) => [`c${at}`, { text: text(at), session: "s" }]);
    const search = await stored({ alone: `${text(50)} ${word(60)}`, ...Object.fromEntries(crowd) });
    expect(idsOf(await search("walrus"))).toContain("alone");
  });

  it("shows the lines under a heading that matches, at the length that is asked for", async () => {
    const answer = `The worker held the lock while it slept, ${FILLER}. It now lets go before every pause of over a second.`;
    const search = await stored({
      a: `${`${FILLER}. `.repeat(9)}\n\n## Stalled invoices\n${answer}\n\n${`${FILLER}. `.repeat(9)}`,
    });
    expect((await search("why were invoices stalled")).hits[0].snippet).toContain(answer);
    const [{ snippet }] = (await search("why were invoices stalled", { snippetLength: 400 })).hits;
    expect(snippet.length).toBeGreaterThan(550);
    expect(snippet.length).toBeLessThan(610);
  });

  it("shows what a terse reply answers, also under a filter, until that is forgotten", async () => {
    const choices = "Shall I (a) retry, (b) queue it, or (c) drop the cache?";
    const search = await stored({
      asked: said("assistant", `${FILLER}. `.repeat(9) + choices),
      terse: said("user", "no, do c"),
    });
    const [{ snippet, project }] = (await search("no, do c", { roles: ["user"] })).hits;
    expect(snippet).toMatch(/^no, do c\n\[in reply to: …/);
    expect(snippet).toContain(choices);
    await archive.forget({ project, documents: ["asked"] });
    expect((await search("no, do c")).hits).toMatchObject([{ snippet: "no, do c" }]);
  });
});
