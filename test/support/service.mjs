// A backend whose behaviour tonight is given by night.json in its working folder. A query finds the documents that
// hold it, so every case has a known answer.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const {
  version = "1.0",
  missed = [],
  failing = [],
  slow = [],
  padded,
  dead,
} = JSON.parse(readFileSync("night.json", "utf8"));
const documents = [];

const OPERATIONS = {
  capabilities: () => ({ protocol: 1, operations: ["put", "search"], version }),
  put: (request) => {
    if (dead) throw new Error("connect ECONNREFUSED");
    documents.push(...request.documents);
  },
  search: async ({ query }) => {
    const found = documents.filter(({ text }) => text.includes(query));
    const among = (ids) => found.some(({ id }) => ids.includes(id));
    if (among(failing)) throw new Error("HTTP 503 Service Unavailable");
    if (among(slow)) await setTimeout(1500);
    const others = documents.filter((document) => !found.includes(document)).slice(0, 2);
    const hits = among(missed) ? others : [...found, ...(padded ? others : [])];
    return { hits: hits.map(({ id }) => ({ documentId: id })) };
  },
};

for await (const line of createInterface(process.stdin)) {
  const request = JSON.parse(line);
  const reply = await Promise.resolve(request)
    .then(OPERATIONS[request.op])
    .then(
      (result = null) => ({ result }),
      ({ message }) => ({ error: message }),
    );
  console.log(JSON.stringify({ id: request.id, ...reply }));
}
