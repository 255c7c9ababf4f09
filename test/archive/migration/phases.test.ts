import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { oddRow } from "../../../corpus-gen/legacy/rows.js";
import { doc } from "../../support/archive.js";
import { legacyFile, localMigration } from "../../support/migration.js";

const REFUSED = { _tag: "StoreError", reason: "migrating" };
const long = doc("long", " ".repeat(8 * 1024 * 1024 + 1));

const WRITES = {
  put: (archive) => archive.put([doc("new", "text")]),
  parts: (archive) => archive.put([long], { inParts: true }),
  forget: (archive) => archive.forget({ documents: ["old"] }),
  retention: (archive) => archive.retention([{ days: 1e6 }]),
  alias: (archive) => archive.aliases({ project: "a", target: "b" }),
};

const copied = async (source = legacyFile([oddRow("old")])) => {
  const migration = await localMigration();
  await migration.start(source);
  return migration;
};

describe("the gate in the commit path", () => {
  it.each(Object.entries(WRITES))(
    "refuses a %s before the verification, and seals with it afterwards",
    async (_, write) => {
      const { archive, verify, status } = await copied();
      await expect(write(archive)).rejects.toMatchObject(REFUSED);
      expect((await verify()).status).toBe("passed");
      await write(archive);
      expect(await status()).toMatchObject({ phase: "rocksdb-authority", rollbackEligible: false });
    },
  );

  it("is not sealed by upkeep, by what stores nothing, or by an automatic write", async () => {
    const { archive, call, verify, status } = await copied();
    await archive.compact();
    await verify();
    await archive.compact();
    await archive.reindex();
    await archive.forget({ documents: ["absent"] });
    await call("stagePart", { upload: "abandoned", offset: 0 }, Buffer.alloc(32 * 1024));
    await expect(archive.put([doc("bad\0", "text")])).rejects.toMatchObject({ _tag: "AdmissionError" });
    for (const document of [doc("new", "text"), long]) {
      await expect(archive.put([document], { automatic: true, inParts: true })).rejects.toMatchObject(REFUSED);
    }
    expect(await status()).toMatchObject({ phase: "offline-ready", rollbackEligible: true });
    await WRITES.put(archive);
    expect(await archive.put([doc("later", "text")], { automatic: true })).toMatchObject([{ status: "stored" }]);
  });

  it("can be sealed after the source was moved away, and takes no second start", async () => {
    const source = legacyFile([oddRow("old")]);
    const { archive, start, verify, status } = await copied(source);
    await verify();
    rmSync(source);
    expect(await status()).toMatchObject({ phase: "offline-ready", rollbackEligible: false });
    await WRITES.put(archive);
    await expect(start(legacyFile([oddRow("old")]))).rejects.toThrow("its migration is complete");
  });

  it("counts forgotten documents and retention rules as a store's contents, but not aliases", async () => {
    const source = legacyFile([oddRow("old")]);
    const [emptied, ruled, aliased] = [await localMigration(), await localMigration(), await localMigration()];
    await WRITES.put(emptied.archive);
    await emptied.archive.forget({ documents: ["new"] });
    await WRITES.retention(ruled.archive);
    await WRITES.alias(aliased.archive);
    for (const { start } of [emptied, ruled]) await expect(start(source)).rejects.toThrow("needs an empty store");
    await aliased.start(source);
    expect((await aliased.status()).phase).toBe("offline-verification");
  });
});
