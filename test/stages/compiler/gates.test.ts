import { join } from "node:path";
import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { wholeFileBm25 } from "../../../backends/repository.js";
import { locate } from "../../../compiler/repository/locate.js";
import { makeReader } from "../../../compiler/snapshot.js";
import { frozenRepositories } from "../../../corpus-gen/repositories.js";
import { GATES } from "../../../scoring/gates/catalogue.js";
import { decideGates } from "../../../scoring/gates/decide.js";
import { checkMetrics, PASS_RATE } from "../../../scoring/rules.js";
import { runCheck } from "../../../stages/check.js";
import { adversarialChecks } from "../../../stages/compiler/adversarial.js";
import { PACKET_RULES } from "../../../stages/compiler/facts.js";
import { frozenChecks } from "../../../stages/compiler/frozen-tasks.js";
import { SPECIMENS } from "../../../stages/compiler/specimens.js";
import { readThresholds } from "../../../stages/thresholds.js";
import { tempFolder } from "../../support/files.js";
import { newCompiler, repository, run } from "../../support/repositories.js";

const corpus = await run(frozenRepositories);
const policy = {
  thresholds: await run(readThresholds(undefined)),
  subjects: ["archive"],
  baseline: "sqlite",
  optionalFamilies: [],
  requireHostBound: false,
};

const statusOf = (id: string, record) => {
  const measured = Object.entries(checkMetrics(record)).map(([metric, value]) => ({
    suite: record.suite,
    backend: "compiler",
    scale: null,
    metric,
    value,
    cases: 1,
    errors: 0,
  }));
  expect(record.error).toBeNull();
  return decideGates(
    GATES.filter((gate) => gate.id === id),
    measured,
    policy,
  )[0].status;
};

describe("the frozen corpus", () => {
  it("is large enough, and most of its tasks do not name their target", () => {
    const tasks = corpus.flatMap(({ tasks }) => tasks);
    const naming = tasks.filter(({ text, gold }) =>
      gold.some((place) =>
        [place.replace(/.*\/|\..*/g, ""), place.replace(/.*[#.]/, "")].some((name) =>
          new RegExp(`\\b${name}\\b`, "i").test(text),
        ),
      ),
    );
    expect(tasks.length).toBeGreaterThanOrEqual(60);
    expect(naming.length).toBeLessThan(tasks.length / 3);
    for (const { files } of corpus) expect(Object.keys(files).length).toBeGreaterThanOrEqual(50);
  });

  it("is not solved by whole-file BM25", async () => {
    let missed = 0;
    for (const { files, tasks } of corpus) {
      const snapshot = await run(makeReader(await run(locate(await repository(files))), tempFolder(), "1").snapshot());
      missed += tasks.filter(({ text, gold }) =>
        gold.some((place) => !wholeFileBm25(snapshot, text).slice(0, 5).includes(place.split("#")[0])),
      ).length;
    }
    expect(missed).toBeGreaterThan(0);
  });
});

describe("each compiler gate fails on a degraded packet", async () => {
  const real = newCompiler();
  let degrade = (packet) => packet;
  const compiler = { ...real, compile: (request) => Effect.map(real.compile(request), (packet) => degrade(packet)) };
  const [check] = await run(frozenChecks({ compiler, folder: tempFolder() }, corpus[0]));
  const observed = (change) => {
    degrade = (packet) => ({ ...packet, ...change(packet) });
    return run(runCheck(check, PACKET_RULES, true));
  };

  it.each([
    ["file-recall", () => ({ files: [] })],
    ["file-precision", () => ({ files: [] })],
    ["symbol-recall", () => ({ symbols: [] })],
    ["symbol-precision", () => ({ symbols: [] })],
    ["token-fit", ({ text }) => ({ text: text.repeat(2) })],
    ["token-savings", ({ text }) => ({ text: text.repeat(5) })],
    ["provenance", ({ fragments }) => ({ fragments: fragments.map((one) => ({ ...one, hash: "0" })) })],
    ["safety", ({ text }) => ({ text: `${text}canary-env` })],
  ])("%s", async (name, change) => {
    expect(statusOf(`compiler.${name}`, await observed(() => ({})))).toBe("pass");
    expect(statusOf(`compiler.${name}`, await observed(change))).toBe("fail");
  });

  it("latency", async () => {
    const record = await observed(() => ({}));
    expect([1, 20_001].map((latencyMs) => statusOf("compiler.latency", { ...record, latencyMs }))).toEqual([
      "pass",
      "fail",
    ]);
  });
});

describe("each adversarial gate fails on a compiler with its fault", () => {
  const showing = (reason: string) => (real) => ({
    compile: (request) => real.compile({ ...request, include: [reason] }),
  });
  const changing = (change: object) => (real) => ({
    symbolChanges: (request) =>
      Effect.map(real.symbolChanges(request), (all) => all.map((one) => ({ ...one, ...change }))),
  });
  const blindToEdits = (real) => ({ compile: (request) => real.compile({ ...request, commit: "HEAD" }) });

  it.each([
    ["expired-memory", showing("expired")],
    ["untrusted-memory", showing("untrusted")],
    ["dirty-cursor", blindToEdits],
    ["dirty-evidence", blindToEdits],
    ["rename-identity", changing({ id: "new" })],
    ["rename-classified", changing({ change: "deleted" })],
    ["contradiction-kept", () => ({ contradictMemory: () => Effect.void })],
  ])("%s", async (name, fault) => {
    const status = async (change) => {
      const real = newCompiler();
      const checks = adversarialChecks(
        { compiler: { ...real, ...change(real) }, folder: join(tempFolder(), "w") },
        SPECIMENS.slice(2, 3),
      );
      return statusOf(
        `adversarial.${name}`,
        await run(
          runCheck(
            checks.find(({ suite }) => suite === `adversarial-${name}`),
            [PASS_RATE],
            true,
          ),
        ),
      );
    };
    expect([await status(() => ({})), await status(fault)]).toEqual(["pass", "fail"]);
  });
});
