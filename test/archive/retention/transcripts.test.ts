import { mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Chunk, Effect, FastCheck, Stream } from "effect";
import { describe, expect, test } from "vitest";
import { listFiles } from "../../../api/import/files.js";
import { importFiles } from "../../../api/import/import.js";
import { openInProcess } from "../../../archive/handlers.js";
import { PREFIX, settingKey, under } from "../../../archive/store/keys.js";
import * as Rocks from "../../../archive/store/rocks.js";
import { doc, exported, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";
import { CWD, claude, importing } from "../../support/transcripts.js";

interface Said {
  readonly text: string;
  readonly time: number;
  readonly by: string;
}

interface Session {
  readonly id: string;
  readonly parent: Session | undefined;
  readonly startedAt: number;
  readonly cwd: string;
  /** With what it replays. */
  readonly history: ReadonlyArray<Said>;
}

let clock = Date.UTC(2020, 0, 1);
const tick = () => {
  clock += 60_000;
  return clock;
};
const iso = (time: number) => new Date(time).toISOString();
const uuid7 = (time: number) => `${time.toString(16).padStart(12, "0").replace(/.{8}/, "$&-")}-7000-8000-000000000000`;

/** A session that replays its parent and then says one thing. */
const session = (parent?: Session, cwd = parent?.cwd ?? CWD): Session => {
  const startedAt = tick();
  const id = uuid7(startedAt);
  const own = { text: `The cluster of ${id} was moved to rack QZ7X.`, time: tick(), by: id };
  return { id, parent, startedAt, cwd, history: [...(parent?.history ?? []), own] };
};
const wordsOf = ({ history }: Session) => history.at(-1).text;

const claudeWith =
  (replay: (said: Said, parent: Session, id: string) => object) =>
  ({ id, parent, cwd, history }: Session) =>
    history.map((said) =>
      claude("user", said.text, {
        uuid: `${said.by} ${said.time}`,
        sessionId: id,
        cwd,
        timestamp: iso(said.time),
        ...(said.by !== id && replay(said, parent, id)),
      }),
    );

const codexWith =
  (hasTurns: boolean) =>
  ({ id, parent, cwd, startedAt, history }: Session) => {
    const line = (time: number, type: string, payload: object) => ({ timestamp: iso(time), type, payload });
    const headers = (one: Session | undefined) =>
      one
        ? [line(startedAt, "session_meta", { id: one.id, cwd, forked_from_id: one.parent?.id }), ...headers(one.parent)]
        : [];
    return [
      ...headers({ id, parent } as Session),
      ...history.flatMap(({ text, time }) => {
        const at = Math.max(time, startedAt);
        return [
          ...(hasTurns ? [line(at, "event_msg", { type: "task_started", turn_id: uuid7(time) })] : []),
          line(at, "response_item", { type: "message", role: "user", content: [{ type: "input_text", text }] }),
        ];
      }),
    ];
  };

/** Transcripts that say where their replay ends. */
const MARKED = {
  "Claude Code's forks": claudeWith(({ by, time }, { id }) => ({
    forkedFrom: { sessionId: id, messageUuid: `${by} ${time}` },
  })),
  "Claude Code's forks whose records have new ids": claudeWith(({ time }, parent, id) => ({
    uuid: `${id} ${time}`,
    forkedFrom: { sessionId: parent.id, messageUuid: `${parent.id} ${time}` },
  })),
  "Claude Code's sessions resumed under their old id": claudeWith(({ by }) => ({ sessionId: by })),
  "Codex's forks": codexWith(true),
  "Pi's branches": ({ id, parent, cwd, startedAt, history }: Session) => [
    { type: "session", id, cwd, timestamp: iso(startedAt), parentSession: parent && `/pi/1_${parent.id}.jsonl` },
    ...history.map(({ text, time }) => ({
      type: "message",
      timestamp: iso(time),
      message: { role: "user", content: text },
    })),
  ],
};
const UNMARKED = {
  "Claude Code's sessions resumed under a new id": claudeWith(() => ({})),
  "Codex's forks without turns": codexWith(false),
};
const forked = MARKED["Claude Code's forks"];
const resumed = UNMARKED["Claude Code's sessions resumed under a new id"];

const onDisk = (store: string, text: string) =>
  readdirSync(store, { recursive: true, withFileTypes: true }).some(
    (entry) =>
      entry.isFile() && entry.name !== "LOCK" && readFileSync(join(entry.parentPath, entry.name)).includes(text),
  );

const opened = async (records: (session: Session) => object[] = forked) => {
  const store = await importing();
  return {
    ...store,
    /** Reads each file from its start. */
    bring: async (...sessions: Session[]) => {
      rmSync(join(store.store, "transcripts"), { recursive: true, force: true });
      for (const one of sessions) await store.run({ paths: [store.write(`${one.id}.jsonl`, ...records(one))] });
    },
    /** Superseded versions too. */
    stored: async (family?: ReadonlyArray<Session>) =>
      (await exported(store.archive)).filter(({ text }) => family?.some((one) => wordsOf(one) === text) ?? true),
  };
};
const distinctTexts = (documents: ReadonlyArray<{ text: string }>) =>
  [...new Set(documents.map(({ text }) => text))].sort();

/** Four sessions: for each but the first, which earlier one it replays, and whether it works in another folder. */
const families = FastCheck.array(FastCheck.tuple(FastCheck.nat(5), FastCheck.boolean()), {
  minLength: 3,
  maxLength: 3,
});
const familyOf = (links: ReadonlyArray<[number, boolean]>) => {
  const family = [session()];
  for (const [parent, elsewhere] of links)
    family.push(session(family[parent % family.length], elsewhere ? `/other/${family.length}` : undefined));
  return family;
};
const orders = FastCheck.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });

describe.each(Object.entries({ ...MARKED, ...UNMARKED }))("%s", (name, records) => {
  test("lose the words of forgotten sessions and no others, in any order of events", async () => {
    const { archive, bring, stored, store } = await opened(records);
    const gone: string[] = [];
    const forgets = FastCheck.array(FastCheck.tuple(FastCheck.nat(3), FastCheck.nat(3)), {
      minLength: 1,
      maxLength: 3,
    });
    await FastCheck.assert(
      FastCheck.asyncProperty(families, orders, forgets, orders, async (links, order, planned, again) => {
        const family = familyOf(links);
        const forgotten = new Set<Session>();
        for (const [step, next] of order.entries()) {
          await bring(family[next]);
          for (const [when, which] of planned) {
            // An unmarked replay is known for one only when the session that it replays is there too.
            if (step !== (name in MARKED ? when : 3)) continue;
            const target = family[order[which % (step + 1)]];
            await archive.forget({ session: target.id });
            forgotten.add(target);
            expect(
              (await stored(family)).filter((one) => one.session === target.id || one.text === wordsOf(target)),
            ).toEqual([]);
          }
        }
        const expected = family
          .filter((one) => !forgotten.has(one))
          .map(wordsOf)
          .sort();
        expect(distinctTexts(await stored(family))).toEqual(expected);
        await bring(...again.map((at) => ({ ...family[at], cwd: "/moved" })));
        expect(distinctTexts(await stored(family))).toEqual(expected);
        gone.push(...[...forgotten].map(wordsOf));
      }),
      { seed: 16, numRuns: 15 },
    );
    expect((await archive.status()).forgotten).toBeGreaterThan(0);
    await archive.compact();
    expect(gone.filter((text) => onDisk(store, text))).toEqual([]);
  });
});

describe.each(Object.entries(MARKED))("%s whose parent is missing", (_, records) => {
  test("lose the words of the session before it", async () => {
    const { archive, bring, stored } = await opened(records);
    const first = session();
    const missing = session(first);
    const last = session(missing);
    await bring(last, first);
    await archive.forget({ session: first.id });
    expect(distinctTexts(await stored())).toEqual([missing, last].map(wordsOf));
  });

  test("lose its words with it, for good", async () => {
    const { archive, bring, stored } = await opened(records);
    const parent = session();
    const fork = session(parent);
    const [second, sibling] = [session(fork), session(parent)];
    await bring(second, fork);
    await archive.forget({ session: parent.id });
    await bring(sibling, parent, fork, second);
    expect(distinctTexts(await stored())).toEqual([fork, second, sibling].map(wordsOf));
  });

  test("still know whose words they hold after the session between them is forgotten", async () => {
    const { archive, bring, stored } = await opened(records);
    const parent = session();
    const fork = session(parent);
    const second = session(fork);
    await bring(fork, second);
    await archive.forget({ session: fork.id });
    expect(distinctTexts(await stored())).toEqual([parent, second].map(wordsOf));
    await archive.forget({ session: parent.id });
    expect(distinctTexts(await stored())).toEqual([wordsOf(second)]);
  });
});

test("a parent takes over its words from a forgotten session that replayed them unmarked", async () => {
  const { archive, bring, documents } = await opened(resumed);
  const parent = session();
  const later = session(parent);
  await bring(later, parent);
  const counted = await archive.forget({ session: later.id, dryRun: true });
  expect(counted).toMatchObject({ forgotten: 2, shared: 1 });
  expect(await archive.forget({ session: later.id })).toEqual(counted);
  expect(await documents()).toMatchObject([{ session: parent.id, text: wordsOf(parent) }]);
  expect((await archive.search({ query: "QZ7X", waitMs: 60_000 })).hits).toHaveLength(1);
});

test("a parent that went on after an unmarked fork is known by the age of its file", async () => {
  const { archive, call, write, store, texts } = await importing();
  const now = Date.now();
  const said = (sessionId: string, uuid: string, minute: number) =>
    claude("user", uuid, { sessionId, uuid, timestamp: iso(now + minute * 60_000) });
  const bring = (name: string, bornAtMinute: number, ...records: object[]) => {
    const listing = listFiles([write(name, ...records)]);
    listing.files[0].stats.birthtimeMs = now + bornAtMinute * 60_000;
    return Effect.runPromise(importFiles(call, listing, { store, project: "p", redact: false }));
  };
  await bring("early.jsonl", 2, said("early", "shared", 0), said("early", "of early", 2));
  await archive.forget({ session: "early" });
  await bring("fork.jsonl", 3, said("fork", "shared", 0), said("fork", "of fork", 3));
  await bring("parent.jsonl", 0, said("parent", "shared", 0), said("parent", "of parent", 9));
  await bring("late.jsonl", 4, said("late", "shared", 0), said("late", "of late", 4));
  await archive.forget({ session: "fork" });
  expect(await texts()).toEqual(["shared", "of parent", "of late"]);
  await archive.forget({ session: "parent" });
  expect(await texts()).toEqual(["of late"]);
});

test("forgetting the project of a fork leaves the parent's, and naming a document takes it from both", async () => {
  const { archive, bring, stored } = await opened();
  const parent = session();
  const [fork, other] = [session(parent, "/work/fork"), session(parent, "/work/other")];
  await bring(fork);
  await archive.forget({ project: fork.cwd });
  await bring(parent, other, fork);
  expect(distinctTexts(await stored())).toEqual([parent, other].map(wordsOf));
  await archive.forget({ project: other.cwd, documents: [(await stored([parent]))[0].id] });
  expect(distinctTexts(await stored())).toEqual([wordsOf(other)]);
});

test.each([
  ["is stored", []],
  ["a retention rule has removed", [{ days: 1 }]],
])("a hint's excerpt of a replay that %s goes with the parent", async (_, rules) => {
  const { archive, bring, store } = await opened();
  const parent = session();
  const fork = { ...session(parent), history: parent.history };
  await bring(fork);
  await archive.put(
    ["heron", "otter", "lynx", "ibex"].map((id) => doc(id, `A note about the ${id}.`, { project: CWD })),
  );
  await archive.settle();
  const message = `Where did we move the cluster of ${parent.id}?`;
  const ask = () => archive.hint({ project: CWD, session: "s", now: clock, messageId: "m", message });
  expect((await ask()).hint.text).toContain("QZ7X");
  await bring(parent);
  await archive.retention(rules);
  await archive.forget({ session: "another" });
  expect((await ask()).hint.text).toContain("QZ7X");
  await archive.forget({ session: parent.id });
  await archive.compact();
  expect(await ask()).toMatchObject({ hint: null, reason: "forgotten" });
  expect(onDisk(store, "QZ7X")).toBe(false);
});

describe("a transcript whose project has changed", () => {
  const CHANGES = {
    "its folder has become part of a repository": [() => {}, (root) => mkdirSync(join(root, ".git"))],
    "its repository has become a plain folder": [
      (root) => mkdirSync(join(root, ".git")),
      (root) => rmSync(join(root, ".git"), { recursive: true }),
    ],
    "its repository has moved": [(root) => mkdirSync(join(root, ".git")), (root) => renameSync(root, `${root}-moved`)],
  };

  describe.each(Object.entries(CHANGES))("because %s", (_, [before, change]) => {
    test.each(["before", "after"])("stays forgotten if that was %s the forgetting", async (when) => {
      const { archive, bring, stored } = await opened();
      const root = join(realpathSync(tempFolder()), "shop");
      const one = session(undefined, join(root, "src"));
      mkdirSync(one.cwd, { recursive: true });
      before(root);
      await bring(one);
      if (when === "before") {
        change(root);
        await bring(one);
      }
      await archive.forget({ project: one.cwd });
      if (when === "after") change(root);
      await bring(one);
      expect(await stored()).toEqual([]);
    });
  });

  test("is forgotten with the repository that its folder has joined", async () => {
    const { archive, bring, stored } = await opened();
    const root = realpathSync(tempFolder());
    const one = session(undefined, join(root, "src"));
    mkdirSync(one.cwd);
    await bring(one);
    mkdirSync(join(root, ".git"));
    await archive.forget({ project: root, session: one.id });
    expect(await stored()).toEqual([]);
  });

  test("stays out under another default project, and leaves plain documents of its id alone", async () => {
    const { archive, write, run, documents, texts, store } = await importing();
    write("s1.jsonl", claude("user", "private", { cwd: undefined }));
    await run({ project: "first" });
    const [{ id, createdAt }] = await documents();
    await archive.put([doc(id, "earlier", { project: "unrelated", session: "s1", createdAt })]);
    await archive.forget({ project: "first" });
    rmSync(join(store, "transcripts"), { recursive: true });
    expect(await run({ project: "second" })).toMatchObject({ documents: 0, forgotten: 1 });
    await archive.put([doc(id, "private", { project: "third", createdAt })]);
    expect(await texts()).toEqual(["earlier", "private"]);
  });

  test("is kept out by a store that has its traces in one project only", async () => {
    const [store, { write }] = [tempFolder(), await importing()];
    const [forgotten, kept] = [session(), session()];
    const bring = (cwd: string) => {
      const paths = [forgotten, kept].map((one) => write(`${one.id}.jsonl`, ...forked({ ...one, cwd })));
      return openInProcess(store).pipe(
        Effect.flatMap((call) => importFiles(call, listFiles(paths), { store, project: "p", redact: false })),
        Effect.scoped,
        Effect.runPromise,
      );
    };
    await bring("/old");
    const archive = await localArchive(store);
    await archive.forget({ project: "/old", before: kept.startedAt });
    await archive.close();
    // Format 1 had neither of these.
    await Effect.gen(function* () {
      const { records } = yield* Rocks.Rocks;
      const tombstones = Chunk.toArray(yield* Stream.runCollect(records.scan(under(PREFIX.tombstone))));
      yield* records.write(
        [settingKey("old-tombstones"), ...tombstones.map(({ key }) => key)].map((key) => [key, null]),
      );
    }).pipe(Effect.provide(Rocks.layer(store)), Effect.runPromise);
    expect(await bring("/new/place")).toMatchObject({ documents: 1, forgotten: 1 });
  });
});
