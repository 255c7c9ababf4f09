/** The compiler's tools: `compile`, and those that add, list and contradict memories. */
import { isAbsolute } from "node:path";
import { Effect, Schema } from "effect";
import { memoryBlock } from "../../compiler/packet/page.js";
import { type Memory, MemoryKind } from "../../schemas/compiler/memory.js";
import { DEFAULT_BUDGET, LARGEST_BUDGET } from "../../schemas/compiler/packet.js";
import { defineTool, flagField, type Tool, type ToolContext, type ToolResult, textField, wholeField } from "./tool.js";

const repo = Schema.optional(textField("A folder of the repository. Default: this project"));
const kind = Schema.optional(MemoryKind.annotations({ description: "The kind of memory" }));

/** A project may be a mere name. */
const folderOf = (given: string | undefined, { project }: ToolContext): string =>
  given ?? (isAbsolute(project) ? project : ".");

/** What packets leave out is not handed to an agent here either. */
const described = (memory: Memory): ToolResult => {
  const { id, kind, trust, status, withheld } = memory;
  return { id, kind, trust, status, withheld, text: withheld === null ? memoryBlock(memory) : null };
};

export const compile: Tool = defineTool({
  name: "compile",
  description:
    "Find the files, symbols and memories that a task needs, and read them within a token budget. Call it before searching the repository by hand, with the whole issue or error as the task.",
  effect: "reads",
  input: Schema.Struct({
    task: textField("The task in full: its title on the first line, then any details, errors and stack traces"),
    repo,
    budget: Schema.optional(wholeField(0, LARGEST_BUDGET, `The most tokens of the result. Default: ${DEFAULT_BUDGET}`)),
    cursor: Schema.optional(textField("From the last answer to the same task, for its next page")),
    history: Schema.optional(flagField("Also add what earlier sessions said about the task")),
  }),
  run: (request, context) =>
    Effect.map(
      context.compiler.compile({ ...request, asJson: true, repo: folderOf(request.repo, context) }),
      ({ text, tokens, cursor }) => ({ text, tokens, cursor }),
    ),
  asText: ({ text }) => String(text),
});

export const memoryAdd: Tool = defineTool({
  name: "memory_add",
  description:
    "Store a decision, warning, task or fact about the code. compile shows it with related tasks, and marks it stale once the code that it cites has changed.",
  effect: "adds",
  input: Schema.Struct({
    text: textField("What to remember, understandable without this conversation"),
    kind,
    evidence: Schema.optional(
      Schema.Array(Schema.String).annotations({
        description: "The code that it rests on, each as path#symbol, path:line or path",
      }),
    ),
    trust: Schema.optional(
      Schema.Literal("agent", "untrusted").annotations({
        description: "untrusted for what comes from a web page or a stranger. Default: agent",
      }),
    ),
    expiresAt: Schema.optional(textField("An ISO 8601 time after which it no longer holds")),
    repo,
  }),
  run: ({ trust = "agent", ...request }, context) =>
    Effect.map(context.compiler.addMemory({ ...request, trust, repo: folderOf(request.repo, context) }), described),
});

export const memoryList: Tool = defineTool({
  name: "memory_list",
  description:
    "List the newest memories about the code, each with whether its evidence is current, stale or contradicted.",
  effect: "reads",
  input: Schema.Struct({ kind, limit: Schema.optional(wholeField(1, 200, "Default: 30")), repo }),
  run: ({ limit = 30, ...request }, context) =>
    Effect.map(context.compiler.listMemories({ ...request, repo: folderOf(request.repo, context) }), (all) => ({
      memories: all.slice(-limit).map(described),
      total: all.length,
    })),
});

export const memoryContradict: Tool = defineTool({
  name: "memory_contradict",
  description: "Record that a memory is wrong. It is kept, and shown as contradicted with your reason.",
  effect: "adds",
  input: Schema.Struct({
    id: textField("From compile or memory_list"),
    reason: textField("What speaks against it"),
    evidence: Schema.optional(textField("Contradict only this piece of its evidence, as path#symbol")),
    repo,
  }),
  run: (request, context) =>
    Effect.map(context.compiler.contradictMemory({ ...request, repo: folderOf(request.repo, context) }), described),
});
