/** `recallgate memory add|list|contradict`: what is known about a repository, tied to its code. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Clock, Effect, Either } from "effect";
import { openCompiler } from "../../api/compiler.js";
import { labelOf } from "../../compiler/memory/evidence.js";
import { type Memory, MemoryKind, Trust } from "../../schemas/compiler/memory.js";
import { DAY_MS } from "../../schemas/time.js";
import { type CliCommand, defineCommand } from "../command.js";
import { commandGroup } from "../command-group.js";
import { repoOption } from "../compiler-options.js";
import { parseDays } from "../durations.js";
import { jsonOption } from "../options.js";
import { print, printJson } from "../output.js";
import { optionalText, repeatedText, storeOption } from "../store-options.js";
import { printable } from "../table.js";

const shared = { repo: repoOption, store: storeOption, json: jsonOption };

const kindOption = (description: string): Options.Options<MemoryKind | undefined> =>
  Options.choice("kind", MemoryKind.literals).pipe(
    Options.withDescription(description),
    Options.withDefault(undefined),
  );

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
    text: Args.text({ name: "TEXT" }).pipe(Args.withDescription("What to remember")),
    kind: kindOption("Default: fact"),
    trust: Options.choice("trust", Trust.literals).pipe(
      Options.withDescription("Default: trusted"),
      Options.withDefault(undefined),
    ),
    expires: optionalText("expires", "TIME", "When it stops holding: a time, or an age such as 90d"),
    evidence: repeatedText("evidence", "CODE", "What it rests on: path#symbol, path:line or path"),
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
    id: Args.text({ name: "ID" }).pipe(Args.withDescription("The memory")),
    reason: Args.text({ name: "REASON" }).pipe(Args.withDescription("What speaks against it")),
    evidence: optionalText("evidence", "CODE", "Contradict only this piece of its evidence"),
    ...shared,
  },
  handler: ({ store, json, ...request }) =>
    Effect.gen(function* () {
      const memory = yield* (yield* openCompiler({ store })).contradictMemory(request);
      yield* json ? printJson(memory) : print(described(memory));
    }),
});

export const command: CliCommand = commandGroup("Keep memories about a repository's code", "ACTION", "what to do", {
  add,
  list,
  contradict,
});
