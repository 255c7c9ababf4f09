import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { compareRuns } from "../../analysis/compare.js";
import { normalise, openDataset } from "../../datasets/dataset.js";
import { noChromium, startChromium } from "../support/browser.js";
import { caseRecord } from "../support/case-records.js";
import { recallgate, started } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { run } from "../support/repositories.js";
import { gateRow, storeRun } from "../support/stored-runs.js";

const MARKUP = `"><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>&amp;`;
const NUMBERS = Array.from({ length: 60 }, (_, at) => at);
const GATE = "own.notes.backend.mrr.min";

const idOf = (at: number) => (at === 7 ? MARKUP : `q${at}`);
const tagsOf = (at: number) => (at === 7 ? [MARKUP] : [at % 2 ? "odd" : "even"]);
const textOf = (at: number) =>
  at === 7 ? `${MARKUP}\nsecond line` : `The zebra number ${at} lives in pen ${100 + at}.`;
const questionOf = (at: number) => (at === 7 ? `${MARKUP}?` : `Where does zebra ${at} live?`);

const out = tempFolder();
const nights = {};
let viewer: ReturnType<typeof started>;
let url: string;

/** `ranks` moves some cases' gold from the top, or gives them an error. */
const night = async (suite: object, id: string, day: number, ranks: Record<number, number | string>) => {
  const records = NUMBERS.map((at) => {
    const rank = ranks[at] ?? 1;
    const hits = [1, 2, 3, 4]
      .map((step) => `d${(at + step) % NUMBERS.length}`)
      .toSpliced(Number(rank) - 1, 0, `d${at}`);
    const outcome = typeof rank === "string" ? { observed: [], error: rank } : {};
    return caseRecord([`d${at}`], hits, {
      suite: "notes",
      caseId: idOf(at),
      tags: tagsOf(at),
      latencyMs: at,
      ...outcome,
    });
  });
  const value = NUMBERS.reduce((total, at) => total + (1 / Number(ranks[at] ?? 1) || 0), 0) / NUMBERS.length;
  const status = value < 0.95 ? "fail" : "pass";
  const gates = [gateRow({ id: GATE, value, threshold: 0.95, status, cases: NUMBERS.length })];
  nights[id] = await storeRun(out, id, day, records, { status, gates, suites: [suite] });
};

beforeAll(async () => {
  const place = { project: "p", session: "s", kind: "message", createdAt: 1 };
  const lines = NUMBERS.flatMap((at) => [
    { type: "document", id: `d${at}`, ...place, text: textOf(at) },
    { type: "case", id: idOf(at), project: "p", query: questionOf(at), gold: [{ documentId: `d${at}` }] },
  ]);
  const path = join(tempFolder(), "notes.jsonl");
  writeFileSync(
    path,
    [{ type: "suite", format: 1, name: "notes" }, ...lines].map((line) => JSON.stringify(line)).join("\n"),
  );
  const suite = await run(normalise(await run(openDataset(path)), join(tempFolder(), "copy.jsonl")));
  const broken = { 2: 5, 3: 2, 4: 3, 7: 4, 11: "timeout" };
  await night(suite, "monday", 1, { 9: 2 });
  await night(suite, "tuesday", 2, { 9: 2 });
  await night(suite, "wednesday", 3, broken);
  await night(suite, "thursday", 4, broken);
  viewer = started(["view", "--out", out, "--dataset", path]);
  url = String((await once(viewer.child.stdout, "data"))[0]).trim();
});

afterAll(() => viewer.child.kill() && viewer.ended);

const answerTo = async (path: string, headers = {}, method = "GET") => {
  const { hostname, port } = new URL(url);
  const [response] = await once(request({ hostname, port, path, headers, method }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
};

it("listens on loopback, and answers only its own host name and token", async () => {
  const { hostname, port, pathname } = new URL(url);
  expect([hostname, pathname]).toEqual(["127.0.0.1", expect.stringMatching(/^\/[0-9a-f]{32}\/$/)]);
  const welcome = await answerTo(pathname, { host: `localhost:${port}` });
  expect(welcome).toMatchObject({ status: 200, body: expect.stringContaining("thursday") });
  expect(welcome.headers["content-security-policy"]).toContain("default-src 'none'");
  const refused = [
    await answerTo("/"),
    await answerTo("/style.css"),
    await answerTo(`/${"0".repeat(32)}/cases`),
    await answerTo(pathname, { host: `other.example:${port}` }),
    await answerTo(pathname, { host: "127.0.0.1:1" }),
  ];
  for (const { status, body } of refused) expect([status, /thursday|[0-9a-f]{32}/.test(body)]).toEqual([403, false]);
});

it.each([
  ["../../package.json", 404, "no such page"],
  ["inspect", 404, "no such page"],
  ["cases?after=../runs/monday", 400, "no finished run"],
  ["cases?sort=1;DROP", 400, "sort"],
  ["cases?tag=')--", 200, "No case passes"],
  ["cases?page=999", 200, "51–60 of 60"],
  ["case?row=999", 400, "no such case"],
  ["trend?id=other", 400, "No run has the gate"],
])("answers %s with %i", async (page, status, words) => {
  expect(await answerTo(new URL(url).pathname + page)).toMatchObject({ status, body: expect.stringContaining(words) });
});

it("names a port that is taken", async () => {
  const { code, stderr } = await recallgate(["view", "--out", out, "--port", new URL(url).port]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("choose another --port")]);
});

describe.skipIf(noChromium)("in Chromium", () => {
  let browser: import("playwright-core").Browser;
  let page: import("playwright-core").Page;
  const complaints: string[] = [];

  beforeAll(async () => {
    browser = await startChromium();
    page = await browser.newPage();
    page.on("pageerror", ({ message }) => complaints.push(message));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("request", (sent) => sent.url().startsWith(url) || complaints.push(sent.url()));
  });
  afterAll(async () => {
    await browser?.close();
    expect(complaints).toEqual([]);
  });

  const leave = (act: () => Promise<unknown>) => Promise.all([page.waitForEvent("load"), act()]);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const go = (...keys: string[]) => leave(() => press(...keys));
  const listed = () => page.locator("tbody [data-stop]").allTextContents();
  const shown = (selector: string) => page.locator(selector).allInnerTexts();

  it("goes from two runs to a case and back with the keyboard alone", async () => {
    await page.goto(url);
    expect(await listed()).toEqual(["thursday", "wednesday", "tuesday", "monday"]);
    await go("j", "j", "a", "j", "j", "b", "c");
    expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({ before: "monday", after: "wednesday" });
    expect((await listed()).slice(0, 5)).toEqual(["q2", MARKUP, "q4", "q3", "q11"]);
    await expect.poll(async () => (await shown(".asked"))[0]).toBe(questionOf(2));

    await go("j", "Enter");
    expect(await shown("h1")).toEqual([questionOf(2)]);
    expect(await shown(".column h3")).toEqual(["Found at rank 1", "Found at rank 5"]);
    expect(await shown(".marked .text")).toEqual([textOf(2), textOf(2), textOf(2)]);
    await go("n");
    await go("n");
    expect(await shown("h1")).toEqual([questionOf(4)]);
    await go("u");
    await expect.poll(() => shown(":focus")).toEqual(["q4"]);
    await go("n");
    expect(await listed()).toHaveLength(10);
    await go("/", "q", "5", "9", "Enter");
    expect(await listed()).toEqual(["q59"]);
  });

  it("filters by change, tag and error, sorts, and counts as compare does", async () => {
    await page.goto(`${url}cases?before=monday&after=wednesday`);
    const { worse, better } = (await run(compareRuns(nights.monday, nights.wednesday, { limit: 0 }))).comparison.cases;
    expect(await shown(".tabs a")).toEqual(["all 60", `worse ${worse}`, "error 1", `better ${better}`, "same 54"]);
    await leave(() => page.getByRole("link", { name: "worse" }).click());
    await page.getByLabel("Tag").focus();
    await press("e");
    await go("Enter");
    expect(await listed()).toEqual(["q2", "q4"]);
    await leave(() => page.getByRole("link", { name: "Time" }).click());
    expect(await listed()).toEqual(["q4", "q2"]);

    await page.goto(`${url}cases?after=wednesday`);
    await leave(() => page.getByLabel("Error").selectOption("timeout"));
    expect(await listed()).toEqual(["q11"]);
  });

  it("follows a gate's trend to the run where it moved", async () => {
    await page.goto(url);
    await leave(() => page.getByRole("link", { name: GATE }).first().click());
    expect(await shown(".move")).toEqual([expect.stringMatching(/Began to fail.*in run wednesday, after tuesday/s)]);
    await go("m");
    const chosen = [await page.getByLabel("Before").inputValue(), await page.getByLabel("After").inputValue()];
    expect([chosen, (await listed())[0]]).toEqual([["tuesday", "wednesday"], "q2"]);
  });

  it("shows a case's id, tag, question and documents as text", async () => {
    await page.goto(`${url}cases?before=monday&after=wednesday`);
    await leave(() => page.getByLabel("Tag").selectOption(MARKUP));
    await expect.poll(() => shown(".asked")).toEqual([questionOf(7)]);
    expect([await listed(), await shown("td.tags")]).toEqual([[MARKUP], [MARKUP]]);
    expect(await page.locator("img, body script").count()).toBe(0);
    await go("j", "Enter");
    expect([await shown("h1"), (await shown(".marked .text"))[0]]).toEqual([[questionOf(7)], textOf(7)]);
    expect([await page.locator("img, body script").count(), await page.title()]).toEqual([0, `${MARKUP}: recallgate`]);
  });

  it("follows light and dark", async () => {
    await page.goto(url);
    const brightness = async (colorScheme: "light" | "dark") => {
      await page.emulateMedia({ colorScheme });
      const colours = await page.evaluate(() =>
        ["backgroundColor", "color"].map((name) => getComputedStyle(document.body)[name]),
      );
      return colours.map((colour) => Number(/\d+/.exec(colour)[0]) > 128);
    };
    expect([await brightness("light"), await brightness("dark")]).toEqual([
      [true, false],
      [false, true],
    ]);
  });
});
