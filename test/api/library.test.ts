import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { tempStore } from "../support/archive.js";

const PROGRAM = `
  import { AdmissionError, connect } from "recallgate";
  const archive = await connect({ store: process.argv[1] });
  const note = { id: "n", project: "p", session: "s", kind: "note", createdAt: "2025-01-31", text: "Deploys freeze on Fridays." };
  await archive.put([note]);
  const { hits } = await archive.search({ query: "when are deploys frozen", project: "p" });
  const refusal = await archive.put([{ ...note, id: "" }]).catch((error) => error);
  console.log(JSON.stringify([(await archive.recall({ locator: hits[0].locator })).text, refusal instanceof AdmissionError, refusal.field]));
`;

it("serves a program that imports the package by name, and lets it end without closing", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", PROGRAM, tempStore()]);
  expect(JSON.parse(stdout)).toEqual(["Deploys freeze on Fridays.", true, "id"]);
});
