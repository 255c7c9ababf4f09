import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tempFolder } from "../../support/files.js";
import { recallgate } from "../../support/in-process.js";
import { BEIR_FILES, folderOf, under } from "../../support/packed.js";

it("goes from a CSV and a folder of Markdown to a gated run in two commands", async () => {
  const animals = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay"];
  const cwd = folderOf({
    "questions.csv": `Frage;expected;note\n${animals.map((name) => `Where is the ${name}?;${name};`).join("\n")}`,
    ...Object.fromEntries(animals.map((name, at) => [`docs/${name}.md`, `# ${name}\n\nIn pen ${at}.`])),
  });
  const flags = ["--documents", "docs", "--column", "question=Frage", "--backend", "sqlite"];
  expect((await recallgate(["init", "--dataset", "questions.csv", ...flags], { cwd })).code).toBe(0);
  const { code, json } = await recallgate(["run", "quick", "--json"], { cwd });
  expect(code).toBe(0);
  expect(json().gates).toContainEqual(
    expect.objectContaining({ id: "own.questions.sqlite.mrr.maxDrop", status: "pass", value: 1, cases: 10 }),
  );
  expect(json().suites[0].warnings).toEqual([expect.stringContaining('not read: "note"')]);
});

it("adds what it can of a folder, and then takes the name", async () => {
  const env = { RECALLGATE_DATASETS: tempFolder() };
  // The folder is called as the data set, but is none.
  const cwd = folderOf({ "scifact/notes.txt": "" });
  const run = (...args: string[]) => recallgate(args, { cwd, env });
  expect(await run("eval", "--dataset", "locomo")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("datasets get locomo"),
  });

  const added = await run(
    "datasets",
    "add",
    "all",
    folderOf({ ...under("scifact", BEIR_FILES), "coding-history/questions.jsonl": "" }),
  );
  expect(added.code).toBe(2);
  expect(added.stderr).toMatch(/Licence: CC BY 4.0.*1 of 2 could not be added.*a clone of entireio\/cli/s);
  const { datasets } = (await run("datasets", "list", "--json")).json();
  expect(datasets.filter(({ cached }) => cached)).toMatchObject([{ name: "scifact", documents: 2, cases: 1 }]);

  await run("init", "--dataset", "scifact", "--backend", "sqlite");
  expect(JSON.parse(readFileSync(join(cwd, "recallgate.config.json"), "utf8")).datasets).toEqual({
    scifact: { path: "scifact" },
  });
  expect((await run("eval", "--dataset", "scifact", "--json")).json()).toMatchObject({
    dataset: { name: "scifact" },
    backends: { sqlite: { metrics: { mrr: 1 } } },
  });
  expect((await run("datasets", "remove", "scifact")).code).toBe(0);
  expect((await run("datasets", "remove", "scifact")).code).toBe(2);
});
