/** The commands of the context compiler: `compile`, `symbols` and `memory`. */
import { text as readAll } from "node:stream/consumers";
import { Clock, Effect, Either, Stream } from "effect";
import { openCompiler } from "../../api/compiler.js";
import { labelOf } from "../../compiler/memory/evidence.js";
import { type Memory, MemoryKind, Trust, Withheld } from "../../schemas/compiler/memory.js";
import { DEFAULT_BUDGET } from "../../schemas/compiler/packet.js";
import { DAY_MS } from "../../schemas/time.js";
import { type CliCommand, commandGroup, defineCommand } from "../command.js";
import { jsonOption, parseDays, repoOption, storeOption } from "../options.js";
import { note, print, printJson, printStream } from "../output.js";
import { Argument, type CliParameter, choice, Flag, integer, text } from "../parameters.js";
import { printable, table } from "../table.js";

/** A file's escape sequences must not reach a terminal. A pipe gets the packet exactly as it was counted. */
const shown = (packet: string): string =>
  process.stdout.isTTY ? packet.replace(/\r(?=\n)/g, "").replace(/[^\n\t]+/g, printable) : packet;

export const compileCommand: CliCommand = defineCommand({
  summary: "Pick the code and memories that a task needs, within a token budget",
  examples: [
    'recallgate compile "Retries ignore the Retry-After header" --budget 4000',
    "recallgate compile - < issue.md",
  ],
  config: {
    words: Argument.atLeastOne(text("TASK"), "The task, or - to read it from stdin"),
    repo: repoOption,
    budget: Flag.withDefault(
      "budget",
      integer("N"),
      `The most tokens of the packet (default: ${DEFAULT_BUDGET})`,
      DEFAULT_BUDGET,
    ),
    cursor: Flag.optional("cursor", text("C"), "Give the page after the one that ended with this cursor"),
    commit: Flag.optional("commit", text("REV"), "Read this commit instead of the working tree"),
    history: Flag.switch("history", "Add relevant windows of the archive"),
    include: Flag.repeated(
      "include",
      choice(Withheld.literals),
      "Also show the memories that are left out for this reason",
    ),
    explain: Flag.switch("explain", "With --json, give the parts of each file's score"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ words, store, json, ...request }) =>
    Effect.gen(function* () {
      const given = words.join(" ");
      const task = given === "-" ? yield* Effect.promise(() => readAll(process.stdin)) : given;
      const packet = yield* (yield* openCompiler({ store })).compile({ ...request, task });
      if (json) return yield* printJson(packet);
      if (packet.text === "") return yield* note(`A budget of ${request.budget} tokens has no room for anything.`);
      yield* printStream(Stream.make(shown(packet.text)));
    }),
});

export const symbolsCommand: CliCommand = defineCommand({
  summary: "Show which symbols were modified, moved, renamed, deleted or added",
  examples: ["recallgate symbols HEAD", "recallgate symbols v1.0 v2.0 --json"],
  config: {
    from: Argument.required(text("FROM"), "The earlier commit"),
    to: Argument.optional(text("TO"), "The later one (default: the working tree)"),
    repo: repoOption,
    all: Flag.switch("all", "List the unchanged symbols too"),
    json: jsonOption,
  },
  handler: ({ json, ...request }) =>
    Effect.gen(function* () {
      const changes = yield* (yield* openCompiler()).symbolChanges(request);
      if (json) return yield* printJson({ changes });
      const rows = changes.map(({ change, before, after, candidates }) => [
        change,
        before && labelOf(before),
        after ? labelOf(after) : candidates.map((candidate) => `${labelOf(candidate)}?`).join(" "),
      ]);
      yield* print(rows.length > 0 ? table(["change", "before", "after"], rows) : "No symbol has changed.");
    }),
});

const shared = { repo: repoOption, store: storeOption, json: jsonOption };

const kindOption = (description: string): CliParameter<MemoryKind | undefined> =>
  Flag.optional("kind", choice(MemoryKind.literals), description);

const described = ({ id, kind, trust, status, withheld, text, evidence, contradictions }: Memory): string =>
  [
    `${id}  ${kind}, ${trust}, ${status}${withheld ? `; left out of packets: ${withheld}` : ""}`,
    `  ${text}`,
    ...evidence.map(
      ({ cited, status, reason }) => `  evidence ${labelOf(cited)}: ${status}${reason ? ` (${reason})` : ""}`,
    ),
    ...contradictions.map(({ reason }) => `  contradicted: ${reason}`),
  ]
    .map(printable)
    .join("\n");

const add = defineCommand({
  summary: "Store a decision, a warning, a task or a fact",
  examples: ['recallgate memory add "Totals are in cents" --kind decision --evidence src/cart.ts#total --expires 90d'],
  config: {
    text: Argument.required(text("TEXT"), "What to remember"),
    kind: kindOption("Default: fact"),
    trust: Flag.optional("trust", choice(Trust.literals), "Default: trusted"),
    expires: Flag.optional("expires", text("TIME"), "When it stops holding: a time, or an age such as 90d"),
    evidence: Flag.repeated("evidence", text("CODE"), "What it rests on: path#symbol, path:line or path"),
    ...shared,
  },
  handler: ({ expires, store, json, ...request }) =>
    Effect.gen(function* () {
      const now = yield* Clock.currentTimeMillis;
      const expiresAt = Either.match(parseDays(expires ?? ""), {
        onLeft: () => expires,
        onRight: (days) => Math.round(now + days * DAY_MS),
      });
      const memory = yield* (yield* openCompiler({ store })).addMemory({ ...request, expiresAt });
      yield* json ? printJson(memory) : print(described(memory));
    }),
});

const list = defineCommand({
  summary: "List the memories, with their evidence checked against the code",
  examples: ["recallgate memory list --kind warning"],
  config: { kind: kindOption("Only this kind"), ...shared },
  handler: ({ store, json, ...request }) =>
    Effect.gen(function* () {
      const memories = yield* (yield* openCompiler({ store })).listMemories(request);
      yield* json ? printJson({ memories }) : print(memories.map(described).join("\n\n") || "No memories.");
    }),
});

const contradict = defineCommand({
  summary: "Mark a memory as wrong; it stays, and packets show it as contradicted",
  examples: ['recallgate memory contradict mem-3f9a1c20be "Totals became decimals in 2.0"'],
  config: {
    id: Argument.required(text("ID"), "The memory"),
    reason: Argument.required(text("REASON"), "What speaks against it"),
    evidence: Flag.optional("evidence", text("CODE"), "Contradict only this piece of its evidence"),
    ...shared,
  },
  handler: ({ store, json, ...request }) =>
    Effect.gen(function* () {
      const memory = yield* (yield* openCompiler({ store })).contradictMemory(request);
      yield* json ? printJson(memory) : print(described(memory));
    }),
});

export const memoryCommand: CliCommand = commandGroup(
  "Keep memories about a repository's code",
  "ACTION",
  "what to do",
  {
    add,
    list,
    contradict,
  },
);
