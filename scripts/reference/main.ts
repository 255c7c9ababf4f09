/** npm run docs, after a build: generates the blocks of docs/reference. Given a folder, it writes the pages there. */
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { currentText, referencePages } from "./pages.js";

const [folder] = process.argv.slice(2);
for (const path of referencePages())
  writeFileSync(folder ? join(folder, basename(path)) : path, await currentText(path));
