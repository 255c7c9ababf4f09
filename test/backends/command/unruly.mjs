// A backend that misbehaves on request: a query can name a fault, and its argument names a lasting one.
import { spawn } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";

const [, , defect = "none", pids] = process.argv;
const has = (name) => defect === name;
const documents = [];
const given = new Map();

const flood = async (stream, piece) => {
  for (const block = piece.repeat(65_536); ; ) await new Promise((resolve) => stream.write(block, resolve));
};

/** One child stays in the process group, and one leaves it as a daemon does. Both hold stdout open. */
const breed = () => {
  for (const detached of process.platform === "linux" ? [false, true] : [false])
    appendFileSync(pids, `${spawn("sleep", ["600"], { detached, stdio: "inherit" }).pid}\n`);
  appendFileSync(pids, `${process.pid}\n`);
};

const FAULTS = {
  hang: () => {
    for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
  crash: () => {
    writeSync(2, `last words of ${process.argv.slice(2).join(" ")}\n`);
    process.exit(3);
  },
  noise: () => console.log("loading \u001b[2Jmodel"),
  flood: () => flood(process.stdout, "x"),
  blanks: () => flood(process.stdout, "\n"),
  stderr: () => flood(process.stderr, "e"),
  refuse: () => Promise.reject(new Error("not today")),
};

const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

const ranked = ({ query, project, before = null }) =>
  documents
    .filter((d) => has("projects") || d.project === project)
    .filter((d) => d.searchableAt <= Date.now())
    .filter((d) => before === null || d.createdAt < before + Number(has("before")))
    .map((d) => ({ documentId: d.id, score: words(query).filter((word) => d.words.has(word)).length, text: d.text }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);

const operations = {
  put: (request) => {
    if (has("put")) FAULTS.crash();
    for (const document of request.documents) {
      const at = documents.findIndex(({ id, project }) => id === document.id && project === document.project);
      documents[at < 0 || has("replace") ? documents.length : at] = {
        ...document,
        searchableAt: Date.now() + (has("late") ? 400 : 0),
        words: new Set(words(document.text)),
      };
    }
  },
  search: async (request) => {
    if (pids && request.query in FAULTS) breed();
    await FAULTS[request.query]?.();
    if (request.query === "shape") return { hits: [{ id: "a" }] };
    const hits = ranked(request).slice(0, has("limit") ? undefined : request.limit);
    if (has("rewriting"))
      return {
        hits: hits.map(({ documentId, text }) => ({ sources: [documentId], text: text.slice(0, 50) })),
        figures: { cost: 2 },
      };
    if (has("annotated")) return { hits: hits.map(({ documentId }) => ({ documentId, text: {} })), figures: "none" };
    return { hits: hits.map(({ documentId, score }) => ({ documentId, score: has("distance") ? -score : score })) };
  },
  recall: ({ project, documentId }) => ({
    text: documents.find((d) => d.project === project && d.id === documentId).text.slice(Number(has("recall"))),
  }),
  hint: ({ project, message, messageId }) => {
    const [best] = ranked({ query: message, project });
    const excerpt = has("hint") ? "invented" : best?.text.slice(0, 100);
    const hint = { text: `Earlier: ${excerpt}`, excerpt, documentId: best?.documentId };
    if (!given.has(messageId)) given.set(messageId, best ? [hint, ...(has("twice") ? [hint] : [])] : []);
    return { route: "history", hints: given.get(messageId) };
  },
  compile: ({ repo, task }) => {
    const files = readdirSync(repo, { recursive: true })
      .filter((path) => /\.(py|ts)$/.test(path))
      .map((path) => ({ path, text: readFileSync(`${repo}/${path}`, "utf8") }))
      .map((file) => ({ ...file, score: words(task).filter((word) => file.text.includes(word)).length }))
      .sort((a, b) => b.score - a.score);
    const listed = files.map(({ path }) => ({ path: has("paths") ? `${repo}/${path}` : path }));
    return { files: listed, text: files[0].text.slice(0, 500) };
  },
};

const capabilities = () => ({ protocol: 1, operations: Object.keys(operations), persistent: has("persistent") });

for await (const line of createInterface({ input: process.stdin })) {
  const { id, op, ...request } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id, result: (await { capabilities, ...operations }[op](request)) ?? null }));
  } catch ({ message }) {
    console.log(JSON.stringify({ id, error: message }));
  }
}
