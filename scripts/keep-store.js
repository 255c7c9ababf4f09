// Writes the tiny store of the current format that is kept under fixtures/stores. Run it once for each new format.
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../dist/index.js";

const [store] = process.argv.slice(2);
if (store === undefined || existsSync(store)) throw new Error("name a new folder, such as fixtures/stores/format-3");

const doc = (id, createdAt, text, rest) => ({
  id,
  project: "shop",
  session: "main",
  kind: "message",
  createdAt,
  text,
  ...rest,
});
const log = Array.from({ length: 1200 }, (_, at) => `ok ${at} - cart adds an item\n`).join("");
const forgotten = doc("mistake", 500, "This one is forgotten.");
const compacted = [
  doc("question", 1000, "Which port do we use? 缓存 😀", {
    role: "user",
    author: "operator",
    sources: ["b", { line: 1 }],
  }),
  doc("port", 2000, "Port 80.", { role: "assistant" }),
  doc("port", 3000, "Port 443.", { role: "assistant", supersedes: ["draft"] }),
  doc("build log", 4000, `${log}not ok - src/checkout/total.ts\n`, { kind: "tool-result" }),
  doc("bulky", 5000, "Long metadata.", { metadata: { padding: "x".repeat(9000) } }),
  doc("lease", 6000, "Expired.", { expiresAt: 7000 }),
];
const onlyInTheLog = [
  doc("turn", 8000, "Done.", {
    session: "fork",
    parentSession: "main",
    annotations: [{ start: 0, end: 5, role: "assistant" }],
  }),
];

const archive = await connect({ store });
const receipts = await archive.put([forgotten, ...compacted]);
await archive.forget({ documents: [forgotten.id] });
await archive.aliases({ project: "old-shop", target: "shop" });
await archive.retention([{ days: 36_500, kind: "tool-result" }]);
receipts.push(...(await archive.put(onlyInTheLog)));
const locators = [];
for (const { locator } of receipts) {
  const { status, text } = await archive.recall({ locator });
  locators.push({ locator, status, text });
}
// Killed, so that the store keeps its log and its journal.
await archive.settle();
process.kill((await archive.status()).pid, "SIGKILL");
await archive.close();

// RocksDB's diagnostic log names the machine's paths, and the store needs none of these.
const needless = readdirSync(join(store, "rocksdb")).filter((name) => /^(LOG|LOCK)/.test(name));
for (const name of ["run", "daemon.log", ...needless.map((one) => join("rocksdb", one))])
  rmSync(join(store, name), { recursive: true });
writeFileSync(
  join(store, "contents.json"),
  `${JSON.stringify({ documents: [...compacted, ...onlyInTheLog], forgotten, locators })}\n`,
);
