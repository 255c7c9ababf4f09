import { join } from "node:path";
import { Effect, Stream } from "effect";
import { toPromise } from "../../api/promises.js";
import { mineHistory } from "../../datasets/mining/history.js";
import { suiteDataset } from "../../datasets/suite.js";
import { tempFolder } from "./files.js";

/** The cases of a suite mined from these documents, read back as `eval` reads them. */
export const mine = async (documents: object[], options: object = {}) => {
  const output = join(tempFolder(), "mined.jsonl");
  await toPromise(mineHistory(Stream.fromIterable(documents), { output, limit: 50, windowTokens: 100, ...options }));
  const lines = await toPromise(Effect.flatMap(suiteDataset(output), (suite) => Stream.runCollect(suite.lines)));
  return [...lines].filter(({ type }) => type === "case");
};
