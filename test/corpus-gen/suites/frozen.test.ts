import { createHash } from "node:crypto";
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect, Schema } from "effect";
import { describe, expect, it } from "vitest";
import {
  FROZEN_SUITES,
  freezeSuites,
  frozenFolder,
  frozenSuite,
  regenerated,
  SUITE_GENERATORS,
  UNCOMMITTED_SUITES,
} from "../../../corpus-gen/suites/frozen.js";
import { SuiteLine } from "../../../schemas/evaluation/suite.js";
import { tempFolder } from "../../support/files.js";

const sha256 = (path) => createHash("sha256").update(readFileSync(path)).digest("hex");
const hashes = (folder) => readdirSync(folder).map((file) => [file, sha256(join(folder, file))]);

describe("frozen suites", () => {
  it("are what their generators write, byte for byte", () => {
    const folder = tempFolder();
    freezeSuites(folder);
    expect(hashes(folder)).toEqual(hashes(frozenFolder()));
  });

  it.each(FROZEN_SUITES.filter((name) => !UNCOMMITTED_SUITES.includes(name)))(
    "%s has its fingerprint and follows the suite format",
    async (name) => {
      const { path, fingerprint } = await Effect.runPromise(frozenSuite(name));
      expect(fingerprint).toBe(sha256(path));
      const decode = Schema.decodeSync(Schema.parseJson(SuiteLine), { onExcessProperty: "error" });
      const [header, ...rest] = readFileSync(path, "utf8")
        .trimEnd()
        .split("\n")
        .map((line) => decode(line));
      expect(header).toMatchObject({ type: "suite", name });
      expect(new Set(rest.map(({ id }) => id)).size).toBe(rest.length);
    },
  );

  it("share no project across suites and seeds, so that they can be planted in one store", () => {
    const projects = Object.values(SUITE_GENERATORS).flatMap((generate) =>
      [1, 2].flatMap((seed) => [...new Set(generate(seed).flatMap(({ project }) => project ?? []))]),
    );
    expect(new Set(projects).size).toBe(projects.length);
  });

  it("that are generated again are refused if that gives other bytes", async () => {
    const folder = tempFolder();
    const manifest = JSON.parse(readFileSync(join(frozenFolder(), "manifest.json"), "utf8"));
    manifest.suites["structural-history"].seed += 1;
    writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
    const { message } = await Effect.runPromise(Effect.flip(regenerated("structural-history", folder)));
    expect(message).toContain("has changed since it was frozen");
  });

  it.each([
    ["exact-anchors.jsonl", (path) => appendFileSync(path, "\n"), "has changed since it was frozen"],
    ["exact-anchors.jsonl", (path) => rmSync(path), "no such file"],
    ["manifest.json", (path) => writeFileSync(path, '{"format":1,"suites":{}}'), 'lists no suite "exact-anchors"'],
    ["manifest.json", (path) => writeFileSync(path, '{"format":2,"suites":{}}'), 'field "format"'],
  ])("are refused after damage to %s (%#)", async (file, damage, reason) => {
    const folder = tempFolder();
    cpSync(frozenFolder(), folder, { recursive: true });
    damage(join(folder, file));
    const { message } = await Effect.runPromise(Effect.flip(frozenSuite("exact-anchors", folder)));
    expect(message).toContain(join(folder, file));
    expect(message).toContain(reason);
  });
});
