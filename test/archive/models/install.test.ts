import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, it } from "vitest";
import type { ArchiveClient } from "../../../api/promises.js";
import { doc, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

const asked: string[] = [];
let status = 200;
const hub = createServer((request, response) => {
  asked.push(request.url);
  response.writeHead(status).end("{}");
});
let archive: ArchiveClient;

beforeAll(async () => {
  await once(hub.listen(0, "127.0.0.1"), "listening");
  process.env.HF_ENDPOINT = `http://127.0.0.1:${hub.address().port}/`;
  archive = await localArchive();
});
afterAll(() => void hub.close());

it("downloads nothing, starts nothing and says nothing of models unless asked", async () => {
  await archive.put([doc("a", "a note")]);
  expect(Object.keys(await archive.search({ query: "note" })).sort()).toEqual(["behind", "hits"]);
  expect(await archive.modelsStatus()).toMatchObject({ enabled: false, state: "off", pid: null });
  expect(asked).toEqual([]);
});

it.each([
  [200, /hash is \w+, not \w+, so it is damaged or another file/],
  [404, /answered 404.*HF_ENDPOINT/],
])("asks for a pinned revision, and keeps nothing of a wrong answer with status %i", async (answer, message) => {
  status = answer;
  const folder = tempFolder();
  await expect(archive.enableModels({ folder })).rejects.toThrow(message);
  expect(asked.at(-1)).toMatch(/^\/sentence-transformers\/all-MiniLM-L6-v2\/resolve\/[0-9a-f]{40}\/config.json$/);
  expect(readdirSync(folder)).toEqual([]);
  expect(await archive.modelsStatus()).toMatchObject({ enabled: false });
});

it("names the file that a folder of models lacks", async () => {
  await expect(archive.enableModels({ folder: tempFolder(), from: tempFolder() })).rejects.toThrow(
    /config\.json.*at revision \w+, and is missing/,
  );
});
