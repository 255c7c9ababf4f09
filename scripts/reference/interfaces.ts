/** The reference of what users and their programs call: commands, configuration keys, MCP tools and JSON fields. */
import { type Schema, SchemaAST } from "effect";
import type { CliCommand } from "../../cli/command.js";
import { TOOLS } from "../../cli/mcp/tools.js";
import { MIGRATE } from "../../cli/migrate/program.js";
import { RECALLGATE } from "../../cli/recallgate.js";
import { configJsonSchema } from "../../pipelines/plan/config.js";
import { HintDecision } from "../../schemas/archive/hints.js";
import { Recalled, SearchResult, Status } from "../../schemas/archive/results.js";
import { Conversation, SessionList } from "../../schemas/archive/sessions.js";
import { BackedUp, Repaired, Restored, Verification } from "../../schemas/archive/upkeep.js";
import { Packet } from "../../schemas/compiler/packet.js";
import { EvidenceManifest, ReleaseReport } from "../../schemas/evaluation/evidence.js";
import { GateResult } from "../../schemas/evaluation/gate.js";
import { Report, RunComparison, Selftest } from "../../schemas/evaluation/report.js";
import { code, fenced, paragraphs, prose, table } from "./markdown.js";

/** A group's own help only lists its members, so theirs stand in its place. */
const helpOf = (invocation: string, command: CliCommand): ReadonlyArray<string> => {
  const members = Object.entries(command.members);
  return members.length === 0
    ? [`### ${invocation}`, fenced(command.help(invocation))]
    : members.flatMap(([name, member]) => helpOf(`${invocation} ${name}`, member));
};

export const commands = async (): Promise<string> => {
  const parts: Array<string> = [];
  for (const { name, sections } of [RECALLGATE, MIGRATE]) {
    for (const section of sections) {
      parts.push(`## ${section.title}`);
      for (const [word, load] of Object.entries(section.commands))
        parts.push(...helpOf(`${name} ${word}`, await load()));
    }
  }
  return paragraphs(parts);
};

/** As much of a JSON Schema as the reference shows. */
interface Described {
  readonly description?: string;
  readonly properties?: Readonly<Record<string, Described>>;
  readonly patternProperties?: Readonly<Record<string, Described>>;
  readonly required?: ReadonlyArray<string>;
  readonly items?: Described;
  readonly enum?: ReadonlyArray<unknown>;
  readonly minimum?: number;
  readonly maximum?: number;
}

const allowedBy = ({ enum: choices, minimum, maximum, items }: Described): string => {
  if (choices) return choices.map((choice) => code(String(choice))).join(", ");
  if (maximum !== undefined) return minimum === undefined ? `up to ${maximum}` : `${minimum} to ${maximum}`;
  return items ? allowedBy(items) : "";
};

/** A row for each key at any depth, named by its path. */
const keyRows = ({ properties = {}, required = [] }: Described, prefix = ""): Array<Array<string>> =>
  Object.entries(properties).flatMap(([key, value]) => [
    [`${code(prefix + key)}${required.includes(key) ? " (required)" : ""}`, value.description ?? "", allowedBy(value)],
    ...keyRows(value, `${prefix}${key}.`),
    ...keyRows(value.items ?? {}, `${prefix}${key}[].`),
    ...Object.values(value.patternProperties ?? {}).flatMap((entry) => keyRows(entry, `${prefix}${key}.NAME.`)),
  ]);

export const configuration = (): string => table(["Key", "Meaning", "Values"], keyRows(JSON.parse(configJsonSchema())));

export const mcpTools = (): string =>
  paragraphs(
    TOOLS.flatMap(({ name, description, inputSchema }) => {
      const rows = keyRows(inputSchema);
      const argumentTable = rows.length === 0 ? [] : [table(["Argument", "Meaning", "Values"], rows)];
      return [`### ${name}`, prose(description), ...argumentTable];
    }),
  );

const RESULTS: ReadonlyArray<readonly [title: string, schema: Schema.Schema.Any]> = [
  ["report.json, run and bench", Report],
  ["Gate row", GateResult],
  ["compare", RunComparison],
  ["selftest", Selftest],
  ["evidence.json", EvidenceManifest],
  ["release", ReleaseReport],
  ["search", SearchResult],
  ["recall", Recalled],
  ["sessions", SessionList],
  ["show", Conversation],
  ["hint", HintDecision],
  ["status", Status],
  ["verify", Verification],
  ["repair", Repaired],
  ["backup", BackedUp],
  ["restore", Restored],
  ["compile", Packet],
];

const fieldsOf = (ast: SchemaAST.AST): ReadonlyArray<SchemaAST.PropertySignature> =>
  SchemaAST.isTypeLiteral(ast) ? ast.propertySignatures : [];

const nameOf = ({ name, isOptional }: SchemaAST.PropertySignature): string => `${String(name)}${isOptional ? "?" : ""}`;

const namesOf = (ast: SchemaAST.AST): string => fieldsOf(ast).map(nameOf).join();

const TITLES = new Map(RESULTS.map(([title, schema]) => [namesOf(SchemaAST.typeAST(schema.ast)), title]));

/** Such as `[{id, status}]`. An object that has a table of its own is named by that table's title. */
const shapeOf = (ast: SchemaAST.AST): string => {
  switch (ast._tag) {
    case "Refinement":
      return shapeOf(ast.from);
    case "Literal":
      return JSON.stringify(ast.literal);
    case "Union":
      return [...new Set(ast.types.filter((one) => !SchemaAST.isUndefinedKeyword(one)).map(shapeOf))].join(" or ");
    case "TupleType":
      return `[${(ast.rest.length > 0 ? ast.rest : ast.elements).map(({ type }) => shapeOf(type)).join(", ")}]`;
    case "TypeLiteral": {
      const title = TITLES.get(namesOf(ast));
      if (title) return `<${title}>`;
      const fields = ast.propertySignatures.map((field) => {
        const inner = shapeOf(field.type);
        return /[{<]/.test(inner) ? `${nameOf(field)}: ${inner}` : nameOf(field);
      });
      return `{${[...fields, ...ast.indexSignatures.map(({ type }) => `NAME: ${shapeOf(type)}`)].join(", ")}}`;
    }
    case "StringKeyword":
      return "string";
    default:
      return String(ast);
  }
};

export const jsonFields = (): string =>
  paragraphs(
    RESULTS.flatMap(([title, schema]) => {
      const fields = fieldsOf(SchemaAST.typeAST(schema.ast));
      return [`## ${title}`, fenced(fields.map((field) => `${nameOf(field)}: ${shapeOf(field.type)}`).join("\n"))];
    }),
  );
