// A backend in front of a service whose state is the folder in its argument. It logs each search to `asked`, fails the
// queries listed in `down` (and those in `flaky` once), and with `gather` answers only when that many processes wait.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { serveBackend } from "recallgate/backend";

const path = (name) => join(process.argv[2], name);
const lines = (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8").split("\n").filter(Boolean) : []);
const stored = [];

await serveBackend(() => ({
  version: lines("version")[0],
  put: ({ documents }) => void stored.push(...documents),
  search: async ({ query }) => {
    const isNew = !lines("asked").includes(query);
    appendFileSync(path("asked"), `${query}\n`);
    appendFileSync(path("waiting"), `${process.pid}\n`);
    while (new Set(lines("waiting")).size < Number(lines("gather")[0] ?? 0)) await setTimeout(10);
    if (lines("down").includes(query) || (isNew && lines("flaky").includes(query)))
      throw new Error(`HTTP 503 for key ${process.env.SERVICE_API_KEY}`);
    return { hits: stored.filter(({ text }) => text.includes(query)).map(({ id }) => ({ documentId: id })) };
  },
}));
