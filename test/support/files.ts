import { existsSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { removeAtEnd } from "./cleanup.js";

/** An empty folder that is removed when the test file ends. */
export const tempFolder = () => {
  const folder = mkdtempSync(join(tmpdir(), "rg-"));
  removeAtEnd(folder);
  return folder;
};

export const tempFile = (name: string, content: string | Uint8Array) => {
  const path = join(tempFolder(), name);
  writeFileSync(path, content);
  return path;
};

/** A path in the public test data, which is not part of the repository. */
export const publicData = (...parts: string[]) =>
  resolve(process.env.RECALLGATE_TEST_DATA ?? "../shared/data", ...parts);

/** For `describe.skipIf(noPublicData)`. */
export const noPublicData = !existsSync(publicData());
