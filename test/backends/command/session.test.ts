import { join } from "node:path";
import { Clock, Effect } from "effect";
import { describe, expect, it } from "vitest";
import { openSession, probe } from "../../../backends/command/backend.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { untilEnded } from "../../support/processes.js";
import { pidsIn, specOf, unruly } from "./unruly.js";

const kettle = { id: "a", project: "p", session: "s", kind: "message", createdAt: 1, text: "kettle" };

/** Gives the outcome of each query: its hits' ids, or its error. */
const outcomes = (command, queries, limits = {}) =>
  Effect.gen(function* () {
    const spec = { ...specOf(command, limits), operations: ["put", "search"] };
    const session = yield* openSession(spec, tempFolder(), () => Effect.void);
    yield* session.put([kettle]);
    return yield* Effect.forEach(queries, (query) =>
      session.ready.pipe(
        Effect.zipRight(session.ask("search", { query, project: "p", before: null, limit: 5 })),
        Effect.map(({ hits }) => hits.map(({ documentId }) => documentId)),
        Effect.merge,
      ),
    );
  }).pipe(Effect.scoped);

describe.skipIf(process.platform === "win32")("a backend that misbehaves", () => {
  it.each([
    ["hang", "timeout", "did not answer search within 2 s"],
    ["crash", "crash", "exited with code 3; its stderr ends: last words of none …"],
    ["noise", undefined, "log to stderr): loading [2Jmodel"],
    ["flood", undefined, "more than 16 MiB on stdout"],
    ["blanks", undefined, "more than 16 MiB on stdout"],
    ["stderr", undefined, "more than 16 MiB on stderr"],
    ["refuse", undefined, "answered search with an error: not today"],
  ])("with %s loses that case, keeps its documents and leaves no process", async (fault, kind, reason) => {
    const pids = tempFile("pids", "");
    const limits = { timeoutSeconds: fault === "hang" ? 2 : 30 };
    const [error, next] = await Effect.runPromise(outcomes(unruly("none", pids), [fault, "kettle"], limits));
    expect([error.kind, error.reason, next]).toEqual([kind, expect.stringContaining(reason), ["a"]]);
    expect(pidsIn(pids).length).toBeGreaterThan(1);
    await Promise.all(pidsIn(pids).map(untilEnded));
  });

  it("is told which field of its result is wrong", async () => {
    const [error] = await Effect.runPromise(outcomes(unruly(), ["shape"]));
    expect(error.reason).toBe(
      'gave a wrong result for search: field "hits[0].documentId": is missing; a hit needs it, or "text", or "sources"',
    );
  });

  it("is given up after five faults and five minutes without an answer, and no sooner", async () => {
    const [real, faults] = [Clock.make(), (count) => Array(count).fill("crash")];
    let now = 0;
    const slow = Object.create(real, { currentTimeMillis: { value: Effect.sync(() => (now += 100_000)) } });
    const seen = await Effect.runPromise(
      Effect.withClock(outcomes(unruly(), [...faults(4), "kettle", ...faults(5), "kettle"]), slow),
    );
    expect([seen[4], seen[10].reason]).toEqual([["a"], expect.stringContaining("answered nothing for 5 minutes")]);
  });

  it.each([
    ["no-such-program", "exited with code 127"],
    ["yes", "printed what is no reply"],
    ["sleep 600", "did not answer capabilities within 1 s"],
    [`read x; echo '{"id":1,"result":{"protocol":3,"operations":[]}}'`, "this recallgate speaks protocol 1"],
    [`read x; echo '{"id":1,"result":{"protocol":1,"operations":["search"]}}'`, 'must list "put" and "search"'],
  ])("is refused at the start as %s", async (command, reason) => {
    const spec = specOf(command, { startSeconds: command.startsWith("sleep") ? 1 : 30 });
    const error = await Effect.runPromise(Effect.flip(probe(spec, join(tempFolder(), "store"))));
    expect(error.reason).toContain(reason);
  });
});
